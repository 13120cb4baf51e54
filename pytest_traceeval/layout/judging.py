"""All the checks of one layout, and which of their faults fail it."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ..findings import Finding
from ..suites.kind import Control
from .checks.blocks import check_blocks
from .checks.conservation import check_conservation
from .checks.faults import Fault, gathered
from .checks.folding import check_folding
from .checks.hints import check_hints
from .checks.limits import COSTS, check_limits, worsened
from .checks.order import check_order
from .checks.ports import check_anchors, check_leads
from .graph import Graph
from .observing import Observed
from .violations import Violation

_NEVER_KNOWN = ("layout-fold", "layout-unrouted")


def judge(
    seen: Observed, baseline: Control | None = None, controls: Sequence[Control] = ()
) -> Iterator[Finding]:
    before: Observed | None = baseline.observed if baseline else None
    stored = before.drawing.violations if before else ()
    known = {violation.identity for violation in stored if violation.finding not in _NEVER_KNOWN}
    violations, gated = seen.drawing.violations, seen.table.no_worse
    yield from gathered(
        chain(
            check_conservation(seen),
            check_folding(seen),
            check_order(seen),
            check_blocks(seen, before.drawn if before else None),
            check_anchors(seen),
            check_leads(seen),
            check_hints(seen),
            (as_fault(seen.drawn, found) for found in violations if found.identity not in known),
            check_limits(seen),
            worsened(seen, baseline.run, baseline.metrics, gated) if baseline else (),
        )
    )

    notes: list[Finding] = []
    if baseline:
        old = (as_fault(seen.drawn, found) for found in violations if found.identity in known)
        notes += gathered(old, f", as in {baseline.run}")
    others = {control.run: control for control in (*controls, baseline) if control}
    notes += gathered(
        (
            fault
            for run, control in others.items()
            for fault in worsened(
                seen, run, control.metrics, [n for n in COSTS if control is not baseline or n not in gated]
            )
        ),
        " where `no_worse` does not hold it",
    )
    yield from map(Finding.as_note, notes)


def as_fault(graph: Graph, violation: Violation) -> Fault:
    paths = (*map(graph.edge_path, violation.edges), *map(graph.node_path, violation.nodes))
    return Fault(violation.finding, violation.line, paths)
