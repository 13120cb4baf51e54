"""The fields that ELK elements have in common, each read strictly."""

from collections.abc import Sequence

from ...values.canonical import Json
from ...values.text.one_line import brief
from .geometry import Box, Point
from .malformed import Malformed
from .marks import LARGEST, NUMBERS
from .model import Label

_LEAST = -LARGEST


def identity(value: Json, field: str = "id") -> str:
    """Returns an id as a string."""
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    raise Malformed(
        f"`{field}` is {'missing' if value is None else brief(value)}; give a string or an integer"
    )


def members(raw: Json, field: str) -> Sequence[Json]:
    """Returns the objects in the list `field`, or none if it is missing."""
    found = raw.get(field)
    if found is None:
        return ()
    if not isinstance(found, list):
        raise Malformed(f"`{field}` is {brief(found)}, not a list")
    for member in found:
        if not isinstance(member, dict):
            raise Malformed(f"`{field}` holds {brief(member)}, not an object")
    return found


def point(raw: Json, origin: Point, field: str) -> Point:
    """Returns a point in world coordinates."""
    try:
        x, y = raw["x"], raw["y"]
    except (KeyError, TypeError):
        raise Malformed(
            f"`{field}` is {'missing' if raw is None else brief(raw)}; give `x` and `y`"
        ) from None
    if not (type(x) in NUMBERS and type(y) in NUMBERS and _LEAST <= x <= LARGEST >= y >= _LEAST):
        raise _misread(raw)
    return origin[0] + x, origin[1] + y


def box(raw: Json, origin: Point) -> Box:
    """Returns an element's box in world coordinates."""
    # Most of the time to judge a layout goes into reading it, so the common case makes no further call.
    x, y, width, height = raw.get("x", 0), raw.get("y", 0), raw.get("width", 0), raw.get("height", 0)
    if not (
        type(x) in NUMBERS
        and type(y) in NUMBERS
        and type(width) in NUMBERS
        and type(height) in NUMBERS
        and _LEAST <= x <= LARGEST >= y >= _LEAST
        and 0 <= width <= LARGEST >= height >= 0
    ):
        raise _misread(raw)
    x, y = origin[0] + x, origin[1] + y
    return tuple.__new__(Box, (x, y, x + width, y + height))


def _misread(raw: Json) -> Malformed:
    for field in ("x", "y", "width", "height"):
        value = raw.get(field, 0)
        if type(value) not in NUMBERS or not abs(value) <= LARGEST:
            return Malformed(f"`{field}` is {brief(value)}, not a number within {LARGEST:g} of zero")
    return Malformed(f"its size, {raw.get('width', 0)} by {raw.get('height', 0)}, is negative")


def labels(raw: Json, origin: Point) -> tuple[Label, ...]:
    """Returns an element's labels in world coordinates."""
    if "labels" not in raw:
        return ()
    found = []
    for place, label in enumerate(members(raw, "labels")):
        name = str(label.get("id", place))
        try:
            found.append(tuple.__new__(Label, (name, str(label.get("text", "")), box(label, origin))))
        except Malformed as error:
            raise Malformed(f"label {name}: {error}") from None
    return tuple(found)
