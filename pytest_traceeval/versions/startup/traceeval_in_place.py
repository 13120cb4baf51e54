"""Runs a commit's tests as if they lay in the working tree, which they must not change.

`gate/branch/old_skips.py` starts two sessions. The first, in a copy of the commit, keeps what its programs
answer. The second, in the working tree, starts no program. It is given the answers that today's session got,
or else those of the first.
"""

import builtins
import io
import json
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial, wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import traceeval_audit as audit
    from . import traceeval_programs as programs
else:
    # If our package were imported before pytest, pytest would warn that it cannot rewrite its asserts.
    import traceeval_audit as audit
    import traceeval_programs as programs

_FUNCTIONS = audit.FILE_CHANGES | {"os.unlink": slice(1), "os.replace": slice(2)}
"""The functions that change files, each with the arguments that name those files."""
_EVENTS = audit.FILE_CHANGES | audit.WINDOWS_FILES
_ByTest = dict[str, list[bytes]]
"""The pickled answers to one command, by the test and phase that ran it."""


class Session:
    """The first session, which runs in the copy and records what each program answers."""

    def __init__(self, tree: str, copy: str, home: str) -> None:
        """`home` is the folder for the files that the two sessions and the gate exchange."""
        self._tree, self._copy, self._home = tree, copy, Path(home)
        self._doubts = (self._home / "doubts").open("ab", buffering=0)

    def start(self) -> None:
        """Keep every program's answer."""
        file = (self._home / "answers").open("ab", buffering=0)
        programs.keep_answers(self._copy, lambda answer: file.write(pickle.dumps(answer)), every=True)
        sys.addaudithook(self._on_event)

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        """Note a doubt if a program's arguments name a file that only the working tree has."""
        words = re.findall(r"[\w@%+~./\\:-]+", repr(args[:2])) if event in audit.PROCESS_STARTS else ()
        folder = args[2] if event == "subprocess.Popen" and args[2] else ""
        for path in (Path(os.path.abspath(os.path.join(os.fsdecode(folder), word))) for word in words):
            is_missing = path.is_relative_to(self._copy) and not os.path.exists(path)
            if is_missing and os.path.exists(self._tree / path.relative_to(self._copy)):
                self._doubt([self._tree])

    def _doubt(self, files: list[str], sort: str = "", command: str = "") -> None:
        """Tell the gate that an answer may be wrong, and which code asked. A folder stands for all in it.

        `sort` is "unasked" if today's session did not run the command, and "refused" if it has no answer.
        `command` is given if the program failed, or if its output was read.
        """
        self._doubts.write(f"{json.dumps([programs.current_test(), files, sort, command])}\n".encode())


class InPlace(Session):
    """The second session. It reads the commit's files, and what it writes goes to the copy or nowhere."""

    def __init__(self, tree: str, copy: str, home: str, sources: dict[str, str], *temporary: str) -> None:
        """`sources` has the copy's file for each path whose file differs, or "" where the file is new.

        `temporary` are the sessions' temporary folders.
        """
        super().__init__(tree, copy, home)
        self._sources = sources
        self._deleted = {path for path, source in sources.items() if source and not os.path.exists(path)}
        folders = (re.escape(programs.from_top(tree, repr(one))[1:-1]) + r"[^\s']*" for one in temporary)
        self._temporary = re.compile("|".join(folders) or "(?!)")
        self._varying = re.compile(self._temporary.pattern + r"|[\da-f-]{32,}|\d{4,}")
        """What may differ in one command between sessions: temporary paths, ids and ports."""
        self._todays, self._firsts = self._read_answers("todays-answers"), self._read_answers("answers")

    def _read_answers(self, name: str) -> dict[str, _ByTest]:
        """Return each test's answers to each command, which is listed with and without what may vary."""
        answers: dict[str, _ByTest] = {}
        with suppress(FileNotFoundError, EOFError), (self._home / name).open("rb") as file:
            while kept := pickle.load(file):
                test, exact = kept[0], programs.from_top(self._tree, kept[1])
                for command in set(self._forms(exact)):
                    answers.setdefault(command, {}).setdefault(test, []).append(kept[2])
        return answers

    def _forms(self, command: str) -> list[str]:
        """Return the command as it is, without temporary paths, and without all that may vary."""
        return [command, self._temporary.sub("*", command), self._varying.sub("*", command)]

    def start(self) -> None:
        """Wrap imports, files and programs.

        A module that is new today is empty, since pytest still finds it.
        """
        import_module("pytest_traceeval.subjects.process.system").system.protect(self._tree)
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> Any:
            if (source := self._sources.get(os.path.realpath(loader.path))) is None:
                return usual(loader, name)
            return loader.source_to_code(loader.get_data(source) if source else b"", loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
        sys.meta_path.insert(0, self)
        sys.addaudithook(self._on_event)
        for name in programs.FUNCTIONS:
            _wrap(name, self._run)
        for name in ("io.open", "os.open", "os.stat", "_sqlite3.connect", "_dbm.open", "_gdbm.open"):
            _wrap(name, self._open)
        builtins.open = io.open
        for name in _FUNCTIONS:
            _wrap(name, self._change)
        # multiprocessing starts its Pythons without an audit event.
        _wrap("_posixsubprocess.fork_exec", lambda *_: self._refuse("start a program", "refused"))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Find a module that the working tree no longer has."""
        folders = (os.path.realpath(one) for one in path or sys.path if isinstance(one, str))
        stems = (os.path.join(one, name.rpartition(".")[2]) for one in folders if self._deleted)
        files = (stem + end for stem in stems for end in (f"{os.sep}__init__.py", ".py"))
        return next((spec_from_file_location(name, file) for file in files if file in self._deleted), None)

    def _run(self, name: str, usual: Callable[..., Any], *args: Any, **options: Any) -> Any:
        test, command = programs.current_test(), programs.command(self._tree, name, args, options)
        # A number or a path that the first session had too does not vary, and is part of the question.
        forms = self._forms(command)
        command = next((form for form in forms if form in self._firsts), forms[-1])
        todays, firsts = self._todays.get(command, {}), self._firsts.get(command, {})
        known = todays.get(test) or self._of_other_tests(test, todays, firsts)
        if not (answers := known or firsts.get(test)):
            return usual(*args, **options)
        answer = pickle.loads(answers.pop(0) if answers[1:] else answers[0])
        # A program that is not on the PATH is missing in any folder.
        if not isinstance(answer, FileNotFoundError) or os.path.dirname(answer.filename or "./"):
            is_silent = not getattr(answer, "returncode", answer) and getattr(answer, "stdout", None) is None
            sort = "" if known else "unasked"
            self._doubt(programs.callers(self._tree), sort, "" if is_silent else command)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _of_other_tests(self, test: str, todays: _ByTest, firsts: _ByTest) -> list[bytes]:
        """Return the one answer that other tests got today, if this test may be given it.

        Another test may have faked the program. So their answers must agree, and be what this test got in
        the first session.
        """
        others = self._distinct(data for answers in todays.values() for data in answers)
        is_safe = len(others) == 1 and others.keys() <= self._distinct(firsts.get(test, ())).keys()
        return list(others.values()) if is_safe else []

    def _distinct(self, answers: Iterable[bytes]) -> dict[str, bytes]:
        """Return the answers by their text, without what may vary."""
        texts = {data: programs.from_top(self._copy, repr(pickle.loads(data))) for data in answers}
        return {self._varying.sub("*", programs.from_top(self._tree, texts[data])): data for data in texts}

    def _open(self, name: str, usual: Callable[..., Any], *args: Any, **options: Any) -> Any:
        if args and isinstance(args[0], str | bytes | os.PathLike) and options.get("dir_fd") is None:
            real = os.path.realpath(os.fsdecode(args[0]))
            mode = args[1] if args[1:] else options.get("mode", options.get("flags", "r"))
            writes = (
                mode & audit.WRITING if name == "os.open" else name[0] == "_" or set(str(mode)) & set("wax+")
            )
            is_in_tree = Path(real).is_relative_to(self._tree) and args[0] != ":memory:"
            # Opening a folder counts too: names relative to its descriptor could not be checked.
            if (writes or (name == "os.open" and os.path.isdir(real))) and is_in_tree:
                moved = self._copy + real[len(self._tree) :]
                self._sources[real] = moved
                os.makedirs(os.path.dirname(moved), exist_ok=True)
                args = (moved, *args[1:])
            elif self._sources.get(real) and programs.callers(self._tree):
                args = (self._sources[real], *args[1:])
        return usual(*args, **options)

    def _change(self, name: str, usual: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Skip a change to the working tree. The first session has already made it in the copy."""
        is_dropped = options.get("dir_fd") is None and self._touches(args[_FUNCTIONS[name]])
        return None if is_dropped else usual(*args, **options)

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        """Refuse whatever has found a way around the wrapped functions."""
        if event in audit.PROCESS_STARTS:
            self._refuse("start a program", "refused")
        elif event == "sqlite3.connect" and args[0] != ":memory:":
            if self._touches([args[0]]) or os.fsdecode(args[0]).startswith("file:"):
                self._refuse(f"open the database {args[0]}")
        elif event == "open" and (args[2] & audit.WRITING or args[1] is None) and self._touches(args[:1]):
            # Opening a folder for writing makes a file without a name.
            if bool(args[2] & audit.WRITING) != os.path.isdir(args[0]):
                self._refuse(f"open {args[0]}")
        elif event in ("os.remove", "os.rmdir") and args[1] != -1 and not os.path.dirname(args[0]):
            # A name relative to a descriptor is safe, since no folder of the working tree can be opened.
            return
        elif event in _EVENTS and self._touches(args[_EVENTS[event]]):
            self._refuse(f"change {args[_EVENTS[event]][0]}")

    def _touches(self, paths: Any) -> bool:
        """Whether one of these, or what it links to, lies in the working tree or holds it."""
        names = [os.path.split(os.fsdecode(one)) for one in paths if not isinstance(one, int)]
        links = [os.path.normpath(os.path.join(os.path.realpath(folder), name)) for folder, name in names]
        places = (Path(form) for one in links for form in (one, os.path.realpath(one)))
        return any(one.is_relative_to(self._tree) or Path(self._tree).is_relative_to(one) for one in places)

    def _refuse(self, what: str, sort: str = "") -> None:
        self._doubt(programs.callers(self._tree), sort)
        raise PermissionError(13, f"In the working tree, the base may not {what}")


def _wrap(name: str, wrapper: Callable[..., Any]) -> None:
    module, _, attribute = name.partition(".")
    with suppress(ImportError, AttributeError):
        usual = getattr(holder := import_module(module), attribute)
        setattr(holder, attribute, new := wraps(usual)(partial(wrapper, name, usual)))
        # shutil checks these sets to see what a function supports.
        for able in (os.supports_fd, os.supports_follow_symlinks):
            able.update([new] if usual in able else [])
