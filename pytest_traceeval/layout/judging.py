"""All the checks of one layout, and which of their faults fail it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain

from ..findings import Finding
from ..suites.suite import Control
from .checks.blocks import check_blocks
from .checks.conservation import check_conservation
from .checks.exact import check_exactness
from .checks.faults import Fault, gathered
from .checks.folding import check_folding
from .checks.hints import check_hints
from .checks.limits import COSTS, check_limits, worsened
from .checks.order import check_order
from .checks.ports import check_anchors, check_leads
from .drawing.violations import Violation
from .exemptions import asked_for
from .graph.model import Graph
from .observing import Observed


def judge(
    seen: Observed, baseline: Control | None = None, controls: Sequence[Control] = ()
) -> Iterator[Finding]:
    """Yields the findings of a case's own output: first those that fail it, then the notes."""
    before: Observed | None = baseline.observed if baseline else None
    stored = before.drawing.violations if before else ()
    known = {violation.identity for violation in stored if violation.known_as}
    gated = seen.table.no_worse
    regressions = worsened(seen, baseline.run, baseline.metrics, gated) if baseline else ()
    asked = asked_for(seen)
    yield from allowing(seen, gathered(chain(faults_of(seen, before, known, asked), regressions)))

    notes: list[Finding] = []
    if baseline:
        old = (as_fault(seen.drawn, found) for found in seen.drawing.violations if found.identity in known)
        notes += gathered(old, f", as in {baseline.run}")
    notes += gathered((as_fault(seen.drawn, found) for found in asked), ", as the input's options ask")
    others = {control.run: control for control in (*controls, baseline) if control}
    worse: list[Fault] = []
    for run, control in others.items():
        ungated = [name for name in COSTS if control is not baseline or name not in gated]
        worse += worsened(seen, run, control.metrics, ungated)
    notes += gathered(worse, " where `no_worse` does not hold it")
    yield from map(Finding.as_note, notes)


def faults_of(
    seen: Observed,
    before: Observed | None,
    known: Container[object],
    asked: Sequence[Violation] | None = None,
) -> Iterator[Fault]:
    """Yields what is wrong with an output, except the `known` violations and those that the input asks for.

    The members of each block must keep the order that they have in the output `before`.
    """
    yield from check_conservation(seen)
    yield from check_exactness(seen)
    yield from check_folding(seen)
    yield from check_order(seen)
    yield from check_blocks(seen, before.drawn if before else None)
    yield from check_anchors(seen)
    yield from check_leads(seen)
    yield from check_hints(seen)
    excused = set(asked_for(seen) if asked is None else asked)
    for violation in seen.drawing.violations:
        if violation.identity not in known and violation not in excused:
            yield as_fault(seen.drawn, violation)
    yield from check_limits(seen)


def allowing(seen: Observed, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Yields the findings, with those that the table's `allow` names turned into notes."""
    return (finding.as_note() if finding.name in seen.table.allow else finding for finding in findings)


def as_fault(graph: Graph, violation: Violation) -> Fault:
    """Returns a violation as a fault, with the paths of its elements."""
    paths = (*map(graph.edge_path, violation.edges), *map(graph.node_path, violation.nodes))
    return Fault(violation.finding, violation.line, paths, violation.known_as)
