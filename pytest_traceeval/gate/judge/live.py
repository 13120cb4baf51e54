"""Calls another version of the subject (a live baseline), and compares its output with today's."""

from collections.abc import Iterator
from dataclasses import replace

from ...checks.answers import describe
from ...checks.bound import Bound
from ...checks.leakage import check_leakage
from ...errors import TraceevalError
from ...findings import WEAKENED, Finding, Rejected
from ...runs.stored import Stored
from ...subjects.answer import Answer
from ...suites.case import Case
from ...suites.settings.tables import Noise
from ..baselines.live import LiveBaseline
from ..cleaning import clean, raw_output
from ..state import OpenSuite
from .called_case import CalledCase

UNSTABLE = "baseline-unstable"
_CLEANING_KEYS = ("ignore", "scrub", "noise", "unordered", "parse")
_IN_SCOPE = "If it is meant, put the case in the scope, with --traceeval-scope or [scope]."


class OtherVersion:
    """Calls a live baseline's subject as today's is called, once for each case."""

    def __init__(self, opened: OpenSuite, baseline: LiveBaseline) -> None:
        self.opened = opened
        self.name = baseline.name
        self.commit = baseline.commit
        self.outputs = baseline.outputs
        self._answer: Answer | None = None
        self._last: tuple[Case, Stored | Finding] | None = None
        baseline.ask = self.stored

    def call(self, case: Case, repeat: int) -> CalledCase:
        """Make the calls. Raises Rejected if the version cannot be started, or its answers disagree."""
        name = self.name
        called = CalledCase(self.opened, case, self.outputs, repeat)
        if called.answer.status == "unstarted":
            message = f"The subject {name} {describe(called.answer)}"
            remedy = (
                "Name a version that runs. A commit's checkout has no ignored files but those that `build` "
                "makes and `lend` names, and no packages but today's and those of `install`."
            )
            details = tuple(called.answer.trace.splitlines()[-10:])
            raise Rejected(Finding("baseline-refused", message, details, remedy))
        for varied in (finding for finding in called.findings if finding.name == "nondeterminism"):
            message = f"{name} is unstable on this case, so nothing can be held to it. {varied.message}"
            remedy = (
                "If that is what the change mends, put the case in the scope. If not, `scrub` or `ignore` it."
            )
            raise Rejected(Finding(UNSTABLE, message, varied.details, remedy, varied.paths))
        return called

    def stored(self, case: Case) -> Stored:
        """Return the version's output or failure for a case. Raises Rejected as `call` does."""
        if self._last is None or self._last[0] is not case:
            try:
                called = self.call(case, self.opened.repeat)
                self._last, self._answer = (case, called.stored(raw=False)), called.calls.first
            except Rejected as rejected:
                self._last = case, rejected.finding
        if isinstance(self._last[1], Finding):
            raise Rejected(self._last[1])
        return self._last[1]

    def hidden(self, called: CalledCase) -> list[Finding]:
        """Return `checks-weakened` if today's settings hide a difference that the version's would show."""
        case, suite, rules = called.case, self.opened.suite, self.opened.rules
        try:
            held, now = self.stored(case), called.stored(raw=False)
            then = self.outputs.settings
        except Rejected:
            # `check_live` reports it.
            return []
        except TraceevalError as error:
            return [Finding("baseline-refused", f"The settings at {self.name} cannot be used: {error}")]
        bound = rules.bound(case, self.name) if rules.membership else Bound(self.name, "", "")
        keys = [key for key in _CLEANING_KEYS if then and then.written.get(key) != suite.written.get(key)]
        if not (keys and then and bound and self._answer) or held.failure or now.failure:
            return []
        if any(finding.fails for finding in check_leakage(bound, held, now, suite.noise)):
            return []
        old, new = (clean(then, raw_output(suite, one)) for one in (self._answer, called.calls.first))
        leaks = check_leakage(bound, replace(held, output=old), replace(now, output=new), then.noise)
        changed = ", ".join(f"`{key}`" for key in keys)
        message = f"This case differs from {self.name}, and the branch's change of {changed} hides that:"
        remedy = "Undo that, or allow the difference in the scope, as with --traceeval-scope 'path:PATH'."
        # Only the places are shown, since what a suite ignores or scrubs is written nowhere.
        return [Finding(WEAKENED, message, one.paths, remedy, one.paths) for one in leaks if one.fails]

    def close(self) -> Answer | None:
        """End the version's processes, and return any fault that is no one case's."""
        return self.outputs.close()


def check_live(opened: OpenSuite, case: Case, now: Stored) -> Iterator[Finding]:
    """Compare today's output with the live baseline's. Raises Rejected if that cannot be run at all."""
    against, rules = opened.baselines.live, opened.rules
    assert against
    bound = rules.bound(case, against.name)
    may_change = rules.membership is not None and bound is None
    try:
        held = against.find(case)
    except Rejected as rejected:
        if rejected.finding.name != UNSTABLE:
            raise
        yield rejected.finding.as_note() if may_change else rejected.finding
        return
    if held is None:
        raise Rejected(
            Finding("baseline-refused", f"{against.name} can be called only in a run of the suite.")
        )
    if held.failure and held.failure != now.failure:
        today = f"ends in {now.failure}" if now.failure else "gives an output"
        message = f"{against.name} ends in {held.failure} on this case, and today's subject {today}."
        yield Finding(
            "baseline-failed", message, remedy="" if may_change else _IN_SCOPE, fails=not may_change
        )
        return
    leaks = list(check_leakage(bound, held, now, opened.suite.noise)) if bound else []
    if leaks:
        yield from leaks
        return
    for changed in changes(against.name, held, now, opened.suite.noise):
        yield changed if rules.membership is None else changed.as_note()


def changes(name: str, held: Stored, now: Stored, noise: Noise) -> Iterator[Finding]:
    """Yield `changed` if two outputs differ, or a note if they differ only by noise."""
    for found in check_leakage(Bound(name, "", ""), held, now, noise):
        if found.fails:
            message = f"This case {found.message.partition(', but ')[2]}"
            yield replace(found, name="changed", message=message, remedy=f"Fix the change. {_IN_SCOPE}")
        else:
            yield found
