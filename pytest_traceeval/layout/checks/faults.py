"""Faults, gathered into one finding for each name."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...findings import Finding
from ...values.text.one_line import count

_WORDS = {
    "layout-anchor": ("Ports have left their authored anchors", "Move the nodes, not their anchors."),
    "layout-conservation": (
        "The output is not the graph that was given",
        "Make the subject change geometry only.",
    ),
    "layout-detached": ("Routes do not reach their ends", ""),
    "layout-escape": ("Parts of the drawing stick out of what should hold them", ""),
    "layout-fold": (
        "Folded nodes are not opaque",
        "Make the subject treat a folded node as a leaf, and return what it hides as given.",
    ),
    "layout-hint": ("The hints do not match the graph", "Correct the subject's `diagnostics`."),
    "layout-label": ("Labels are misplaced", ""),
    "layout-lead": ("Routes turn before their ports' lead", "Make the subject leave room for each lead."),
    "layout-limit": ("The layout is over its limits", "Fix the layout, or raise `layout.max`."),
    "layout-order": ("Nodes are not in the expected order", "Fix the layout, or correct `layout.above`."),
    "layout-overlap": ("Nodes overlap", ""),
    "layout-penetration": ("Routes cut through nodes", ""),
    "layout-port": ("Ports are misplaced", ""),
    "layout-rank": ("Ranks are not kept", "Fix the layout, or correct `layout.before` or `layout.sccs`."),
    "layout-regression": (
        "The layout got worse",
        "Fix the layout, or take the metric out of `layout.no_worse`.",
    ),
    "layout-scc": ("Blocks are not kept", "Fix the layout, or correct `layout.sccs`."),
    "layout-unrouted": (
        "Edges have no route",
        "Route every edge. Between parents, ELK needs `elk.hierarchyHandling` set to INCLUDE_CHILDREN. "
        'If the engine draws no routes, put allow = ["layout-unrouted"] in the `layout` table.',
    ),
    "layout-unsteady": ("The drawing changed", "Make the subject work out all geometry afresh."),
    "variant-mismatch": ("The order changed", "Make the order depend on the graph's structure alone."),
}
NAMES = tuple(name for name in _WORDS if name.startswith("layout-"))
_KNOWN = "Fix the layout, or name the finding in `allow` in the `layout` table."


class Fault(NamedTuple):
    """One place where a check fails."""

    name: str
    line: str
    paths: tuple[str, ...] = ()
    known_as: str = ""
    """A name that stays the same from run to run, if a baseline may excuse it as a known fault."""


def gathered(faults: Iterable[Fault], aside: str = "") -> Iterator[Finding]:
    """Yields one finding for each name among the faults. `aside` goes into each message."""
    by_name: dict[str, list[Fault]] = {}
    for fault in faults:
        by_name.setdefault(fault.name, []).append(fault)
    for name, found in by_name.items():
        words, remedy = _WORDS[name]
        lines = tuple(dict.fromkeys(fault.line for fault in found))
        paths = tuple(dict.fromkeys(path for fault in found for path in fault.paths))
        message = f"{words}{aside}, in {count(len(lines), 'place')}:"
        known_as = tuple(dict.fromkeys(fault.known_as for fault in found))
        yield Finding(
            name, message, lines, remedy or _KNOWN, paths, known_as=known_as if all(known_as) else ()
        )
