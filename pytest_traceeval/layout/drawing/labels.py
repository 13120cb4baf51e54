"""Labels that collide with something, or have strayed from what they name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..graph.geometry import Box, Point, shown
from ..graph.libraries import Index
from ..graph.model import Graph, Label
from .tracing import Lines
from .violations import Violation


class DrawnLabel(NamedTuple):
    """A label with the element that it belongs to."""

    sort: str
    """`edge`, `node` or `port`."""
    owner: str
    name: str
    place: int
    """Its index in its owner's list of labels."""
    box: Box
    nodes: tuple[str, ...]
    """The node that has the label or its port, if any."""

    def __str__(self) -> str:
        return f"label {self.name} of {self.sort} {self.owner}"

    @property
    def edges(self) -> tuple[str, ...]:
        """The edge that has the label, if any."""
        return () if self.nodes else (self.owner,)

    @property
    def part(self) -> str:
        """Its name in a violation's `parts`, unique among the labels of its edge or node."""
        return str(self) if self.nodes else self.name

    @property
    def key(self) -> tuple[str, str, int]:
        """Identifies the same label in another drawing of the graph."""
        return self.sort, self.owner, self.place

    def violation(self, finding: str, what: str, part: str) -> Violation:
        """Returns a violation that concerns this label alone."""
        involved = self.nodes, self.edges, (self.part, part)
        return Violation(finding, None, *involved, self.box.centre, f"{self} {what}", (self.key,))


def placed_labels(graph: Graph, *, of_nodes: bool) -> list[DrawnLabel]:
    """Returns the labels of the routed edges, and with `of_nodes` those of visible nodes and ports too."""
    found: list[DrawnLabel] = []

    def add(sort: str, owner: str, labels: Sequence[Label], *nodes: str) -> None:
        taken: set[str] = set()
        for place, label in enumerate(labels):
            # ELK lets labels share an id.
            name = f"{label.name}~{place + 1}" if label.name in taken else label.name
            taken.add(name)
            found.append(DrawnLabel(sort, owner, name, place, label.box, nodes))

    for edge in graph.visible_edges:
        if edge.labels and edge.route:
            add("edge", edge.id, edge.labels)
    if of_nodes:
        for node in (graph.root, *graph.visible_nodes):
            add("node", node.id, node.labels, node.id)
        for port in graph.visible_ports:
            add("port", port.id, port.labels, port.node)
    return sorted(found)


def collisions(
    graph: Graph, labels: Sequence[DrawnLabel], lines: Lines, tolerance: float
) -> Iterator[Violation]:
    """Yields each label that lies on a node, a header, an edge or a label which it should keep off."""
    labels = [label for label in labels if label.edges or (label.box.width and label.box.height)]
    if not labels:
        return
    index = Index([label.box for label in labels], tolerance)

    def hit(
        metric: str,
        label: DrawnLabel,
        at: Point,
        what: str,
        nodes: Sequence[str] = (),
        edges: Sequence[str] = (),
    ) -> Violation:
        involved = (*label.nodes, *nodes), (*label.edges, *edges), (label.part,)
        return Violation("layout-label", metric, *involved, at, f"{label} lies on {what}", (label.key,))

    for i, j in index.near(Index([node.box for node in graph.visible_nodes], tolerance)):
        label, node = labels[i], graph.visible_nodes[j]
        common = label.box.overlap(node.box, tolerance)
        if common and not _belongs_in(graph, label, node.id):
            yield hit("label_node", label, common.centre, f"node {node.id}", nodes=[node.id])
    for i, j in index.near(lines.index):
        label, edge = labels[i], lines.edges[j]
        if edge not in label.edges and (at := label.box.entered_at(lines.segments[j], tolerance)):
            yield hit("label_edge", label, at, f"edge {edge}", edges=[edge])
    for i, j in index.near(index):
        label, other = labels[i], labels[j]
        if common := label.box.overlap(other.box, tolerance):
            found = hit("label_label", label, common.centre, str(other), other.nodes, other.edges)
            yield found._replace(parts=(label.part, other.part), labels=(label.key, other.key))
    for i, j in index.near(Index([node.header_box for node in graph.headed], tolerance)):
        label, node = labels[i], graph.headed[j]
        if node.id not in label.nodes and (common := label.box.overlap(node.header_box, tolerance)):
            yield hit("header_hits", label, common.centre, f"the header of {node.id}", nodes=[node.id])


def _belongs_in(graph: Graph, label: DrawnLabel, node: str) -> bool:
    if label.nodes:
        return node in graph.nodes[label.nodes[0]].lineage
    return graph.runs_within(graph.edges[label.owner], node)


def strays(
    graph: Graph, labels: Sequence[DrawnLabel], furthest: float, tolerance: float
) -> Iterator[Violation]:
    """Yields each label that is more than `furthest` from its own edge, node or port."""
    for label in labels:
        if label.sort == "edge":
            route = graph.edges[label.owner].route
            assert route
            gap = min(map(label.box.gap_to_line, route.segments))
        else:
            owner = graph.nodes[label.owner] if label.sort == "node" else graph.ports[label.owner]
            gap = label.box.gap_to(owner.box)
        if gap > furthest + tolerance:
            what = f"is {shown(gap)} away from it, and `label_distance` is {shown(furthest)}"
            yield label.violation("layout-label", what, "far")
