"""The way round obstacles: A* over the lines that run along their sides."""

from heapq import heappop, heappush
from math import inf

from .geometry import Point
from .terrain import BEND_COST, LANE, Terrain

_SPARE_LANES = 4
_GREED = 1.5
"""The weight of the distance left. Above 1, the search is several times smaller but not always optimal."""

_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1))
_State = tuple[int, int, Point]


def search(
    terrain: Terrain, start: Point, leaving: Point, goal: Point, arriving: Point
) -> list[Point] | None:
    """Returns a path from `start` to `goal`, or None. It never reverses `leaving` or `arriving`."""
    xs, ys = (_levels(terrain, axis, start, goal) for axis in (0, 1))
    first: _State = (xs.index(start[0]), ys.index(start[1]), leaving)
    spent = {first: 0.0}
    came_from: dict[_State, _State] = {}
    done = set()
    queue = [(0.0, first)]
    while queue:
        state = heappop(queue)[1]
        if state in done:
            continue
        done.add(state)
        i, j, course = state
        x, y = xs[i], ys[j]
        if (x, y) == goal and course != (-arriving[0], -arriving[1]):
            trail = [state]
            while trail[-1] != first:
                trail.append(came_from[trail[-1]])
            return [(xs[i], ys[j]) for i, j, _ in reversed(trail)]
        for step in _STEPS:
            di, dj = step
            after: _State = (i + di, j + dj, step)
            if course == (-di, -dj) or not (0 <= i + di < len(xs) and 0 <= j + dj < len(ys)) or after in done:
                continue
            to_x, to_y = xs[i + di], ys[j + dj]
            axis, level, a, b = (0, y, x, to_x) if di else (1, x, y, to_y)
            low, high = (a, b) if a < b else (b, a)
            cost = spent[state] + high - low + terrain.toll(axis, level, low, high)
            if step != course:
                cost += BEND_COST
            if cost < spent.get(after, inf):
                spent[after], came_from[after] = cost, state
                heappush(queue, (cost + _GREED * (abs(goal[0] - to_x) + abs(goal[1] - to_y)), after))
    return None


def _levels(terrain: Terrain, axis: int, start: Point, goal: Point) -> list[float]:
    """The coordinates on `axis` worth turning at: each obstacle's sides, and the first free lane by each."""
    taken = {run.level for run in terrain.traffic[1 - axis]}
    levels = set()
    for side, outwards in ((axis, -LANE), (axis + 2, LANE)):
        for level in {box[side] for box in terrain.obstacles}:
            lanes = (level + outwards * n for n in range(_SPARE_LANES + 1))
            levels |= {level, next((lane for lane in lanes if lane not in taken), level)}
    low, high = terrain.bounds.span(axis)
    return sorted({level for level in levels if low <= level <= high} | {start[axis], goal[axis]})
