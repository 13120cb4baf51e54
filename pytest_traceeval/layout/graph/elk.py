"""Reading ELK JSON into world coordinates."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from ...values.canonical import Json
from ...values.text.one_line import brief
from . import fields
from .collector import collector_paused
from .geometry import TOLERANCE, Box, Point
from .malformed import Malformed
from .marks import marks_of
from .model import Edge, End, Graph, Node, Port
from .options import LENIENT, Dialect
from .routes import read_route

_WORLD = (0, 0)
_new = tuple.__new__
"""Builds a named tuple without its Python-level constructor, since reading dominates the time to judge."""
_Ends: TypeAlias = Mapping[str, tuple[End, ...]]


@collector_paused()
def read_graph(value: Json, tolerance: float = TOLERANCE, dialect: Dialect = LENIENT) -> Graph:
    """Returns the graph that ELK JSON describes. Raises `Malformed`."""
    if not isinstance(value, dict) or not ("id" in value or "children" in value):
        raise Malformed(f"{brief(value)} is not an object with an `id` or `children`")
    nodes: dict[str, Node] = {}
    ports: dict[str, Port] = {}
    listed: list[tuple[Json, Node]] = []
    waiting: list[tuple[Json, Node | None]] = [(value, None)]
    for raw, parent in waiting:
        try:
            node = _node(raw, parent, dialect)
            if node.id in nodes or node.id in ports:
                raise Malformed("another node or port has this id")
            nodes[node.id] = node
            if "children" in raw or "edges" in raw:
                waiting += [(child, node) for child in fields.members(raw, "children")]
                listed += [(edge, node) for edge in fields.members(raw, "edges")]
            own_ports = fields.members(raw, "ports")
        except Malformed as error:
            raise _placed(error, "node", raw, parent) from None
        origin = _origin(node.box, node.options)
        for raw_port in own_ports:
            try:
                port = _port(raw_port, node, origin, dialect)
                if port.id in nodes or port.id in ports:
                    raise Malformed("another node or port has this id")
            except Malformed as error:
                raise _placed(error, "port", raw_port, node) from None
            ports[port.id] = port
    ends = {name: (_new(End, (name, None)),) for name in nodes}
    ends |= {name: (_new(End, (port.node, name)),) for name, port in ports.items()}
    edges: dict[str, Edge] = {}
    for raw, node in listed:
        try:
            edge = _edge(raw, node, nodes, ends, tolerance)
            if edge.id in edges:
                raise Malformed("another edge has this id")
        except Malformed as error:
            raise _placed(error, "edge", raw, node) from None
        edges[edge.id] = edge
    return Graph(next(iter(nodes.values())), nodes, ports, edges, dialect)


def _placed(error: Malformed, sort: str, raw: Json, holder: Node | None) -> Malformed:
    if type(raw.get("id")) in (str, int):
        return Malformed(f"{sort} {raw['id']}: {error}")
    return Malformed(f"one {sort} of {holder.id or 'the root'}: {error}" if holder else f"the root: {error}")


def _origin(box: Box, options: Mapping[str, str]) -> Point:
    """Returns the point from which an element's children, ports and labels are measured."""
    return _WORLD if options.get("shapeCoords") == "ROOT" else box[:2]


def _node(raw: Json, parent: Node | None, dialect: Dialect) -> Node:
    marks = marks_of(raw, "node") if "traceeval" in raw else {}
    folded = bool(marks.get("folded"))
    if parent is None:
        if folded:
            raise Malformed("the root cannot be folded")
        name = fields.identity(raw.get("id", ""))
        box, options = fields.box(raw, _WORLD), dialect.of_node(raw, None)
        labels = fields.labels(raw, _origin(box, options))
        return Node(name, (), box, name, False, marks.get("header", 0), labels, options, raw)
    name = fields.identity(raw.get("id"))
    shown_as = parent.shown_as if parent.folded or parent.shown_as != parent.id else name
    box = fields.box(raw, _origin(parent.box, parent.options))
    options = dialect.of_node(raw, parent.options)
    header = 0 if folded else marks.get("header", 0)
    labels = fields.labels(raw, _origin(box, options))
    return _new(Node, (name, parent.lineage, box, shown_as, folded, header, labels, options, raw))


def _port(raw: Json, node: Node, origin: Point, dialect: Dialect) -> Port:
    box, options = fields.box(raw, origin), dialect.of(raw)
    labels = fields.labels(raw, _origin(box, {**node.options, **options})) if "labels" in raw else ()
    lead = marks_of(raw, "port").get("lead", 0) if "traceeval" in raw else 0
    return _new(Port, (fields.identity(raw.get("id")), node.id, box, lead, labels, options, raw))


def _edge(raw: Json, lister: Node, nodes: Mapping[str, Node], ends: _Ends, tolerance: float) -> Edge:
    name = fields.identity(raw.get("id"))
    sources, targets = _ends(raw, "sources", ends), _ends(raw, "targets", ends)
    at = sources + targets
    hidden = nodes[nodes[at[0].node].shown_as].folded and _within_a_fold([nodes[end.node] for end in at])
    directed = marks_of(raw, "edge").get("directed", True) if "traceeval" in raw else True
    if "sections" not in raw and "labels" not in raw:
        return _new(Edge, (name, lister.id, sources, targets, directed, hidden, None, (), raw))
    if raw.get("container") is None:
        container = nodes[_proper_container([nodes[end.node] for end in at])]
    elif (given := fields.identity(raw["container"], "container")) in nodes:
        container = nodes[given]
    else:
        raise Malformed(f"its container {given} is not a node")
    frame = lister.options.get("edgeCoords")
    origin = _WORLD if frame == "ROOT" else (lister if frame == "PARENT" else container).box[:2]
    curved = container.options.get("edgeRouting") == "SPLINES"
    route = read_route(raw, origin, hyper=len(at) > 2, curved=curved, tolerance=tolerance)
    labels = fields.labels(raw, origin) if "labels" in raw else ()
    return _new(Edge, (name, lister.id, sources, targets, directed, hidden, route, labels, raw))


def _within_a_fold(ends: Sequence[Node]) -> bool:
    return len({node.shown_as for node in ends}) == 1 and any(node.hidden for node in ends)


def _ends(raw: Json, field: str, ends: _Ends) -> tuple[End, ...]:
    given = raw.get(field)
    if type(given) is list and len(given) == 1 and type(given[0]) is str and given[0] in ends:
        return ends[given[0]]
    if field not in raw:
        return _legacy_end(raw, field[:-1], ends)
    if not isinstance(given, list) or not given:
        raise Malformed(f"`{field}` is {brief(given)}, not a list of ids")
    return tuple(_end(value, field[:-1], field, ends) for value in given)


def _legacy_end(raw: Json, role: str, ends: _Ends) -> tuple[End]:
    field = role if raw.get(f"{role}Port") is None else f"{role}Port"
    if field not in raw:
        raise Malformed(f"it has no `{role}s`")
    end = _end(raw[field], role, field, ends)
    if field != role and role in raw and fields.identity(raw[role], role) != end.node:
        raise Malformed(f"its `{field}` {end.id} is not a port of {raw[role]}")
    return (end,)


def _end(value: Json, role: str, field: str, ends: _Ends) -> End:
    name = fields.identity(value, field)
    if name not in ends:
        raise Malformed(f"its {role} {name} is neither a node nor a port")
    return ends[name][0]


def _proper_container(ends: Sequence[Node]) -> str:
    """Returns the id of the lowest node that is or holds every end. For a self-loop, that is the parent."""
    if len({node.ancestors[-1:] for node in ends}) == 1:
        return ends[0].lineage[-2:][0]
    levels: Iterable[tuple[str, ...]] = zip(*(node.lineage for node in ends), strict=False)
    return [level[0] for level in levels if len(set(level)) == 1][-1]
