"""`traceable = true`: a reader can see all of a drawing, and tell where each route starts and ends."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from math import dist

from ..graph.geometry import SIDES, Box, Point, common_stretch, distance_to, hull
from ..graph.libraries import Index
from ..graph.model import Edge, Graph, Node, Port, Route
from .labels import DrawnLabel
from .tracing import Lines
from .violations import Violation


def untraceable(
    graph: Graph, labels: Sequence[DrawnLabel], lines: Lines, anchors: Collection[str], tolerance: float
) -> Iterator[Violation]:
    """Yields a violation for anything off the canvas, each unclear route, and each misplaced or covered port.

    `anchors` names the ports that the author has placed. They are not the subject's to correct.
    """
    canvas = hull([graph.root.box, *(port.box for port in graph.visible_ports if port.node == graph.root.id)])
    for label in labels:
        if not canvas.encloses(label.box, tolerance):
            yield label.violation("layout-escape", "is not inside the root", "outside")
    for edge in graph.visible_edges:
        if edge.route:
            yield from _of_route(graph, edge, edge.route, canvas, tolerance)
    yield from _along_borders(graph, lines, tolerance)
    yield from _of_ports(graph, anchors, tolerance)
    yield from _facing_away(graph, tolerance)
    yield from _over_ports(graph, labels, lines, tolerance)


def _of_route(graph: Graph, edge: Edge, route: Route, canvas: Box, tolerance: float) -> Iterator[Violation]:
    around = graph.around(edge)
    room = around.box if around.ancestors else canvas
    points = [point for line in route.lines for point in line]
    for point in points:
        if not room.holds(point, tolerance):
            text = f"edge {edge.id} leaves {f'node {around.id}' if around.ancestors else 'the root'}"
            yield Violation("layout-escape", None, (around.id,), (edge.id,), (), point, text)
    for tip in _loose_tips(graph, edge, route, tolerance):
        text = f"edge {edge.id} has a branch that leads to none of its ends"
        yield Violation("layout-detached", None, (), (edge.id,), ("branch",), tip, text)
    # A route to a folded node may have no room but to turn back. The metric `retraced` still counts it.
    if not any(graph.shown(end).folded for end in edge.ends):
        for a, b, c in (
            three for line in route.lines for three in zip(line, line[1:], line[2:], strict=False)
        ):
            if common_stretch((a, b), (b, c), tolerance):
                text = f"edge {edge.id} turns back on itself, which looks like a loose branch"
                yield Violation("layout-detached", None, (), (edge.id,), ("spur",), b, text)
    first = graph.shown(edge.sources[0])
    if not graph.runs_within(edge, first.id) and all(first.box.holds(p, tolerance) for p in points):
        text = f"edge {edge.id} cannot be seen, since it never leaves node {first.id}"
        yield Violation("layout-detached", None, (), (edge.id,), ("unseen",), points[0], text)
    for role, ends, tips in (("source", edge.sources, route.starts), ("target", edge.targets, route.ends)):
        for end in ends:
            node, box = graph.shown(end), graph.end_box(end)
            reached = [tip for tip in tips if box.holds(tip, tolerance)]
            if box is node.box and reached and all(box.entered_at((t, t), tolerance) for t in reached):
                text = f"edge {edge.id} ends inside its {role} {node.id}, and not on its border"
                yield Violation(
                    "layout-detached", None, (), (edge.id,), (role, end.id, "inside"), reached[0], text
                )
            elif not (node.folded or graph.runs_within(edge, node.id)):
                # A port may lie partly inside its node, and a route may then start there.
                for segment in route.segments:
                    at = node.box.entered_at(segment, tolerance)
                    if at and (box is node.box or not box.holds(at, tolerance)):
                        text = f"edge {edge.id} runs through its own {role} {node.id}"
                        yield Violation("layout-penetration", None, (node.id,), (edge.id,), (), at, text)


def _loose_tips(graph: Graph, edge: Edge, route: Route, tolerance: float) -> Iterator[Point]:
    """Yields each point where a branch stops without reaching an end of its edge or another branch."""
    for index, line in enumerate(route.lines if len(route.lines) > 1 else ()):
        others = [
            piece for other in route.lines[:index] + route.lines[index + 1 :] for piece in pairwise(other)
        ]
        for tip in (line[0], line[-1]):
            joined = any(distance_to(tip, piece) <= tolerance for piece in others)
            if not joined and not any(graph.end_box(end).holds(tip, tolerance) for end in edge.ends):
                yield tip


def _along_borders(graph: Graph, lines: Lines, tolerance: float) -> Iterator[Violation]:
    """Yields a violation for each route that runs along a node's border, where it cannot be seen."""
    nodes = graph.visible_nodes
    for i, j in lines.index.near(Index([node.box for node in nodes], tolerance)):
        edge, node = lines.edges[i], nodes[j]
        left, top, right, bottom = node.box
        for side in pairwise([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]):
            if stretch := common_stretch(lines.segments[i], side, tolerance):
                text = f"edge {edge} runs along the border of node {node.id}"
                yield Violation(
                    "layout-penetration", None, (node.id,), (edge,), ("border",), stretch[0], text
                )


def _over_ports(
    graph: Graph, labels: Sequence[DrawnLabel], lines: Lines, tolerance: float
) -> Iterator[Violation]:
    """Yields a violation for each label on a port, and each route through a port that is not its own."""
    ports = graph.visible_ports
    index = Index([port.box for port in ports], tolerance)
    for i, j in Index([label.box for label in labels], tolerance).near(index):
        label, port = labels[i], ports[j]
        if (label.sort, label.owner) != ("port", port.id) and label.box.overlap(port.box, tolerance):
            yield label.violation("layout-label", f"lies on port {port.id}", f"port {port.id}")
    for i, j in lines.index.near(index):
        edge, port = graph.edges[lines.edges[i]], ports[j]
        at = port.box.entered_at(lines.segments[i], tolerance)
        # Where another port overlaps its own, the fault is that of the ports.
        if at and not any(end.port and graph.end_box(end).holds(at, tolerance) for end in edge.ends):
            text = f"edge {edge.id} runs through port {port.id}, which is not one of its ends"
            yield Violation("layout-penetration", None, (port.node,), (edge.id,), (port.id,), at, text)


def _of_ports(graph: Graph, anchors: Collection[str], tolerance: float) -> Iterator[Violation]:
    def misplaced(port: Port, what: str, *parts: str) -> Violation:
        text = f"port {port.id} of {port.node} {what}"
        return Violation("layout-port", None, (port.node,), (), (port.id, *parts), port.box.centre, text)

    ports = sorted(graph.visible_ports, key=lambda port: port.id)
    for port in ports:
        node = graph.nodes[port.node]
        slack = port.border_offset + tolerance
        sides = _sides_touched(port.box, node.box, slack)
        if port.id in anchors:
            given = [side for side in sides if SIDES[side] == port.options.get("side")] or sides
            # The subject cannot move an anchor, but it can make a parent long enough for it.
            far = [3 - side % 2 for side in given]
            if far and not graph.keeps_size(node) and all(port.box[i] > node.box[i] + tolerance for i in far):
                yield misplaced(port, "is anchored beyond the end of its side, which is too short", "room")
        elif not sides or port.box.gap_to(node.box) > slack:
            yield misplaced(port, "is not on its border", "border")
        elif not any(_spans(node.box, port.box, 1 - side % 2, tolerance) for side in sides):
            yield misplaced(port, "sticks out past a corner, so the node has no room for it", "room")
        elif node.ancestors and not graph.nodes[node.ancestors[-1]].box.encloses(port.box, tolerance):
            yield misplaced(port, f"is not inside {node.parent}", "outside")
    index = Index([port.box for port in ports], tolerance)
    for i, j in index.near(index):
        one, other = ports[i], ports[j]
        # Ports of two nodes may face each other closely, but those of one node read as one if they touch.
        touching = one.node == other.node and one.box.gap_to(other.box) <= tolerance
        together = (
            touching
            or one.box.overlap(other.box, tolerance)
            or dist(one.box.centre, other.box.centre) <= tolerance
        )
        if together and not (one.id in anchors and other.id in anchors):
            yield misplaced(one, f"lies on port {other.id}", "port", other.id)
    for i, j in index.near(Index([node.box for node in graph.visible_nodes], tolerance)):
        port, node = ports[i], graph.visible_nodes[j]
        if node.id not in graph.nodes[port.node].lineage and port.box.overlap(node.box, tolerance):
            yield misplaced(port, f"lies on node {node.id}", "node", node.id)


def _facing_away(graph: Graph, tolerance: float) -> Iterator[Violation]:
    """Yields a violation for each free port, or end without a port, on the side away from its peers."""

    def wrong_side(at: Box, node: Node, peers: Sequence[Node], slack: float) -> str | None:
        def is_behind(peer: Box, side: int) -> bool:
            gap = peer[side] - node.box[side + 2] if side < 2 else node.box[side - 2] - peer[side]
            return gap > tolerance

        sides = _sides_touched(at, node.box, slack)
        away = sides and all(is_behind(peer.box, side) for side in sides for peer in peers)
        return SIDES[sides[0]] if away else None

    peers_of: dict[str, list[Node]] = defaultdict(list)
    for edge in graph.visible_edges:
        for ends, others, tip in ((edge.sources, edge.targets, 0), (edge.targets, edge.sources, -1)):
            peers = [graph.shown(other) for other in others]
            for end in ends:
                node = graph.shown(end)
                if end.port and node.id == end.node:
                    peers_of[end.port] += peers
                elif edge.route and len(edge.route.lines) == 1:
                    at = edge.route.lines[0][tip]
                    if side := wrong_side(Box(*at, *at), node, peers, tolerance):
                        text = f"edge {edge.id} meets {node.id} on the {side} side, away from its other end"
                        yield Violation("layout-port", None, (node.id,), (edge.id,), ("side",), at, text)
    for name, peers in peers_of.items():
        port = graph.ports[name]
        node = graph.nodes[port.node]
        side = wrong_side(port.box, node, peers, port.border_offset + tolerance)
        if side and graph.has_free_side(port):
            text = f"port {name} of {node.id} is on the {side} side, away from all that it connects to"
            yield Violation("layout-port", None, (node.id,), (), (name, "side"), port.box.centre, text)


def _sides_touched(part: Box, node: Box, slack: float) -> list[int]:
    """Returns the index of each side of a node whose line `part` touches."""
    return [i for i in range(4) if part[i % 2] - slack <= node[i] <= part[i % 2 + 2] + slack]


def _spans(outer: Box, inner: Box, axis: int, tolerance: float) -> bool:
    return outer[axis] - tolerance <= inner[axis] and inner[axis + 2] <= outer[axis + 2] + tolerance
