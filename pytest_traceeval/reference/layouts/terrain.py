"""What it costs one route to run along a horizontal or vertical line."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple

from .geometry import Box, Point

LANE = 10
BEND_COST = 24
CROSSING_COST = 40
SHARING_COST = 8
"""For each unit of length, on top of the length itself."""


class Run(NamedTuple):
    """A straight piece of a route: along `axis` from `low` to `high`, at `level` on the other axis."""

    axis: int
    level: float
    low: float
    high: float


def runs(points: Sequence[Point]) -> list[Run]:
    """Split a route into its horizontal and vertical pieces."""
    return [
        Run(0, a[1], min(a[0], b[0]), max(a[0], b[0]))
        if a[1] == b[1]
        else Run(1, a[0], min(a[1], b[1]), max(a[1], b[1]))
        for a, b in pairwise(points)
    ]


@dataclass(frozen=True)
class _Line:
    blocked: list[tuple[float, float]]
    taken: list[tuple[float, float]]
    crossed_at: list[float]


class Terrain:
    """The costs of one route. It must stay in `bounds`, avoid obstacles, and pay to meet `traffic`."""

    def __init__(self, bounds: Box, obstacles: Sequence[Box], traffic: Sequence[Run]) -> None:
        self.bounds = bounds
        self.obstacles = obstacles
        self.traffic = [[run for run in traffic if run.axis == axis] for axis in (0, 1)]
        self._lines: dict[tuple[int, float], _Line] = {}

    def toll(self, axis: int, level: float, low: float, high: float) -> float:
        """The cost of a run beyond its length; infinite where it is blocked."""
        line = self._lines.get((axis, level)) or self._survey(axis, level)
        for start, end in line.blocked:
            if start < high and low < end:
                return inf
        toll: float = CROSSING_COST * (
            bisect_right(line.crossed_at, high) - bisect_left(line.crossed_at, low)
        )
        for start, end in line.taken:
            if start < high and low < end:
                toll += SHARING_COST * (min(end, high) - max(start, low))
        return toll

    def _survey(self, axis: int, level: float) -> _Line:
        across = 1 - axis
        if self.bounds[across] <= level <= self.bounds[across + 2]:
            blocked = [box.span(axis) for box in self.obstacles if box[across] < level < box[across + 2]]
        else:
            blocked = [(-inf, inf)]
        line = self._lines[axis, level] = _Line(
            blocked,
            # Lines less than half a lane apart read as one.
            [(low, high) for _, at, low, high in self.traffic[axis] if -LANE < 2 * (at - level) < LANE],
            sorted([at for _, at, low, high in self.traffic[across] if low <= level <= high]),
        )
        return line
