"""A shell line that runs a command with one case, for a person who wants to look into a failure."""

import os
from pathlib import Path

from ...values.limits import Limits
from ...values.text.one_line import command_line
from ..answer import Request, path_from
from ..spec import SubjectSpec
from .cli import anchored, anchored_env
from .cli_input import read_input
from .command import filled, stdin_of

_LONGEST = 4000


def shell_line(spec: SubjectSpec, folder: Path, request: Request, limits: Limits) -> str:
    """Return the line, which runs in any folder. It is empty if the input is too long, or cannot be given."""
    try:
        line = (
            _in_fresh_folder(spec, folder, request, limits)
            if spec.io == "cli"
            else _plain(spec, folder, request)
        )
    except ValueError:
        return ""
    return f"({line})" if len(line) <= _LONGEST else ""


def _plain(spec: SubjectSpec, folder: Path, request: Request) -> str:
    data, values = stdin_of(request.input, spec)
    start, feed = f"cd {command_line([str(folder)])} && ", _printing(data)
    if request.file and request.whole_file:
        values["file"] = path_from(folder, request.file)
        feed = command_line(["cat", values["file"]]) if spec.io == "text" and not request.is_path else feed
    elif any("{file}" in word for word in spec.command):
        values["file"], start = "\0", f'{start}f="$(mktemp)" && {feed} > "$f" && '
    words = (word.split("\0") for word in (*_setting(dict(spec.env)), *filled(spec.command, values)))
    call = ('"$f"'.join(command_line([part]) for part in parts) for parts in words)
    return f"{start}{feed} | {' '.join(call)}"


def _in_fresh_folder(spec: SubjectSpec, folder: Path, request: Request, limits: Limits) -> str:
    given, steps = read_input(request, spec, limits), ['cd "$(mktemp -d)"']
    if folders := sorted({os.path.dirname(name) for name in given.files} - {""}):
        steps.append(command_line(["mkdir", "-p", "--", *folders]))
    for name, content in given.files.items():
        source = _printing(content) if isinstance(content, bytes) else command_line(["cat", str(content)])
        steps.append(f"{source} > {command_line([name])}")
    words = filled(anchored(spec.command, folder, given.files), given.placeholders)
    env = anchored_env(spec.env, spec.command, folder)
    env = {name: one for name, one in env.items() if name in spec.env or one != os.environ.get(name)}
    call = command_line([*_setting({**env, **given.env}), *words, *given.args])
    return " && ".join([*steps, f"{_printing(given.stdin)} | {call}"])


def _setting(env: dict[str, str]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in env.items())] if env else []


def _printing(data: bytes) -> str:
    """Return a `printf` of these very bytes, in the escapes that every shell knows."""
    special = {ord("\n"): r"\n", ord("%"): "%%", ord("\\"): r"\\"}
    text = "".join(
        special.get(one) or (chr(one) if 32 <= one < 127 else f"\\{one:03o}") for one in data[:_LONGEST]
    )
    return command_line(["printf", *(["--"] if text.startswith("-") else []), text])
