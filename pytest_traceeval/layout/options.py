"""What an element says of itself: the ELK options that the judge reads, and its `traceeval` object."""

from collections.abc import Callable, Mapping

from ..errors import suggest
from ..values.canonical import Json
from ..values.text import brief
from .graph import Malformed

OPTION_TABLES = ("properties", "layoutOptions")
LARGEST = 10**15
NUMBERS = frozenset({int, float})

_OPTIONS = (
    "direction",
    "edgeRouting",
    "json.edgeCoords",
    "json.shapeCoords",
    "nodeSize.constraints",
    "port.borderOffset",
    "port.side",
    "portConstraints",
)
# ELK takes any unambiguous tail of an option's full key.
_NAMES = {
    ".".join(parts[start:]): parts[-1]
    for parts in (f"org.eclipse.elk.{option}".split(".") for option in _OPTIONS)
    for start in range(len(parts))
}
_INHERITED = frozenset({"direction", "edgeCoords", "shapeCoords"})
_UNSET = ("INHERIT", "UNDEFINED")


def options_of(raw: Json, outer: Mapping[str, str] | None = None) -> dict[str, str]:
    """By the last word of their keys, in upper case. `outer` holds those of its parent."""
    found = {}
    for table in OPTION_TABLES:
        if table in raw and (given := raw[table]):
            if not isinstance(given, dict):
                raise Malformed(f"`{table}` is {brief(given)}, not an object")
            for key in given:
                if key in _NAMES and (value := str(given[key]).strip().upper()) not in _UNSET:
                    found[_NAMES[key]] = value
    if outer and not _INHERITED.isdisjoint(outer):
        return {name: value for name, value in outer.items() if name in _INHERITED} | found
    return found


def is_length(value: Json) -> bool:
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
    if "traceeval" not in raw:
        return {}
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
