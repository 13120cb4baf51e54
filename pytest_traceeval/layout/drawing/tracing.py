"""What makes routes hard to follow: where they cross, touch, share a lane or run over themselves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import dist
from typing import NamedTuple

from ..graph.geometry import (
    Point,
    Segment,
    common_stretch,
    distance_to,
    length_of,
    meeting,
    stretch_beside,
    united,
)
from ..graph.libraries import Index, components
from ..graph.model import Graph, Route

MEETINGS = ("crossings", "t_contacts", "bend_contacts")


class Meeting(NamedTuple):
    """A point where two unrelated routes cross or touch."""

    metric: str
    edges: tuple[str, str]
    at: Point


class Sharing(NamedTuple):
    """The line that two routes have in common, or that one route runs twice."""

    metric: str
    """`shared`, `shared_related`, or `retraced` for one edge with itself."""
    edges: tuple[str, ...]
    runs: Sequence[Segment]
    length: float
    raw_length: float


@dataclass(frozen=True)
class Lines:
    """The segments of all visible routes. `edges[i]` is the id of the edge that `segments[i]` belongs to."""

    edges: Sequence[str]
    segments: Sequence[Segment]
    index: Index


def lines_of(graph: Graph, reach: float) -> Lines:
    """Returns the segments of the visible routes, indexed so that those within `reach` are near."""
    routes = [(edge.id, edge.route.segments) for edge in graph.visible_edges if edge.route]
    segments = [segment for _, some in routes for segment in some]
    edges = [edge for edge, some in routes for _ in some]
    return Lines(edges, segments, Index([a + b for a, b in segments], reach))


def trace(
    graph: Graph, lines: Lines, tolerance: float, clearance: float
) -> tuple[list[Meeting], list[Sharing]]:
    """Returns where routes meet and what they share. Unrelated ones share a lane within `clearance`."""
    beside: dict[tuple[str, str], list[Segment]] = defaultdict(list)
    net = _nets(graph)
    routes = {edge.id: edge.route for edge in graph.visible_edges if edge.route}
    stretches: dict[tuple[str, str], list[Segment]] = defaultdict(list)
    touches: dict[tuple[str, str], list[Point]] = defaultdict(list)
    edges, segments = lines.edges, lines.segments
    for i, j in lines.index.near(lines.index):
        one, other, a, b = edges[i], edges[j], segments[i], segments[j]
        if other < one:
            one, other, a, b = other, one, b, a
        if stretch := common_stretch(a, b, tolerance):
            stretches[one, other].append(stretch)
            if net[one] != net[other]:
                touches[one, other] += stretch
        elif net[one] != net[other]:
            if point := meeting(a, b, tolerance):
                touches[one, other].append(point)
            if clearance and (stretch := stretch_beside(a, b, clearance, tolerance)):
                beside[one, other].append(stretch)

    sharings = []
    for one, other in sorted(stretches.keys() | beside.keys()):
        found = stretches.get((one, other), []) + beside.get((one, other), [])
        raw = length = length_of(found)
        if one == other:
            whole = routes[one].segments
            length = length_of(whole) - length_of(united(whole, tolerance))
            sharings.append(Sharing("retraced", (one,), united(found, tolerance), length, raw))
            continue
        # Two stretches can lie on each other only where a route lies on itself, or runs beside two.
        if clearance or (one, one) in stretches or (other, other) in stretches:
            found = united(found, tolerance)
            length = length_of(found)
        metric = "shared_related" if net[one] == net[other] else "shared"
        sharings.append(Sharing(metric, (one, other), found, length, raw))
    meetings = [
        Meeting(metric, pair, at)
        for pair, points in sorted(touches.items())
        for metric, at in _meetings(
            points, stretches.get(pair, ()), (routes[pair[0]], routes[pair[1]]), tolerance
        )
    ]
    return meetings, sharings


def _nets(graph: Graph) -> dict[str, int]:
    """Returns each edge's net: a number shared by the edges that are connected through common ports."""
    edges = graph.visible_edges
    first: dict[str, int] = {}
    joins = [
        (first.setdefault(end.port, index), index)
        for index, edge in enumerate(edges)
        for end in edge.ends
        if end.port is not None
    ]
    nets = components(len(edges), joins, strong=False)
    return {edges[index].id: number for number, net in enumerate(nets) for index in net}


def _meetings(
    points: Sequence[Point], runs: Sequence[Segment], routes: tuple[Route, Route], tolerance: float
) -> Iterator[tuple[str, Point]]:
    def among(point: Point, others: Sequence[Point]) -> bool:
        return any(dist(point, other) <= tolerance for other in others)

    seen: list[Point] = []
    for point in sorted(points):
        if among(point, seen):
            continue
        seen.append(point)
        if runs and _is_interior(point, runs, tolerance):
            continue
        corners = sum([among(point, route.vertices) for route in routes])
        if corners < 2 or not all(among(point, route.starts + route.ends) for route in routes):
            yield MEETINGS[corners], point


def _is_interior(point: Point, runs: Sequence[Segment], tolerance: float) -> bool:
    """Returns whether `point` lies in the middle of a shared run, and not at one of its tips."""
    rays = [
        (point, tip)
        for run in runs
        if distance_to(point, run) <= tolerance
        for tip in run
        if dist(point, tip) > tolerance
    ]
    return any(not common_stretch(rays[0], ray, tolerance) for ray in rays[1:])
