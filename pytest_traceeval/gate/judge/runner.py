"""Running a suite's cases: the subject's processes live here."""

from collections.abc import Sequence
from dataclasses import replace

from ...checks.answers import check_answer
from ...checks.attempts import check_attempts
from ...checks.order import check_order
from ...findings import Finding, Rejected
from ...runs.stored import Stored
from ...subjects.answer import Answer, Subject
from ...subjects.opening import open_subject
from ...subjects.spec import Launch
from ...suites.case import Case
from ...values.text.one_line import printable
from ..branch.second_opinion import JudgeFormer, missed_expectation, second_opinion
from ..cleaning import clean_answer
from ..outputs import launch_of
from ..results import Result
from ..state import OpenSuite
from .called_case import CalledCase, FindCauses, repeat_of, request_of
from .experiments import Experiments
from .judge import check_input, judge_called, judge_skipped, judge_uncalled, judge_unchanged, only_compares
from .live import OtherVersion
from .polluters import find_polluters

_UNKNOWN_KEY = Finding(
    "invalid-case",
    "A key given to --traceeval-order-of is no case that this suite runs.",
    remedy="Correct the key.",
)


class Runner:
    """Runs a suite's cases and returns a Result for each. No process starts before the first case."""

    def __init__(
        self, opened: OpenSuite, find_causes: FindCauses | None = None, former: JudgeFormer | None = None
    ) -> None:
        """`find_causes` and `former` are for a test's check, whose subject cannot be started again."""
        self._judge_former = former or self._run_former
        self.opened = opened
        suite, options = opened.suite, opened.options
        self._launch: Launch | None = None
        self.subject: Subject | None = None
        against = opened.baselines.live
        if opened.spec:
            self._launch = launch_of(suite, opened.spec, options)
            here = opened.spec.runs_in_process(asked=options.in_process, debugging=options.debugging)
            if against and not here:
                self.subject = against.outputs.beside(self._launch, options.session)
            self.subject = self.subject or open_subject(
                self._launch,
                in_process=options.in_process,
                timed=not options.debugging,
                session=options.session,
            )
        self._second_opinion = second_opinion(opened)
        self._only_compares = only_compares(opened)
        self._former: Runner | None = None
        self.other = OtherVersion(opened, against) if against else None
        """What calls a live baseline."""
        self._find_causes = find_causes
        if self._launch and opened.can_call and not options.debugging:
            self._find_causes = Experiments(suite, self._launch, self.close).causes
        self.faults: list[Finding] = []
        """What the subject did wrong that is no one case's finding. It is complete after `close`."""
        self.exception: BaseException | None = None
        """What an in-process subject raised in the last case."""

    def run(self, case: Case, subject: Subject | None = None, attempts: Sequence[Result] = ()) -> Result:
        """Call the subject and judge the case.

        `subject` is for a test's check, which brings its own. `attempts` are the case's earlier results in
        this session, where a plugin runs it again.
        """
        self.exception, subject = None, subject or self.subject
        try:
            if self._second_opinion and self._second_opinion.changes(case):
                return self._second_opinion.run(
                    self.opened, case, subject, attempts, self.run_once, self._judge_former
                )
            result = self.run_once(self.opened, case, subject, attempts, short=self._only_compares)
            if result.outcome != "failed" or result.proposal:
                return self._held_to_commit(case, subject, result)
            return result
        finally:
            self.opened.baselines.approved.forget(case)

    def _held_to_commit(self, case: Case, subject: Subject | None, result: Result) -> Result:
        """Hold a case outside the scope to the expectation that it has in the last commit."""
        opened = self.opened
        if (old := self._as_committed(case)) is None:
            return result
        then, name = self.run_once(opened, old, subject), opened.baselines.committed.name
        leak = missed_expectation(opened.suite, name, old, then, opened.rules.bound(case, name))
        if leak is None:
            return result
        return replace(result, outcome="failed", findings=(*result.findings, leak), proposal=None)

    def _as_committed(self, case: Case) -> Case | None:
        # Any other baseline has the case's old output.
        baselines = self.opened.baselines
        is_asked = self.opened.rules.membership and baselines.against is baselines.approved
        return baselines.committed.with_old_expectation(case) if is_asked and not case.problem else None

    def run_once(
        self,
        opened: OpenSuite,
        case: Case,
        subject: Subject | None,
        attempts: Sequence[Result] = (),
        short: bool = False,
    ) -> Result:
        """Call the subject and judge the case by `opened` alone. With `short`, try `judge_unchanged`."""
        if case.problem:
            return Result(opened.suite.name, case.key, "failed", (case.problem,))
        if case.skip:
            return judge_skipped(opened, case, case.skip)
        findings = check_input(opened, case)
        if findings and any(finding.fails for finding in findings):
            return judge_uncalled(opened, case, findings)
        try:
            calls = None
            if short and subject and not (attempts or findings):
                calls = subject.call(request_of(case), repeat_of(case, opened.repeat))
                if result := judge_unchanged(opened, case, calls):
                    return result
            called = CalledCase(opened, case, subject, opened.repeat, self._find_causes, calls)
            self.exception = called.calls.exception
            if attempts and not any(finding.name == "nondeterminism" for finding in called.findings):
                findings += _against_attempts(attempts, called.stored(raw=False))
            if not self.other:
                return judge_called(called, findings)
            result = judge_called(called, findings + self.other.hidden(called))
            gaps = filter(None, (result.unchecked, self.other.outputs.unwatched))
            return replace(result, unchecked="; ".join(gaps))
        except Rejected as rejected:
            return judge_uncalled(opened, case, [*findings, replace(rejected.finding, fails=True)])

    def calls_once(self, case: Case) -> bool:
        """Whether `run` sends the subject at most one request for this case, with the suite's `repeat`."""
        has_changed = self._second_opinion and self._second_opinion.changes(case)
        return not (case.settle or case.variants or case.repeat or has_changed or self._as_committed(case))

    def run_order_check(self, key: str) -> Result:
        """Run the suite forwards and then backwards, each time in a new process, and compare the answers."""
        name = self.opened.suite.name
        if not self.opened.can_call:
            return Result(name, key, "skipped", reason="there is no subject to call")
        cases = [case for case in self.opened.cases if not case.problem and not case.skip]
        if asked := self.opened.options.order_of:
            cases = [case for case in cases if printable(case.key) in asked]
            if len(cases) < len(set(asked)):
                return Result(name, key, "failed", (_UNKNOWN_KEY,))
        by_key = {case.key: case for case in cases}
        # With `processes`, there may be room for only one copy of the subject.
        self.close()
        try:
            passes = self._one_pass(cases), self._one_pass(cases[::-1])
            found = find_polluters(*passes, lambda keys: self._one_pass([by_key[one] for one in keys]))
            findings = tuple(check_order(*passes, found, f"{self.opened.suite.shown}::{key}"))
        except Rejected as rejected:
            return Result(name, key, "failed", (rejected.finding,))
        return Result(name, key, "failed" if findings else "passed", findings, 2 * len(cases))

    def close(self) -> None:
        """End the subject's processes. A later case starts them again."""
        suite = self.opened.suite
        if self._former:
            self._former.close()
        faults = [one.close() for one in (self.subject, self.other) if one]
        if (fault := next(filter(None, faults), None)) and not self.faults:
            finding = check_answer(fault, suite.shown, suite.project.rootdir)
            self.faults.append(
                replace(finding, remedy="An answer may have gone to the wrong case. Fix the server.")
            )

    def _run_former(self, case: Case) -> Result:
        """Judge the case by calling the subject as the git base's settings describe it."""
        assert self._second_opinion
        former = self._former = self._former or Runner(self._second_opinion.former)
        return former.run_once(former.opened, case, former.subject)

    def _one_pass(self, cases: Sequence[Case]) -> dict[str, Answer]:
        assert self._launch
        suite = self.opened.suite
        subject = open_subject(self._launch, session=self.opened.options.session)
        try:
            return {case.key: clean_answer(suite, subject.call(request_of(case), 1).first) for case in cases}
        finally:
            subject.close()


def _against_attempts(attempts: Sequence[Result], now: Stored) -> list[Finding]:
    return [finding for one in attempts for finding in check_attempts(one.findings, one.stored, now)][:1]
