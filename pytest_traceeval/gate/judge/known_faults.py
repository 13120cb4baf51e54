"""Known faults: those that a case's first approval accepts, with a reason. The ledger lists them."""

from collections.abc import Sequence
from dataclasses import replace

from ...findings import APPROVE, Finding
from ...suites.suite import Evidence
from ..results import Proposal
from ..state import OpenSuite
from .further_outputs import FURTHER


def with_known_faults(
    opened: OpenSuite, evidence: Evidence, findings: Sequence[Finding], proposal: Proposal | None
) -> tuple[list[Finding], Proposal | None]:
    """Return the findings with the accepted faults as notes, and the proposal with the faults to record.

    A kind finds the known faults of an approved output by checking that output. Further outputs are not
    stored, so their faults are looked up in the ledger.
    """
    approved = opened.baselines.approved.find(evidence.case)
    recorded = opened.store.ledger.known_faults(approved.key) if approved else frozenset()
    further = {name for name in recorded if name.startswith(FURTHER)}
    findings = [f.as_note() if f.known_as and further.issuperset(f.known_as) else f for f in findings]
    if proposal is None:
        return findings, None
    proposal = replace(proposal, faults=tuple(sorted({name for f in findings for name in f.known_as})))
    faults = [finding for finding in findings if finding.fails and not finding.traits.approvable]
    if not faults or evidence.baseline or evidence.case.xfail or not all(f.known_as for f in faults):
        return findings, proposal
    # After an edit of its input a case has no baseline either, but it may keep only the faults that it had.
    is_new = proposal.first and proposal.before is None
    if not (is_new or recorded.issuperset(name for finding in faults for name in finding.known_as)):
        return findings, proposal
    if opened.options.update == "all" and opened.options.reason.strip():
        return [f.as_note() if f in faults else f for f in findings], replace(proposal, first=False)
    remedy = f"Fix it, or accept it as a known fault of this baseline: {APPROVE}"
    return [replace(f, remedy=remedy) if f in faults else f for f in findings], proposal
