"""Stored checks that one of pytest's skips or xfails hides on the branch, and did not hide at the base."""

from collections.abc import Iterator

from ...errors import TraceevalError
from ...findings import Finding
from ...runs.git.base import Base
from ...values.canonical import Json, digest
from ..finish.count import case_of
from ..judge.outcome import is_excused
from ..options import TodaysSession
from ..results import Result, SuiteResults
from ..state import OpenSuite
from .base_settings import Changes
from .git_base import GitBase
from .second_opinion import SecondOpinion

_NOT_REACHED = Finding("case-aborted", "Its test did not come to this check, so the output may have changed.")


def judge_new_skips(
    opened: OpenSuite, against: GitBase, done: SuiteResults, todays: TodaysSession
) -> Iterator[tuple[Finding, Json]]:
    """Yield a `checks-weakened` for each newly hidden check, with its ledger record unless it is approved."""
    # The skip of a whole module or folder is counted as not run, whether or not it is new.
    results = [one for one in done.results if one.outcome != "skipped" or one.key not in done.uncollected]
    new = {result.key: result for result in results if _hides_a_check(opened, against, result)}
    if not new:
        return
    from .old_skips import excused_alike

    doubts = []
    for base, keys in _bases(against, set(new)):
        if not (keys := keys & new.keys()):
            continue
        try:
            excused = excused_alike(base, opened, {key: bool(_failures(new[key])) for key in keys}, todays)
        except TraceevalError as error:
            doubts.append(Finding("case-aborted", f"The base's tests could not be run to compare: {error}"))
            continue
        for key in excused:
            del new[key]
    for key, result in new.items():
        hidden = [*(_failures(result) or [_NOT_REACHED]), *doubts[:1]]
        changes: Changes = {"skip" if result.outcome == "skipped" else "xfail": [None, digest(True)]}
        yield SecondOpinion(opened, against).report(
            key, f"The case {key}", changes, hidden, unchecked=result.stored
        )


def _hides_a_check(opened: OpenSuite, against: GitBase, result: Result) -> bool:
    """Whether pytest skipped or xfailed a case that has a stored output or an expectation at the base."""
    case = case_of(opened, result.key) if result.outcome in ("skipped", "xfailed") else None
    if case is None or not opened.counts_as_run(case, result):
        return False
    # A `skip` or `xfail` in the case's own file is judged by `SecondOpinion`.
    if case.skip or (case.xfail and is_excused(result.findings, case.xfail)):
        return False
    return bool(against.find(case) or (case.expectation and against.settings.had(case)))


def _failures(result: Result) -> list[Finding]:
    """Return what an xfail hides. In an update, the findings that it would approve are notes."""
    return [one for one in result.findings if one.fails or one.traits.approvable]


def _bases(against: GitBase, keys: set[str]) -> Iterator[tuple[Base, set[str]]]:
    """Yield the base, then the commit before each reverted approval: a revert brings back its skips."""
    yield against.base, keys
    for name, entry in against.history.undone.items():
        if reverted := keys.intersection(change["case"] for change in entry.get("changes", ())):
            yield from ((before, reverted) for before in against.base.around(name)[:1])
