"""An edge's sections, made into a route."""

from collections.abc import Sequence
from itertools import pairwise
from math import dist

from ...values.canonical import Json
from . import fields
from .geometry import Point, Segment, distance_to, simplified
from .model import Route

CURVE_STEPS = 16


def read_route(edge: Json, origin: Point, *, hyper: bool, curved: bool, tolerance: float) -> Route | None:
    """Returns an edge's route in world coordinates, or None if it has no sections."""
    sections = fields.members(edge, "sections")
    if not sections:
        return None
    pieces = [_points(section, origin) for section in sections]
    if curved:
        pieces = [_flattened(piece) for piece in pieces]
    points = pieces[0]
    gaps: tuple[Point, ...] = ()
    if len(pieces) > 1:
        points = [point for piece in pieces for point in piece]
        gaps = tuple(a[-1] for a, b in pairwise(pieces) if dist(a[-1], b[0]) > tolerance)
    linked = gaps and any(s.get("incomingSections") or s.get("outgoingSections") for s in sections)
    if hyper or linked:
        return _tree(pieces, curved, tolerance)
    line = simplified(points, tolerance)
    bends = () if curved else line[1:-1]
    vertices = (line[0], *bends, line[-1])
    return tuple.__new__(Route, ((line,), _segments(line), bends, vertices, line[:1], line[-1:], gaps))


def points_of(section: Json) -> list[Json]:
    """Returns the points of a section that has been read, as they are written."""
    return [section["startPoint"], *(section.get("bendPoints") or ()), section["endPoint"]]


def _points(section: Json, origin: Point) -> list[Point]:
    points = [fields.point(section.get("startPoint"), origin, "startPoint")]
    for bend in fields.members(section, "bendPoints"):
        points.append(fields.point(bend, origin, "bendPoints"))
    points.append(fields.point(section.get("endPoint"), origin, "endPoint"))
    return points


def _segments(line: Sequence[Point]) -> tuple[Segment, ...]:
    return tuple(pairwise(line)) or ((line[0], line[0]),)


def _flattened(curve: Sequence[Point]) -> list[Point]:
    """Returns a polyline along a chain of cubic Bezier curves. The last may have fewer control points."""
    points = [curve[0]]
    for start in range(0, len(curve) - 1, 3):
        for step in range(1, CURVE_STEPS):
            share, level = step / CURVE_STEPS, curve[start : start + 4]
            while len(level) > 1:
                level = [(x + (u - x) * share, y + (v - y) * share) for (x, y), (u, v) in pairwise(level)]
            points.append(level[0])
        points.append(curve[min(start + 3, len(curve) - 1)])
    return points


def _tree(pieces: list[list[Point]], curved: bool, tolerance: float) -> Route:
    """Returns the route of sections that branch, or that are not listed in the order in which they run."""
    lines = [simplified(piece, tolerance) for piece in _chained(pieces, tolerance)]
    segments = [_segments(line) for line in lines]

    def on(point: Point, index: int) -> bool:
        return any(distance_to(point, segment) <= tolerance for segment in segments[index])

    reached, apart = [0], set(range(1, len(lines)))
    for one in reached:
        joined = {
            other
            for other in apart
            if any(on(lines[one][tip], other) or on(lines[other][tip], one) for tip in (0, -1))
        }
        reached += joined
        apart -= joined
    bends = () if curved else tuple(point for line in lines for point in line[1:-1])
    starts, ends = tuple(line[0] for line in lines), tuple(line[-1] for line in lines)
    gaps = tuple(starts[index] for index in sorted(apart))
    flat = tuple(segment for some in segments for segment in some)
    return Route(tuple(lines), flat, bends, starts + bends + ends, starts, ends, gaps)


def _chained(pieces: list[list[Point]], tolerance: float) -> list[list[Point]]:
    """Joins two pieces wherever one starts at the end of the other and no third piece meets them."""
    tips = [piece[tip] for piece in pieces for tip in (0, -1)]
    for joint in [piece[-1] for piece in pieces]:
        if sum(dist(joint, tip) <= tolerance for tip in tips) == 2:
            before = next((piece for piece in pieces if dist(piece[-1], joint) <= tolerance), None)
            after = next((piece for piece in pieces if dist(piece[0], joint) <= tolerance), None)
            if before and after and before is not after:
                pieces = [before + after if p is before else p for p in pieces if p is not after]
    return pieces
