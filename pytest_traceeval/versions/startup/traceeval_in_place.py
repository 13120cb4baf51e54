"""Runs a commit's tests as if they lay in the working tree, which they must not change.

`gate/branch/old_skips.py` starts two sessions. The first, in a copy of the commit, keeps what its programs
answer. The second, in the working tree, is given those answers and starts no program. `Today` runs the
working tree's own tests under the same guard, to learn what their programs answer there.
"""

import builtins
import io
import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import traceeval_audit as audit
else:
    # If our package were imported before pytest, pytest would warn that it cannot rewrite its asserts.
    import traceeval_audit as audit

_FUNCTIONS = audit.FILE_CHANGES | {"os.unlink": slice(1), "os.replace": slice(2)}
"""The functions that change files, each with the arguments that name those files."""
_EVENTS = audit.FILE_CHANGES | audit.WINDOWS_FILES
_IGNORED_CALLERS = ("importlib._bootstrap", "_frozen_importlib", "platform", "ctypes.util")
"""Code that runs inside these modules gets the same answers in any folder, so it raises no doubt."""


class Session:
    """The first session, which runs in the copy and records what each program answers."""

    def __init__(self, tree: str, copy: str, home: str) -> None:
        """`home` is the folder for the files that the two sessions and the gate exchange."""
        self._tree, self._copy, self._home = tree, copy, Path(home)
        self._doubts = (self._home / "doubts").open("ab", buffering=0)

    def start(self) -> None:
        """Wrap the functions that run a program to its end."""
        for name in ("subprocess.run", "subprocess.call", "os.system"):
            _wrap(name, self._run)
        sys.addaudithook(self._on_event)

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        """Note a doubt if a program's arguments name a file that only the working tree has."""
        words = re.findall(r"[\w@%+~./\\:-]+", repr(args[:2])) if event in audit.PROCESS_STARTS else ()
        folder = args[2] if event == "subprocess.Popen" and args[2] else ""
        for path in (Path(os.path.abspath(os.path.join(os.fsdecode(folder), word))) for word in words):
            is_missing = path.is_relative_to(self._copy) and not os.path.exists(path)
            if is_missing and os.path.exists(self._tree / path.relative_to(self._copy)):
                self._doubt([self._tree])

    def _doubt(self, files: list[str]) -> None:
        """Tell the gate that an answer may be wrong, and which code asked. A folder stands for all in it."""
        test = os.environ.get("PYTEST_CURRENT_TEST", "")
        self._doubts.write(f"{json.dumps([test, files])}\n".encode())

    def _run(self, name: str, usual: Callable[..., Any], *args: Any, **options: Any) -> Any:
        answer = None
        try:
            answer = usual(*args, **options)
        except (OSError, subprocess.SubprocessError) as error:
            answer = error
            raise
        finally:
            # A test may have replaced the file system, or what the function calls.
            with suppress(Exception), open(self._home / "answers", "ab") as file:
                file.write(pickle.dumps((self._command(name, args, options), pickle.dumps(answer))))
        return answer

    def _command(self, name: str, args: Any, options: Any) -> str:
        words = repr((name, args[:1], options.get("args"), options.get("cwd")))
        return words.replace(repr(self._copy)[1:-1], repr(self._tree)[1:-1])


class InPlace(Session):
    """The second session. It reads the commit's files, and what it writes goes to the copy or nowhere."""

    def __init__(self, tree: str, copy: str, home: str, sources: dict[str, str]) -> None:
        """`sources` has the copy's file for each path whose file differs, or "" where the file is new."""
        super().__init__(tree, copy, home)
        self._sources = sources
        self._deleted = {path for path, source in sources.items() if source and not os.path.exists(path)}
        self._answers: dict[str, list[bytes]] = {}
        with suppress(FileNotFoundError, EOFError), (self._home / "answers").open("rb") as file:
            while kept := pickle.load(file):
                self._answers.setdefault(kept[0], []).append(kept[1])

    def start(self) -> None:
        """Wrap imports, files and programs.

        A module that is new today is empty, since pytest still finds it.
        """
        system = import_module("pytest_traceeval.subjects.process.system").system
        self._is_read_only = system.protect(self._tree)
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> Any:
            if (source := self._sources.get(os.path.realpath(loader.path))) is None:
                return usual(loader, name)
            return loader.source_to_code(loader.get_data(source) if source else b"", loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
        sys.meta_path.insert(0, self)
        super().start()
        for name in ("io.open", "os.open", "os.stat", "_sqlite3.connect", "_dbm.open", "_gdbm.open"):
            _wrap(name, self._open)
        builtins.open = io.open
        for name in _FUNCTIONS:
            _wrap(name, self._change)
        # multiprocessing starts its Pythons without an audit event.
        _wrap("_posixsubprocess.fork_exec", lambda *_: self._refuse("start a program"))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Find a module that the working tree no longer has."""
        folders = (os.path.realpath(one) for one in path or sys.path if isinstance(one, str))
        stems = (os.path.join(one, name.rpartition(".")[2]) for one in folders if self._deleted)
        files = (stem + end for stem in stems for end in (f"{os.sep}__init__.py", ".py"))
        return next((spec_from_file_location(name, file) for file in files if file in self._deleted), None)

    def _run(self, name: str, usual: Callable[..., Any], *args: Any, **options: Any) -> Any:
        if not (answers := self._answers.get(self._command(name, args, options))):
            return usual(*args, **options)
        answer = pickle.loads(answers.pop(0))
        # A program that is not on the PATH is missing in any folder.
        if not isinstance(answer, FileNotFoundError) or os.path.dirname(answer.filename or "./"):
            self._doubt(self._callers())
        if isinstance(answer, Exception):
            raise answer
        return answer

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
            elif self._sources.get(real) and self._callers():
                args = (self._sources[real], *args[1:])
        return usual(*args, **options)

    def _change(self, name: str, usual: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Skip a change to the working tree. The first session has already made it in the copy."""
        is_dropped = options.get("dir_fd") is None and self._touches(args[_FUNCTIONS[name]])
        return None if is_dropped else usual(*args, **options)

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        """Refuse whatever has found a way around the wrapped functions."""
        if event in audit.PROCESS_STARTS:
            self._refuse("start a program")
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

    def _callers(self) -> list[str]:
        """Return the project's files that are on the call stack."""
        frame: Any = sys._getframe()
        files = []
        while (frame := frame.f_back) and frame.f_globals.get("__name__") not in _IGNORED_CALLERS:
            files.append(frame.f_code.co_filename)
        own = (os.path.realpath(one) for one in set(files) if os.path.isabs(one) and "-packages" not in one)
        return [one for one in own if one.startswith(self._tree + os.sep) and one.endswith(".py")]

    def _refuse(self, what: str) -> None:
        self._doubt(self._callers())
        raise PermissionError(13, f"In the working tree, the base may not {what}")


class Today(InPlace):
    """Today's tests. Where the system keeps programs from writing, they run, and their answers are kept."""

    def start(self) -> None:
        """Drop the checkout's answers if better ones can be had."""
        super().start()
        if self._is_read_only:
            (self._home / "answers").write_bytes(b"")

    def _run(self, name: str, usual: Callable[..., Any], *args: Any, **options: Any) -> Any:
        return (Session if self._is_read_only else InPlace)._run(self, name, usual, *args, **options)

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if self._is_read_only and event in audit.PROCESS_STARTS:
            self._doubt(self._callers())
        else:
            super()._on_event(event, args)


def _wrap(name: str, wrapper: Callable[..., Any]) -> None:
    module, _, attribute = name.partition(".")
    with suppress(ImportError, AttributeError):
        usual = getattr(holder := import_module(module), attribute)
        setattr(holder, attribute, new := wraps(usual)(partial(wrapper, name, usual)))
        # shutil checks these sets to see what a function supports.
        for able in (os.supports_fd, os.supports_follow_symlinks):
            able.update([new] if usual in able else [])
