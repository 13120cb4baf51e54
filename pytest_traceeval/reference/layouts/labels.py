"""Where an edge's label goes: beside its route, as near as there is room."""

from collections.abc import Iterator, Sequence

from .geometry import Box, Point
from .terrain import runs

_GAP = 4
_SLIDE = 16
_DISTANCES = range(_GAP, 200, 12)


def place_label(
    width: float, height: float, route: Sequence[Point], occupied: Sequence[Box], page: Box | None = None
) -> Box:
    """Returns the first spot on the `page` clear of all that is `occupied`, or else the first spot."""
    for distance in _DISTANCES:
        for strip, spots in _strips(width, height, route, distance):
            near = [box for box in occupied if box.overlaps(strip)]
            for spot in spots:
                if (page is None or page.encloses(spot)) and not any(box.overlaps(spot) for box in near):
                    return spot
    return next(_strips(width, height, route, _GAP))[1][0]


def _strips(
    width: float, height: float, route: Sequence[Point], distance: float
) -> Iterator[tuple[Box, list[Box]]]:
    """Yields, for each side of each straight piece, a strip and the label's possible spots in it.

    The longest piece comes first, and its spots go from its middle outwards.
    """
    for axis, level, low, high in sorted(runs(route), key=lambda run: run.low - run.high):
        along, across = (width, height) if axis == 0 else (height, width)
        middle, slides = (low + high - along) // 2, int((high - low) // (2 * _SLIDE))
        starts = [middle + n * _SLIDE for n in sorted(range(-slides, slides + 1), key=abs)]
        for offset in (level - distance - across, level + distance):
            spots = [
                Box.at(start, offset, width, height) if axis == 0 else Box.at(offset, start, width, height)
                for start in starts
            ]
            first, last = min(spots), max(spots)
            yield Box(first.left, first.top, last.right, last.bottom), spots
