"""Checks that each tile is drawn where its column, row and level put it."""

from collections.abc import Iterator, Mapping
from math import dist

from ...findings import Finding
from ...values.text.one_line import brief, count
from ..contract import Instance
from ..value_types import is_numbers
from .scene import Part, malformed, name_of

PROJECTION = "execution_trace.renderer.projection"
ROUNDING = 0.1
"""In pixels. The record rounds the size of a tile, and that error adds up across the grid."""

_TYPE = "2:1_isometric"


def drawn_in_place(instance: Instance, tiles: Mapping[str, Part], *, levels: bool) -> Iterator[Finding]:
    """Report the tiles whose centre, box or polygon is not where the record's projection puts them.

    The answer comes from levels and columns, and a model sees only the picture, so the two must agree.
    """
    projection = instance.require(PROJECTION, dict)
    size, origin = projection.get("tile_size_px"), projection.get("origin_xy")
    rise = projection.get("level_step_px") if levels else 0
    if projection.get("type") != _TYPE or not (is_numbers(size, 2) and is_numbers(origin, 2)):
        raise malformed(f"{PROJECTION} needs the type {_TYPE}, an origin_xy and a tile_size_px.")
    if levels and not (is_numbers([rise], 1) and rise > 0):
        raise malformed(f"{PROJECTION}.level_step_px is {brief(rise)}, not a number above 0.")
    across, down, faults = size[0] / 2, size[1] / 2, []
    for tile in tiles.values():
        col, row, level = tile["col"], tile["row"], tile["level"] if levels else 0
        try:
            x, y = origin[0] + (col - row) * across, origin[1] + (col + row) * down - level * rise
            left, top, right, bottom = x - across, y - down, x + across, y + down
            north, east, south, west = tile["polygon"]
            drawn = [*tile["center"], *tile["bbox"], *north, *east, *south, *west]
            wanted = (x, y, left, top, right, bottom, x, top, right, y, x, bottom, left, y)
            in_place = dist(drawn, wanted) <= ROUNDING
        except (LookupError, TypeError, ValueError, OverflowError):
            message = f"{name_of(tile)} needs a center, a bbox and a polygon of four points, in numbers."
            raise malformed(message) from None
        if not in_place:
            gap = max(abs(one - other) for one, other in zip(drawn, wanted, strict=True))
            cell = f"col {col}, row {row}" + (f", level {level}" if levels else "")
            faults.append(f"{name_of(tile)} ({cell}) belongs at ({x:g}, {y:g}); it is up to {gap:.3g} px off")
    if faults:
        message = (
            f"The projection does not give the center, bbox and polygon of {count(len(faults), 'tile')}:"
        )
        yield Finding("trace-record", message, tuple(faults))
