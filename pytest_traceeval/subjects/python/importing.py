"""Imports a suite's code from its own files, never from a module of the same name or stale bytecode.

Helper processes and pytest's own process both import through this.
"""

import os
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from importlib import import_module, invalidate_caches
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder, all_suffixes
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .freshness import distrust_old_bytecode, is_outdated

if TYPE_CHECKING:
    from pathlib import Path

_OURS = __name__.partition(".")[0]
# Other code in the process needs its own modules of these names, so a suite's replaces one only briefly.
_RESERVED = sys.stdlib_module_names | {"conftest"}
_IMPORT = r"(?m)^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))"


def resolve(reference: str) -> Any:
    """Return the object that "module:name" or "module:name.attribute" stands for."""
    module, _, names = reference.partition(":")
    found: Any = import_module(module)
    origin = getattr(found, "__file__", None)
    for name in names.split("."):
        if not hasattr(found, name):
            raise AttributeError(
                f"the module {module!r}, from {origin or 'Python itself'}, has no attribute {names!r}"
            )
        found = getattr(found, name)
    return found


class ImportPath:
    """Inside `with`, imports look in `first`, pytest's `pythonpath` and the suite's folder, then as usual.

    A module from elsewhere that is already imported under one of their names is hidden meanwhile.
    """

    def __init__(self, folder: "Path", pythonpath: "Sequence[Path]" = (), first: Sequence[str] = ()) -> None:
        """`first` is a subject's own PYTHONPATH."""
        self.folder = folder
        self.pythonpath = pythonpath
        self.first = first
        self.folders = [*first, *map(str, pythonpath), str(folder)]
        self._prefix = os.path.join(folder, "")
        self._own: dict[str, ModuleType] = {}
        """The modules that are in `sys.modules` only inside `with`."""
        self._hidden: dict[str, ModuleType] = {}
        self._private: set[str] = set()
        """The top-level names that must be imported again inside `with`, even if they are loaded."""
        self._checked: dict[str, ModuleType] = {}
        self._finder = _Finder(self.folders)
        self._depth = 0

    def load(self, reference: str, *, in_new_process: bool = False) -> Any:
        """Return the object that "module:name" stands for."""
        if self.first and not any(map(os.path.exists, self.first)):
            # Python would go on to another copy, and an old and a new library would be one and the same.
            raise ImportError(
                f"`env.PYTHONPATH` leads nowhere: there is no {' or '.join(self.first)}. "
                "A relative path starts from the suite's folder."
            )
        with self:
            # A new process has cached nothing stale, and this call imports the large `importlib.metadata`.
            if not in_new_process:
                invalidate_caches()
            self._finder.begin(reference.partition(":")[0].partition(".")[0], self._names & _RESERVED)
            try:
                return resolve(reference)
            finally:
                self._finder.end()

    def preload(self, *standard: str) -> None:
        """Import these standard modules now, if a file of the suite could stand in for one that they need."""
        if names := (self._names & sys.stdlib_module_names) - sys.modules.keys():
            path, sys.path = sys.path, [os.path.dirname(os.__file__), *sys.path]
            for name in standard:
                import_module(name)
            sys.path = path
            _take_out({name for name in names.difference(standard) if _is_namesake(name, self.folders)})

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        # If the whole project imports from this folder, its modules are shared with the project.
        self._shared = str(self.folder) in sys.path
        self._path, sys.path = sys.path, [*self.folders, *sys.path]
        self._bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        for name in self._watched:
            loaded = sys.modules.get(name)
            if loaded and loaded is not self._checked.get(name):
                self._checked[name] = loaded
                if self.first or _is_namesake(name, sys.path):
                    self._private.add(name)
        self._hidden = _take_out(self._private)
        self._hidden.update({name: sys.modules[name] for name in self._own if name in sys.modules})
        sys.modules.update(self._own)
        sys.meta_path.insert(0, self._finder)
        self._count = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        sys.meta_path.remove(self._finder)
        if len(sys.modules) != self._count and (self._hidden or self.first or not self._shared):
            self._own.update({name: m for name, m in list(sys.modules.items()) if self._is_own(name, m)})
        for name in self._own:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        sys.path = self._path
        sys.dont_write_bytecode = self._bytecode

    def _is_own(self, name: str, module: ModuleType) -> bool:
        top = name.partition(".")[0]
        if top in self._private or (self.first and top in self._watched):
            return True
        stem = self._prefix + top
        origin = getattr(getattr(module, "__spec__", None), "origin", None)
        if origin is None:
            return os.path.isdir(stem)
        return isinstance(origin, str) and origin.startswith((stem + ".", stem + os.sep))

    @cached_property
    def _names(self) -> set[str]:
        """The top-level modules and packages that the folders may provide."""
        names = set()
        for folder in filter(os.path.isdir, self.folders):
            for name in os.listdir(folder):
                stem, dot, _ = name.partition(".")
                if (not dot or name.endswith(tuple(all_suffixes()))) and not stem.startswith("__"):
                    names.add(stem)
        return names - {_OURS}

    @cached_property
    def _watched(self) -> set[str]:
        """The names to check on entering. If any loaded module is out of date, all become private."""
        names = self._names - _RESERVED
        loaded = ((name.partition(".")[0], module) for name, module in list(sys.modules.items()))
        if outdated := {top for top, module in loaded if top != _OURS and is_outdated(module)} - _RESERVED:
            # Any of the project's other modules may hold on to the old code.
            self._private |= outdated | names
        return names


class _Finder:
    """An import finder that asks the usual finders, and then rules out stale bytecode."""

    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = folders
        self._finding: set[str] = set()
        self._wanted = ""
        self._reserved: set[str] = set()
        self._displaced: dict[str, ModuleType] = {}
        self._overridden: set[str] = set()
        self._namesakes: dict[str, ModuleType] = {}

    def begin(self, wanted: str, reserved: set[str]) -> None:
        """Start to import `wanted`. The suite's code gets its own file for a `reserved` name."""
        self._wanted, self._reserved = wanted, reserved
        self._override([wanted])

    def end(self) -> None:
        """Put back the modules that the suite's own files replaced."""
        self._namesakes.update(_take_out(self._overridden))
        sys.modules.update(self._displaced)
        self._reserved, self._overridden, self._displaced = set(), set(), {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self._finding:
            return None
        self._finding.add(name)
        try:
            if name in self._overridden:
                spec = PathFinder.find_spec(name, self._folders)
            else:
                finders = [one for one in sys.meta_path if hasattr(one, "find_spec")]
                spec = next(filter(None, (one.find_spec(name, path, target) for one in finders)), None)
        finally:
            self._finding.discard(name)
        if spec and name.partition(".")[0] != _OURS and distrust_old_bytecode(spec) and self._reserved:
            self._override(_imported_by(str(spec.origin)))
        return spec

    def _override(self, names: Iterable[str]) -> None:
        """Let the suite's own files replace the loaded modules of these reserved names, until `end`."""
        for name in self._reserved.intersection(names) - self._overridden:
            built_in = name in sys.builtin_module_names or FrozenImporter.find_spec(name)
            if (built_in and name != self._wanted) or not getattr(
                PathFinder.find_spec(name, self._folders), "origin", None
            ):
                continue
            if built_in or _is_namesake(name, self._folders):
                self._overridden.add(name)
                self._displaced.update(_take_out([name]))
                sys.modules.update({n: m for n, m in self._namesakes.items() if n.partition(".")[0] == name})


def _is_namesake(name: str, path: Sequence[str]) -> bool:
    """Whether the module that is imported under this name is not the one that `path` leads to."""
    loaded, spec = sys.modules.get(name), PathFinder.find_spec(name, path)
    if loaded is None or spec is None:
        return False
    if spec.origin:
        file = getattr(loaded, "__file__", None)
        return not isinstance(file, str) or os.path.realpath(file) != os.path.realpath(spec.origin)
    # A folder with no __init__.py has no file of its own, but its modules do.
    folders = list(spec.submodule_search_locations or ())
    return any(
        _is_namesake(child, folders) for child in list(sys.modules) if child.rpartition(".")[0] == name
    )


def _take_out(tops: Collection[str]) -> dict[str, ModuleType]:
    """Remove these packages from `sys.modules` with all their modules, and return what was removed."""
    if not tops:
        return {}
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in tops}


def _imported_by(file: str) -> list[str]:
    with open(file, encoding="utf-8", errors="replace") as source:
        return [
            name
            for found in re.findall(_IMPORT, source.read())
            for name in re.findall(r"\w+", " ".join(found))
        ]
