"""The end of a session for one suite: its own findings, then the update and the freeze."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import TraceevalError
from ..findings import UNUSED, Finding, Rejected
from ..runs.store import Unfinished
from ..suites.settings.tables import APPROVED
from ..values.canonical import Json
from .branch.ignored_files import ignored_by_git
from .finish.audit import Audit, audit
from .judge.advice import advises
from .options import TodaysSession
from .results import SuiteOutcome, SuiteResults, Write
from .state import OpenSuite

if TYPE_CHECKING:
    from .approve.update import Plan


def close_suite(
    opened: OpenSuite, done: SuiteResults, *, whole: bool, todays: TodaysSession | None
) -> SuiteOutcome:
    """Audit the suite, then carry out the session's update and freeze.

    `whole` says that the suite's folder was asked for, and not only some files or cases in it.
    `todays` is None if the session was cut short. Then no session is run at the git base.
    """
    options = opened.options
    is_audited = whole or options.update or options.freeze
    found = audit(opened) if is_audited else Audit()
    if base := opened.baselines.git_base:
        from .branch.dropped_checks import judge_dropped
        from .branch.new_skips import judge_new_skips

        _add_weakened(found, judge_new_skips(opened, base, done, todays) if todays else ())
        _add_weakened(found, judge_dropped(opened, base) if is_audited else ())
    found.findings += done.faults
    outcome = SuiteOutcome(
        opened.suite.name, list(found.findings), found.summary, opened.rules.inherited, unused=found.unused
    )
    outcome.weakened = found.weakened
    if options.update:
        _update(opened, done, found, outcome)
    if options.freeze is not None:
        from .approve.freeze import freeze

        try:
            message = f"froze {opened.store.shown}/{options.freeze}: {freeze(opened, done, options.freeze)}"
            outcome.writes.append(Write("freeze", False, message))
        except TraceevalError as error:
            outcome.writes.append(Write("freeze", True, refusal(error, "frozen")))
    outcome.findings += ignored_by_git(opened, done.results, wrote=bool(outcome.writes))
    return outcome


def refusal(error: TraceevalError, done: str) -> str:
    """Say why a write did not happen, as in "nothing was frozen: ..."."""
    return str(error) if isinstance(error, Unfinished) else f"nothing was {done}: {error}"


def _add_weakened(found: Audit, reports: Iterable[tuple[Finding, Json]]) -> None:
    # The audit reports a ledger that cannot be read.
    with suppress(Rejected):
        for finding, record in reports:
            found.findings.append(finding)
            found.weakened += [record] if record else []


def _update(opened: OpenSuite, done: SuiteResults, found: Audit, outcome: SuiteOutcome) -> None:
    from .approve.update import commit, decide

    try:
        plan = decide(opened, done, found)
        where = _where(opened, plan)
        if plan:
            commit(opened, plan)
    except TraceevalError as error:
        outcome.writes.append(Write("update", True, refusal(error, "written")))
        return
    message = f"approved in {where}: {plan.describe()}" if plan else "nothing to approve"
    outcome.writes.append(Write("update", False, message))
    if plan.removed and len(plan.removed) == len(found.unused):
        outcome.unused = []
        outcome.findings = [f.as_note() if f.name == UNUSED and advises(f) else f for f in outcome.findings]


def _where(opened: OpenSuite, plan: "Plan") -> str:
    """Name where a plan writes: the project's own files, the store, or both."""
    run, ours = opened.store.approved, f"{opened.store.shown}/{APPROVED}"
    keys = [one.key for one in plan.accepted] + [one.key for one in plan.removed]
    return " and ".join(sorted({run.shown if run.project_file(key) else ours for key in keys})) or run.shown
