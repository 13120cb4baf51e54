"""A layout as shapes, with its crossings, shared runs and violations marked."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...suites.picture import Picture, Shape
from ...suites.suite import Evidence
from ..graph.geometry import Box, Point, shown
from ..graph.model import Edge, Graph, Label, Node
from .metrics import Drawing

_MEETINGS = {"crossings": "cross", "t_contacts": "touch", "bend_contacts": "touch at their bends"}


def picture(evidence: Evidence) -> Picture:
    """Returns the picture of a case's output, whose shapes are made when they are asked for."""
    return Picture(shapes=partial(shapes_of, evidence.observed.drawing))


def shapes_of(drawing: Drawing) -> Iterator[Shape]:
    """Yields the nodes, routes, ports and labels of a drawing, and then its marks."""
    graph = drawing.graph
    if graph.root.box.width and graph.root.box.height:
        yield Shape("box", _corners(graph.root.box), title="the root", path="$", style="faint")
    for node in graph.visible_nodes:
        yield from _node(graph, node)
    for edge in graph.visible_edges:
        yield from _edge(graph, edge)
    for port in graph.visible_ports:
        title, path = f"port {port.id} of {port.node}", graph.port_path(port.id)
        yield Shape("box", _corners(port.box), title=title, path=path, style="faint")
        yield from _labels(port.labels, title, path)
    yield from _marks(drawing)


def _node(graph: Graph, node: Node) -> Iterator[Shape]:
    box, path = node.box, graph.node_path(node.id)
    name = f"{node.id} (folded)" if node.folded else node.id
    title = f"node {name} at {shown(box.left, box.top)}, {shown(box.width)} x {shown(box.height)}"
    # The id is what findings name, but a label inside the node needs the room.
    taken = any(label.text and box.overlap(label.box, 0) for label in node.labels)
    holds = node.id in graph.children
    yield Shape("box", _corners(box), "" if taken else name, title, path, "faint" if holds else "plain")
    if node.header:
        yield Shape("box", _corners(node.header_box), "", f"the header of {node.id}", path, "faint")
    yield from _labels(node.labels, f"node {node.id}", path)


def _edge(graph: Graph, edge: Edge) -> Iterator[Shape]:
    sources, targets = (", ".join(end.id for end in ends) for ends in (edge.sources, edge.targets))
    title, path = f"edge {edge.id} from {sources} to {targets}", graph.edge_path(edge.id)
    if edge.route is None:
        ends = [graph.end_box(end).centre for end in (edge.sources[0], edge.targets[0])]
        yield Shape(
            "line", ends, title=f"{title}, with no route", path=path, style="guide", legend="no route"
        )
        return
    for line in edge.route.lines:
        headed = edge.directed and len(line) > 1 and line[-1] in edge.route.ends
        yield Shape(
            "arrow" if headed else "line", line if len(line) > 1 else line * 2, title=title, path=path
        )
    yield from _labels(edge.labels, f"edge {edge.id}", path)


def _labels(labels: Sequence[Label], owner: str, path: str) -> Iterator[Shape]:
    for label in labels:
        if label.box.width and label.box.height:
            yield Shape("text", _corners(label.box), label.text, f"label {label.text} of {owner}", path)


def _marks(drawing: Drawing) -> Iterator[Shape]:
    for sharing in drawing.sharings:
        # Edges of one port share a line by design.
        if sharing.metric != "shared_related":
            what = "runs over itself" if sharing.metric == "retraced" else "share a run"
            title = f"{' and '.join(sharing.edges)} {what} for {shown(sharing.length)}"
            yield from (
                Shape("line", run, title=title, style="notice", legend=sharing.metric) for run in sharing.runs
            )
    for meeting in drawing.meetings:
        title = f"{' and '.join(meeting.edges)} {_MEETINGS[meeting.metric]} at {shown(*meeting.at)}"
        yield Shape("point", [meeting.at], title=title, style="notice", legend=meeting.metric)
    for violation in drawing.violations:
        legend = violation.metric or violation.finding
        yield Shape("point", [violation.at], title=violation.line, style="fault", legend=legend)


def _corners(box: Box) -> tuple[Point, Point]:
    return (box.left, box.top), (box.right, box.bottom)
