"""ELK JSON for engines that know only boxes and links, and their answer as ELK JSON again.

Such an engine has no ports. They are spread along their sides here, and routes' ends are moved to them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...errors import Unsupported

_FLOWS = {"RIGHT": "LR", "LEFT": "RL", "DOWN": "TB", "UP": "BT"}
_SIDES = {"L": "WEST", "R": "EAST", "T": "NORTH", "B": "SOUTH"}


@dataclass(frozen=True)
class SketchBox:
    """A node's box. `parent` is the index of the box that holds it."""

    width: float
    height: float
    parent: int | None
    holds: bool
    header: float


@dataclass(frozen=True)
class Link:
    """An edge between two boxes, which are given by their indexes."""

    id: str
    source: int
    target: int
    directed: bool
    label: tuple[float, float] | None
    """The size of its labels, stacked."""


@dataclass(frozen=True)
class Sketch:
    """A graph reduced to its boxes and links."""

    flow: str
    routing: str
    shapes: Sequence[SketchBox]
    """A parent comes before its children."""
    links: Sequence[Link]


@dataclass(frozen=True)
class Placement:
    """An engine's answer: geometry in world coordinates, listed in the order of the sketch."""

    size: Sequence[float]
    boxes: Sequence[Sequence[float]]
    routes: Sequence[Sequence[Sequence[float]]]
    labels: Sequence[Sequence[float] | None]
    """The centre of each link's label."""
    curved: bool = False


Engine: TypeAlias = Callable[[Sketch], Placement]


def lay_out(graph: Any, engine: Engine) -> Any:
    """Writes the engine's geometry into `graph`."""
    nodes: list[tuple[Any, int | None]] = [(child, None) for child in graph.get("children") or ()]
    for index, (node, _) in enumerate(nodes):
        nodes += [(child, index) for child in node.get("children") or ()]
    holders = [graph, *(node for node, _ in nodes)]
    _refuse_what_is_unknown(holders)
    edges = [edge for holder in holders for edge in holder.get("edges") or ()]
    owner = {str(s["id"]): i for i, (node, _) in enumerate(nodes) for s in (node, *(node.get("ports") or ()))}
    sketch = Sketch(
        _FLOWS.get(_option(graph, "direction"), "LR"),
        _option(graph, "edgeRouting"),
        [_shape(node, parent) for node, parent in nodes],
        [_link(edge, owner) for edge in edges],
    )
    placement = engine(sketch)

    graph.update(x=0, y=0, width=placement.size[0], height=placement.size[1])
    if placement.curved and sketch.routing != "SPLINES":
        graph["layoutOptions"] = (graph.get("layoutOptions") or {}) | {"elk.edgeRouting": "SPLINES"}
    sources = {_end(edge, "source") for edge in edges}
    ports = {}
    for (node, parent), (x, y, width, height) in zip(nodes, placement.boxes, strict=True):
        left, top = (0, 0) if parent is None else placement.boxes[parent][:2]
        node.update(x=x - left, y=y - top, width=width, height=height)
        _place_ports(node, sketch.flow, sources)
        for port in node.get("ports") or ():
            middle = x + port["x"] + port.get("width", 0) / 2, y + port["y"] + port.get("height", 0) / 2
            ports[str(port["id"])] = middle
    for edge, link, route, centre in zip(
        edges, sketch.links, placement.routes, placement.labels, strict=True
    ):
        edge.pop("sections", None)
        edge["container"] = graph["id"]
        if route:
            first, last = (
                ports.get(_end(edge, "source"), route[0]),
                ports.get(_end(edge, "target"), route[-1]),
            )
            start, *bends, end = ({"x": x, "y": y} for x, y in (first, *route[1:-1], last))
            edge["sections"] = [
                {"id": f"{link.id}_s0", "startPoint": start, "bendPoints": bends, "endPoint": end}
            ]
        if link.label and centre:
            y = centre[1] - link.label[1] / 2
            for label in edge["labels"]:
                label.update(x=centre[0] - label.get("width", 0) / 2, y=y)
                y += label.get("height", 0)
    return graph


def _option(element: Any, name: str) -> str:
    given = (element.get("properties") or {}) | (element.get("layoutOptions") or {})
    return next((str(value).upper() for key, value in given.items() if f".{key}".endswith(f".{name}")), "")


def _refuse_what_is_unknown(holders: Sequence[Any]) -> None:
    if "id" not in holders[0]:
        raise Unsupported("the root needs an id, to be the container of the routes")
    for node in holders:
        if node.get("traceeval", {}).get("folded"):
            raise Unsupported(f"this engine has no folded nodes, and {node['id']} is one")
        if {_option(node, "shapeCoords"), _option(node, "edgeCoords")} - {"", "INHERIT", "CONTAINER"}:
            raise Unsupported(f"this engine's adapter cannot follow the `elk.json` options of {node['id']}")


def _end(edge: Any, role: str) -> str:
    ends = edge.get(f"{role}s") or [edge[role] if edge.get(f"{role}Port") is None else edge[f"{role}Port"]]
    if len(ends) > 1:
        raise Unsupported(f"this engine has no hyperedges, and {edge['id']} is one")
    return str(ends[0])


def _shape(node: Any, parent: int | None) -> SketchBox:
    header = node.get("traceeval", {}).get("header", 0)
    return SketchBox(node.get("width", 0), node.get("height", 0), parent, bool(node.get("children")), header)


def _link(edge: Any, owner: dict[str, int]) -> Link:
    source, target = _end(edge, "source"), _end(edge, "target")
    if source not in owner or target not in owner:
        raise Unsupported(f"this engine cannot end an edge at the root, as edge {edge['id']} does")
    labels = edge.get("labels") or ()
    size = (
        max((one.get("width", 0) for one in labels), default=0),
        sum(one.get("height", 0) for one in labels),
    )
    directed = edge.get("traceeval", {}).get("directed", True)
    return Link(str(edge["id"]), owner[source], owner[target], directed, size if labels else None)


def _place_ports(node: Any, flow: str, sources: set[str]) -> None:
    authored = _option(node, "portConstraints") == "FIXED_POS"
    sides: dict[str, list[Any]] = {}
    for port in node.get("ports") or ():
        side = _option(port, "side")
        if side in _SIDES.values():
            sides.setdefault(side, []).append(port)
        elif authored and ("x" in port or "y" in port):
            port.update(x=port.get("x", 0), y=port.get("y", 0))
        else:
            sides.setdefault(_SIDES[flow[str(port["id"]) in sources]], []).append(port)
    for side, ports in sides.items():
        upright = side in ("WEST", "EAST")
        along, length, across, depth = (
            ("y", "height", "x", "width") if upright else ("x", "width", "y", "height")
        )
        for place, port in enumerate(ports, 1):
            port[across] = node[depth] if side in ("EAST", "SOUTH") else -port.get(depth, 0)
            if not (authored and along in port):
                port[along] = node[length] * place / (len(ports) + 1) - port.get(length, 0) / 2
