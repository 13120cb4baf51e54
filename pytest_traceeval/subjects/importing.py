"""Importing a suite's code into this process, apart from other suites' modules of the same name."""

import os
import pkgutil
import sys
from functools import cached_property
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

from .resolving import resolve


class ImportPath:
    """Inside `with`, imports look in pytest's `pythonpath`, then the suite's folder, then as usual."""

    def __init__(self, folder: Path, pythonpath: tuple[Path, ...] = ()) -> None:
        self.folder = folder
        self.entries = [*map(str, pythonpath), str(folder)]
        self._own: dict[str, ModuleType] = {}
        self._hidden: dict[str, ModuleType] = {}
        self._depth = 0

    def load(self, reference: str) -> Any:
        with self:
            invalidate_caches()
            return resolve(reference)

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        # A folder that the whole project imports from keeps its modules in common.
        self._shared = str(self.folder) in sys.path
        self._path, sys.path = sys.path, [*self.entries, *sys.path]
        # Python trusts bytecode whose source has the same size and second, so it would miss a quick edit.
        self._bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        self._hidden = {name: sys.modules[name] for name in self._own if name in sys.modules}
        for name in self._names:
            if (loaded := sys.modules.get(name)) and name not in self._own and not self._holds(name, loaded):
                # A helper process would have found the suite's module of this name.
                for other in [other for other in sys.modules if other.partition(".")[0] == name]:
                    self._hidden[other] = sys.modules.pop(other)
        sys.modules.update(self._own)
        self._count = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        if len(sys.modules) != self._count and (self._hidden or not self._shared):
            self._own.update({name: m for name, m in list(sys.modules.items()) if self._holds(name, m)})
        for name in self._own:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        sys.path = self._path
        sys.dont_write_bytecode = self._bytecode

    def _holds(self, name: str, module: ModuleType) -> bool:
        stem = os.path.join(self.folder, name.partition(".")[0])
        origin = getattr(getattr(module, "__spec__", None), "origin", None)
        if origin is None:
            return os.path.isdir(stem)
        return isinstance(origin, str) and origin.startswith((stem + ".", stem + os.sep))

    @cached_property
    def _names(self) -> set[str]:
        """The top-level modules that the suite's folder provides, and nothing ahead of it does."""
        *ahead, own = ({module.name for module in pkgutil.iter_modules([entry])} for entry in self.entries)
        return own.difference(*ahead, sys.stdlib_module_names, ("conftest", __name__.partition(".")[0]))
