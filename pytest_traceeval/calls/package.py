"""One version of a package: its files, and the public names of what it holds."""

import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

_TESTS = re.compile(r"\.(tests?|conftest|test_\w+|\w+_test)(\.|$)")


@dataclass(frozen=True)
class Package:
    """A package or a single module, by its import name and the folder that it is imported from."""

    name: str
    root: Path
    path: tuple[str, ...] = ()
    """More folders to import from, before those of the environment."""
    checkout: str = ""
    """The top folder of the checkout that it is in. This path is hidden in outputs."""

    @cached_property
    def files(self) -> dict[str, Path]:
        """The source file of each module, in a fixed order. Tests that lie in the package are left out."""
        home = self.root.joinpath(*self.name.split("."))
        paths = sorted(home.rglob("*.py")) if home.is_dir() else [home.with_suffix(".py")]
        dotted = {".".join(path.relative_to(self.root).with_suffix("").parts): path for path in paths}
        named = {name.removesuffix(".__init__"): path for name, path in dotted.items()}
        return {name: path for name, path in named.items() if self.owns(name) and path.is_file()}

    @property
    def top(self) -> str:
        """The first part of its name."""
        return self.name.partition(".")[0]

    def owns(self, module: object) -> bool:
        """Whether the module of this name is a part of the package, and not of its tests."""
        return (
            isinstance(module, str)
            and (module == self.name or module.startswith(f"{self.name}."))
            and not _TESTS.search(module, len(self.name))
        )


class Named(NamedTuple):
    """An object, with a dotted name that leads to it through public attributes."""

    name: str
    value: object
    is_offered: bool
    """False for what a module has only imported for its own use."""


def public_names(package: Package) -> Iterator[Named]:
    """Yield each public attribute of the imported modules and of their classes, the shortest names first."""
    waiting = deque([Named(package.name, sys.modules.get(package.name), True)])
    below: dict[str, Any] = defaultdict(dict)
    for module in filter(package.owns, list(sys.modules)):
        parent, _, last = module.rpartition(".")
        below[parent][last] = sys.modules[module]
    entered: set[tuple[int, bool]] = set()
    while waiting:
        path, holder, is_offered = waiting.popleft()
        if holder is None or (id(holder), is_offered) in entered:
            continue
        entered.add((id(holder), is_offered))
        bases = holder.__mro__[::-1] if isinstance(holder, type) else ()
        # A module that is still being imported is not yet an attribute of its package.
        spaces: list[Any] = [vars(base) for base in bases if package.owns(base.__module__)] or [
            below[path],
            vars(holder),
        ]
        for name, value in {name: value for space in spaces for name, value in space.items()}.items():
            if not isinstance(name, str) or name.startswith("_") or not name.isidentifier():
                continue
            named = Named(f"{path}.{name}", value, is_offered and _offers(package, holder, name, value))
            if issubclass(type(value), ModuleType):
                if value.__name__ == named.name and package.owns(named.name):
                    waiting.append(named)
                continue
            yield named
            if issubclass(type(value), type) and package.owns(value.__module__):
                waiting.append(named)


def home_of(value: object) -> object:
    """Return the name of the module that defines a function or a class, or the class of anything else."""
    try:
        return value.__module__
    except Exception:
        return type(value).__module__


def _offers(package: Package, holder: object, name: str, value: object) -> bool:
    """Whether `holder` means to export this name, and has not only imported it."""
    if not isinstance(holder, ModuleType) or issubclass(type(value), ModuleType):
        return True
    if isinstance(listed := vars(holder).get("__all__"), list | tuple):
        return name in listed
    home = home_of(value)
    if "__path__" in vars(holder) and package.owns(home):
        return True
    return home == holder.__name__ or (name.isupper() and name != "TYPE_CHECKING" and not callable(value))
