"""Failures that a new skip or xfail in a test file or a conftest.py hides from the git gate."""

from collections.abc import Iterator, Sequence

from ...findings import Finding, Rejected
from ...runs.git.base import Base
from ...runs.names import TESTS_SUITE
from ...suites.check_keys import function_of, test_of
from ...values.canonical import Json, digest
from ..baselines.marks import new_marks
from ..finish.count import case_of
from ..judge.outcome import is_excused
from ..results import Result
from ..state import OpenSuite
from .base_settings import Changes
from .git_base import GitBase
from .second_opinion import second_opinion

_NOT_REACHED = Finding("case-aborted", "Its test did not come to this check, so the output may have changed.")


def judge_marked(opened: OpenSuite, results: Sequence[Result]) -> list[tuple[Finding, Json]]:
    """Return a `checks-weakened` for each such case, with its ledger record unless it is approved already."""
    try:
        return list(_reports(opened, results))
    except Rejected:
        # The ledger cannot be read, which the audit reports.
        return []


def _reports(opened: OpenSuite, results: Sequence[Result]) -> Iterator[tuple[Finding, Json]]:
    opinion, against = second_opinion(opened), opened.baselines.against
    if opinion is None or not isinstance(against, GitBase):
        return
    of_tests = opened.suite.name == TESTS_SUITE
    # A case's own skip has been judged with its fields, and any other is counted as not run.
    excused = ("skipped", "xfailed") if of_tests else ("xfailed",)
    for result in results:
        case = case_of(opened, result.key) if result.outcome in excused else None
        if case is None or (case.xfail and is_excused(result.findings, case.xfail)):
            continue
        if not (against.find(case) or (case.expectation and opinion.earlier.had(case))):
            continue
        # A case file's changed output under a mark is counted as not run, which no approval lifts.
        if not (of_tests or case.xfail) and any(one.name == "unapproved-change" for one in result.findings):
            continue
        names = function_of(test_of(case.key)).split("::")[1:] if of_tests else []
        test = (opened.store.folder, case.file, names)
        marks = new_marks(against.base, *test)
        if marks and all(new_marks(before, *test) for before in _before_reverted(against, case.key)):
            # An update has made notes of the findings that it would approve.
            hidden = [one for one in result.findings if one.fails or one.traits.approvable] or [_NOT_REACHED]
            changes: Changes = {"skip" if result.outcome == "skipped" else "xfail": [None, digest(marks)]}
            yield opinion.report(case.key, f"The case {case.key}", changes, hidden, unchecked=result.stored)


def _before_reverted(against: GitBase, key: str) -> Iterator[Base]:
    """The suite before each approval of the case that the branch undoes, whose marks come back with it."""
    for name, entry in against.history.undone.items():
        if any(change["case"] == key for change in entry.get("changes", ())):
            yield from against.base.around(name)[:1]
