"""Running a suite's cases: the subject's processes live here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...findings import Finding, Rejected
from ...subjects.answer import Answer, Calls, Subject
from ...subjects.opening import open_subject
from ...subjects.spec import Launch
from ...suites.case import Case
from ..outputs import launch_of
from ..results import Result
from ..state import OpenSuite
from .requests import check_input, repeat_of, request_of
from .unchanged import judge_unchanged, only_compares

# A session in which nothing has changed needs none of the judge, so that is imported where it is used.
if TYPE_CHECKING:
    from ..branch.second_opinion import JudgeFormer, SecondOpinion
    from .called_case import FindCauses
    from .causes.experiments import Experiments
    from .live import OtherVersion


class Runner:
    """Runs a suite's cases and returns a Result for each. No process starts before the first case."""

    def __init__(
        self, opened: OpenSuite, find_causes: "FindCauses | None" = None, former: "JudgeFormer | None" = None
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
        self._second_opinion: SecondOpinion | None = None
        if base := opened.baselines.git_base:
            from ..branch import second_opinion

            self._second_opinion = second_opinion.SecondOpinion(opened, base)
        self._only_compares = only_compares(opened)
        self._former: Runner | None = None
        self.other: OtherVersion | None = None
        """What calls a live baseline."""
        if against:
            from . import live

            self.other = live.OtherVersion(opened, against)
        self._experiments: Experiments | None = None
        self._find_causes = find_causes
        if self._launch and opened.can_call and not options.debugging:
            self._find_causes = self._causes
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
        from ..branch.second_opinion import missed_expectation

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
        findings = [] if case.skip else check_input(opened, case)
        try:
            calls = None
            if short and subject and not (attempts or findings or case.skip):
                calls = subject.call(request_of(case), repeat_of(case, opened.repeat))
                if result := judge_unchanged(opened, case, calls):
                    return result
            return self._judge(opened, case, subject, attempts, findings, calls)
        except Rejected as rejected:
            from .judge import judge_uncalled

            return judge_uncalled(opened, case, [*findings, replace(rejected.finding, fails=True)])

    def _judge(
        self,
        opened: OpenSuite,
        case: Case,
        subject: Subject | None,
        attempts: Sequence[Result],
        findings: list[Finding],
        calls: Calls | None,
    ) -> Result:
        """Run every check. `findings` are those of the input, and `calls` any that have been made already."""
        from . import judge
        from .called_case import CalledCase

        if case.skip:
            return judge.judge_skipped(opened, case, case.skip)
        if any(finding.fails for finding in findings):
            return judge.judge_uncalled(opened, case, findings)
        called = CalledCase(opened, case, subject, opened.repeat, self._find_causes, calls)
        self.exception = called.calls.exception
        findings += judge.against_attempts(called, attempts)
        if not self.other:
            return judge.judge_called(called, findings)
        result = judge.judge_called(called, findings + self.other.hidden(called))
        gaps = filter(None, (result.unchecked, self.other.outputs.unwatched))
        return replace(result, unchecked="; ".join(gaps))

    def calls_once(self, case: Case) -> bool:
        """Whether `run` sends the subject at most one request for this case, with the suite's `repeat`."""
        has_changed = self._second_opinion and self._second_opinion.changes(case)
        return not (case.settle or case.variants or case.repeat or has_changed or self._as_committed(case))

    def run_order_check(self, key: str) -> Result:
        """Check that no case's answer depends on the cases before it."""
        from .causes.order_check import run_order_check

        if not (self._launch and self.opened.can_call):
            return Result(self.opened.suite.name, key, "skipped", reason="there is no subject to call")
        # With `processes`, there may be room for only one copy of the subject.
        self.close()
        return run_order_check(self.opened, self._launch, key)

    def close(self) -> None:
        """End the subject's processes. A later case starts them again."""
        suite = self.opened.suite
        if self._former:
            self._former.close()
        faults = [one.close() for one in (self.subject, self.other) if one]
        if (fault := next(filter(None, faults), None)) and not self.faults:
            from ...checks.answers import check_answer

            finding = check_answer(fault, suite.shown, suite.project.rootdir)
            self.faults.append(
                replace(finding, remedy="An answer may have gone to the wrong case. Fix the server.")
            )

    def _run_former(self, case: Case) -> Result:
        """Judge the case by calling the subject as the git base's settings describe it."""
        assert self._second_opinion
        former = self._former = self._former or Runner(self._second_opinion.former)
        return former.run_once(former.opened, case, former.subject)

    def _causes(self, case: Case, processes: Sequence[Sequence[Answer]]) -> list[str] | None:
        from .causes.experiments import Experiments

        assert self._launch
        self._experiments = self._experiments or Experiments(self.opened.suite, self._launch, self.close)
        return self._experiments.causes(case, processes)
