"""Keeps pytest from rewriting the asserts in our own modules. PYTEST_DONT_REWRITE

pytest rewrites the whole package of each installed plugin. It then ignores the installed bytecode, so
wherever it cannot cache its own, as in most CI jobs, every session would compile 200 modules.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

_PREFIX = __name__.partition(".")[0] + "."


class _OwnModules:
    """An import finder that finds our modules in the ordinary way, before pytest's finder is asked."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None


def install() -> None:
    """Put our finder first. Each pytest session in a process puts its own first as it starts."""
    sys.meta_path[:] = [_OwnModules, *(one for one in sys.meta_path if one is not _OwnModules)]


install()
