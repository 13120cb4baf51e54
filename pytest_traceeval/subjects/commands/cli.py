"""A command-line tool as a subject. Each call runs in a fresh folder, and all that it does is its output."""

import os
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from ...values.binary.blobs import text_or_blob
from ...values.canonical import same
from ..answer import Answer, Calls, Request
from ..process import disk
from ..process.child import KEPT_BYTES, UNSET, Child, stop
from ..spec import Launch
from .cli_input import CliInput, read_input
from .command import INTERPRETER, SCRIPTS, SHOWN_STDOUT, End, failure, fill_in, in_batches, wait
from .fresh_folder import FreshFolder, TooMuch

OUTPUT_OPTION = re.compile(r"-o|--?(out|dest|target|write)[\w-]*")
_MORE_SCRIPTS = (".awk", ".sed", ".jq", ".go", ".java", ".tcl", ".mk", ".wasm", ".dll", ".exs", ".jl")
_WINDOWS_PROGRAMS = (".ps1", ".bat", ".cmd", ".exe")
_IMPORTS = re.compile(r"-[A-Za-z]*[mc]")
_DISK_CHECK_SECONDS = 0.5


class Cli:
    """Calls a tool and returns `{"exit", "stdout", "stderr", "files"}` as its output."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch

    def call(self, request: Request, repeat: int) -> Calls:
        """Run the tool `repeat` times, each time in a folder of its own."""
        try:
            given = read_input(request, self._launch.spec, self._launch.limits)
        except ValueError as error:
            return Calls(((Answer("unstarted", message=str(error)),),))
        command = resolve_command(self._launch.spec.command, self._launch.folder, given.files)
        return in_batches(self._launch, repeat, partial(self._run, command, given, []))

    def close(self) -> None:
        """Do nothing: no process outlives its call."""

    def _run(self, command: Sequence[str], given: CliInput, seen: list[Answer], seeds: range) -> list[End]:
        launch = self._launch
        argv = fill_in(command, given.placeholders)
        with ExitStack() as stack:
            children = []
            for seed in seeds:
                folder = FreshFolder(launch.limits)
                stack.callback(folder.remove)
                try:
                    folder.fill(given.files)
                    child = _Call(
                        [*argv, *given.args],
                        folder,
                        {**resolve_env(launch.env(seed), launch.spec.command, launch.folder), **given.env},
                        launch.umask(seed),
                    )
                except OSError as error:
                    cause = os.fsdecode(
                        self._scrubber(folder, command)(os.fsencode(error.filename or argv[0]))
                    )
                    return [(Answer("unstarted", message=f"{cause}: {error.strerror}"), "")]
                stack.callback(stop, [child], 0)
                child.send(given.stdin, last=True)
                children.append(child)
            killed = wait(children, launch, _Call.size, _Call.excess)
            return [self._end(child, killed.get(child), command, given, seen) for child in children]

    def _end(
        self,
        child: "_Call",
        killed: Answer | None,
        command: Sequence[str],
        given: CliInput,
        seen: list[Answer],
    ) -> End:
        scrub, code = self._scrubber(child.folder, command), child.code or 0
        if killed:
            del child.stdout[SHOWN_STDOUT:], child.stderr[:-KEPT_BYTES]
        stdout, stderr = scrub(bytes(child.stdout)), scrub(bytes(child.stderr))
        child.stdout.clear()
        # A script that the case supplies is input. If it cannot be loaded, the tool has still run.
        own = [word for word in command if word not in given.files and "{file}" not in word] or command
        last_stderr = child.stderr[-KEPT_BYTES:].decode("utf-8", "replace")
        if ended := killed or failure(self._launch.folder, own, code, stdout, last_stderr):
            return ended, (stderr[-KEPT_BYTES:] + stdout[:SHOWN_STDOUT]).decode("utf-8", "replace")
        try:
            changes = child.folder.changes(scrub)
        except TooMuch as error:
            return Answer("invalid", message=str(error), path="$.files"), ""
        except OSError as error:
            name = os.path.relpath(error.filename or child.folder.path, child.folder.path)
            return Answer("invalid", message=f"{name} cannot be read: {error.strerror}", path="$.files"), ""
        output = {
            "exit": code,
            "stdout": text_or_blob(stdout),
            "stderr": text_or_blob(stderr),
            **changes,
        }
        # Equal answers are one object, so ten calls take the memory of one.
        if not seen or not same(seen[-1].output, output):
            seen.append(Answer("output", output))
        return seen[-1], ""

    def _scrubber(self, fresh: FreshFolder, command: Sequence[str]) -> Callable[[bytes], bytes]:
        """Return a function that replaces the paths that differ between calls or between checkouts."""
        suite = self._launch.folder
        names = {str(fresh.path): "<cwd>", str(fresh.path.parent): "<cwd>/.."}
        names |= {str(suite): "<suite>", str(suite.resolve()): "<suite>"}
        for word, was in zip(command, self._launch.spec.command, strict=True):
            if word != was:
                path, shown = split_option(word)[1], f"<suite>/{os.path.normpath(split_option(was)[1])}"
                names |= {os.path.normpath(path): shown, os.path.realpath(path): shown}
        names = {
            Path(path).as_posix(): name.replace(os.sep, "/") for path, name in names.items() if path != os.sep
        }
        table = {os.fsencode(path): os.fsencode(name) for path, name in names.items()}
        either = b"|".join(map(re.escape, sorted(table, key=len, reverse=True)))
        pattern = re.compile(rb"(?:%b)(?![\w-])" % either)
        return lambda data: pattern.sub(
            lambda found: table[found[0]], disk.bytes_with_slashes(data, (*names,))
        )


def resolve_command(command: Sequence[str], folder: Path, supplied: Collection[str]) -> list[str]:
    """Return the command with an absolute path for each program or script that it names in `folder`.

    Any other word is left to mean a file in the fresh folder, so that the tool does not write to the project.
    """
    words, awaits_script = [], False
    for index, given in enumerate(command):
        option, word = split_option(given)
        path, before = folder / word, option[:-1] or (command[index - 1] if index else "")
        if index == 0:
            named = bool(os.path.dirname(word)) and "{file}" not in word
        elif word.startswith("-") or OUTPUT_OPTION.fullmatch(before) or not os.path.exists(path):
            named = False
        elif option:
            named = word.startswith("../")
        elif (awaits_script and before != "-m") or word.startswith("../"):
            named = word != "."
        else:
            runs = (
                before == "-f"
                or word.endswith(SCRIPTS + _MORE_SCRIPTS + _WINDOWS_PROGRAMS)
                or (disk.HAS_MODES and os.access(path, os.X_OK))
            )
            named = runs and path.is_file() and Path(os.path.normpath(word)).as_posix() not in supplied
        words.append(f"{option}{path}" if named and not os.path.isabs(word) else given)
        if not given.startswith("-"):
            awaits_script = bool(INTERPRETER.fullmatch(os.path.basename(word)))
    return words


def resolve_env(given: Mapping[str, str], command: Sequence[str], folder: Path) -> dict[str, str]:
    """Return a call's variables. Search paths, and `python -m`, start from the suite's folder."""
    env = dict(given)
    if os.path.basename(command[0]).startswith(("python", "pypy")) and any(map(_IMPORTS.fullmatch, command)):
        paths = env.get("PYTHONPATH", os.environ.get("PYTHONPATH"))
        env["PYTHONPATH"] = f".{os.pathsep}{paths}" if paths else "."
    for name in ("PATH", "PYTHONPATH", "NODE_PATH"):
        if (paths := env.get(name, os.environ.get(name))) and paths != UNSET:
            env[name] = os.pathsep.join(str(folder / one) for one in paths.split(os.pathsep))
    return env


def split_option(word: str) -> tuple[str, str]:
    """Return "--config=" and "a.toml" for "--config=a.toml". Any other word has no first part."""
    option, equals, value = word.partition("=")
    return (option + equals, value) if equals and word.startswith("-") else ("", word)


class _Call(Child):
    """A child in a fresh folder, all of whose stderr is kept."""

    def __init__(self, argv: Sequence[str], folder: FreshFolder, env: dict[str, str], umask: int) -> None:
        self.folder = folder
        self.stderr = bytearray()
        self._next_count = time.monotonic() + _DISK_CHECK_SECONDS
        super().__init__(argv, folder.path, env, umask=umask)

    def keep_printed(self, data: bytes) -> None:
        self.stderr += data

    def size(self) -> int:
        """Return how many bytes it has written to its two streams."""
        return len(self.stdout) + len(self.stderr)

    def excess(self) -> Answer | None:
        """Return an invalid answer once its files pass a limit, to have it killed before the disk fills."""
        if time.monotonic() > self._next_count:
            try:
                # Files may come and go while it runs.
                with suppress(OSError):
                    self.folder.listing()
            except TooMuch as error:
                return Answer("invalid", message=str(error), path="$.files")
            self._next_count = time.monotonic() + _DISK_CHECK_SECONDS
        return None
