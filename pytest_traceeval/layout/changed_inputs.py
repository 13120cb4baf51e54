"""Changes to an input graph that should not matter to its layout. Each yields (label, graph) pairs."""

from collections.abc import Iterator

from ..values.canonical import Json
from ..values.wire import copied
from .graph.elk import read_graph
from .graph.geometry import Point, hull
from .graph.model import Graph, Node
from .graph.options import OPTION_TABLES

_FAR = 1000
_FOLDED_SIZE = {"width": 80, "height": 40}
_OPPOSITES = (("sources", "targets"), ("source", "target"), ("sourcePort", "targetPort"))

Changes = Iterator[tuple[str, Json]]


def _copy(graph: Graph) -> Graph:
    """Returns a copy whose `raw` objects may be edited."""
    return read_graph(copied(graph.root.raw), dialect=graph.dialect)


def _parents(graph: Graph) -> list[Node]:
    return [node for node in graph.visible_nodes if node.id in graph.children]


def translated(graph: Graph) -> Changes:
    """Yields the graph with each unpinned parent moved far up, and far down."""
    far = _FAR + round(hull(node.box for node in graph.nodes.values()).height)
    for parent in _parents(graph):
        if not parent.pinned:
            for way, shift in (("up", -far), ("down", far)):
                copy = _copy(graph)
                _shift(copy, copy.nodes[parent.id], 0, shift)
                yield f"{parent.id} moved {way}", copy.root.raw


def _shift(graph: Graph, node: Node, dx: float, dy: float) -> None:
    for shape in _carried(graph, node):
        shape.update({key: shape.get(key, 0) + by for key, by in (("x", dx), ("y", dy)) if by})


def _carried(graph: Graph, parent: Node) -> Iterator[Json]:
    """Yields `parent`, and the shapes in it that have world coordinates and so do not follow it."""
    yield parent.raw
    for node in graph.nodes.values() if graph.has_world_shapes else ():
        if parent.id in node.lineage and node.options.get("shapeCoords") == "ROOT":
            for key in ("children", "ports", "labels"):
                yield from node.raw.get(key) or ()
            yield from (label for port in node.raw.get("ports") or () for label in port.get("labels") or ())


def reversed_undirected(graph: Graph) -> Changes:
    """Yields the graph with the ends of its undirected edges swapped."""
    copy = _copy(graph)
    edges = [edge.raw for edge in copy.visible_edges if not edge.directed]
    opposite = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}
    for edge in edges:
        edge.update({opposite[key]: edge.pop(key) for key in opposite if key in edge})
        edge.pop("sections", None)
    if edges:
        yield "undirected edges reversed", copy.root.raw


def permuted_storage(graph: Graph) -> Changes:
    """Yields the graph with its lists of children and edges reversed."""
    copy = _copy(graph)
    for node in copy.nodes.values():
        for key in ("children", "edges"):
            (node.raw.get(key) or []).reverse()
    yield "nodes and edges stored in reverse", copy.root.raw


def permuted_ids(graph: Graph) -> Changes:
    """Yields the graph with its edges' ids reassigned in reverse order."""
    copy = _copy(graph)
    edges = [copy.edges[name].raw for name in sorted(copy.edges)]
    for edge, name in zip(edges, [edge["id"] for edge in reversed(edges)], strict=True):
        edge["id"] = name
    if len(edges) > 1:
        yield "edge ids dealt out in reverse", copy.root.raw


def folded(graph: Graph) -> Changes:
    """Yields the graph with each parent in turn folded."""
    for parent in _parents(graph):
        copy = _copy(graph)
        raw = copy.nodes[parent.id].raw
        stored = {key: raw.get(key, 0) for key in _FOLDED_SIZE}
        raw.update(_FOLDED_SIZE, traceeval=raw.get("traceeval", {}) | {"folded": stored})
        yield f"{parent.id} folded", copy.root.raw


def repositioned(graph: Graph) -> Changes:
    """Yields the graph with its unpinned nodes mirrored in their parents, and with all in the corner."""
    movable = [node for node in graph.visible_nodes if not node.pinned]
    if movable:
        yield "the authored positions turned round", _turned(graph, movable).root.raw
        copy = _copy(graph)
        for node in movable:
            x, y = node.box.offset_in(graph.nodes[node.ancestors[-1]].box)
            _shift(copy, copy.nodes[node.id], -x, -y)
        yield "every node at its parent's corner", copy.root.raw


def _turned(graph: Graph, nodes: list[Node]) -> Graph:
    """Returns a copy in which these nodes are mirrored through the middle of their parents."""
    copy = _copy(graph)
    for node in nodes:
        room, box = graph.nodes[node.ancestors[-1]].box, node.box
        dx, dy = (room[axis] + room[axis + 2] - box[axis] - box[axis + 2] for axis in (0, 1))
        _shift(copy, copy.nodes[node.id], dx, dy)
    return copy


def with_stale_geometry(graph: Graph) -> Changes:
    """Yields the graph with poor routes, and places for labels and free ports, as an old layout leaves them.

    Each route joins its ends where they are, so a subject cannot tell it from one that is still good.
    """
    copy = _copy(graph)
    for index, port in enumerate(copy.visible_ports):
        node = copy.nodes[port.node]
        side = "WEST" if copy.has_free_side(port) else port.options.get("side")
        if side and node.options.get("portConstraints", "FREE") in ("FREE", "FIXED_SIDE"):
            left, top = node.box[:2] if node.options.get("shapeCoords") == "ROOT" else (0, 0)
            width, height = node.box.width, node.box.height
            x = {"WEST": -port.box.width, "EAST": width}.get(side, width // (index + 2))
            y = {"NORTH": -port.box.height, "SOUTH": height}.get(side, height // (index + 2))
            port.raw.update(x=left + x, y=top + y)
    copy = read_graph(copy.root.raw, dialect=copy.dialect)
    for edge in copy.visible_edges:
        lister = copy.nodes[edge.listed_in]
        origin = (0, 0) if lister.options.get("edgeCoords") == "ROOT" else lister.box[:2]
        source, target = copy.end_box(edge.sources[0]), copy.end_box(edge.targets[0])
        start, end = (source.right, source.centre[1]), (target.left, target.centre[1])
        bends = [
            (start[0] + 3, start[1]),
            (start[0] + 3, end[1] + 3),
            (end[0] - 3, end[1] + 3),
            (end[0] - 3, end[1]),
        ]
        first, *middle, last = (_written(point, origin) for point in (start, *bends, end))
        section = {"id": f"{edge.id}_old", "startPoint": first, "bendPoints": middle, "endPoint": last}
        edge.raw.update(
            container=lister.raw.get("id", ""), sections=[section], junctionPoints=[dict(middle[1])]
        )
        for label in edge.raw.get("labels") or ():
            label.update(middle[1])
    if copy.visible_edges or copy.visible_ports:
        yield "the routes and ports of an earlier layout", copy.root.raw


def _written(point: Point, origin: Point) -> dict[str, float]:
    return {"x": point[0] - origin[0], "y": point[1] - origin[1]}


def with_other_hidden(graph: Graph) -> Changes:
    """Yields the graph with the hidden nodes moved, and with them removed."""
    if not (hidden := [node for node in graph.nodes.values() if node.hidden]):
        return
    copy = _turned(graph, hidden)
    folds = [node for node in copy.visible_nodes if node.folded]
    for fold in folds:
        if isinstance(stored := fold.raw["traceeval"]["folded"], dict):
            stored.update(width=stored["width"] + _FAR, height=stored["height"] + _FAR)
    yield "hidden nodes moved and stored sizes changed", copy.root.raw

    copy = _copy(graph)
    for node in copy.nodes.values():
        if "edges" in node.raw:
            node.raw["edges"] = []
        if node.folded:
            node.raw["children"] = []
    for edge in copy.visible_edges:
        for key, ends in (("sources", edge.sources), ("targets", edge.targets)):
            if any(copy.nodes[end.node].hidden for end in ends):
                edge.raw[key] = [copy.shown(e).id if copy.nodes[e.node].hidden else e.id for e in ends]
                for legacy in (key[:-1], f"{key[:-1]}Port"):
                    edge.raw.pop(legacy, None)
        for key in ("sections", "container"):
            edge.raw.pop(key, None)
        copy.nodes[copy.nodes[edge.listed_in].shown_as].raw.setdefault("edges", []).append(edge.raw)
    yield "nothing inside the folded nodes", copy.root.raw


def nested(graph: Graph) -> Changes:
    """Yields the graph as the only child of a new root, which has the same options."""
    inner, name = copied(graph.root.raw), "outer"
    while name in graph.nodes or name in graph.ports:
        name += "~"
    outer = {key: copied(inner[key]) for key in (*OPTION_TABLES, "width", "height") if key in inner}
    # A bare graph's `layout` table is read from its root.
    outer |= {key: inner.pop(key) for key in ("layout", "diagnostics") if key in inner}
    yield "the whole graph one level deeper", {"id": name, **outer, "children": [{"id": "", **inner}]}
