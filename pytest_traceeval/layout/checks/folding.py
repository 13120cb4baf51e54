"""Checks that what a folded node stores and hides is unchanged, so that expanding it restores it."""

from collections.abc import Iterator

from ...values.canonical import equal
from ...values.text.one_line import brief
from ..graph.geometry import Box, shown
from ..graph.model import Node, Port
from ..observing import Observed
from .faults import Fault

NAME = "layout-fold"


def check_folding(seen: Observed) -> Iterator[Fault]:
    """Find what a folded node stores or hides that did not come back as it was given."""
    given, drawn, tolerance = seen.given, seen.drawn, seen.table.tolerance
    if not any(node.folded for graph in (given, drawn) for node in graph.nodes.values()):
        return
    for name, old in given.nodes.items():
        new = drawn.nodes.get(name)
        if new is None:
            if old.hidden:
                yield Fault(NAME, f"hidden node {name} is gone", (given.node_path(name),))
            continue
        was, now = (node.raw.get("traceeval", {}).get("folded", False) for node in (old, new))
        if not equal(was, now):
            line = f"node {name}: traceeval.folded {brief(was)} -> {brief(now)}"
            yield Fault(NAME, line, (drawn.node_path(name),))
        if old.hidden and old.parent == new.parent:
            parent = old.ancestors[-1]
            for change in _moves(old, given.nodes[parent].box, new, drawn.nodes[parent].box, tolerance):
                yield Fault(NAME, f"hidden node {name}: {change}", (drawn.node_path(name),))
    for name, port in given.ports.items():
        owner, after = given.nodes[port.node], drawn.ports.get(name)
        if owner.hidden and after:
            for change in _moves(port, owner.box, after, drawn.nodes[after.node].box, tolerance):
                yield Fault(NAME, f"hidden port {name}: {change}", (drawn.port_path(name),))
    for name, edge in given.edges.items():
        if edge.hidden and name in drawn.edges:
            for key in ("sections", "labels"):
                if not equal(edge.raw.get(key) or [], drawn.edges[name].raw.get(key) or []):
                    yield Fault(NAME, f"hidden edge {name}: its {key} changed", (drawn.edge_path(name),))


def _moves(old: Node | Port, old_in: Box, new: Node | Port, new_in: Box, tolerance: float) -> Iterator[str]:
    pairs = [
        ("offset", old.box.offset_in(old_in), new.box.offset_in(new_in)),
        ("size", (old.box.width, old.box.height), (new.box.width, new.box.height)),
        *(
            (f"offset of label {a.name}", a.box.offset_in(old.box), b.box.offset_in(new.box))
            for a, b in zip(old.labels, new.labels, strict=False)
        ),
    ]
    for what, was, now in pairs:
        if max(abs(was[0] - now[0]), abs(was[1] - now[1])) > tolerance:
            yield f"{what} {shown(*was)} -> {shown(*now)}"
