"""A case against another version of the subject: calling that version, and comparing the two."""

from collections.abc import Iterator
from dataclasses import replace

from ...checks.answers import describe
from ...checks.leakage import Bound, check_leakage
from ...findings import Finding, Rejected
from ...runs.stored import Stored
from ...subjects.answer import Answer
from ...suites.case import Case
from ...suites.settings.tables import Noise
from ..baselines.live import LiveBaseline
from ..state import OpenSuite
from .called_case import CalledCase

UNSTABLE = "baseline-unstable"
FAILED = "baseline-failed"


class OtherVersion:
    """Calls a live baseline's subject as today's is called, once for each case."""

    def __init__(self, opened: OpenSuite, baseline: LiveBaseline) -> None:
        self.opened = opened
        self.name = baseline.name
        self.outputs = baseline.outputs
        self._last: tuple[Case, Stored | Finding] | None = None
        baseline.ask = self.stored

    def call(self, case: Case, repeat: int) -> CalledCase:
        """Make the calls. Raises Rejected if the version cannot be started, or its answers disagree."""
        name = self.name
        called = CalledCase(self.opened, case, self.outputs, repeat)
        if called.answer.status == "unstarted":
            message = f"The subject {name} {describe(called.answer)}"
            remedy = (
                "Name a version that runs. A commit's copy has no ignored files but what `build` makes, so "
                "you may have to add one, and commit that first."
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
                self._last = case, self.call(case, self.opened.repeat).stored(raw=False)
            except Rejected as rejected:
                self._last = case, rejected.finding
        if isinstance(self._last[1], Finding):
            raise Rejected(self._last[1])
        return self._last[1]

    def close(self) -> Answer | None:
        """End the version's processes, and return any fault that is no one case's."""
        return self.outputs.close()


def check_live(opened: OpenSuite, case: Case, now: Stored) -> Iterator[Finding]:
    """Hold today's output to the live baseline's. Raises Rejected if that cannot be run at all."""
    against, rules = opened.baselines.against, opened.rules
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
        yield Finding(FAILED, message, remedy="" if may_change else _IN_SCOPE, fails=not may_change)
        return
    leaks = list(check_leakage(bound, held, now, opened.suite.noise)) if bound else []
    if leaks:
        yield from leaks
        return
    for changed in changes(against.name, held, now, opened.suite.noise):
        yield changed if rules.membership is None else changed.as_note()


def changes(name: str, held: Stored, now: Stored, noise: Noise) -> Iterator[Finding]:
    """Give `changed` if two outputs differ in any way, or else a note on any noise between them."""
    for found in check_leakage(Bound(name, "", ""), held, now, noise):
        if found.fails:
            message = f"This case {found.message.partition(', but ')[2]}"
            yield replace(found, name="changed", message=message, remedy=f"Fix the change. {_IN_SCOPE}")
        else:
            yield found


_IN_SCOPE = "If it is meant, put the case in the scope, with --traceeval-scope or [scope]."
