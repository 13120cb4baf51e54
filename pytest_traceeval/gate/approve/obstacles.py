"""Correcting each failure's advice to approve, once the whole session shows that an update is refused."""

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
    """Return the results less any advice that would not work, and why review would refuse them.

    The reason is empty if it would not. The suite's own findings in `outcome` are reworded too.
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
    # Review puts the shards together. An update would run every case, but review has only these.
    if why := "" if opened.options.shard else _obstacle(opened, done, outcome):
        return [replace(r, findings=tuple(reworded(r.findings, _REVIEW, ""))) for r in done.results], why
    return done.results, ""


def _obstacle(opened: OpenSuite, done: SuiteResults, outcome: SuiteOutcome) -> str:
    """Return why an update would be refused, if it would. CI is no reason: users approve elsewhere."""
    from .update import decide

    trying = copy(opened)
    trying.options = replace(opened.options, update="all", allow_ci=True, reason="given")
    try:
        decide(trying, done, Audit(findings=outcome.findings))
    except TraceevalError as error:
        return str(error)
    return ""
