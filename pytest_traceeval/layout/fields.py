"""The fields that ELK elements have in common, each read strictly."""

from collections.abc import Sequence

from ..values.canonical import Json
from ..values.text import brief
from .geometry import Box, Point
from .graph import Label, Malformed
from .options import LARGEST, NUMBERS


def identity(value: Json, field: str = "id") -> str:
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    raise Malformed(
        f"`{field}` is {'missing' if value is None else brief(value)}; give a string or an integer"
    )


def members(raw: Json, field: str) -> Sequence[Json]:
    found = raw.get(field)
    if found is None:
        return ()
    if not isinstance(found, list):
        raise Malformed(f"`{field}` is {brief(found)}, not a list")
    for member in found:
        if not isinstance(member, dict):
            raise Malformed(f"`{field}` holds {brief(member)}, not an object")
    return found


def number(raw: Json, field: str) -> float:
    value: float = raw.get(field, 0)
    if type(value) in NUMBERS and -LARGEST <= value <= LARGEST:
        return value
    raise Malformed(f"`{field}` is {brief(value)}, not a number within {LARGEST:g} of zero")


def point(raw: Json, origin: Point, field: str) -> Point:
    if not (isinstance(raw, dict) and "x" in raw and "y" in raw):
        raise Malformed(f"`{field}` is {'missing' if raw is None else brief(raw)}; give `x` and `y`")
    return origin[0] + number(raw, "x"), origin[1] + number(raw, "y")


def box(raw: Json, origin: Point) -> Box:
    left, top = origin[0] + number(raw, "x"), origin[1] + number(raw, "y")
    width, height = number(raw, "width"), number(raw, "height")
    if width < 0 or height < 0:
        raise Malformed(f"its size, {width} by {height}, is negative")
    return Box(left, top, left + width, top + height)


def labels(raw: Json, origin: Point) -> tuple[Label, ...]:
    if "labels" not in raw:
        return ()
    found = []
    for place, label in enumerate(members(raw, "labels")):
        name = str(label.get("id", place))
        try:
            found.append(Label(name, str(label.get("text", "")), box(label, origin)))
        except Malformed as error:
            raise Malformed(f"label {name}: {error}") from None
    return tuple(found)
