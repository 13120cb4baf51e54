"""A shell line that runs a command with one case, for a person who wants to look into a failure."""

import os
from pathlib import Path

from ...values.limits import Limits
from ..answer import Request, path_from
from ..process.shell import TEMPORARY_FILE, shell
from ..spec import SubjectSpec
from .cli import resolve_command, resolve_env
from .cli_input import read_input
from .command import fill_in, stdin_of

_LONGEST = 4000


def shell_line(spec: SubjectSpec, folder: Path, request: Request, limits: Limits) -> str:
    """Return the line, which works from any folder. It is empty if the input is too long or unusable."""
    try:
        steps = (
            _in_fresh_folder(spec, folder, request, limits)
            if spec.io == "cli"
            else _plain(spec, folder, request)
        )
    except ValueError:
        return ""
    return line if len(line := shell.line(steps)) <= _LONGEST else ""


def _plain(spec: SubjectSpec, folder: Path, request: Request) -> list[str]:
    data, values = stdin_of(request.input, spec)
    steps, feed = [shell.into(str(folder))], _source(data)
    if request.file and request.whole_file:
        values["file"] = path_from(folder, request.file)
        feed = shell.source(values["file"]) if spec.io == "text" and not request.is_path else feed
    elif any("{file}" in word for word in spec.command):
        values["file"] = TEMPORARY_FILE
        steps.append(shell.to_temporary(feed))
    return [*steps, shell.call(feed, spec.env, fill_in(spec.command, values))]


def _in_fresh_folder(spec: SubjectSpec, folder: Path, request: Request, limits: Limits) -> list[str]:
    given, steps = read_input(request, spec, limits), [shell.into_fresh_folder]
    if folders := sorted({os.path.dirname(name) for name in given.files} - {""}):
        steps.append(shell.make_folders(folders))
    steps += (shell.to_file(_source(content), name) for name, content in given.files.items())
    words = fill_in(resolve_command(spec.command, folder, given.files), given.placeholders)
    env = resolve_env(spec.env, spec.command, folder)
    env = {name: one for name, one in env.items() if name in spec.env or one != os.environ.get(name)}
    return [*steps, shell.call(_source(given.stdin), {**env, **given.env}, [*words, *given.args])]


def _source(content: bytes | Path) -> str:
    # Cutting the content saves time, and what is left still makes the line too long.
    return shell.source(str(content) if isinstance(content, Path) else content[: 4 * _LONGEST])
