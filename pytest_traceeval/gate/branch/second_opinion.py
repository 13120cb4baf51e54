"""Judging a branch's outputs by the base's settings and case fields too, to see what new ones hide."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from ...checks.answers import describe
from ...checks.approved import check_approved
from ...checks.leakage import NEVER
from ...checks.noise import sift
from ...errors import TraceevalError
from ...findings import LEAK, WEAKENED, Finding, Rejected
from ...runs.stored import Stored
from ...subjects.answer import Answer, Calls, Request, Subject
from ...suites.case import Case
from ...suites.cases import Cases
from ...suites.suite import Suite
from ...values.canonical import Json, digest, same
from ...values.diff.differences import Difference, diff
from ...values.diff.explain import explain
from ...values.paths import Location
from ..cleaning import clean, clean_stored
from ..judge.outcome import is_excused, is_wanted
from ..results import Result
from ..state import OpenSuite
from .base_settings import Changes, Earlier
from .git_base import GitBase

Judge = Callable[[OpenSuite, Case, Subject | None, Sequence[Result]], Result]
JudgeFormer = Callable[[Case], Result]
"""Judges a case by calling the base's subject."""
_GONE = f"The subject {describe(Answer('unstarted'))}".strip()
_ELSEWHERE = (
    "If it hides nothing on your machine, download what --traceeval-pending DIR writes here, and run "
    "`traceeval review --from DIR --weakened`."
)
_OPENED: WeakKeyDictionary[OpenSuite, "SecondOpinion"] = WeakKeyDictionary()


def second_opinion(opened: OpenSuite) -> "SecondOpinion | None":
    """Return the suite's terms at the base, or None where the session is not under the git gate."""
    if not isinstance(opened.baselines.against, GitBase):
        return None
    if opened not in _OPENED:
        _OPENED[opened] = SecondOpinion(opened)
    return _OPENED[opened]


class SecondOpinion:
    """Judges a suite's cases on today's terms, and again on the base's where those differ."""

    def __init__(self, opened: OpenSuite) -> None:
        assert isinstance(opened.baselines.against, GitBase)
        self._against = opened.baselines.against
        self._cases, self._store, self._options = opened.cases, opened.store, opened.options
        self._calls_a_program = opened.can_call
        self.unapproved: list[Json] = []
        """The ledger records that would approve the suite's own findings. A case's is in its result."""

    @cached_property
    def earlier(self) -> Earlier:
        """The settings and the case fields at the base."""
        return Earlier(self._against.base, self._cases, self._against.tags)

    @cached_property
    def then(self) -> OpenSuite:
        """The suite, opened with the base's settings. Raises TraceevalError where they cannot be used."""
        return self._open(self.earlier.suite)

    @cached_property
    def former(self) -> OpenSuite:
        """The same, with the base's subject in the place of today's."""
        suite, spec = self.earlier.suite, self.earlier.subject
        assert spec
        return self._open(replace(suite, subjects={**suite.subjects, spec.name: spec}))

    def _open(self, suite: Suite) -> OpenSuite:
        options = replace(self._options, update=None, ignore_xfail=False)
        then = OpenSuite(suite, options, _SameCases(suite, self._cases), self._store)
        # Today's approved outputs were cleaned by today's settings, and today's judgement has checked them.
        then.rules.binds_approved = False
        return then

    def changes(self, case: Case) -> Changes:
        """Return the terms of the case that are not the base's. With none, one judgement is enough."""
        try:
            return {} if case.problem else self.earlier.changes(case) | self.earlier.subject_changes(case)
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
        """Give the case's result, which has `checks-weakened` where it would fail on the base's terms."""
        subject = subject and _Remembering(subject)
        result = judge(opened, case, subject, attempts)
        if result.outcome == "failed" and not all(f.traits.approvable for f in result.findings if f.fails):
            return result
        changes, unchecked = self.earlier.changes(case), None
        try:
            old = self.earlier.case(case)
            then = judge(self.then, old, subject, ())
            hidden = self._hidden(old, result, then)
            is_compared = case.expectation or opened.rules.needs_approval(case)
            if case.skip or case.xfail or not is_compared:
                unchecked = then.stored
            if more := self._hidden_by_subject(case, old, result, judge_former, hidden):
                changes, hidden = changes | self.earlier.subject_changes(case), hidden + more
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
            remedy = f"Fix the change, or merge the new terms in a pull request of their own first. {NEVER}"
            found, record = [replace(finding, fails=True, remedy=remedy), *leaks], None
        outcome = "failed" if found[0].fails else result.outcome
        return replace(result, outcome=outcome, findings=(*result.findings, *found), weakened=record)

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

        `unchecked` is an output that today's terms hold to nothing. An approval is then of that output alone.
        """
        names = sorted({finding.name for finding in hidden})
        output = None
        if unchecked and "nondeterminism" not in names:
            output = unchecked.failure or clean_stored(self._cases.suite, unchecked).output_hash
        terms = ", ".join(f"`{name.removeprefix('case.')}`" for name in changes)
        message = (
            f"{what} fails on the terms of {self._against.name}. The branch's change of {terms} hides that:"
        )
        remedy = f"Undo that, or approve it with a reason: {self._against.update_command}"
        finding = Finding(
            WEAKENED,
            message,
            tuple(line for one in hidden for line in (f"{one.name}: {one.message}", *one.details)),
            f"{remedy}\n{_ELSEWHERE}" if os.environ.get("CI") else remedy,
            tuple(path for one in hidden for path in one.paths),
        )
        if self._is_approved(key, changes, names, output) or self._is_reverted(key, changes, case):
            return finding.as_note(), None
        record: dict[str, Json] = {"case": key, "by": changes, "hides": names}
        record |= {"output": output} if output else {}
        self.unapproved += [] if case else [record]
        return finding.as_note() if self._options.update == "all" else finding, record

    def _hidden_by_subject(
        self, case: Case, old: Case, today: Result, judge_former: JudgeFormer, known: Sequence[Finding]
    ) -> list[Finding]:
        """How the base's subject fails with today's code, beyond what is `known`."""
        if not self.earlier.subject_changes(case):
            return []
        held = self._against.find(case)
        if held and held.input_hash != case.input_hash:
            return []
        former = judge_former(old)
        # If it has been renamed or removed, another program may take its place. Recorded outputs may not.
        if self._calls_a_program and any(one.message.startswith(_GONE) for one in former.findings):
            return []
        return [finding for finding in self._hidden(old, today, former) if finding not in known]

    def _hidden(self, old: Case, today: Result, then: Result) -> list[Finding]:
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
        """How the output, as the base's settings see it, has changed without any approval showing that."""
        suite = self.then.suite
        held = self.then.baselines.against.find(old)
        approved = self.then.baselines.approved.as_stored(old) or held
        proposal = today.proposal
        # Today's output stands in only if it is being approved, or the case fails until it is.
        if proposal and (today.outcome == "failed" or is_wanted(proposal, self._options)):
            keeps_old_output = proposal.first and proposal.before is not None
            if today.stored and not keeps_old_output:
                approved = replace(today.stored, raw=None)
        if approved is None or not self.then.rules.needs_approval(old):
            return []
        approved = clean_stored(suite, approved).facing(output)
        findings = [finding for finding in check_approved(approved, output, suite.noise) if finding.fails]
        today_passes = today.outcome == "passed" or today.proposal
        if not today_passes or output.failure or output.input_hash != approved.input_hash:
            return findings
        # The approved output may have been stored under a new `ignore` or `scrub`. It then lacks some
        # values, and those hide a change only if they are not what they were at the base.
        if not findings or held is None or same(clean(suite, approved.output), output.output):
            return []
        changed, _ = sift(diff(held.facing(output).output, output.output), suite.noise, self._against.name)
        hidden = _overlapping(changed, diff(approved.output, output.output))
        if not hidden:
            return []
        told = explain(hidden)
        message = f"The output differs from {self._against.name} {told.extent}:"
        return [Finding("unapproved-change", message, told.details, paths=told.paths)]

    def _is_approved(self, key: str, changes: Changes, names: Sequence[str], output: str | None) -> bool:
        """Without an `output`, the approval is of the terms alone: an ignored value may differ each time."""
        return any(
            all(record["by"].get(name) == hashes for name, hashes in changes.items())
            and (LEAK in record["hides"] or LEAK not in names)
            and (output is None or record.get("output", output) == output)
            for record in self._records.get(key, ())
        )

    @cached_property
    def _records(self) -> dict[str, list[Json]]:
        records: dict[str, list[Json]] = {}
        with suppress(Rejected):
            for entry in self._against.history.added:
                for record in entry.get("weakened", ()):
                    records.setdefault(record["case"], []).append(record)
        return records

    def _is_reverted(self, key: str, changes: Changes, case: Case | None) -> bool:
        """Whether the terms that the branch changes came with an approval that it undoes."""
        backwards = {term: hashes[::-1] for term, hashes in changes.items()}
        for entry in self._against.history.undone.values():
            if any(one["case"] == key and one["by"] == backwards for one in entry.get("weakened", ())):
                return True
        for before, after in self._around_undone:
            if case and after.changes(case) and before.had(case) and not before.changes(case):
                return True
            if key in after.dropped and key not in before.dropped:
                return True
        return False

    @cached_property
    def _around_undone(self) -> list[list[Earlier]]:
        """The terms just before and just after each approval that the branch undoes."""
        against = self._against
        pairs = filter(None, map(against.base.around, against.history.undone))
        return [[Earlier(base, self._cases, against.tags) for base in pair] for pair in pairs]


def unusable(error: TraceevalError) -> Finding:
    """Return what stands for a verdict where the base's settings cannot be applied today."""
    return Finding("invalid-case", f"The base's settings cannot be used to judge it: {error}")


def _overlapping(differences: Sequence[Difference], others: Sequence[Difference]) -> list[Difference]:
    """Those differences that lie at, within or around any of the others. All lead to the same output."""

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
        self._cases = cases

    def __iter__(self) -> Iterator[Case]:
        return iter(self._cases)

    def is_gone(self, key: str) -> bool:
        return self._cases.is_gone(key)


class _Remembering:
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
