"""How much is read before it is refused."""

import sys
from dataclasses import dataclass

from .reading import MAX_BYTES, MAX_NESTING

DEEPEST = 1000
"""The most that `nesting` may be set to: Python's own parser and `==` stop not far beyond."""


@dataclass(frozen=True)
class Limits:
    file_bytes: int = MAX_BYTES
    output_bytes: int = MAX_BYTES
    line_bytes: int = MAX_BYTES
    """Of one line of a compressed file, once it is decompressed."""
    nesting: int = MAX_NESTING
    yaml_nodes: int = 1_000_000
    """How many values a YAML file's aliases may add to it."""


def make_room(nesting: int) -> None:
    """Raise Python's recursion limit, where values may nest deeper than it allows for by default."""
    if nesting > MAX_NESTING:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * nesting + 1000))
