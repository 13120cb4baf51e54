"""Python values as JSON values, refusing what JSON would silently change."""

import math
from typing import Any

from .canonical import Json

_PLAIN = frozenset({str, int, bool, type(None)})


class NotJson(ValueError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.location: list[str | int] = []


def to_json(value: Any, levels: int) -> Json:
    """A plain copy of `value`, which may nest `levels` deep. Tuples become lists."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            raise NotJson(f"JSON has no {'NaN' if math.isnan(value) else 'infinity'}")
        return float(value)
    if isinstance(value, str | int):
        return value
    if not isinstance(value, dict | list | tuple):
        advice = "; return a sorted list" if isinstance(value, set | frozenset) else ""
        raise NotJson(f"JSON has no {type(value).__name__}{advice}")
    if levels <= 0:
        raise NotJson("it holds itself, or nests deeper than the limit")
    if isinstance(value, dict):
        for name in value:
            if not isinstance(name, str):
                raise NotJson(f"the key {name!r} is not a string")
    key: Any = None
    copy: Any = dict(value) if isinstance(value, dict) else list(value)
    try:
        for key, member in copy.items() if isinstance(copy, dict) else enumerate(copy):
            if type(member) not in _PLAIN:
                copy[key] = to_json(member, levels - 1)
    except NotJson as error:
        error.location.insert(0, key)
        raise
    return copy
