"""A `command` subject, which is started once for each call."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeVar

from ...values.canonical import Json, compact
from ...values.reading import Unreadable, decode, parse
from ..answer import Answer, Calls, Request, held_back, path_from, timed_out, too_large
from ..process.child import Child, exchange, stop
from ..process.folders import TemporaryFolder
from ..process.shell import NOT_RUN
from ..process.system import system
from ..spec import Launch, SubjectSpec

End: TypeAlias = tuple[Answer, str]
"""The answer of one call, and what to show of what it printed."""
_Child = TypeVar("_Child", bound=Child)

_AT_ONCE = 5
SHOWN_STDOUT = 2**12
"""How many bytes of a failed call's stdout are shown."""
SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php", ".lua", ".jar", ".R")
INTERPRETER = re.compile(
    r"(python|pypy|node|deno|bun|sh|bash|dash|zsh|ruby|perl|php|lua|java|Rscript)[\d.]*(\.exe)?"
)
_LOAD_ERROR = re.compile(
    r"^((?>\S*?python)\S*: (No module named|Error while finding module)|ModuleNotFoundError: |ImportError: "
    r"|Error( \[\w+\])?: (Cannot find (module|package)|Could not find or load main class)"
    r"|SyntaxError: (?=.*\n +at (wrapSafe|\S*[cC]ompile(Function|SourceTextModule)"
    r"|ModuleJob|(Module|ESM)Loader))"
    r"|npm (error|ERR!) Missing script).*",
    re.MULTILINE,
)


class Command:
    """Sends the input on stdin and reads the output from stdout, as JSON or as text."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._text = launch.spec.io == "text"

    def call(self, request: Request, repeat: int) -> Calls:
        """Run the command `repeat` times, in the suite's folder."""
        try:
            data, groups = stdin_of(request.input, self._launch.spec)
        except ValueError as error:
            return Calls(((Answer("unstarted", message=str(error)),),))
        with self._argv(request, data, groups) as (argv, hidden):
            return in_batches(self._launch, repeat, partial(self._run, argv, data, hidden))

    def close(self) -> None:
        """Do nothing: no process outlives its call."""

    @contextmanager
    def _argv(
        self, request: Request, data: bytes, groups: dict[str, str]
    ) -> Iterator[tuple[Sequence[str], bytes]]:
        """Yield the command with placeholders filled in, and any temporary folder to strip from output."""
        command = self._launch.spec.command
        if not any("{file}" in word for word in command):
            yield fill_in(command, groups), b""
        elif request.file and request.whole_file:
            path = path_from(self._launch.folder, request.file)
            yield fill_in(command, groups | {"file": path}), b""
        else:
            with TemporaryFolder() as folder:
                file = Path(folder, request.file.name if request.file else "input")
                file.write_bytes(data)
                yield fill_in(command, groups | {"file": str(file)}), os.fsencode(folder + os.sep)

    def _run(self, argv: Sequence[str], data: bytes, hidden: bytes, seeds: range) -> list[End]:
        launch = self._launch
        children: list[Child] = []
        try:
            for seed in seeds:
                try:
                    children.append(Child(argv, launch.folder, launch.env(seed), umask=launch.umask(seed)))
                except OSError as error:
                    return [(Answer("unstarted", message=f"{argv[0]}: {error.strerror}"), "")]
                children[-1].send(data, last=True)
            killed = wait(children, launch, lambda child: len(child.stdout))
        finally:
            stop(children, 0)
        ends = []
        for child in children:
            if child in killed:
                del child.stdout[SHOWN_STDOUT:]
            stdout = bytes(child.stdout).replace(hidden, b"") if hidden else bytes(child.stdout)
            child.stdout.clear()
            stderr = child.take_printed().replace(os.fsdecode(hidden), "")
            answer = killed.get(child) or self._answer(argv, child.code or 0, stdout, stderr)
            shown = "" if answer.status == "output" else stdout[:SHOWN_STDOUT].decode("utf-8", "replace")
            ends.append((answer, stderr + shown))
        return ends

    def _answer(self, argv: Sequence[str], code: int, stdout: bytes, stderr: str) -> Answer:
        if failed := failure(self._launch.folder, argv, code, stdout, stderr):
            return failed
        if self._text:
            return Answer("output", {"exit": code, "stdout": stdout.decode("utf-8", "surrogateescape")})
        if code:
            return Answer("error", message=f"it {system.ending(code)}", stderr=stderr)
        try:
            return Answer("output", parse(decode(stdout), max_nesting=self._launch.limits.nesting))
        except Unreadable as error:
            cause = f"stdout must be one JSON value, with any logging on stderr ({error})"
            return Answer("invalid", message=cause, path="$")


def stdin_of(given: Json, spec: SubjectSpec) -> tuple[bytes, dict[str, str]]:
    """Return a command's stdin, and the groups of a `pattern` that its words name, such as `{flags}`.

    If the command does not name every group, stdin holds them all as JSON. Raises ValueError for an input
    that is not text.
    """
    groups = {}
    if spec.io != "json" and has_groups(given):
        other_groups = given.keys() - {"input"}
        groups = {
            name: given[name] or ""
            for name in other_groups - {"file"}
            if f"{{{name}}}" in "\0".join(spec.command)
        }
        if "\0" in "".join(groups.values()):
            raise ValueError("a group that the command names holds a NUL character")
        given = given["input"] if len(groups) == len(other_groups) else compact(given) + "\n"
    if spec.io == "json":
        return compact(given).encode() + b"\n", {}
    if not isinstance(given, str):
        raise ValueError('io = "text" needs an input that is a string')
    return given.encode("utf-8", "surrogateescape"), groups


def has_groups(given: Json) -> bool:
    """Whether an input comes from a `pattern` that has other groups besides `input`."""
    texts = isinstance(given, dict) and all(isinstance(one, str | None) for one in given.values())
    return texts and len(given) > 1 and given.get("input") is not None


def fill_in(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Return the words with each `{name}` replaced by its value. A word that becomes empty is dropped."""
    words = (re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), word) for word in command)
    return [word for word, was in zip(words, command, strict=True) if word or not was]


def in_batches(launch: Launch, repeat: int, run: Callable[[range], list[End]]) -> Calls:
    """Make `repeat` calls, a few at a time. `run` makes one for each hash seed that it is given."""
    at_once = min(launch.spec.processes or _AT_ONCE, launch.at_once or _AT_ONCE)
    ends: list[End] = []
    for first in range(0, repeat, at_once):
        ends += run(range(first + 1, min(first + at_once, repeat) + 1))
        if any(one.status in ("timeout", "unstarted") or one.message.endswith("[limits]") for one, _ in ends):
            break
    printed = next((printed for answer, printed in ends if answer.status != "output"), ends[0][1])
    return Calls(tuple((answer,) for answer, _ in ends), printed)


def wait(
    children: Sequence[_Child],
    launch: Launch,
    size: Callable[[_Child], int],
    excess: Callable[[_Child], Answer | None] = lambda child: None,
) -> dict[_Child, Answer]:
    """Wait for the children to end. Returns the answer of each that was killed for passing a limit."""
    killed: dict[_Child, Answer] = {}
    limit = launch.limits.output_bytes
    deadlines = dict.fromkeys(children, time.monotonic() + launch.timeout)
    while busy := [child for child in children if child.code is None]:
        held = held_back({child: size(child) for child in busy}, limit)
        started = time.monotonic()
        exchange([child for child in busy if child not in held])
        for child in busy:
            deadlines[child] += time.monotonic() - started if child in held else 0
            late = child.code is None and time.monotonic() > deadlines[child]
            answer = too_large(limit) if size(child) > limit else excess(child)
            if answer := answer or (timed_out(launch.timeout) if late else None):
                # The case has failed, and a call that was held back would only take as long again.
                for one in (child, *held):
                    killed.setdefault(one, answer)
                    one.kill()
    return killed


def failure(folder: Path, argv: Sequence[str], code: int, stdout: bytes, stderr: str) -> Answer | None:
    """Return the answer of a command that crashed or never ran. None if it chose its exit code."""
    if crash := system.crash(code):
        return Answer("crash", message=crash)
    if code and (cause := _never_ran(folder, argv, code, stdout, stderr)):
        return Answer("unstarted", message=cause)
    return None


def _never_ran(folder: Path, argv: Sequence[str], code: int, stdout: bytes, stderr: str) -> str | None:
    """Return the cause if the interpreter could not load the program, which its exit code may not show."""
    if code in NOT_RUN:
        return f"it {system.ending(code)}, which means that a program was not run"
    script = next((word for word in argv[1:] if not word.startswith("-")), "")
    runs_script = INTERPRETER.fullmatch(os.path.basename(argv[0])) and script.endswith(SCRIPTS)
    if runs_script and " " not in script and not os.path.exists(folder / script):
        return f"{script}: No such file"
    if stdout:
        return None
    if load_error := _LOAD_ERROR.search(stderr):
        return load_error[0].strip()
    named = re.escape(script)
    if script and (
        bad := re.search(
            rf"^({named}: (line )?\d+: syntax error|syntax error at {named} line ).*", stderr, re.I | re.M
        )
    ):
        return bad[0]
    # Python's report of a script that it cannot compile names the script first, and has no traceback.
    if runs_script and re.match(rf'  File "[^"]*{re.escape(os.path.basename(script))}", line \d+\n', stderr):
        return stderr.strip().rpartition("\n")[2]
    return None
