"""The input of a subject with `io = "cli"`: what one call is to start with."""

import os
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import suggest
from ...values.canonical import Json
from ...values.limits import Limits
from ..answer import Request
from ..spec import SubjectSpec
from .command import has_groups, stdin_of

_PARTS = ("args", "stdin", "files", "env")
_PATH = re.compile(r"[\w./@+-]+")
FORM = '{"args": [...], "stdin": "...", "files": {"a.txt": "..."}, "env": {...}}'


@dataclass(frozen=True)
class CliInput:
    """The arguments, stdin, files and variables of a call."""

    args: tuple[str, ...] = ()
    stdin: bytes = b""
    files: Mapping[str, bytes | Path] = field(default_factory=dict)
    """By its path in the fresh folder: each file's content, or the file to copy."""
    env: Mapping[str, str] = field(default_factory=dict)
    placeholders: Mapping[str, str] = field(default_factory=dict)
    """What `{file}` in the command stands for, and each group of a `pattern`."""


def read_input(request: Request, spec: SubjectSpec, limits: Limits) -> CliInput:
    """Return what a request asks for. Raises ValueError, with the cause, for an input that cannot be used."""
    names_file = any("{file}" in word for word in spec.command)
    if request.is_path and request.file:
        if request.members is not None:
            return CliInput(
                files={name: request.file / name for name in request.members}, placeholders={"file": "."}
            )
        name = request.file.name
        word = f"./{name}" if name.startswith("-") else name
        copies = _with_neighbours(request.file, limits)
        return CliInput(() if names_file else (word,), files=copies, placeholders={"file": word})
    if isinstance(request.input, str) or has_groups(request.input):
        text, groups = stdin_of(request.input, spec)
        name = "input" + (request.file.suffix if request.file else "")
        return CliInput((), text, {name: text} if names_file else {}, {}, groups | {"file": name})
    if names_file:
        raise ValueError('{file} in the command needs input = "$file" or "$dir"')
    given = request.input
    if not isinstance(given, dict):
        raise ValueError("the input must be an object, or the text for stdin")
    for name in given:
        if name not in _PARTS:
            raise ValueError(f"the input has an unknown part {name!r}. {suggest(name, _PARTS)}".strip())
    args = tuple(_word(one, "each of `args`") for one in _part(given, "args", list, "a list"))
    stdin = _bytes(_part(given, "stdin", str, "text"), "`stdin`")
    files = _files(_part(given, "files", dict, "an object"), limits.files)
    return CliInput(args, stdin, files, _env(_part(given, "env", dict, "an object")))


def _with_neighbours(file: Path, limits: Limits) -> dict[str, Path]:
    """Return the file, and each in or below its folder that it names, as an include or an import does."""
    files, waiting = {file.name: file}, [file.name]
    for name in waiting:
        with suppress(OSError):
            folder, text = posixpath.dirname(name), files[name].read_bytes()
            near = {"", *(one.partition(".")[0] for one in os.listdir(files[name].parent))}
            words = set() if b"\0" in text else set(_PATH.findall(text.decode("utf-8", "replace")))
            for word in sorted(one for one in words if re.split("[./]", one.removeprefix("./"))[0] in near):
                for other in (
                    posixpath.normpath(posixpath.join(folder, word + end)) for end in ("", file.suffix)
                ):
                    is_new = other not in files and not other.startswith(("../", "/"))
                    if is_new and len(files) < limits.files and os.path.isfile(file.parent / other):
                        files[other] = file.parent / other
                        waiting.append(other)
    return files


def _part(given: dict[str, Json], name: str, sort: type, in_words: str) -> Json:
    value = given.get(name)
    if value is not None and not isinstance(value, sort):
        raise ValueError(f"`{name}` must be {in_words}")
    return value or sort()


def _files(given: dict[str, Json], limit: int) -> dict[str, bytes]:
    if len(given) > limit:
        raise ValueError(f"`files` has more than the limit of {limit:,} files; see [limits]")
    files = {}
    for written, content in given.items():
        name = posixpath.normpath(_word(written, "a path in `files`"))
        if Path(name).anchor or name == "." or written.endswith("/") or ".." in Path(written).parts:
            raise ValueError(f"{written!r} in `files` is not the path of a file within the fresh folder")
        if name in files:
            raise ValueError(f"`files` names {name!r} twice")
        files[name] = _bytes(content, f"the content of {written!r} in `files`")
    for name in files:
        if folder := next((above for above in Path(name).parents if above.as_posix() in files), None):
            raise ValueError(f"`files` has {folder.as_posix()!r} both as a file and as a folder")
    return files


def _env(given: dict[str, Json]) -> dict[str, str]:
    for name in given:
        if name == "PYTHONHASHSEED":
            raise ValueError("`env` may not set PYTHONHASHSEED, which the determinism check sets")
        if not _word(name, "a name in `env`") or "=" in name:
            raise ValueError(f"{name!r} in `env` is not the name of a variable")
    return {name: _word(value, f"{name} in `env`") for name, value in given.items()}


def _word(value: Json, what: str) -> str:
    """Return a value as an argument. An integer is accepted, since YAML reads a bare `3` as one."""
    word = str(value) if type(value) is int else value
    if b"\0" in _bytes(word, what):
        raise ValueError(f"{what} may not hold a NUL character")
    return str(word)


def _bytes(value: Json, what: str) -> bytes:
    if not isinstance(value, str):
        raise ValueError(f"{what} must be text")
    try:
        return value.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        raise ValueError(f"{what} holds a lone surrogate, which UTF-8 cannot carry") from None
