"""Smaller graphs that are still valid: no edge loses an end, and no id is used twice."""

from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from itertools import permutations

from ..values.canonical import Json
from ..values.spans import spans
from .graph.elk import read_graph
from .graph.malformed import Malformed
from .graph.model import END_KEYS, Edge, Graph, Node
from .graph.options import OPTION_TABLES

_LISTS = ("children", "ports", "edges")
# Removing a position or a size would make a different problem, and not a smaller one.
_KEPT = {"id", "x", "y", "width", "height", *END_KEYS}
_TABLES = (*OPTION_TABLES, "traceeval")
_FEW = 8


def smaller_graphs(value: Json) -> Iterator[Json]:
    """Yields smaller graphs, the largest cuts first. Yields none for a value that is not a graph."""
    try:
        graph = read_graph(value)
    except Malformed:
        return
    nodes = [node for node in graph.nodes.values() if node.ancestors]
    names, edges, ports = [node.id for node in nodes], list(graph.edges), list(graph.ports)
    for span in spans(len(names)):
        yield _rebuilt(graph, nodes=set(names[span]))
    for node in nodes:
        if node.raw.get("children"):
            yield _rebuilt(graph, opened=node.id)
    for span in spans(len(edges)):
        yield _rebuilt(graph, edges=set(edges[span]))
    used = {end.port for edge in graph.edges.values() for end in edge.ends}
    for chosen in (
        [port for port in ports if port not in used],
        *(ports[span] for span in spans(len(ports))),
    ):
        if chosen:
            yield _rebuilt(graph, moved={port: graph.ports[port].node for port in chosen})
    for kept, gone in _mergeable(graph, nodes):
        own = [port.id for port in graph.ports.values() if port.node == gone.id]
        yield _rebuilt(graph, moved=dict.fromkeys([gone.id, *own], kept.id))
    yield from _plainer(graph)


def _mergeable(graph: Graph, nodes: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Yields pairs of siblings to merge, which shortens a path. Among many, only those an edge joins."""
    joined = dict.fromkeys((one.sources[0].node, one.targets[0].node) for one in graph.edges.values())
    pairs = (
        permutations(nodes, 2)
        if len(nodes) <= _FEW
        else ((graph.nodes[a], graph.nodes[b]) for a, b in joined)
    )
    for kept, gone in pairs:
        if kept is not gone and kept.parent == gone.parent and not gone.raw.get("children"):
            yield kept, gone


def _rebuilt(
    graph: Graph,
    *,
    nodes: Collection[str] = (),
    edges: Collection[str] = (),
    opened: str | None = None,
    moved: Mapping[str, str] | None = None,
) -> Json:
    """Returns the graph without `edges`, and without `nodes` and all that they hold.

    The children of `opened` replace it. Each node or port in `moved` is removed, and its edges end on the
    node that `moved` maps it to.
    """
    moved = moved or {}
    gone = {node.id for node in graph.nodes.values() if any(name in nodes for name in node.lineage)}
    gone |= {opened} if opened is not None else set()
    copies: dict[str, Json] = {}
    for node in graph.nodes.values():
        if node.id in gone or node.id in moved:
            # Its remaining children and edges go to its parent.
            copies[node.id] = copies[node.ancestors[-1]]
            continue
        copies[node.id] = {key: [] if key in _LISTS else part for key, part in node.raw.items()}
        if node.parent is not None:
            copies[node.parent]["children"].append(copies[node.id])
    for port in graph.ports.values():
        if port.node not in gone and port.id not in moved:
            copies[port.node]["ports"].append(port.raw)
    for edge in graph.edges.values():
        if edge.id not in edges and not any(end.node in gone for end in edge.ends):
            raw = _reattached(graph, edge, moved)
            if "container" in raw and (str(raw["container"]) in gone or str(raw["container"]) in moved):
                raw = {key: part for key, part in raw.items() if key not in ("container", "sections")}
            copies[edge.listed_in].setdefault("edges", []).append(raw)
    return copies[graph.root.id]


def _reattached(graph: Graph, edge: Edge, moved: Mapping[str, str]) -> Json:
    if not any(end.id in moved for end in edge.ends):
        return edge.raw
    raw = {key: part for key, part in edge.raw.items() if key not in (*END_KEYS, "sections")}
    for role, ends in (("sources", edge.sources), ("targets", edge.targets)):
        names = dict.fromkeys(moved.get(end.id, end.id) for end in ends)
        raw[role] = [(graph.ports.get(name) or graph.nodes[name]).raw.get("id", name) for name in names]
    return raw


def _plainer(graph: Graph) -> Iterator[Json]:
    """Yields the graph without one optional key, such as `labels`: first everywhere, then in one element."""
    spare = [
        dict.fromkeys(_spare(element, is_root=not index)) for index, element in enumerate(_elements(graph))
    ]
    removable = list({keys: None for own in spare for keys in own})
    for keys in removable:
        yield _stripped(graph, keys, [index for index, own in enumerate(spare) if keys in own])
    for keys in removable:
        holders = [index for index, own in enumerate(spare) if keys in own]
        yield from (_stripped(graph, keys, [index]) for index in holders if len(holders) > 1)


def _elements(graph: Graph) -> list[Json]:
    return [part.raw for parts in (graph.nodes, graph.ports, graph.edges) for part in parts.values()]


def _spare(element: Json, *, is_root: bool) -> Iterator[tuple[str, ...]]:
    for key, part in element.items():
        if key in _LISTS:
            yield from [(key,)] if not part and not (is_root and key == "children") else []
        elif key not in _KEPT:
            yield (key,)
            if key in _TABLES and isinstance(part, dict):
                yield from ((key, name) for name in part)


def _stripped(graph: Graph, keys: tuple[str, ...], holders: list[int]) -> Json:
    copy = read_graph(deepcopy(graph.root.raw))
    elements = _elements(copy)
    for index in holders:
        holder = elements[index][keys[0]] if len(keys) > 1 else elements[index]
        holder.pop(keys[-1], None)
    return copy.root.raw
