"""The parts of a JSON value, and copies with one part replaced."""

from collections.abc import Iterator

from ...values.canonical import Json
from ...values.paths import Location


def places(value: Json) -> Iterator[tuple[Location, Json]]:
    """Yield the value and each part of it with its location, the shallowest first."""
    waiting: list[tuple[Location, Json]] = [((), value)]
    for location, part in waiting:
        yield location, part
        if isinstance(part, dict | list):
            members = part.items() if isinstance(part, dict) else enumerate(part)
            waiting += [((*location, key), member) for key, member in members]


def replaced(value: Json, location: Location, part: Json) -> Json:
    """Return a copy of the value with `part` at `location`, whose last step may be a new key.

    Only the containers on the way are copied.
    """
    if not location:
        return part
    inner = copy = value.copy()
    for key in location[:-1]:
        inner[key] = inner[key].copy()
        inner = inner[key]
    inner[location[-1]] = part
    return copy
