"""Judging outputs again by the base's settings and case fields, to see what the branch's changes hide."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from ...checks.answers import describe
from ...checks.approved import check_approved
from ...checks.bound import Bound
from ...checks.leakage import forbidden
from ...checks.noise import margins, sift
from ...errors import TraceevalError
from ...findings import LEAK, NEVER, WEAKENED, Finding, Rejected
from ...runs.stored import Stored
from ...subjects.answer import Answer, Calls, Request, Subject
from ...suites.case import Case, OneOf
from ...suites.cases import Cases
from ...suites.suite import Suite
from ...values.canonical import Json, digest, same
from ...values.diff.differences import Difference, diff
from ...values.diff.explain import explain
from ...values.paths import Location
from ..cleaning import as_returned, clean, clean_stored
from ..judge.outcome import is_excused, is_wanted
from ..results import Result
from ..state import OpenSuite
from .base_settings import BaseSettings, Changes
from .git_base import GitBase

Judge = Callable[[OpenSuite, Case, Subject | None, Sequence[Result]], Result]
JudgeFormer = Callable[[Case], Result]
"""Judges a case by calling the base's subject."""
_CANNOT_START = f"The subject {describe(Answer('unstarted'))}".strip()
_MISSED_EXPECTATION = ("expected-mismatch", "subject-error")
_REMEDY_IN_CI = (
    "If it hides nothing on your machine, download what --traceeval-pending DIR writes here, and run "
    "`traceeval review --from DIR --weakened`."
)


class SecondOpinion:
    """Judges a case by today's settings and fields, and again by the base's if those differ."""

    def __init__(self, opened: OpenSuite, base: GitBase) -> None:
        self._opened, self._against = opened, base
        self._cases, self._options = opened.cases, opened.options

    @property
    def settings(self) -> BaseSettings:
        """The settings and the case fields at the base."""
        return self._against.settings

    @property
    def then(self) -> OpenSuite:
        """The suite, opened with the base's settings. Raises TraceevalError if they cannot be used."""
        self._opened.at_base = self._opened.at_base or self._open(self.settings.suite)
        return self._opened.at_base

    @property
    def former(self) -> OpenSuite:
        """The suite, opened with the base's settings and the base's subject."""
        suite, spec = self.settings.suite, self.settings.subject
        assert spec
        return self._open(replace(suite, subjects={**suite.subjects, spec.name: spec}))

    def _open(self, suite: Suite) -> OpenSuite:
        options = replace(self._options, update=None, ignore_xfail=False)
        then = OpenSuite(suite, options, _SameCases(suite, self._cases), self._opened.store)
        # The approved outputs were cleaned by today's settings, so only the first judgement can check them.
        then.rules.binds_approved = False
        return then

    def changes(self, case: Case) -> Changes:
        """Return the case's settings and fields that differ from the base's. If none do, judge it once."""
        try:
            return {} if case.problem else self.settings.changes(case) | self.settings.subject_changes(case)
        except Rejected:
            # The ledger cannot be read, which fails the suite.
            return {}

    def run(
        self,
        opened: OpenSuite,
        case: Case,
        subject: Subject | None,
        attempts: Sequence[Result],
        judge: Judge,
        judge_former: JudgeFormer,
    ) -> Result:
        """Judge the case, and add `checks-weakened` if it would fail by the base's settings or fields."""
        subject = subject and Remembering(subject)
        result = judge(opened, case, subject, attempts)
        if result.outcome == "failed" and not all(f.traits.approvable for f in result.findings if f.fails):
            return result
        changes, unchecked = self.settings.changes(case), None
        try:
            old = self.settings.case(case)
            then = judge(self.then, old, subject, ())
            hidden = self._hidden(old, result, then)
            if repr(old.expectation) != repr(case.expectation) and (leak := self.leak(case, old, then)):
                return replace(result, outcome="failed", findings=(*result.findings, leak), proposal=None)
            is_compared = case.expectation or opened.rules.needs_approval(case)
            if case.skip or case.xfail or not is_compared:
                unchecked = then.stored
            if more := self._hidden_by_subject(case, old, result, judge_former, hidden):
                changes, hidden = changes | self.settings.subject_changes(case), hidden + more
            preserved = any(self.then.rules.preserving(old))
        except TraceevalError as error:
            hidden, preserved = [unusable(error)], False
        except Rejected as rejected:
            hidden, preserved = [rejected.finding], False
        if not hidden:
            return result
        finding, record = self.report(
            case.key, "This case", changes or self.changes(case), hidden, case, unchecked
        )
        found = [finding]
        if preserved and (leaks := [one for one in hidden if one.name == LEAK]):
            remedy = f"Fix the change, or merge the new checks in a pull request of their own first. {NEVER}"
            found, record = [replace(finding, fails=True, remedy=remedy), *leaks], None
        outcome = "failed" if found[0].fails else result.outcome
        return replace(result, outcome=outcome, findings=(*result.findings, *found), weakened=record)

    def leak(self, case: Case, old: Case, then: Result) -> Finding | None:
        """Return a leak if the output misses the base's expectation, and the scope does not allow that.

        `old` is the case with the base's fields, and `then` is today's output judged by them.
        """
        held = Stored(self.settings.key(case), case.input_hash, None)
        bound = self._opened.rules.bound(case, self._against.name, held)
        return missed_expectation(self.settings.suite, self._against.name, old, then, bound)

    def report(
        self,
        key: str,
        what: str,
        changes: Changes,
        hidden: Sequence[Finding],
        case: Case | None = None,
        unchecked: Stored | None = None,
    ) -> tuple[Finding, Json]:
        """Return the finding for what the changes hide, and its ledger record unless it is approved already.

        `unchecked` is an output that the branch compares with nothing. An approval covers only that output.
        """
        names = sorted({finding.name for finding in hidden})
        output = None
        if unchecked and "nondeterminism" not in names:
            output = unchecked.failure or clean_stored(self._cases.suite, unchecked).output_hash
        changed = ", ".join(f"`{name.removeprefix('case.')}`" for name in changes)
        message = (
            f"{what} fails the checks of {self._against.name}. The branch's change of {changed} hides that:"
        )
        remedy = f"Undo that, or approve it with a reason: {self._against.update_command}"
        finding = Finding(
            WEAKENED,
            message,
            tuple(line for one in hidden for line in (f"{one.name}: {one.message}", *one.details)),
            f"{remedy}\n{_REMEDY_IN_CI}" if os.environ.get("CI") else remedy,
            tuple(path for one in hidden for path in one.paths),
        )
        if self._is_approved(key, changes, names, output) or self._is_reverted(key, changes, case):
            return finding.as_note(), None
        record: dict[str, Json] = {"case": key, "by": changes, "hides": names}
        record |= {"output": output} if output else {}
        return finding.as_note() if self._options.update == "all" else finding, record

    def _hidden_by_subject(
        self, case: Case, old: Case, today: Result, judge_former: JudgeFormer, known: Sequence[Finding]
    ) -> list[Finding]:
        """Call the subject as the base's settings describe it, and return its failures not yet `known`."""
        if not self.settings.subject_changes(case):
            return []
        held = self._against.find(case)
        if held and held.input_hash != case.input_hash:
            return []
        former = judge_former(old)
        # If the old program is gone, a new one may replace it. Recorded outputs may not: they run no code.
        if self._opened.can_call and any(one.message.startswith(_CANNOT_START) for one in former.findings):
            return []
        return [finding for finding in self._hidden(old, today, former) if finding not in known]

    def _hidden(self, old: Case, today: Result, then: Result) -> list[Finding]:
        """Return the failures in `then`, the result by the base's checks, that `today` does not show."""
        if then.outcome != "failed":
            return []
        failing = [finding for finding in then.findings if finding.fails]
        hidden = [one for one in failing if not one.traits.approvable and one.name != "unexpected-pass"]
        if then.stored and any(finding.traits.approvable for finding in failing):
            hidden += self._unapproved(old, today, then.stored)
        if today.outcome == "failed" and not today.proposal:
            told = {finding.name for finding in today.findings if finding.fails}
            hidden = [finding for finding in hidden if finding.name not in told]
        return [] if old.xfail and is_excused(hidden, old.xfail) else hidden

    def _unapproved(self, old: Case, today: Result, output: Stored) -> list[Finding]:
        """Return the changes of the output that the base's settings show, and that nobody approved."""
        suite = self.then.suite
        held = self.then.baselines.against.find(old)
        approved = self.then.baselines.approved.as_stored(old) or held
        proposal = today.proposal
        # Today's output counts as approved only if it is being approved, or the case fails until it is.
        if proposal and (today.outcome == "failed" or is_wanted(proposal, self._options)):
            keeps_old_output = proposal.first and proposal.before is not None
            if today.stored and not keeps_old_output:
                approved = replace(today.stored, raw=None)
        if approved is None or not self.then.rules.needs_approval(old):
            return []
        approved = self.then.baselines.approved.to_compare(old, approved).facing(output)
        findings = [finding for finding in check_approved(approved, output, suite.noise) if finding.fails]
        today_passes = today.outcome == "passed" or today.proposal
        if not today_passes or output.failure or output.input_hash != approved.input_hash:
            return findings
        # The approved output may have been stored under a new `ignore` or `scrub`. It then lacks some
        # values, and those hide a change only if they are not what they were at the base.
        if not findings or held is None or same(clean(suite, approved.output), output.output):
            return []
        changed, _ = sift(
            diff(held.facing(output).output, output.output), suite.noise, self._against.name, output.output
        )
        hidden = _overlapping(changed, diff(approved.output, output.output))
        if not hidden:
            return []
        told = explain(hidden)
        message = f"The output differs from {self._against.name} {told.extent}:"
        return [Finding("unapproved-change", message, told.details, paths=told.paths)]

    def _is_approved(self, key: str, changes: Changes, names: Sequence[str], output: str | None) -> bool:
        """Whether the branch approved these changes. With no `output`, that approval covers any output."""
        return any(
            all(record["by"].get(name) == hashes for name, hashes in changes.items())
            and (LEAK in record["hides"] or LEAK not in names)
            and (output is None or record.get("output", output) == output)
            for record in self._against.history.weakened.get(key, ())
        )

    def _is_reverted(self, key: str, changes: Changes, case: Case | None) -> bool:
        """Whether these changes only take back settings or fields that came with a reverted approval."""
        backwards = {name: hashes[::-1] for name, hashes in changes.items()}
        for entry in self._against.history.undone.values():
            if any(one["case"] == key and one["by"] == backwards for one in entry.get("weakened", ())):
                return True
        for before, after in self._against.settings_around_undone:
            if case and after.changes(case) and before.had(case) and not before.changes(case):
                return True
            if key in after.dropped and key not in before.dropped:
                return True
        return False


def missed_expectation(
    suite: Suite, run: str, old: Case, then: Result, bound: Bound | None
) -> Finding | None:
    """Return a leak if the output misses the expectation that it had in `run`, by more than `bound` allows.

    `old` is the case with that expectation, and `then` is today's output judged by it.
    """
    missed = [one for one in then.findings if one.fails and one.name in _MISSED_EXPECTATION]
    if not (old.expectation and missed and bound) or then.outcome != "failed":
        return None
    if isinstance(old.expectation, OneOf) and then.stored and not then.stored.failure:
        allowed = margins(suite.tolerance, then.stored.output)
        for value in old.expectation.values:
            beyond = forbidden(clean(suite, as_returned(suite, value)), then.stored.output, bound)
            if all(one.gap <= allowed(one) for one in beyond):
                return None
    what = f"it no longer meets the expectation that it has in {run}:"
    return bound.leak(what, details=(missed[0].message, *missed[0].details), paths=missed[0].paths)


def unusable(error: TraceevalError) -> Finding:
    """Return the finding for a base whose settings cannot be applied today."""
    return Finding("invalid-case", f"The base's settings cannot be used to judge it: {error}")


def _overlapping(differences: Sequence[Difference], others: Sequence[Difference]) -> list[Difference]:
    """Return the `differences` at, inside or above one of the `others`. Both diffs end in one output."""

    def place(one: Difference) -> Location:
        return one.after_at if one.after_at is not None else one.before_at or ()

    def around(at: Location) -> set[Location]:
        return {at[:depth] for depth in range(len(at) + 1)}

    places = set(map(place, others))
    holders = {holder for at in places for holder in around(at)}
    return [one for one in differences if place(one) in holders or not places.isdisjoint(around(place(one)))]


class _SameCases(Cases):
    """Today's cases, for a suite with other settings."""

    def __init__(self, suite: Suite, cases: Cases) -> None:
        super().__init__(suite)
        self._cases, self.knows_inputs = cases, cases.knows_inputs

    def old_keys(self, held: Collection[str]) -> dict[str, str]:
        return self._cases.old_keys(held)

    def __iter__(self) -> Iterator[Case]:
        return iter(self._cases)

    def is_gone(self, key: str) -> bool:
        return self._cases.is_gone(key)


class Remembering:
    """Gives the second judgement of a case the answers that the first one got."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._calls: dict[tuple[str, int], Calls] = {}

    def call(self, request: Request, repeat: int) -> Calls:
        key = (digest(request.input), repeat)
        if key not in self._calls:
            self._calls[key] = self._subject.call(request, repeat)
        return self._calls[key]

    def close(self) -> Answer | None:
        return None
