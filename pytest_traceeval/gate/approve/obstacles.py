"""Rewording the advice to approve a failure, once the whole session shows that approval would be refused."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from ...errors import TraceevalError
from ..finish.audit import Audit
from ..judge.advice import advises, refused, reworded
from ..results import Result, SuiteOutcome, SuiteResults
from ..state import OpenSuite

_REVIEW = "`traceeval review`, or "


def advised_at_the_end(
    opened: OpenSuite, done: SuiteResults, outcome: SuiteOutcome
) -> tuple[Sequence[Result], str]:
    """Return the results without any advice that would not work, and why review would refuse them, or "".

    The suite's own findings in `outcome` are reworded in place.
    """
    findings = [*outcome.findings, *(finding for result in done.results for finding in result.findings)]
    if not (any(map(advises, findings)) or any(result.proposal for result in done.results)):
        return done.results, ""
    ran = {result.key for result in done.results}
    rest = [Result(opened.suite.name, case.key, "passed") for case in opened.cases if case.key not in ran]
    whole = SuiteResults([*done.results, *rest])
    if why := _obstacle(opened, whole, outcome):
        outcome.findings = refused(outcome.findings, why)
        return [replace(r, findings=tuple(refused(r.findings, why))) for r in done.results], why
    # An update would run every case. Review has only these results, unless it joins them with other shards'.
    if not opened.options.shard and (why := _obstacle(opened, done, outcome)):
        return [replace(r, findings=tuple(reworded(r.findings, _REVIEW, ""))) for r in done.results], why
    return done.results, ""


def _obstacle(opened: OpenSuite, done: SuiteResults, outcome: SuiteOutcome) -> str:
    """Return why an update would be refused, or "". Being in CI does not count: users approve elsewhere."""
    from .update import decide

    trying = copy(opened)
    trying.options = replace(opened.options, update="all", allow_ci=True, reason="given")
    try:
        decide(trying, done, Audit(findings=outcome.findings))
    except TraceevalError as error:
        return str(error)
    return ""
