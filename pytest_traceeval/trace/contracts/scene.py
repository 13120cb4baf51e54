"""The parts of an isometric scene's record, each refused as `trace-record` where it is malformed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from operator import itemgetter

from ...findings import Finding, Rejected
from ...values.canonical import Json
from ...values.text.one_line import brief
from ..contract import Instance
from ..value_types import is_numbers

Part = Mapping[str, Json]
_TEXT = frozenset({str})


def tiles_by_id(instance: Instance, *integers: str) -> dict[str, Part]:
    """The scene's tiles. Each has an id and a cell of its own, and an integer in each of these fields."""
    tiles = instance.require("scene_ir.tiles", list)
    ids = _column(tiles, "tile_id", str)
    cols, rows, *_ = [_column(tiles, name, int) for name in ("col", "row", *integers)]
    by_id = dict(zip(ids, tiles, strict=True))
    if not len(tiles) == len(by_id) == len(set(zip(cols, rows, strict=True))):
        raise malformed("Two of scene_ir.tiles have the same tile_id, or the same col and row.")
    return by_id


def entities(instance: Instance) -> list[Part]:
    """The scene's objects. Each has an id of its own, a type, and the ids of the tiles that it stands on."""
    found: list[Part] = instance.require("scene_ir.entities", list)
    for entity in found:
        for name, sort in (("entity_id", str), ("object_type", str), ("tile_ids", list)):
            if not isinstance(entity, dict) or not isinstance(entity.get(name), sort):
                raise malformed(f"An entity has no valid {name}: {brief(entity)}.")
        if not _TEXT.issuperset(map(type, entity["tile_ids"])):
            raise malformed(f"An entity has no valid tile_ids: {brief(entity)}.")
    if len({entity["entity_id"] for entity in found}) < len(found):
        raise malformed("Two of scene_ir.entities have the same entity_id.")
    return found


def numbers(part: Part, name: str, length: int) -> list[float]:
    """Return a tile's or an entity's box or point, which must be `length` numbers."""
    if not is_numbers(part.get(name), length):
        raise malformed(f"The {name} of {name_of(part)} is {brief(part.get(name))}, not {length} numbers.")
    return list(part[name])


def covers(tile: Part, x: float, y: float) -> bool:
    """Whether the tile's polygon holds the point. One on a shared edge belongs to just one of the two."""
    inside = False
    try:
        x0, y0 = tile["polygon"][-1]
        for x1, y1 in tile["polygon"]:
            if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
                inside = not inside
            x0, y0 = x1, y1
    except (LookupError, TypeError, ValueError, OverflowError):
        raise malformed(f"The polygon of {name_of(tile)} is not a list of points.") from None
    return inside


def holds(box: Sequence[float], point: Sequence[float]) -> bool:
    """Whether the point is in the box `[x0, y0, x1, y1]`."""
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]


def middle(box: Sequence[float]) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def name_of(part: Part) -> str:
    """A tile's or an entity's id, fit for a message."""
    return brief(part.get("entity_id") or part.get("tile_id")).strip('"')


def _column(tiles: list[Json], name: str, sort: type) -> list[Json]:
    # A scene has hundreds of tiles, so avoid a Python loop unless one is malformed.
    with suppress(LookupError, TypeError):
        values = list(map(itemgetter(name), tiles))
        if set(map(type, values)) <= {sort}:
            return values
    bad = next(tile for tile in tiles if not isinstance(tile, dict) or type(tile.get(name)) is not sort)
    raise malformed(f"A tile has no valid {name}: {brief(bad)}.")


def malformed(message: str) -> Rejected:
    """The exception to raise for a record that lacks something, or holds it in the wrong form."""
    return Rejected(Finding("trace-record", message))
