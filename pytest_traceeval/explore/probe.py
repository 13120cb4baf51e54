"""Judging a specimen with the gate's own checks. A second subject stands in for the stored run."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ..checks.answers import NAMES, check_answer, describe
from ..checks.leakage import Bound, check_leakage, forbidden
from ..errors import TraceevalError
from ..findings import LEAK, Finding, Rejected
from ..gate.cleaning import has_output
from ..gate.evidence import findings_of, observe, with_runs
from ..gate.gate import Gate
from ..gate.trial import Trial
from ..subjects.answer import Answer
from ..suites.case import Case, Raises
from ..suites.kind import Evidence
from ..suites.listing import FOUND
from ..values.canonical import same
from ..values.explain import TINY
from .specimen import Specimen
from .verdict import Gap, Verdict

_REFUSALS = ("error", "unsupported")
_FRAME = re.compile(r'File ".*", line \d+')
_PARTICULARS = re.compile(r"""\d+|"[^"]*"|'[^']*'""")


def name_of(gate: Gate) -> str:
    assert gate.spec
    return gate.spec.name


class Probe:
    def __init__(self, gate: Gate, other: Gate | None, reducing: Case | None = None) -> None:
        """`reducing` is a case of the suite. For it, a refusal and `preserve` count as in pytest."""
        self.gate = gate
        self.other = other
        self.suite = gate.suite
        self._reducing = reducing

    def examine(self, specimen: Specimen, repeat: int) -> Verdict:
        """Raises TraceevalError where a subject cannot be started."""
        try:
            case = specimen.as_case(self.suite)
            faults = [finding.message for finding in self._check_input(case) if finding.fails]
        except ValueError as error:
            faults = [str(error)]
        if faults:
            return Verdict(specimen, gap=Gap("not valid for the suite", faults[0]))
        repeat = min(repeat, case.repeat or repeat)
        trial = self._try(self.gate, case, repeat)
        answer = trial.answer
        verdict = Verdict(specimen, trial=trial)
        refusal = (
            check_answer(answer, self.suite.shown, self.suite.project.rootdir)
            if answer.status in _REFUSALS
            else None
        )
        found = [finding for finding in trial.check_calls() if finding.fails and finding != refusal]
        # What a subject that crashes or varies differs in says nothing more.
        steady, rival = not found, None
        try:
            verdict = replace(verdict, outside=not self._in_scope(case), bound=self._bound(case))
            if self.other:
                rival, verdict = self._consult(self.other, case, trial, verdict, repeat)
        except Rejected as rejected:
            verdict = replace(verdict, gap=Gap("not placed by the scope", rejected.finding.message))
        if rival and steady and verdict.bound:
            found += self._leaks(verdict.bound, rival, trial)
        if refusal and not has_output(self.suite, answer) and self._counts_as_fault(verdict, rival):
            found.append(refusal)
        if answer.status == "output":
            found += self._check_output(case, trial, rival if steady else None)
        elif refusal and not found:
            both = rival and rival.answer.status != "output"
            who = "both subjects" if both else name_of(self.gate)
            return replace(verdict, gap=Gap(f"refused by {who}", f"it {describe(answer)}"))
        return self._concluded(verdict, found)

    def _check_input(self, case: Case) -> Iterator[Finding]:
        specs = [gate.spec for gate in (self.gate, self.other) if gate and gate.spec]
        if any(spec.io == "text" for spec in specs) and not isinstance(case.input, str):
            raise ValueError('with io = "text" the input must be a string')
        if check := self.suite.kind.check_input:
            yield from findings_of("check_input", check, self.suite, case)

    def _try(self, gate: Gate, case: Case, repeat: int) -> Trial:
        try:
            trial = Trial(self.suite, case, gate.subject, repeat)
        except Rejected as rejected:
            raise TraceevalError("\n".join([rejected.finding.message, *rejected.finding.details])) from None
        if trial.answer.status == "unstarted":
            message = f"{self.suite.shown}: the subject {name_of(gate)} {describe(trial.answer)}"
            raise TraceevalError("\n".join([message, *trial.answer.trace.splitlines()[-10:]]))
        return trial

    def _in_scope(self, case: Case) -> bool:
        return self.gate.history.in_scope(case, None)

    def _bound(self, case: Case) -> Bound | None:
        if self.other is None:
            return None
        history, run = self.gate.history, name_of(self.other)
        preserved = [bound for bound, _ in history.preserving(self._reducing)] if self._reducing else []
        if preserved:
            return replace(preserved[0], run=run)
        if history.scope is None:
            return Bound(run, "in no scope", f"say what may change in a [scope] in {self.suite.shown}")
        bound = history.bound(case, run)
        # An explanation covers one output of one stored case.
        return bound and replace(bound, explained=None)

    def _consult(
        self, other: Gate, case: Case, trial: Trial, verdict: Verdict, repeat: int
    ) -> tuple[Trial | None, Verdict]:
        """The other subject's trial, if its answer is one to go by."""
        rival, name = self._try(other, case, 1), name_of(other)
        answer, refused = rival.answer, trial.answer.status in _REFUSALS
        if answer.status == "unsupported" and refused:
            return rival, verdict
        if answer.status not in ("output", "error"):
            return None, replace(verdict, gap=Gap(f"not answered by {name}", f"it {describe(answer)}"))
        differs = answer.status != trial.answer.status or not same(answer.output, trial.answer.output)
        if differs and repeat > 1 and verdict.bound and self._leaks(verdict.bound, rival, trial):
            rival = self._try(other, case, repeat)
            if varied := [f for f in rival.check_calls() if f.name == "nondeterminism"]:
                return None, replace(verdict, gap=Gap(f"not answered steadily by {name}", varied[0].message))
        return rival, replace(verdict, reference=rival)

    def _leaks(self, bound: Bound, rival: Trial, trial: Trial) -> list[Finding]:
        # That both refuse is no difference, unless the suite holds errors to their words.
        pair = rival.answer, trial.answer
        if all(one.status in _REFUSALS for one in pair) and not all(
            has_output(self.suite, one) for one in pair
        ):
            return []
        leaks = check_leakage(bound, rival.entry(raw=False), trial.entry(raw=False), self.suite.noise)
        refusals = tuple(
            f"{name} {describe(one.answer)}".partition("\n")[0]
            for name, one in ((name_of(self.gate), trial), (bound.run, rival))
            if one.answer.status != "output"
        )
        remedy = f"Fix the change, or {bound.widen}."
        return [replace(leak, details=leak.details + refusals, remedy=remedy) for leak in leaks if leak.fails]

    def _counts_as_fault(self, verdict: Verdict, rival: Trial | None) -> bool:
        """Whether the subject's refusal is a find of its own. Outside the scope it is a leak."""
        if self._reducing:
            return not isinstance(self._reducing.expectation, Raises)
        answered = rival is not None and rival.answer.status == "output"
        return answered and verdict.bound is None and not self._refusing_is_meant

    @cached_property
    def _refusing_is_meant(self) -> bool:
        """Whether the suite shows that the change in hand includes refusing some inputs."""
        cases = (case for case in self.gate.catalog if isinstance(case.expectation, Raises))
        for case in cases:
            try:
                if not case.key.startswith(f"{FOUND}/") and self._in_scope(case) and self._is_answered(case):
                    return True
            except Rejected:
                continue
        return False

    def _is_answered(self, case: Case) -> bool:
        return self.other is not None and self._try(self.other, case, 1).answer.status == "output"

    def _check_output(self, case: Case, trial: Trial, rival: Trial | None) -> list[Finding]:
        found: list[Finding] = []
        evidence: Evidence | None = None
        try:
            evidence, _ = observe(self.suite, case, trial.answer.output)
            # Alone, as a new case is judged; then beside a baseline, which some checks need.
            views = [evidence]
            if self.other and rival and self.suite.kind.checks:
                beside = with_runs(evidence, (name_of(self.other), rival.entry(raw=False)), {})
                if beside.baseline and not same(beside.baseline.output, evidence.output):
                    views.append(beside)
            for view in views:
                known = {finding.name for finding in found if finding.fails}
                for check in self.suite.kind.checks:
                    found += [f for f in findings_of("check", check, view) if f.name not in known]
        except Rejected as rejected:
            found.append(rejected.finding)
        assert self.gate.spec
        return [*found, *trial.check_further_calls(evidence, self.gate.spec.io == "text")]

    def _concluded(self, verdict: Verdict, found: Sequence[Finding]) -> Verdict:
        failing = tuple(finding for finding in found if finding.fails and finding.name != "invalid-case")
        invalid = [finding for finding in found if finding.name == "invalid-case"]
        if invalid and not failing:
            return replace(verdict, gap=Gap("not valid for the suite", invalid[0].message))
        marks = {finding.name: _mark(finding.name, verdict) for finding in failing}
        return replace(verdict, findings=failing, marks=marks, usable=True)


def _mark(name: str, verdict: Verdict) -> Hashable:
    """Keeps shrinking from sliding off to another error, or from a real difference to rounding."""
    assert verdict.trial
    answer, reference = verdict.trial.answer, verdict.reference and verdict.reference.answer
    if name == LEAK and reference and verdict.bound:
        if answer.status == reference.status == "output":
            differences = forbidden(reference.output, answer.output, verdict.bound)
            return any(difference.gap >= TINY for difference in differences)
        return _refusal(answer), _refusal(reference)
    return _refusal(answer) if name == NAMES.get(answer.status) else None


def _refusal(answer: Answer) -> Hashable:
    if answer.status not in _REFUSALS:
        return answer.status
    where = _FRAME.findall(answer.trace)[-1:] or [_PARTICULARS.sub("", answer.message)]
    return answer.status, answer.classes, where[0]
