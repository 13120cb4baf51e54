"""`exact = true`: the output is the input in everything but the geometry that a layout works out."""

from collections.abc import Iterator, Mapping, Set
from itertools import pairwise

from ...values.canonical import Json, equal
from ...values.paths import without
from ...values.text.one_line import brief
from ..graph import fields
from ..graph.geometry import Point, distance_to, shown
from ..graph.malformed import Malformed
from ..graph.model import Edge, Graph
from ..graph.options import OF_COORDINATES, OPTION_TABLES
from ..graph.routes import points_of
from ..observing import Observed
from .conservation import NAME, OLD_ROUTE, ROUTE
from .faults import Fault

_PLACE = frozenset({"x", "y"})
_SIZE = frozenset({"width", "height"})
_SECTION = {"id", "startPoint", "endPoint", "bendPoints", "incomingShape", "outgoingShape"}
_SECTION |= {"incomingSections", "outgoingSections"}
_MEMBERS = {"children": "node", "ports": "port", "edges": "edge"}


def check_exactness(seen: Observed) -> Iterator[Fault]:
    """Yields each addition, loss and change of order or size. Plain conservation lets some of them pass."""
    if not seen.table.exact:
        return
    additions = (*seen.new_fields, *(["$.diagnostics"] if seen.table.hints else ()))
    given, drawn = (without(additions, graph.root.raw) for graph in (seen.given, seen.drawn))
    # The root has no parent to be placed in, so it must not move. Some engines put it at the origin.
    if (place := seen.drawn.root.box[:2]) not in ((0, 0), seen.given.root.box[:2]):
        yield Fault(NAME, f"the root has moved to {shown(*place)}", ("$",))
    waiting = [("node", seen.given.root.id, given, drawn)]
    for sort, name, old, new in waiting:
        dropped = OLD_ROUTE.difference(new) if sort == "edge" else ()
        free = _free(seen.given, sort, name).union(dropped)
        changes = list(_changes(seen, old, new, free, _scale(seen.given, sort, name)))
        if sort == "edge" and not seen.given.edges[name].hidden:
            changes += _in_route(new, seen.given.edges[name])
            changes += _stray_junctions(new, seen.table.tolerance)
        for key in _MEMBERS if sort == "node" else ():
            was, now = ({str(one.get("id")): one for one in raw.get(key) or ()} for raw in (old, new))
            waiting += [(_MEMBERS[key], one, was[one], now[one]) for one in was if one in now]
            changes += _in_list(key, was, now)
        for change in changes:
            known = sort != "node" or name in seen.drawn.nodes
            yield Fault(NAME, f"{sort} {name}: {change}", (seen.drawn.path(sort, name) if known else "$",))


def _free(graph: Graph, sort: str, name: str) -> frozenset[str]:
    """Returns the keys of an element that a layout may set, or that are compared elsewhere."""
    if sort == "edge":
        return frozenset() if graph.edges[name].hidden else ROUTE
    if sort == "port":
        return _PLACE
    node = graph.nodes[name]
    return _PLACE.union(_MEMBERS, () if graph.keeps_size(node) else _SIZE)


def _scale(graph: Graph, sort: str, name: str) -> float:
    return 1 if sort == "edge" else graph.nodes[graph.ports[name].node if sort == "port" else name].scale


def _changes(seen: Observed, old: Json, new: Json, free: frozenset[str], scale: float = 1) -> Iterator[str]:
    for key in dict.fromkeys([*old, *new]):
        was, now = old.get(key), new.get(key)
        if key in free and (key not in _MEMBERS or (key in old) == (key in new)):
            continue
        if (key in old and key in new and equal(was, now)) or _is_counter(key, new):
            continue
        if key == "labels" and isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
            for label, after in zip(was, now, strict=True):
                if isinstance(label, dict) and isinstance(after, dict):
                    name = brief(label.get("text", ""))
                    yield from (f"label {name}: {one}" for one in _changes(seen, label, after, _PLACE, scale))
        elif key in OPTION_TABLES and isinstance(now, dict) and isinstance(was or {}, dict):
            # An engine's adapter writes down the options that say how its coordinates are to be read.
            recorded = {name for name in now if name.split(".")[-1] in OF_COORDINATES} - set(was or ())
            excused = frozenset(recorded if seen.given.dialect.engine else ())
            yield from (f"{key}.{one}" for one in _changes(seen, was or {}, now, excused))
        elif key in _SIZE and type(was or 0) in (int, float) and type(now or 0) in (int, float):
            if all(abs((was or 0) * by - (now or 0)) > seen.table.tolerance for by in (1, scale)):
                yield f"{key} {brief(was or 0)} -> {brief(now or 0)}"
        else:
            before, after = (brief(raw[key]) if key in raw else "nothing" for raw in (old, new))
            yield f"{key} {before} -> {after}"


def _in_list(key: str, was: Mapping[str, Json], now: Mapping[str, Json]) -> Iterator[str]:
    if list(was) != list(now):
        moved = sorted(was.keys() ^ now.keys())
        yield f"`{key}` has gained or lost {brief(moved)}" if moved else f"`{key}` is in another order"


def _in_route(edge: Json, given: Edge) -> Iterator[str]:
    """Describes each unknown key in a route, and each section that names a wrong end."""
    for section in edge.get("sections") or ():
        for key in _unknown(section, _SECTION):
            yield f"a section has the unknown key {key}"
        for key, role, ends in (
            ("incomingShape", "source", given.sources),
            ("outgoingShape", "target", given.targets),
        ):
            if key in section and str(section[key]) not in {end.id for end in ends}:
                yield f"a section's {key} is {brief(section[key])}, which is not a {role} of the edge"
        for point in points_of(section):
            for key in _unknown(point, _PLACE):
                yield f"a point of its route has the unknown key {key}"


def _stray_junctions(edge: Json, tolerance: float) -> Iterator[str]:
    """Describes each of the `junctionPoints` that is off the route. A renderer would draw a dot there."""
    junctions = edge.get("junctionPoints") or []
    for junction in junctions if isinstance(junctions, list) else [junctions]:
        if not _is_on_route(junction, edge, tolerance):
            yield f"its junction point {brief(junction)} is not a point of its route"


def _is_on_route(junction: Json, edge: Json, tolerance: float) -> bool:
    def place(point: Json) -> Point:
        return fields.point(point, (0, 0), "junctionPoints")

    try:
        at = place(junction)
    except Malformed:
        return False
    lines = (map(place, points_of(section)) for section in edge.get("sections") or ())
    return any(distance_to(at, segment) <= tolerance for line in lines for segment in pairwise(line))


def _unknown(raw: Json, known: Set[str]) -> list[str]:
    return sorted([key for key in raw if key not in known and not _is_counter(key, raw)])


def _is_counter(key: str, raw: Json) -> bool:
    """Whether it is the number that elkjs leaves on the objects that it has touched."""
    return key == "$H" and type(raw.get(key, 0)) is int
