"""Detecting modules whose bytecode, or loaded code, is older than their source file.

Python trusts bytecode whose source has the same size and the same whole second, so it misses a quick edit.
Here it is trusted only if it was written after the source last changed in any way, and the source's time has
not been set by hand.
"""

import os
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from ..process import disk

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_UNCHECKED = b"\1\0\0\0"
"""The flags of bytecode that Python never compares with its source (PEP 552)."""


class _FromSource(SourceFileLoader):
    def path_stats(self, path: str) -> Any:
        # A loader that cannot give these neither reads bytecode nor writes it.
        raise OSError("bytecode is not used")


def distrust_old_bytecode(spec: ModuleSpec) -> bool:
    """Make the import compile from source if the bytecode may be stale. Returns False for installed code."""
    if not _is_the_users(spec):
        return False
    spec.loader_state = _changed_at(spec)
    if _bytecode_is_doubtful(spec):
        spec.loader = _FromSource(spec.name, str(spec.origin))
    return True


def is_outdated(module: object) -> bool:
    """Whether a module came from stale bytecode, or its file has changed since it was first seen."""
    # A subclass may be a lazy module, which reading an attribute would import.
    spec = vars(module).get("__spec__") if type(module) is ModuleType else None
    if not isinstance(spec, ModuleSpec) or not _is_the_users(spec):
        return False
    if spec.loader_state is None:
        spec.loader_state = -1 if _came_from_stale_bytecode(spec) else _changed_at(spec)
    return bool(spec.loader_state != _changed_at(spec))


def _is_the_users(spec: ModuleSpec) -> bool:
    origin = spec.origin or ""
    installed = (
        origin.startswith(_STANDARD_LIBRARY)
        or f"{os.sep}site-packages{os.sep}" in origin
        or "/dist-packages/" in origin
    )
    return not installed and type(spec.loader) in (SourceFileLoader, _FromSource)


def _changed_at(spec: ModuleSpec) -> int:
    try:
        return disk.changed_at(os.stat(str(spec.origin)))
    except OSError:
        return 0


def _bytecode_is_doubtful(spec: ModuleSpec) -> bool:
    try:
        with open(spec.cached or "", "rb") as file:
            is_unchecked, written = file.read(8)[4:] == _UNCHECKED, os.fstat(file.fileno()).st_mtime_ns
        source = os.stat(str(spec.origin))
    except OSError:
        return False
    if not disk.HAS_CHANGE_TIME:
        return True
    # Copying also makes bytecode look new, so Python's own check by the source's time must be sound too.
    return written <= source.st_ctime_ns or is_unchecked or source.st_mtime_ns != source.st_ctime_ns


def _came_from_stale_bytecode(spec: ModuleSpec) -> bool:
    if not _bytecode_is_doubtful(spec):
        return False
    with suppress(OSError, SyntaxError, ImportError, ValueError):
        cached, fresh = (loader(spec.name, str(spec.origin)) for loader in (SourceFileLoader, _FromSource))
        return cached.get_code(spec.name) != fresh.get_code(spec.name)
    return True
