"""The hints that a subject reports are true of the input, and none is left out."""

from collections.abc import Iterator, Sequence

from ...values.canonical import Json
from ...values.text import brief
from ..graph import Edge, Graph, Node
from ..observing import Observed
from ..topology import named, parting
from .faults import Fault

NAME = "layout-hint"


def check_hints(seen: Observed) -> Iterator[Fault]:
    diagnostics = seen.drawn.root.raw.get("diagnostics")
    lists: dict[str, list[Json]] = {"hints": [], "conflicts": []}
    for key in lists:
        found = diagnostics.get(key, []) if isinstance(diagnostics, dict) else []
        if isinstance(found, list):
            lists[key] = found
        else:
            yield Fault(NAME, f"`{key}` is {brief(found)}, not a list", (f"$.diagnostics.{key}",))

    hinted: set[tuple[str, tuple[str, ...]]] = set()
    for place, hint in enumerate(lists["hints"]):
        if problem := _problem(seen, hint, hinted):
            yield Fault(NAME, f"hint {place}: {problem}", (f"$.diagnostics.hints[{place}]",))
    covered = {edge for edge, _ in hinted}
    for place, conflict in enumerate(lists["conflicts"]):
        edges = _ids(conflict.get("edges", conflict.get("edge"))) if isinstance(conflict, dict) else ()
        covered.update(edges)
        unknown = [edge for edge in edges if edge not in seen.given.edges]
        # Without `hints` a subject may mean something else by a conflict.
        if unknown or (not edges and seen.table.hints):
            problem = f"{named(unknown)} is not an edge" if unknown else "it names no `edges`"
            yield Fault(NAME, f"conflict {place}: {problem}", (f"$.diagnostics.conflicts[{place}]",))
    if seen.table.hints:
        for edge in seen.given.visible_edges:
            if edge.id not in covered and _crossings(seen.given, edge):
                line = f"edge {edge.id} crosses a boundary, but has neither a hint nor a conflict"
                yield Fault(NAME, line, (seen.given.edge_path(edge.id),))


def _ids(value: Json) -> Sequence[str]:
    members = value if isinstance(value, list) else [value]
    return [str(member) for member in members] if all(type(m) in (str, int) for m in members) else ()


def _crossings(graph: Graph, edge: Edge) -> list[tuple[Node, Node, int]]:
    """Each source and target that a hint may be about, with the depth at which their lineages part."""
    return [
        (source, target, depth)
        for source, target in graph.links(edge)
        if edge.directed and source.parent != target.parent and (depth := parting(source, target))
    ]


def _problem(seen: Observed, hint: Json, hinted: set[tuple[str, tuple[str, ...]]]) -> str | None:
    """Adds the hint's edge and block to `hinted`."""
    edges, owners, members = (
        _ids(hint.get(key)) if isinstance(hint, dict) else () for key in ("edge", "owner", "block")
    )
    if len(edges) != 1 or len(owners) != 1 or not members:
        return f"{brief(hint)} does not give an `edge`, an `owner` and a `block`"
    name, owner, block = edges[0], owners[0], tuple(sorted(members))
    if (name, block) in hinted:
        return f"edge {name} already has a hint for {named(block)}"
    hinted.add((name, block))
    if name not in seen.given.edges:
        return f"{name} is not an edge"
    links = _crossings(seen.given, seen.given.edges[name])
    if not links:
        return f"edge {name} is not a directed edge across a boundary"
    owned = [(target, depth) for source, target, depth in links if owner in source.lineage[depth:]]
    if not owned:
        source, _, depth = links[0]
        return f"edge {name} comes from {' in '.join(reversed(source.lineage[depth:]))}, not from {owner}"
    reached = [seen.blocks[node] for target, depth in owned for node in reversed(target.lineage[depth:])]
    if all(block != real.members for real in reached):
        return f"edge {name} leads to block {reached[0]}, not to {named(block)}"
    return None
