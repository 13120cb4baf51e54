"""An element's `traceeval` object: folds, pins, headers, leads and undirected edges, which ELK lacks."""

from collections.abc import Mapping
from functools import partial

from ...suites.settings import shapes
from ...values.canonical import Json
from .malformed import Malformed

LARGEST = 10**15
NUMBERS = frozenset({int, float})


def length(value: Json) -> Json:
    """Returns `value` if it is a number from zero to `LARGEST`. Raises ValueError."""
    if type(value) not in NUMBERS or not 0 <= value <= LARGEST:
        raise ValueError(f"{value!r} is not a number of zero or more")
    return value


def _fold(value: Json) -> Json:
    if isinstance(value, dict):
        return shapes.table(value, {"width": length, "height": length}, required=("width", "height"))
    return shapes.flag(value)


_MARKS: dict[str, dict[str, shapes.Parser]] = {
    "node": {"folded": _fold, "header": length, "pinned": shapes.flag},
    "port": {"lead": length},
    "edge": {"directed": shapes.flag},
}


def marks_of(raw: Json, sort: str) -> Mapping[str, Json]:
    """Returns the checked `traceeval` object of an element that has one. Raises `Malformed`."""
    try:
        return shapes.within("traceeval", partial(shapes.table, parsers=_MARKS[sort]), raw["traceeval"])
    except ValueError as error:
        raise Malformed(str(error)) from None
