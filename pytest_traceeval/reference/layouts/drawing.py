"""Given placed nodes, draws every visible edge anew: ports, route and labels."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from .attachments import attach
from .diagram import Diagram, Edge, Element, Node, size
from .geometry import Box, Point
from .labels import place_label
from .router import Connection, route


def draw(diagram: Diagram, *, labels_inside: bool = False) -> Element:
    """Returns the finished graph. An edge with an end that is walled in comes back with no sections.

    Unless `labels_inside` is set, a label may stick out of the root.
    """
    boxes = {node: node.box for node in diagram.root.walk()}
    headers = {node: box._replace(bottom=box.top + node.header) for node, box in boxes.items() if node.header}
    ends = attach(diagram, boxes)
    connections = []
    for edge in diagram.edges:
        start, end = ends[edge, 0], ends[edge, 1]
        surroundings = _surroundings(edge, boxes, headers, inside=start.inwards or end.inwards)
        if _drawn_backwards(edge):
            start, end = end, start
        connections.append(Connection(start, end, *surroundings))
    page = boxes[diagram.root] if labels_inside else None
    routes = route(connections)
    occupied = [Box.between(a, b).grown(1) for points in routes for a, b in pairwise(points or [])]
    for edge, connection, points in zip(diagram.edges, connections, routes, strict=True):
        for stale in ("sections", "junctionPoints"):
            edge.element.pop(stale, None)
        if points is None:
            continue
        edge.element["container"] = diagram.root.element["id"]
        edge.element["sections"] = [_section(edge, points[::-1] if _drawn_backwards(edge) else points)]
        for label in edge.element.get("labels", []):
            spot = place_label(*size(label), points, [*connection.obstacles, *occupied], page)
            label["x"], label["y"] = spot.left, spot.top
            occupied.append(spot.grown(1))
    return diagram.root.element


def _drawn_backwards(edge: Edge) -> bool:
    """Whether to route from the target. An undirected edge starts at its lesser id, either way round."""
    return not edge.directed and edge.target.node.id < edge.source.node.id


def _surroundings(
    edge: Edge, boxes: Mapping[Node, Box], headers: Mapping[Node, Box], *, inside: bool
) -> tuple[Box, list[Box]]:
    """Returns the box that a route must stay in, and the boxes that it must stay out of.

    It may pass through its ends' ancestors, but not through their headers.
    """
    source, target = edge.source.node, edge.target.node
    passable = dict.fromkeys(source.ancestors + target.ancestors)
    obstacles = [boxes[child] for node in passable for child in node.children if child not in passable]
    around = [node for node in source.lineage if node in target.lineage and node in passable]
    if len(around) > 1 and around[-1] in (source, target) and not inside:
        around.pop()
    bounds = boxes[around[-1] if around else source]
    return bounds, obstacles + [headers[node] for node in passable if node in headers]


def _section(edge: Edge, points: Sequence[Point]) -> Element:
    start, *bends, end = ({"x": x, "y": y} for x, y in points)
    return {"id": f"{edge.id}_s0", "startPoint": start, "bendPoints": bends, "endPoint": end}
