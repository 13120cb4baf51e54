"""Redirects imports from the working tree to a copy of another version, and logs the files used.

This folder is first on PYTHONPATH for each side of a comparison, so every Python that the subject starts runs
this file. That Python may be old, and may have nothing of ours installed.
"""

from __future__ import annotations

import json
import marshal
import os
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader, all_suffixes
from importlib.util import module_from_spec, source_hash, spec_from_file_location
from typing import Any

_GATE = "pytest_traceeval."
_LOG = os.environ.get("TRACEEVAL_SEEN", "")
_WRITES = {"os.remove": 0, "os.rmdir": 0, "os.mkdir": 0, "os.rename": 1, "os.symlink": 1, "shutil.rmtree": 0}
"""The audit events that change a file, each with the index of the argument that names it."""
_VERBS = {"subprocess.Popen": "ran", "os.exec": "ran", "os.listdir": "listed", "os.scandir": "listed"}
_EVENTS = {"open", "ctypes.dlopen", "sqlite3.connect", "import", *_VERBS, *_WRITES}
_MOST_STEPS = 1_000_000


class Redirect:
    """The first finder on `sys.meta_path`. It asks the others, and replaces today's code by the copy's."""

    def __init__(self, working_tree: str, copy: str, packages: dict[str, str], compiled: str) -> None:
        """`packages` has the copy's folder of each top-level module. `compiled` is for bytecode, or empty."""
        self._compiled = compiled
        self._working_tree, self._copy, self._packages = working_tree, copy, packages
        prefixes = {os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)}
        self._environments = [one for one in prefixes if _is_in(one, working_tree) and one != working_tree]
        self._known: dict[str, str] = {}
        self._copied: dict[str, set[str]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Return where the copy has the module. Raises ModuleNotFoundError if only today's has it."""
        spec = self._find(name, path, target)
        if spec is None and not name.startswith(_GATE):
            self._note_missed(name, path)
        loader = spec.loader if spec and self._compiled else None
        if type(loader) is SourceFileLoader and _is_in(loader.path, self._copy):
            loader.source_to_code = self._code_of  # type: ignore[method-assign, assignment]
        return spec

    def _note_missed(self, name: str, path: Any) -> None:
        """Log a module that only the working tree has. Python lists folders, so no failed `open` shows it."""
        folders = [os.path.realpath(one) for one in path or sys.path if isinstance(one, str)]
        todays = [self._working_tree + one[len(self._copy) :] for one in folders if _is_in(one, self._copy)]
        todays += [os.path.join(self._working_tree, self._packages[name])] if name in self._packages else []
        stems = [os.path.join(one, name.rpartition(".")[2]) for one in todays]
        for file in (stem + end for stem in stems for end in (*all_suffixes(), f"{os.sep}__init__.py")):
            if os.path.isfile(file):
                _note("missed", self._moved(file))

    def _code_of(self, data: bytes, path: str, *_: object) -> Any:
        """Compile with a cache by content.

        Python's own goes by size and time, which a trial may not change.
        """
        facts = f"{sys.version} {sys.flags.optimize} {path!a}".encode()
        file = os.path.join(self._compiled, source_hash(facts + data).hex())
        try:
            with open(file, "rb") as kept:
                return marshal.loads(kept.read())
        except (OSError, EOFError, ValueError):
            code = compile(data, path, "exec", dont_inherit=True)
        with suppress(OSError):
            os.makedirs(self._compiled, exist_ok=True)
            with open(f"{file}.{os.getpid()}", "wb") as ready:
                ready.write(marshal.dumps(code))
            os.replace(ready.name, file)
        return code

    def _find(self, name: str, path: Any, target: Any) -> ModuleSpec | None:
        if name.startswith(_GATE) and not name.startswith(f"{_GATE}reference"):
            # When this project tests its own example subjects, the code that calls them must stay today's.
            return None
        # An editable install, pytest's `pythonpath` or the program itself may add a folder at any time.
        sys.path[:] = [self._moved(one) if isinstance(one, str) else one for one in sys.path]
        moved = path and [self._moved(one) for one in path]
        # Python asks the other finders again after a None, so whatever they would find must be seen here.
        spec = self._ask_others(name, moved, target) or self._ask_others(name, path, target)
        origin = spec.origin if spec and spec.has_location else None
        is_todays = origin and self._moved(origin) != origin
        if origin and is_todays and os.path.isfile(self._moved(origin)):
            return spec_from_file_location(name, self._moved(origin))
        is_installed = origin and _is_installed(origin) and not _is_in(origin, self._copy)
        if is_todays or (name in self._packages and (is_installed or spec is None)):
            folders = [os.path.normpath(os.path.join(self._copy, self._packages.get(name, ".")))]
            own = PathFinder.find_spec(name, folders) if name in self._packages else None
            if origin and not own:
                raise ModuleNotFoundError(f"No module named {name!r}: {origin} is today's", name=name)
            return own
        if origin and is_installed and (file := self._copied_by_pip(origin)):
            return spec_from_file_location(name, self._source_of(file, name))
        return spec

    def _copied_by_pip(self, origin: str) -> str | None:
        """If a file was installed from the working tree, return its path within site-packages."""
        site, found, file = origin.rpartition(f"-packages{os.sep}")
        if site not in self._copied:
            self._copied[site] = set()
            for folder in os.listdir(site + found) if os.path.isdir(site + found) else ():
                info = os.path.join(site + found, folder)
                if folder.endswith(".dist-info") and self._is_from_working_tree(info):
                    self._copied[site].update(row.split(",")[0] for row in _read(info, "RECORD").splitlines())
        return file if file.replace(os.sep, "/") in self._copied[site] else None

    def _is_from_working_tree(self, info: str) -> bool:
        source = json.loads(_read(info, "direct_url.json") or "{}")
        if not source.get("url", "").startswith("file://") or source.get("dir_info", {}).get("editable"):
            return False
        from urllib.parse import unquote

        path = unquote(source["url"][len("file://") :])
        # On Windows the address has a slash before its drive.
        path = os.path.realpath(path[1:] if os.path.splitdrive(path[1:])[0] else path)
        # A wheel that is kept in the repository may be another project's.
        return _is_in(path, self._working_tree) and os.path.isdir(path)

    def _source_of(self, file: str, name: str) -> str:
        """Return the copy's one file whose path ends like an installed file's. Raises ModuleNotFoundError."""
        paths = (os.path.join(folder, file) for folder, _, _ in os.walk(self._copy))
        found = [path for path in paths if os.path.isfile(path)]
        if len(found) != 1:
            raise ModuleNotFoundError(f"No module named {name!r}: the installed {file} is today's", name=name)
        return found[0]

    def _ask_others(self, name: str, path: Any, target: Any) -> ModuleSpec | None:
        others = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        return next(filter(None, (one.find_spec(name, path, target) for one in others)), None)

    def _moved(self, path: str) -> str:
        if path not in self._known:
            real = os.path.realpath(path)
            installed = _is_installed(real) or any(_is_in(real, one) for one in self._environments)
            # setuptools' strict editable install is an ignored folder of links, and each link is moved.
            is_todays = _is_in(real, self._working_tree) and not installed and "__editable__." not in real
            self._known[path] = self._copy + real[len(self._working_tree) :] if is_todays else path
        return self._known[path]


class Witness:
    """An audit hook that logs the files that this Python uses, and guards today's against writes."""

    def __init__(self, working_tree: str, copy: str) -> None:
        """Given a copy, it refuses writes to the working tree and to shared packages."""
        self._working_tree, self._copy = working_tree, copy
        self._seen = {("wrote", _LOG)}

    def notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Take one of Python's audit events."""
        if event not in _EVENTS:
            return
        if event == "os.rename":
            # pip uninstalls a package by moving it away.
            self.notice("os.remove", arguments)
        writes = event in _WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        verb = "wrote" if writes else _VERBS.get(event, "used")
        # An argument that is no path, such as a descriptor, is ignored.
        try:
            given = os.fsdecode(arguments[1 if event == "import" else _WRITES.get(event, 0)])
            if verb == "ran" and os.sep not in given:
                given = next(
                    one for at in os.get_exec_path() if os.path.isfile(one := os.path.join(at, given))
                )
            path = os.path.abspath(given)
        except (OSError, TypeError, ValueError, StopIteration):
            return
        if (verb, path) in self._seen or (event == "os.mkdir" and os.path.isdir(path)):
            return
        exists = os.path.exists(path)
        real = os.path.realpath(path) if writes and self._copy and "__pycache__" not in path else ""
        is_shared = _is_installed(real) and not _is_in(real, os.path.dirname(os.path.dirname(self._copy)))
        if real and (is_shared or _is_in(real, self._working_tree)):
            _note("wrote", real)
            raise PermissionError(13, "An old version may not write to today's files or packages", real)
        if exists or writes:
            self._seen.add((verb, path))
        _note(verb if exists or writes else "missed", path)


class Tracer:
    """Logs the project's modules that run, and the wanted statements that do. See `changes/reach.py`."""

    def __init__(self, top: str, wanted: dict[str, list[list[int]]]) -> None:
        """`wanted` has, for each file, the lines of each statement."""
        self._top, self._wanted = top, wanted
        self._files: dict[str, tuple[str, list[list[int]]]] = {}
        self._codes: dict[int, tuple[Any, Any]] = {}

    def start(self) -> None:
        """Trace this thread and later ones, unless coverage or a debugger does."""
        import threading

        if sys.gettrace() is None and hasattr(_start.__code__, "co_lines"):
            threading.settrace(self._enter)
            sys.settrace(self._enter)
            sys.addaudithook(self._notice)
        else:
            _note("untraced", self._top)

    def _notice(self, event: str, _: object) -> None:
        if event == "sys.settrace" and sys._getframe(1).f_code.co_name not in ("_bootstrap_inner", "follow"):
            _note("untraced", self._top)

    def _enter(self, frame: Any, *_: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self._files:
            path = os.path.realpath(code.co_filename)
            self._files[code.co_filename] = path, self._wanted.get(path, [])
            if path.endswith(".py") and _is_in(path, self._top):
                _note("loaded", path)
        path, statements = self._files[code.co_filename]
        if not statements:
            return None
        if id(code) not in self._codes:
            self._codes[id(code)] = code, self._follower(code, path, statements)
        return self._codes[id(code)][1]

    def _follower(self, code: Any, path: str, statements: list[list[int]]) -> Any:
        """Return a function's line tracer. After too many steps, it logs all its statements as reached."""
        lines, steps = {line for _, _, line in code.co_lines()}, 0
        waiting = lines & {line for own in statements for line in own}

        def follow(frame: Any, event: str, _: object) -> Any:
            nonlocal steps
            steps += 1
            if frame.f_lineno in waiting or steps > _MOST_STEPS:
                done = set(waiting) if steps > _MOST_STEPS else {frame.f_lineno}
                for own in [own for own in statements if not done.isdisjoint(own)]:
                    _note("reached", f"{path}:{own[0]}")
                    done.update(own)
                    with suppress(ValueError):
                        statements.remove(own)
                waiting.difference_update(done)
                if not any(self._wanted.values()):
                    sys.settrace(None)
            if not waiting:
                self._codes[id(code)], frame.f_trace_lines = (code, None), False
            return follow

        return follow if waiting else None


def _note(verb: str, path: str) -> None:
    if _LOG:
        with suppress(OSError), open(_LOG, "ab") as log:
            log.write(os.fsencode(f"{verb} {path}\0"))


def _is_in(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), encoding="utf-8") as file:
            return file.read()
    except OSError:
        return ""


def _is_installed(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def _start() -> None:
    places = json.loads(os.environ.get("TRACEEVAL_COPY", "{}"))
    if places:
        sys.meta_path.insert(0, Redirect(**places))
    if given := os.environ.pop("TRACEEVAL_BASE_SESSION", ""):
        try:
            name, *arguments = json.loads(_read("", given))
            getattr(__import__("traceeval_in_place"), name)(*arguments).start()
        except Exception as error:
            # Python would only print any other error, and run the base unguarded.
            raise SystemExit(error) from None
    if _LOG and hasattr(sys, "addaudithook"):
        _note("python", sys.executable)
        sys.addaudithook(Witness(places.get("working_tree", ""), places.get("copy", "")).notice)
        if os.environ.get("TRACEEVAL_TRACED") and (wanted := _read("", f"{_LOG}.lines")):
            Tracer(*json.loads(wanted)).start()
    # This file hides the interpreter's own of the same name.
    rest = [one for one in sys.path if one != os.path.dirname(__file__)]
    hidden = PathFinder.find_spec("sitecustomize", rest)
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ == "sitecustomize":
    _start()
