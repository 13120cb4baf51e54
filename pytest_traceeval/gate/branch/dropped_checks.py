"""Running the checks that a branch has removed, to see whether their removal hides a failure."""

from collections.abc import Iterator
from dataclasses import replace

from ...errors import TraceevalError
from ...findings import Finding
from ...values.canonical import Json, digest
from ..judge.evidence import findings_of
from ..judge.runner import Runner
from ..state import OpenSuite
from .base_settings import Changes
from .git_base import GitBase
from .second_opinion import SecondOpinion, unusable

_SUITE = ""
"""The key under which the ledger records a check of the whole suite."""


def judge_dropped(opened: OpenSuite, against: GitBase) -> Iterator[tuple[Finding, Json]]:
    """Yield each `checks-weakened` of the suite, with its ledger record unless it is approved already."""
    opinion = SecondOpinion(opened, against)
    dropped, changes = opinion.settings.dropped, opinion.settings.settings_changes
    if not (dropped or changes):
        return
    try:
        then = opinion.then
    except TraceevalError as error:
        yield opinion.report(_SUITE, "The suite", changes, [unusable(error)])
        return
    runner = Runner(then)
    try:
        for case in dropped.values():
            result = runner.run_once(then, case, runner.subject)
            failing = [f for f in result.findings if f.fails and not f.traits.approvable]
            if leak := opinion.leak(case, case, result):
                yield replace(leak, message=leak.message.replace("This case", case.key, 1)), None
            elif result.outcome == "failed" and failing:
                removal: Changes = {"case.input": [digest(case.input), None]}
                what = f"The case {case.key}, which is gone or has another input,"
                yield opinion.report(case.key, what, removal, failing)
        hidden = list(opinion.settings.unread())
        if then.suite.order_check and not opened.suite.order_check:
            hidden += runner.run_order_check(_SUITE).findings
        for check in then.suite.kind.suite_checks if changes else ():
            hidden += findings_of("suite check", check, then.suite, list(opened.cases))
        if hidden := [finding for finding in hidden if finding.fails]:
            yield opinion.report(_SUITE, "The suite", changes, hidden)
    finally:
        runner.close()
