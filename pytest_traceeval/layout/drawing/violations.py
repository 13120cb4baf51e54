"""The faults that every drawing is checked for: overlaps, escapes, loose routes and penetrations."""

from collections.abc import Iterator
from typing import NamedTuple

from ..graph.geometry import Point, shown
from ..graph.libraries import Index
from ..graph.model import Graph
from .tracing import Lines


class Violation(NamedTuple):
    """One fault in a drawing, with the elements involved and its place."""

    finding: str
    metric: str | None
    nodes: tuple[str, ...]
    edges: tuple[str, ...]
    parts: tuple[str, ...]
    """Which labels, ports or ends of these nodes and edges."""
    at: Point
    text: str
    labels: tuple[tuple[str, str, int], ...] = ()
    """Each label involved: its owner's sort and id, and its place in the owner's list."""

    @property
    def identity(self) -> tuple[object, ...]:
        """Its finding, metric and elements. Violations with one identity are the same, even if moved."""
        return self[:5]

    @property
    def known_as(self) -> str:
        """Its identity as text for the ledger. Empty for the findings that a baseline never excuses."""
        if self.finding in ("layout-fold", "layout-unrouted"):
            return ""
        involved = {"nodes": self.nodes, "edges": self.edges, "parts": self.parts}
        listed = (f"{sort} {list(ids)}" for sort, ids in involved.items() if ids)
        return " ".join(filter(None, (self.finding, self.metric, *listed)))

    @property
    def line(self) -> str:
        return f"{self.text}, at {shown(*self.at)}"


def find_violations(graph: Graph, lines: Lines, tolerance: float) -> Iterator[Violation]:
    """Yields the violations that every layout is checked for. One may come several times."""
    index = Index([node.box for node in graph.visible_nodes], tolerance)
    yield from _of_nodes(graph, index, tolerance)
    yield from _of_ends(graph, tolerance)
    yield from _penetrations(graph, lines, index, tolerance)


def _of_nodes(graph: Graph, index: Index, tolerance: float) -> Iterator[Violation]:
    nodes = graph.visible_nodes
    for i, j in index.near(index):
        one, other = nodes[i], nodes[j]
        if one.ancestors[-1] == other.ancestors[-1] and (common := one.box.overlap(other.box, tolerance)):
            a, b = sorted((one.id, other.id))
            text = f"node {a} overlaps node {b}"
            yield Violation("layout-overlap", "overlaps", (a, b), (), (), common.centre, text)
    for node in nodes:
        parent = graph.nodes[node.ancestors[-1]]
        pair = (node.id, parent.id)
        if not parent.box.encloses(node.box, tolerance):
            text = f"node {node.id} is not inside its parent {parent.id}"
            yield Violation("layout-escape", "escapes", pair, (), (), node.box.centre, text)
        if parent.header and (common := node.box.overlap(parent.header_box, tolerance)):
            text = f"node {node.id} overlaps the header of {parent.id}"
            yield Violation("layout-overlap", "header_hits", pair, (), (), common.centre, text)


def _of_ends(graph: Graph, tolerance: float) -> Iterator[Violation]:
    for edge in graph.visible_edges:
        route, ids = edge.route, (edge.id,)
        if route is None:
            at = graph.end_box(edge.sources[0]).centre
            yield Violation("layout-unrouted", "unrouted", (), ids, (), at, f"edge {edge.id} has no sections")
            continue
        for role, ends, tips in (
            ("source", edge.sources, route.starts),
            ("target", edge.targets, route.ends),
        ):
            for end in ends:
                box = graph.end_box(end)
                if not (box.holds(tips[0], tolerance) or any(box.holds(tip, tolerance) for tip in tips[1:])):
                    text = f"edge {edge.id} stops away from its {role} {end.id}"
                    yield Violation("layout-detached", "detached", (), ids, (role, end.id), tips[0], text)
        for gap in route.gaps:
            text = f"edge {edge.id} has a gap between its sections"
            yield Violation("layout-detached", None, (), ids, (), gap, text)


def _penetrations(graph: Graph, lines: Lines, index: Index, tolerance: float) -> Iterator[Violation]:
    nodes = graph.visible_nodes
    current, free = None, set[str]()
    for i, j in lines.index.near(index):
        edge, node = lines.edges[i], nodes[j]
        if edge != current:
            current, free = edge, set()
            for end in graph.edges[edge].ends:
                free.add(end.node)
                free.update(graph.nodes[end.node].ancestors)
        own = node.id in free
        if (node.folded or not own) and (at := node.box.entered_at(lines.segments[i], tolerance)):
            finding, metric = ("layout-fold", None) if own else ("layout-penetration", "penetrations")
            text = f"edge {edge} enters {'folded ' if node.folded else ''}node {node.id}"
            yield Violation(finding, metric, (node.id,), (edge,), (), at, text)
    if headed := graph.headed:
        for i, j in lines.index.near(Index([node.header_box for node in headed], tolerance)):
            edge, node = lines.edges[i], headed[j]
            if at := node.header_box.entered_at(lines.segments[i], tolerance):
                text = f"edge {edge} enters the header of {node.id}"
                yield Violation("layout-penetration", "header_hits", (node.id,), (edge,), (), at, text)
