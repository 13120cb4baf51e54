"""An element's `traceeval` object: folds, pins, headers, leads and undirected edges, which ELK lacks."""

from collections.abc import Callable, Mapping

from ...errors import suggest
from ...values.canonical import Json
from ...values.text.one_line import brief
from .malformed import Malformed

LARGEST = 10**15
NUMBERS = frozenset({int, float})


def is_length(value: Json) -> bool:
    """Returns whether `value` is a number from zero to `LARGEST`."""
    return type(value) in NUMBERS and 0 <= value <= LARGEST


def _is_fold(value: Json) -> bool:
    if isinstance(value, dict):
        return value.keys() == {"width", "height"} and all(map(is_length, value.values()))
    return isinstance(value, bool)


_FLAG = (lambda value: isinstance(value, bool), "true or false")
_LENGTH = (is_length, "a number that is not negative")
_MARKS: dict[str, dict[str, tuple[Callable[[Json], bool], str]]] = {
    "node": {
        "folded": (_is_fold, "true, false or the stored `width` and `height`"),
        "header": _LENGTH,
        "pinned": _FLAG,
    },
    "port": {"lead": _LENGTH},
    "edge": {"directed": _FLAG},
}


def marks_of(raw: Json, sort: str) -> Mapping[str, Json]:
    """Returns the checked `traceeval` object of an element that has one. Raises `Malformed`."""
    marks, known = raw["traceeval"], _MARKS[sort]
    if not isinstance(marks, dict):
        raise Malformed(f"`traceeval` is {brief(marks)}, not an object")
    for key, value in marks.items():
        if key not in known:
            raise Malformed(f"`traceeval` has no key {key!r} for this sort of element. {suggest(key, known)}")
        fits, wanted = known[key]
        if not fits(value):
            raise Malformed(f"`traceeval.{key}` is {brief(value)}, not {wanted}")
    return marks
