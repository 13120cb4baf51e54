"""A quick test for whether a value can hold a Blob or a LongNumber, which few do."""

import marshal
from typing import Any


def is_builtin(value: Any) -> bool:
    """Whether a value is made only of Python's own types. It is many times quicker than a search."""
    if isinstance(value, str):
        return True
    try:
        # marshal refuses any other class, even a subclass. Its version 2 does not look for shared parts.
        marshal.dumps(value, 2)
    except ValueError:
        return False
    return True
