"""Violations that the input's own options ask of ELK, and that are therefore no fault of a layout."""

import re
from math import dist

from ..values.canonical import Json
from .drawing.violations import Violation
from .graph.model import Edge, Graph
from .graph.options import algorithm_of
from .graph.routes import points_of
from .observing import Observed

_ROUTING_NOTHING = ("RECTPACKING", "BOX", "FIXED")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:E[-+]?\d+)?"


def asked_for(seen: Observed) -> list[Violation]:
    """Returns those of an output's violations that its input asks for."""
    return [
        found
        for found in seen.drawing.violations
        if _is_of_something_left_out(seen, found)
        or any(_is_unplaced(seen, *label) for label in found.labels)
        or _needs_no_route(seen.given, found)
        or _ends_at_an_anchor_point(seen, found)
    ]


def has_stayed(old: Json, new: Json) -> bool:
    """Returns whether a node, a port or a label has the place and the size that it was given."""
    return all(old.get(key, 0) == new.get(key, 0) for key in ("x", "y", "width", "height"))


def _have_stayed(old: Json, new: Json, key: str) -> bool:
    was, now = old.get(key) or (), new.get(key) or ()
    return len(was) == len(now) and all(map(has_stayed, was, now))


def _is_of_something_left_out(seen: Observed, violation: Violation) -> bool:
    """Whether the violation involves nodes or edges under `noLayout`, none of which has moved."""
    given, drawn = seen.given, seen.drawn
    if violation.finding in ("layout-fold", "layout-detached"):
        return False
    nodes = [name for name in violation.nodes if name in given.nodes and _has_no_layout(given, name)]
    edges = [
        name for name in violation.edges if name in given.edges and _is_left_out(given, given.edges[name])
    ]
    return (
        bool(nodes or edges)
        and all(_node_has_stayed(given.nodes[name].raw, drawn.nodes[name].raw) for name in nodes)
        and all(_edge_has_stayed(given.edges[name].raw, drawn.edges[name].raw) for name in edges)
    )


def _has_no_layout(given: Graph, name: str) -> bool:
    return any(given.nodes[one].options.get("noLayout") == "TRUE" for one in given.nodes[name].lineage)


def _asks_for_no_layout(given: Graph, edge_or_label: Json) -> bool:
    return given.dialect.asked_by(edge_or_label).get("noLayout") == "TRUE"


def _is_left_out(given: Graph, edge: Edge) -> bool:
    return _asks_for_no_layout(given, edge.raw) or _has_no_layout(given, _router_of(given, edge))


def _node_has_stayed(old: Json, new: Json) -> bool:
    if not (has_stayed(old, new) and _have_stayed(old, new, "ports")):
        return False
    ports = zip(old.get("ports") or (), new.get("ports") or (), strict=True)
    return all(_have_stayed(was, now, "labels") for was, now in [(old, new), *ports])


def _edge_has_stayed(old: Json, new: Json) -> bool:
    def points(raw: Json) -> list[Json]:
        return [(p["x"], p["y"]) for section in raw.get("sections") or () for p in points_of(section)]

    return points(old) == points(new) and _have_stayed(old, new, "labels")


def _is_unplaced(seen: Observed, sort: str, owner: str, place: int) -> bool:
    """Whether a label has stayed where it was, as ELK leaves one that has `noLayout` or no text."""

    def raw_in(graph: Graph) -> Json:
        owners: Json = {"edge": graph.edges, "node": graph.nodes, "port": graph.ports}[sort]
        labels = (owners[owner].raw.get("labels") or ()) if owner in owners else ()
        return labels[place] if place < len(labels) else None

    old = raw_in(seen.given)
    if old is None or not has_stayed(old, raw_in(seen.drawn)):
        return False
    is_blank = seen.given.dialect.engine == "elkjs" and not old.get("text")
    return is_blank or _asks_for_no_layout(seen.given, old)


def _needs_no_route(given: Graph, violation: Violation) -> bool:
    """Whether it is about an edge whose algorithm routes nothing, and which was given no route to keep."""
    if violation.finding != "layout-unrouted" or violation.edges[0] not in given.edges:
        return False
    edge = given.edges[violation.edges[0]]
    algorithm = algorithm_of(given.nodes[_router_of(given, edge)].options)
    if algorithm == "FIXED" and "bendPoints" in given.dialect.asked_by(edge.raw):
        return False
    return algorithm in _ROUTING_NOTHING and not edge.route


def _router_of(given: Graph, edge: Edge) -> str:
    """Returns the node whose algorithm routes an edge. An edge to a node's own child is that node's."""
    holders = [end.node for end in edge.ends if given.runs_within(edge, end.node)]
    return holders[0] if holders else given.around(edge).id


def _ends_at_an_anchor_point(seen: Observed, violation: Violation) -> bool:
    """Whether a route misses its port's box because it ends where the port's `port.anchor` says."""
    if violation.metric != "detached":
        return False
    old, new = (graph.ports.get(violation.parts[1]) for graph in (seen.given, seen.drawn))
    offset = re.findall(_NUMBER, old.options.get("anchor", "")) if old else ()
    if not new or len(offset) != 2:
        return False
    point = new.box.left + float(offset[0]), new.box.top + float(offset[1])
    return dist(point, violation.at) <= seen.table.tolerance
