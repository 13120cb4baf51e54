"""The gate of one suite."""

from collections.abc import Sequence
from dataclasses import replace

from ..checks.answers import check_answer
from ..checks.determinism import ONE_CALL, ONE_PROCESS
from ..checks.order import check_order
from ..checks.xfail import conclude
from ..findings import Finding, Rejected
from ..runs.store import Store
from ..runs.stored import Stored
from ..subjects.answer import Answer, Subject
from ..subjects.opening import open_subject
from ..subjects.spec import Launch
from ..suites.case import Case, Xfail
from ..suites.catalog import Catalog
from ..suites.kind import Evidence
from ..suites.suite import Suite
from ..values.canonical import Json, same
from .cleaning import clean_answer
from .comparison import compare, compare_skipped
from .eligibility import as_approved, as_withheld, is_eligible, is_wanted
from .evidence import findings_of, observe, picture_text, with_runs
from .history import History
from .options import Options
from .result import Result
from .trial import Trial, request_of


def open_store(suite: Suite) -> Store:
    return Store(
        suite.project.snapshots / suite.name, suite.path, suite.project.rootdir, suite.limits.nesting
    )


class Gate:
    def __init__(self, suite: Suite, options: Options, catalog: Catalog | None = None) -> None:
        """Raises TraceevalError where the suite cannot be run so. No process starts before the first case."""
        self.suite = suite
        self.options = options
        self.catalog = catalog or Catalog(suite)
        self.store = open_store(suite)
        self.recovered = self.store.recover()
        self.history = History(self.catalog, self.store, options)
        self.repeat = options.repeat or suite.repeat
        self.spec = suite.subjects.get(options.subject or suite.subject or "")
        self._launch: Launch | None = None
        self.subject: Subject | None = None
        if self.spec:
            self._launch = Launch(self.spec, suite.imports, suite.timeout, suite.limits, options.at_once)
            self.subject = open_subject(
                self._launch,
                in_process=options.in_process,
                timed=not options.debugging,
                session=options.session,
            )
        self.faults: list[Finding] = []
        """What the subject did wrong that is no one case's finding. Complete once the gate is closed."""
        self.exception: BaseException | None = None
        """What an in-process subject raised in the last case."""

    @property
    def is_chosen(self) -> bool:
        """False where the session asks for a subject that this suite does not have."""
        return self.options.subject is None or self.options.subject in self.suite.subjects

    @property
    def can_call(self) -> bool:
        """Whether there is a program to give new inputs to."""
        return self.spec is not None and not self.spec.outputs

    def run(self, case: Case, subject: Subject | None = None) -> Result:
        """`subject` is for a case that brings its own, as a test's check does."""
        self.exception = None
        if case.problem:
            return self._failed(case.key, [case.problem])
        if case.skip:
            return self.skipped(case, case.skip)
        suite = self.suite
        findings = self._check_input(case)
        try:
            if not any(finding.fails for finding in findings):
                return self._judge(
                    case, Trial(suite, case, subject or self.subject, self._repeat(case)), findings
                )
        except Rejected as rejected:
            findings.append(replace(rejected.finding, fails=True))
            if rejected.finding.name == "build-failed":
                return self._failed(case.key, findings)
        failure = next(finding.name for finding in findings if finding.fails)
        findings += compare(self.history, case, Stored(case.key, case.input_hash, None, failure)).findings
        xfail = self._xfail(case)
        return Result(suite.name, case.key, *conclude(xfail, findings), reason=xfail.reason if xfail else "")

    def skipped(self, case: Case, reason: str) -> Result:
        findings = [] if case.problem else compare_skipped(self.history, case)
        return (
            self._failed(case.key, findings)
            if findings
            else Result(self.suite.name, case.key, "skipped", reason=reason)
        )

    def run_order_check(self, key: str) -> Result:
        if not self.can_call:
            return Result(self.suite.name, key, "skipped", reason="there is no subject to call")
        cases = [case for case in self.catalog if not case.problem and not case.skip]
        # With `processes`, there may be room for only one copy of the subject.
        self.close()
        try:
            findings = tuple(check_order(self._one_pass(cases), self._one_pass(cases[::-1])))
        except Rejected as rejected:
            return self._failed(key, [rejected.finding])
        return Result(self.suite.name, key, "failed" if findings else "passed", findings, 2 * len(cases))

    def close(self) -> None:
        if self.subject and (fault := self.subject.close()) and not self.faults:
            finding = check_answer(fault, self.suite.shown, self.suite.project.rootdir)
            self.faults.append(
                replace(finding, remedy="An answer may have gone to the wrong case. Fix the server.")
            )

    def _repeat(self, case: Case) -> int:
        return min(self.repeat, case.repeat or self.repeat)

    def _one_pass(self, cases: Sequence[Case]) -> dict[str, Answer]:
        assert self._launch
        subject = open_subject(self._launch, session=self.options.session)
        try:
            return {
                case.key: clean_answer(self.suite, subject.call(request_of(case), 1).first) for case in cases
            }
        finally:
            subject.close()

    def _check_input(self, case: Case) -> list[Finding]:
        if self.spec and self.spec.io == "text" and not isinstance(case.input, str):
            message = (
                f'{self.suite.project.show(case.file)}:{case.line}: with io = "text" the input must be a '
                "string"
            )
            return [
                Finding("invalid-case", message, remedy='Make it one, or set input = "$text" in [fields].')
            ]
        check = self.suite.kind.check_input
        return findings_of("check_input", check, self.suite, case) if check else []

    def _judge(self, case: Case, trial: Trial, findings: list[Finding]) -> Result:
        options, kind = self.options, self.suite.kind
        self.exception = trial.calls.exception
        entry = trial.entry(raw=options.freeze is not None)
        findings += trial.check_calls()
        evidence: Evidence | None = None
        places: dict[str, Json] = {}
        if trial.answer.status == "output":
            try:
                evidence, places = observe(self.suite, case, entry.output)
                if kind.checks or kind.metrics:
                    evidence = self._with_runs(evidence)
                for check in kind.checks:
                    findings += findings_of("check", check, evidence)
            except Rejected as rejected:
                findings.append(rejected.finding)
        if self.spec and self.can_call and (case.settle or case.variants):
            findings += trial.check_further_calls(evidence, self.spec.io == "text")
        comparison = compare(self.history, case, entry)
        findings += [finding for finding in comparison.findings if finding not in findings]
        proposal, xfail = comparison.proposal, self._xfail(case)
        if proposal and not is_eligible(proposal, findings, case.xfail):
            findings, proposal = as_withheld(findings), None
        if proposal and xfail and not any(f.fails for f in as_approved(findings)):
            # Approved, it would pass, which an xfail must not.
            findings, proposal = as_approved(findings) if options.update else findings, None
        if proposal and is_wanted(proposal, options):
            findings = as_approved(findings)
        outcome, concluded = conclude(xfail, findings)
        failed = outcome == "failed"
        wanted = failed or proposal or options.freeze or (findings and options.keep_outputs)
        if evidence and failed and not (kind.checks or kind.metrics):
            evidence = self._with_runs_if_readable(evidence)
        return Result(
            self.suite.name,
            case.key,
            outcome,
            concluded,
            reason=xfail.reason if xfail else "",
            calls=sum(map(len, trial.calls.processes)) if self.can_call else 0,
            unchecked=self._unchecked(case),
            metrics=evidence.metrics if evidence else {},
            places=places,
            controls=_beside(evidence) if evidence else {},
            printed=trial.calls.printed if failed else "",
            picture=picture_text(evidence) if evidence and failed else "",
            entry=entry if wanted else None,
            proposal=proposal,
        )

    def _with_runs(self, evidence: Evidence) -> Evidence:
        case = evidence.case
        frozen = {run: self.history.find(run, case) for run in self.store.frozen_names}
        return with_runs(evidence, self.history.baseline(case), frozen)

    def _with_runs_if_readable(self, evidence: Evidence) -> Evidence:
        """Where controls are only shown. A fault in them is reported by whoever depends on them."""
        try:
            return self._with_runs(evidence)
        except Rejected:
            return evidence

    def _unchecked(self, case: Case) -> str:
        if self.spec is None:
            return ""
        if self.spec.outputs:
            further = ", nor were settle and variants" if case.settle or case.variants else ""
            return f"determinism not checked{further}: the outputs are recorded"
        if (repeat := self._repeat(case)) == 1:
            return ONE_CALL
        alone = (repeat == 2 or self.spec.processes == 1) and not self.spec.command
        if alone or (self.options.in_process and self.spec.python):
            return ONE_PROCESS
        return ""

    def _xfail(self, case: Case) -> Xfail | None:
        return None if self.options.ignore_xfail else case.xfail

    def _failed(self, key: str, findings: Sequence[Finding]) -> Result:
        return Result(self.suite.name, key, "failed", tuple(findings))


def _beside(evidence: Evidence) -> dict[str, Json]:
    return {
        control.run: {"same": same(control.output, evidence.output), "metrics": dict(control.metrics)}
        for control in evidence.controls
    }
