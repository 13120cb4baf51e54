"""The orthogonal router.

A route leaves each end straight for its lead. Between the leads it takes the shape with the fewest bends
that clears every obstacle, on the lane that costs least, and searches only where no one lane will do. So two
edges that swap rows get two Zs, and have to share some line: only a better placement can part them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from .geometry import Box, Point, corners, heading
from .search import search
from .terrain import LANE, Run, Terrain, runs

CLEARANCE = 8
_LANES_EACH_WAY = 6


@dataclass(frozen=True)
class End:
    """Where a route starts or ends, and the way and length that it must run straight from there."""

    point: Point
    outward: Point
    lead: float
    inwards: bool = False
    """Whether the route leaves it towards the inside of its node."""

    @property
    def tip(self) -> Point:
        """Where the route is first free to turn."""
        return self.point[0] + self.outward[0] * self.lead, self.point[1] + self.outward[1] * self.lead


@dataclass(frozen=True)
class Connection:
    """One route to find: its ends, the box to stay in, and the boxes to stay out of."""

    start: End
    end: End
    bounds: Box
    obstacles: Sequence[Box]


def route(connections: Sequence[Connection]) -> list[list[Point] | None]:
    """Returns each route's corners, or None where an end is walled in. Earlier routes get better lanes."""
    # Leads are known beforehand, so even the first route keeps off those of the last.
    traffic = [runs([c.start.point, c.start.tip]) + runs([c.end.point, c.end.tip]) for c in connections]
    routes = []
    for index, connection in enumerate(connections):
        traffic[index] = []
        points = _route(connection, [run for others in traffic for run in others])
        traffic[index] = runs(points or [])
        routes.append(points)
    return routes


def _route(connection: Connection, traffic: Sequence[Run]) -> list[Point] | None:
    start, end = connection.start, connection.end
    for clearance in (CLEARANCE, 0):
        terrain = Terrain(connection.bounds, [box.grown(clearance) for box in connection.obstacles], traffic)
        between = _simplest_shape(terrain, start, end) or search(
            terrain, start.tip, start.outward, end.tip, (-end.outward[0], -end.outward[1])
        )
        if between:
            return corners([start.point, *between, end.point])
    return None


def _simplest_shape(terrain: Terrain, start: End, end: End) -> list[Point] | None:
    best, lowest = None, (inf, inf)
    for shape in _shapes(start.tip, end.tip):
        whole = corners([start.point, *shape, end.point])
        length = sum(run.high - run.low for run in runs(whole))
        if (len(whole), length) >= lowest or _turns_back(whole):
            continue
        cost = length + sum(terrain.toll(*run) for run in runs(corners(shape)))
        if cost < inf and (len(whole), cost) < lowest:
            best, lowest = shape, (len(whole), cost)
    return best


def _shapes(a: Point, b: Point) -> Iterator[list[Point]]:
    """Yields each route from `a` to `b` over one lane. Middle lanes come first, and so win a tie."""
    for x in _lanes(a[0], b[0]):
        yield [a, (x, a[1]), (x, b[1]), b]
    for y in _lanes(a[1], b[1]):
        yield [a, (a[0], y), (b[0], y), b]


def _lanes(a: float, b: float) -> list[float]:
    middle = (a + b) // 2
    inner = [middle + way * n * LANE for n in range(_LANES_EACH_WAY + 1) for way in (1, -1)]
    by_the_ends = [end + way * n * LANE for n in range(3) for end in (a, b) for way in (1, -1)]
    return list(dict.fromkeys([lane for lane in inner if min(a, b) <= lane <= max(a, b)] + by_the_ends))


def _turns_back(points: Sequence[Point]) -> bool:
    headings = [heading(a, b) for a, b in pairwise(points)]
    return any(after == (-before[0], -before[1]) for before, after in pairwise(headings))
