"""Turns findings into an outcome. Only this file decides what an xfail excuses or lets be approved."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...findings import Finding
from ...suites.case import Case, Xfail
from ...values.text.one_line import brief, printable
from ..options import Options
from ..results import Outcome, Proposal, Result
from ..state import OpenSuite
from .advice import with_session_advice

_ANY_FINDING = Xfail("")
_INPUT_WIDTH = 100


def result_of(
    opened: OpenSuite,
    case: Case,
    findings: Sequence[Finding],
    proposal: Proposal | None = None,
    **facts: Any,
) -> Result:
    """Decide whether the case passes, fails or xfails, and whether its output may be approved.

    `facts` are further fields of the result.
    """
    options = opened.options
    xfail = None if options.ignore_xfail else case.xfail
    outcome: Outcome = "passed"
    if proposal and not _may_be_approved(proposal, findings, case.xfail):
        findings, proposal = as_withheld(findings), None
    if proposal and xfail and not any(finding.fails for finding in _as_approved(findings)):
        # Once approved it would pass, and an xfail must not pass. So nothing is proposed.
        findings = _as_approved(findings) if options.update else findings
        proposal = None
    if proposal and is_wanted(proposal, options):
        findings = _as_approved(findings)
    fails = any(finding.fails for finding in findings)
    findings = with_session_advice(opened, findings) if fails else findings
    shown = brief(case.input, _INPUT_WIDTH) if (fails or xfail) and opened.spec and not case.problem else ""
    if shown and opened.suite.pattern:
        shown += printable(f"  at {opened.suite.project.show(case.file)}:{case.line}")
    if xfail and not fails:
        message = f"The case is expected to fail ({xfail.reason}), but nothing fails."
        findings = [*findings, Finding("unexpected-pass", message, remedy='Remove its "xfail".')]
        outcome = "failed"
    elif fails:
        outcome = "xfailed" if xfail and is_excused(findings, xfail) else "failed"
    return Result(
        opened.suite.name,
        case.key,
        outcome,
        tuple(findings),
        reason=xfail.reason if xfail else "",
        input=shown,
        proposal=proposal,
        **facts,
    )


def under_mark(result: Result, reason: str) -> Result:
    """Apply pytest's xfail mark to a result. Like a case's `xfail`, it lets only a first output be stored."""
    if not is_excused(result.findings):
        return result
    kept = result.proposal if result.proposal and result.proposal.first else None
    if result.outcome == "passed" and kept == result.proposal:
        return result
    return replace(result, outcome="xfailed", reason=reason, proposal=kept)


def is_excused(findings: Sequence[Finding], xfail: Xfail = _ANY_FINDING) -> bool:
    """Whether the xfail covers every failing finding. The default is pytest's mark, which names none."""
    return all(
        finding.excusable and (not xfail.findings or finding.name in xfail.findings)
        for finding in findings
        if finding.fails
    )


def is_wanted(proposal: Proposal, options: Options) -> bool:
    """Whether this session's update approves the proposal."""
    return options.update == "all" or (options.update == "new" and proposal.first and proposal.before is None)


def as_withheld(findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings without any advice to approve, for an output that may not be approved."""
    remedy = "It cannot be approved while the case has another failing finding, or an xfail."
    return [replace(f, remedy=remedy) if f.fails and f.traits.approvable else f for f in findings]


def _may_be_approved(proposal: Proposal, findings: Sequence[Finding], xfail: Xfail | None) -> bool:
    """Whether the other findings allow an approval. An xfail may store a first output, but replace none."""
    others = [finding for finding in findings if finding.fails and not finding.traits.approvable]
    if xfail is None:
        return not others
    return proposal.first and is_excused(others, xfail) and not any(f.traits.spoils_output for f in others)


def _as_approved(findings: Sequence[Finding]) -> list[Finding]:
    return [finding.as_note() if finding.traits.approvable else finding for finding in findings]
