"""Limits on the size of files, inputs and outputs."""

import sys
from dataclasses import dataclass
from pathlib import Path

from .binary import pixels
from .canonical import Json
from .reading import MAX_BYTES, MAX_NESTING, parse, read_text

DEEPEST = 1000
"""The most that `nesting` may be set to: Python's own parser and `==` stop not far beyond."""


@dataclass(frozen=True)
class Limits:
    """The `[limits]` of a suite."""

    file_bytes: int = MAX_BYTES
    output_bytes: int = MAX_BYTES
    files: int = 10_000
    """How many files a folder that is an input may hold, and how many one output may."""
    line_bytes: int = 64 * 2**20
    """The size of one decompressed line, in a file that is read a line at a time."""
    nesting: int = MAX_NESTING
    yaml_nodes: int = 1_000_000
    """How many values a YAML file's aliases may add to it."""
    image_pixels: int = pixels.MAX_PIXELS
    """The pixels of one image, counting all its frames."""


DEFAULTS = Limits()


def read_within(path: Path, limits: Limits) -> Json:
    """Return the value in a JSON file that keeps to the limits. Raises Unreadable."""
    return parse(read_text(path, limits.file_bytes), max_nesting=limits.nesting)


def raise_recursion_limit(nesting: int) -> None:
    """Raise Python's recursion limit if it is too low for values that nest this deep."""
    if nesting > MAX_NESTING:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * nesting + 1000))
