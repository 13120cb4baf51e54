"""Trying one input with the gate's own checks. A second subject stands in for the stored run."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from ...checks.answers import NAMES, check_answer, describe
from ...checks.bound import Bound
from ...checks.leakage import check_leakage, forbidden
from ...errors import TraceevalError
from ...findings import LEAK, Finding, Rejected
from ...gate.cleaning import has_output
from ...gate.judge.called_case import CalledCase
from ...gate.judge.evidence import with_runs
from ...gate.judge.judge import check_called
from ...gate.judge.live import UNSTABLE, OtherVersion
from ...gate.judge.requests import check_input
from ...gate.judge.runner import Runner
from ...subjects.answer import Answer
from ...suites.case import Case, Raises
from ...suites.reading.listing import FOUND
from ...suites.suite import Evidence
from ...values.canonical import same
from ..inputs.candidate import Candidate
from .examination import Examination, Gap

_ROUNDING = 1e-9
_REFUSALS = ("error", "unsupported")
_FRAME = re.compile(r'File "[^"\n]*", line \d+')
_PARTICULARS = re.compile(r"""\d+|"[^"]*"|'[^']*'""")


def name_of(runner: Runner) -> str:
    """Return the name of the runner's subject."""
    assert runner.opened.spec
    return runner.opened.spec.name


class Examiner:
    """Judges inputs that are not cases, alone or beside another subject."""

    def __init__(self, runner: Runner, other: OtherVersion | None, reducing: Case | None = None) -> None:
        """`reducing` is the suite's case that is being shrunk.

        Its refusals and `preserve` count as in pytest.
        """
        self.runner = runner
        self.other = other
        self.suite = runner.opened.suite
        self._reducing = reducing

    def examine(self, candidate: Candidate, repeat: int) -> Examination:
        """Call the subjects with the input and judge it. Raises TraceevalError if one cannot start."""
        try:
            case = candidate.as_case(self.suite)
            suites = [one.opened for one in (self.runner, self.other) if one]
            faults = [f.message for opened in suites for f in check_input(opened, case) if f.fails]
        except ValueError as error:
            faults = [str(error)]
        if faults:
            return Examination(candidate, gap=Gap("not valid for the suite", faults[0]))
        called = self._call(case, repeat)
        answer = called.answer
        examined = Examination(candidate, called=called)
        refusal = (
            check_answer(answer, self.suite.shown, self.suite.project.rootdir)
            if answer.status in _REFUSALS
            else None
        )
        found: list[Finding] = []
        # If the subject crashes or varies, a difference from the other one adds nothing.
        steady = not any(finding.fails and finding != refusal for finding in called.findings)
        theirs = None
        try:
            examined = replace(examined, outside=not self._in_scope(case), bound=self._bound(case))
            if self.other:
                theirs, examined = self._ask_other(self.other, case, called, examined, called.repeat)
        except Rejected as rejected:
            examined = replace(examined, gap=Gap("not placed by the scope", rejected.finding.message))
        if theirs and steady and examined.bound:
            found += self._leaks(examined.bound, theirs, called)
        if refusal and not has_output(self.suite, answer) and self._counts_as_fault(examined, theirs):
            found.append(refusal)
        checked = check_called(called, partial(self._evidence_for_kind, theirs if steady else None))
        found += [finding for finding in checked.findings if finding.fails and finding != refusal]
        if refusal and not found:
            both = theirs and theirs.answer.status != "output"
            who = "both subjects" if both else name_of(self.runner)
            return replace(examined, gap=Gap(f"refused by {who}", f"it {describe(answer)}"))
        return self._concluded(examined, found)

    def _call(self, case: Case, repeat: int) -> CalledCase:
        try:
            called = CalledCase(self.runner.opened, case, self.runner.subject, repeat)
        except Rejected as rejected:
            raise self._cannot_call(rejected.finding) from None
        if called.answer.status == "unstarted":
            message = f"{self.suite.shown}: the subject {name_of(self.runner)} {describe(called.answer)}"
            raise TraceevalError("\n".join([message, *called.answer.trace.splitlines()[-10:]]))
        return called

    def _call_other(self, case: Case, repeat: int) -> CalledCase | Gap:
        assert self.other
        try:
            return self.other.call(case, repeat)
        except Rejected as rejected:
            if rejected.finding.name != UNSTABLE:
                raise self._cannot_call(rejected.finding) from None
            return Gap(f"not answered steadily by {self.other.name}", rejected.finding.message)

    def _cannot_call(self, finding: Finding) -> TraceevalError:
        return TraceevalError("\n".join([f"{self.suite.shown}: {finding.message}", *finding.details]))

    def _in_scope(self, case: Case) -> bool:
        return self.runner.opened.rules.in_scope(case, None)

    def _bound(self, case: Case) -> Bound | None:
        if self.other is None:
            return None
        rules, run = self.runner.opened.rules, self.other.name
        preserved = [bound for bound, _ in rules.preserving(self._reducing)] if self._reducing else []
        if preserved:
            return replace(preserved[0], run=run)
        if rules.scope is None:
            return Bound(run, "in no scope", f"say what may change in a [scope] in {self.suite.shown}")
        bound = rules.bound(case, run)
        # An explanation covers one output of one stored case.
        return bound and replace(bound, explained=None)

    def _ask_other(
        self, other: OtherVersion, case: Case, called: CalledCase, examined: Examination, repeat: int
    ) -> tuple[CalledCase | None, Examination]:
        """Call the other subject. Return its calls if they can be compared, and the updated examination."""
        theirs, name = self._call_other(case, 1), other.name
        if isinstance(theirs, Gap):
            return None, replace(examined, gap=theirs)
        answer, refused = theirs.answer, called.answer.status in _REFUSALS
        if answer.status == "unsupported" and refused:
            return theirs, examined
        if answer.status not in ("output", "error"):
            return None, replace(examined, gap=Gap(f"not answered by {name}", f"it {describe(answer)}"))
        differs = answer.status != called.answer.status or not same(answer.output, called.answer.output)
        if differs and repeat > 1 and examined.bound and self._leaks(examined.bound, theirs, called):
            theirs = self._call_other(case, repeat)
            if isinstance(theirs, Gap):
                return None, replace(examined, gap=theirs)
        return theirs, replace(examined, reference=theirs)

    def _leaks(self, bound: Bound, theirs: CalledCase, called: CalledCase) -> list[Finding]:
        # Two refusals count as the same, unless the suite compares the messages of errors.
        pair = theirs.answer, called.answer
        if all(one.status in _REFUSALS for one in pair) and not all(
            has_output(self.suite, one) for one in pair
        ):
            return []
        leaks = check_leakage(bound, theirs.stored(raw=False), called.stored(raw=False), self.suite.noise)
        refusals = tuple(
            f"{name} {describe(one.answer)}".partition("\n")[0]
            for name, one in ((name_of(self.runner), called), (bound.run, theirs))
            if one.answer.status != "output"
        )
        remedy = f"Fix the change, or {bound.widen}."
        return [replace(leak, details=leak.details + refusals, remedy=remedy) for leak in leaks if leak.fails]

    def _counts_as_fault(self, examined: Examination, theirs: CalledCase | None) -> bool:
        """Whether the subject's refusal is a find of its own. Outside the scope it is a leak."""
        if self._reducing:
            return not isinstance(self._reducing.expectation, Raises)
        answered = theirs is not None and theirs.answer.status == "output"
        return answered and examined.bound is None and not self._refusing_is_meant

    @cached_property
    def _refusing_is_meant(self) -> bool:
        """Whether the suite shows that the change in hand includes refusing some inputs."""
        cases = (case for case in self.runner.opened.cases if isinstance(case.expectation, Raises))
        for case in cases:
            try:
                if not case.key.startswith(f"{FOUND}/") and self._in_scope(case) and self._is_answered(case):
                    return True
            except Rejected:
                continue
        return False

    def _is_answered(self, case: Case) -> bool:
        theirs = self.other and self._call_other(case, 1)
        return isinstance(theirs, CalledCase) and theirs.answer.status == "output"

    def _evidence_for_kind(self, theirs: CalledCase | None, evidence: Evidence) -> list[Evidence]:
        """Return the evidence for the kind's checks: the output alone, and beside the other subject's."""
        if self.other and theirs and self.suite.kind.checks:
            beside = with_runs(evidence, (self.other.name, theirs.stored(raw=False)), {})
            if beside.baseline and not same(beside.baseline.output, evidence.output):
                return [evidence, beside]
        return [evidence]

    def _concluded(self, examined: Examination, found: Sequence[Finding]) -> Examination:
        failing = tuple(finding for finding in found if finding.fails and finding.name != "invalid-case")
        invalid = [finding for finding in found if finding.name == "invalid-case"]
        if invalid and not failing:
            return replace(examined, gap=Gap("not valid for the suite", invalid[0].message))
        marks = {finding.name: _mark(finding.name, examined) for finding in failing}
        return replace(examined, findings=failing, marks=marks, usable=True)


def _mark(name: str, examined: Examination) -> Hashable:
    """Return what a smaller input must keep, so that shrinking ends at neither another error nor rounding."""
    assert examined.called
    answer, reference = examined.called.answer, examined.reference and examined.reference.answer
    if name == LEAK and reference and examined.bound:
        if answer.status == reference.status == "output":
            differences = forbidden(reference.output, answer.output, examined.bound)
            # Near zero, a rounding error is small in absolute terms but not in relative ones.
            real = [one for one in differences if not one.is_tiny]
            return bool(real), any(one.gap > _ROUNDING for one in real)
        return _refusal(answer), _refusal(reference)
    return _refusal(answer) if name == NAMES.get(answer.status) else None


def _refusal(answer: Answer) -> Hashable:
    if answer.status not in _REFUSALS:
        return answer.status
    where = _FRAME.findall(answer.trace)[-1:] or [_PARTICULARS.sub("", answer.message)]
    return answer.status, answer.classes, where[0]
