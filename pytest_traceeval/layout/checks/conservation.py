"""Checks that the output is the graph that was given, with only its geometry changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import dist
from typing import TypeVar

from ...values.canonical import Json, equal
from ...values.text.one_line import brief
from ..graph.geometry import shown
from ..graph.model import END_KEYS, Edge, End, Node, Port
from ..graph.options import OPTION_TABLES
from ..observing import Observed
from .faults import Fault

NAME = "layout-conservation"
_Element = TypeVar("_Element", Node, Port, Edge)

_SHAPE = frozenset({"id", "x", "y", "width", "height", "labels", "$H"})
_LABEL = _SHAPE | {"text"}
_NODE = _SHAPE | {"children", "ports", "edges"}
ROUTE = frozenset({"sections", "container", "junctionPoints"})
OLD_ROUTE = frozenset({"sourcePoint", "targetPoint", "bendPoints"})
"""An older way to write a route. No check reads it, so `exact` lets a layout drop it, but not write it."""
_EDGE = _SHAPE.union(END_KEYS, ROUTE, OLD_ROUTE)


def check_conservation(seen: Observed) -> Iterator[Fault]:
    """Yields each element that is gone, new or changed in more than its geometry."""
    given, drawn = seen.given, seen.drawn
    yield from _each(seen, "node", given.nodes, drawn.nodes, _node)
    yield from _each(seen, "port", given.ports, drawn.ports, _port)
    yield from _each(seen, "edge", given.edges, drawn.edges, _edge)
    place = {name: index for index, name in enumerate(drawn.edges)}
    stayed = [e for e in given.edges.values() if e.id in place and drawn.edges[e.id].listed_in == e.listed_in]
    for a, b in pairwise(stayed):
        if a.listed_in == b.listed_in and place[a.id] > place[b.id]:
            paths = drawn.edge_path(a.id), drawn.edge_path(b.id)
            yield Fault(NAME, f"edge {a.id} was listed before {b.id}, and is listed after it", paths)


def _each(
    seen: Observed,
    sort: str,
    given: Mapping[str, _Element],
    drawn: Mapping[str, _Element],
    changes: Callable[[Observed, _Element, _Element], list[str]],
) -> Iterator[Fault]:
    for name, old in given.items():
        if name not in drawn:
            yield Fault(NAME, f"{sort} {name} is gone", (seen.given.path(sort, name),))
            continue
        for change in changes(seen, old, drawn[name]):
            yield Fault(NAME, f"{sort} {name}: {change}", (seen.drawn.path(sort, name),))
    for name in drawn if drawn.keys() != given.keys() else ():
        if name not in given:
            yield Fault(NAME, f"{sort} {name} is not in the input", (seen.drawn.path(sort, name),))


def _node(seen: Observed, old: Node, new: Node) -> list[str]:
    tolerance = seen.table.tolerance
    free = _NODE if old.ancestors else _NODE | {"diagnostics"}
    found = _changes(old.raw, new.raw, free, tolerance, old.scale)
    if old.ancestors[-1:] != new.ancestors[-1:]:
        found.append(f"parent {old.parent} -> {new.parent}")
    elif old.pinned and old.ancestors:
        was = old.box.offset_in(seen.given.nodes[old.ancestors[-1]].box)
        now = new.box.offset_in(seen.drawn.nodes[old.ancestors[-1]].box)
        if dist(was, now) > tolerance:
            found.append(f"it is pinned, but moved {shown(*was)} -> {shown(*now)}")
    if not old.raw.get("children") and seen.given.keeps_size(old):
        found += _shrunk(old.raw, new.raw, tolerance, old.scale)
    return found


def _port(seen: Observed, old: Port, new: Port) -> list[str]:
    tolerance, scale = seen.table.tolerance, seen.given.nodes[old.node].scale
    found = _changes(old.raw, new.raw, _SHAPE, tolerance, scale)
    if old.node != new.node:
        found.append(f"node {old.node} -> {new.node}")
    return found + _shrunk(old.raw, new.raw, tolerance, scale)


def _edge(seen: Observed, old: Edge, new: Edge) -> list[str]:
    found = _changes(old.raw, new.raw, _EDGE, seen.table.tolerance)
    if (old.sources, old.targets) != (new.sources, new.targets):
        was, now = ([_ids(edge.sources), _ids(edge.targets)] for edge in (old, new))
        if was == now[::-1] and old.directed:
            found.append(f"it is reversed, and runs from {now[0]} to {now[1]}")
        elif was not in (now, now[::-1]):
            found.append(f"ends {was[0]} to {was[1]} -> {now[0]} to {now[1]}")
    return found


def _ids(ends: Sequence[End]) -> str:
    return ", ".join(end.id for end in ends)


def _shrunk(old: Json, new: Json, tolerance: float, scale: float) -> list[str]:
    found = []
    for key in ("width", "height"):
        if old.get(key, 0) * min(scale, 1) - new.get(key, 0) > tolerance:
            found.append(f"{key} shrank {old[key]} -> {new.get(key, 0)}")
    return found


def _changes(old: Json, new: Json, free: frozenset[str], tolerance: float, scale: float = 1) -> list[str]:
    """Describes each change to an element's labels, and to its keys that are not `free`."""
    found = []
    for key in old:
        if key in free or (key in new and equal(old[key], new[key])) or key == "traceeval":
            continue
        if key in OPTION_TABLES and isinstance(new.get(key) or {}, dict) and isinstance(old[key] or {}, dict):
            found += _differences(f"{key}.", old[key] or {}, new.get(key) or {}, list(old[key] or ()))
        else:
            found += _differences("", old, new, [key])
    # Nothing may be added here, or a subject could fold away whatever it draws badly.
    was, now = old.get("traceeval"), new.get("traceeval")
    if (was or now) and isinstance(was := was or {}, dict) and isinstance(now := now or {}, dict):
        found += _differences("traceeval.", was, now, sorted((was.keys() | now.keys()) - {"folded"}))
    if "labels" in old or "labels" in new:
        found += _labels(old.get("labels") or [], new.get("labels") or [], tolerance, scale)
    return found


def _labels(old: list[Json], new: list[Json], tolerance: float, scale: float) -> list[str]:
    if len(old) == len(new) and all(map(_plainly_kept, old, new)):
        return []
    was, now = [label.get("text", "") for label in old], [label.get("text", "") for label in new]
    if was != now:
        return [f"labels {brief(was)} -> {brief(now)}"]
    return [
        f"label {brief(a.get('text', ''))}: {change}"
        for a, b in zip(old, new, strict=True)
        for change in _changes(_without_nested(a), _without_nested(b), _SHAPE, tolerance)
        + _shrunk(a, b, tolerance, scale)
    ]


def _plainly_kept(old: Json, new: Json) -> bool:
    return bool("text" in old and old.keys() <= _LABEL >= new.keys() and old.items() <= new.items())


def _without_nested(label: Json) -> Json:
    """Returns a label without its nested labels, which the reader has not validated."""
    return label | {"labels": []} if "labels" in label else label


def _differences(prefix: str, old: Json, new: Json, keys: Sequence[str]) -> list[str]:
    def value(holder: Json, key: str) -> str:
        return brief(holder[key]) if key in holder else "nothing"

    return [
        f"{prefix}{key} {value(old, key)} -> {value(new, key)}"
        for key in keys
        if key not in old or key not in new or not equal(old[key], new[key])
    ]
