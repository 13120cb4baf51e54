"""Globs over keys."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(suite: str, key: str, globs: Iterable[str]) -> bool:
    """Whether a glob matches `key` or `suite/key`. `*` crosses `/`, and a key always matches itself."""
    return any(name == glob or fnmatchcase(name, glob) for glob in globs for name in (key, f"{suite}/{key}"))
