"""What no drawing should have, each told apart by the ids involved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .geometry import Box, Point, shown
from .graph import Edge, Graph, Node
from .libraries import Index
from .tracing import Lines


class Violation(NamedTuple):
    finding: str
    metric: str | None
    nodes: tuple[str, ...]
    edges: tuple[str, ...]
    parts: tuple[str, ...]
    """Which labels or which end of `edges`."""
    at: Point
    text: str

    @property
    def identity(self) -> tuple[object, ...]:
        return self[:5]

    @property
    def line(self) -> str:
        return f"{self.text}, at {shown(*self.at)}"


def find_violations(graph: Graph, lines: Lines, tolerance: float) -> list[Violation]:
    nodes = graph.visible_nodes
    index = Index([node.box for node in nodes], tolerance)
    found = [
        *_of_nodes(graph, index, tolerance),
        *_of_ends(graph, tolerance),
        *_penetrations(graph, lines, index, tolerance),
        *_of_labels(graph, lines, index, tolerance),
    ]
    # A route may enter one box with several segments; the first stands for them all.
    first = {violation.identity: violation for violation in reversed(found)}
    return sorted(first.values(), key=lambda violation: (violation.finding, violation.text))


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


def _holds_an_end(graph: Graph, node: Node, edge: Edge) -> bool:
    return any(node.id in graph.shown(end).ancestors for end in edge.ends)


def _headed(graph: Graph) -> list[Node]:
    return [node for node in (graph.root, *graph.visible_nodes) if node.header]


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
    if headed := _headed(graph):
        for i, j in lines.index.near(Index([node.header_box for node in headed], tolerance)):
            edge, node = lines.edges[i], headed[j]
            if at := node.header_box.entered_at(lines.segments[i], tolerance):
                text = f"edge {edge} enters the header of {node.id}"
                yield Violation("layout-penetration", "header_hits", (node.id,), (edge,), (), at, text)


class _Placed(NamedTuple):
    edge: str
    name: str
    box: Box

    def __str__(self) -> str:
        return f"label {self.name} of edge {self.edge}"


def _labels(graph: Graph) -> Iterator[_Placed]:
    for edge in graph.visible_edges:
        taken: set[str] = set()
        for place, label in enumerate(edge.labels):
            # ELK lets labels share an id.
            name = f"{label.name}~{place + 1}" if label.name in taken else label.name
            taken.add(name)
            yield _Placed(edge.id, name, label.box)


def _of_labels(graph: Graph, lines: Lines, nodes: Index, tolerance: float) -> Iterator[Violation]:
    labels = sorted(_labels(graph))
    if not labels:
        return
    index = Index([label.box for label in labels], tolerance)

    def hit(
        metric: str, label: _Placed, at: Point, what: str, node: Sequence[str] = (), edge: Sequence[str] = ()
    ) -> Violation:
        edges, text = (label.edge, *edge), f"{label} lies on {what}"
        return Violation("layout-label", metric, tuple(node), edges, (label.name,), at, text)

    for i, j in index.near(nodes):
        label, node = labels[i], graph.visible_nodes[j]
        common = label.box.overlap(node.box, tolerance)
        if common and not _holds_an_end(graph, node, graph.edges[label.edge]):
            yield hit("label_node", label, common.centre, f"node {node.id}", node=[node.id])
    for i, j in index.near(lines.index):
        label, edge = labels[i], lines.edges[j]
        if edge != label.edge and (at := label.box.entered_at(lines.segments[j], tolerance)):
            yield hit("label_edge", label, at, f"edge {edge}", edge=[edge])
    for i, j in index.near(index):
        label, other = labels[i], labels[j]
        if common := label.box.overlap(other.box, tolerance):
            found = hit("label_label", label, common.centre, str(other), edge=[other.edge])
            yield found._replace(parts=(label.name, other.name))
    headed = _headed(graph)
    for i, j in index.near(Index([node.header_box for node in headed], tolerance)):
        label, node = labels[i], headed[j]
        if common := label.box.overlap(node.header_box, tolerance):
            yield hit("header_hits", label, common.centre, f"the header of {node.id}", node=[node.id])
