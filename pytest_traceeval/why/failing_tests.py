"""`traceeval why --tests`: the same search, where a case is a failing test and its old output is a pass."""

from collections.abc import Callable, Sequence

from ..errors import TraceevalError
from ..findings import Rejected
from ..gate.fixture_suite import FixtureSuite
from ..gate.options import Options
from ..gate.outputs import SessionVersions
from ..gate.state import OpenSuite
from ..suites.case import Case
from ..suites.settings.loading import suite_with
from ..suites.suite import Suite
from ..versions.sessions.outcomes import ABSENT, PASSED, SKIPPED, Outcomes, has_failed
from .changes import DifferingCase, call
from .investigation import STOPPED, Investigation
from .scratch import Scratch

_RERUNS = 3
"""How often each version runs the failing tests, to tell which are flaky."""


class _Versions(SessionVersions):
    sessions = Outcomes


class FailingTests(Investigation):
    """Runs the tests within some node ids, or all, and finds the lines behind each that fails."""

    noun = "test"
    unstable = "the test is flaky"

    def __init__(
        self,
        suite: Suite,
        options: Options,
        within: Sequence[str],
        scratch: Scratch,
        since: str,
        progress: Callable[[str], None],
    ) -> None:
        """`suite` is that of ordinary tests. Of its settings, only those that set a checkout up apply."""
        suite = suite_with(
            suite, {key: list(one) for key in ("lend", "install") if (one := suite.settings[key])}
        )
        self._opened = FixtureSuite(suite, options)
        self._opened.versions = _Versions(suite, options)
        super().__init__({self._opened: []}, scratch, since, progress)
        self._within = within

    def _compare(self, opened: OpenSuite, cases: Sequence[Case]) -> None:
        assert opened.options.since
        today, old = opened.versions.today, opened.versions.at(self.since, opened.options.since)
        assert isinstance(today, Outcomes) and isinstance(old, Outcomes)
        self._progress("running the tests")
        first = today.of_all(self._within)
        self.compared = len(first)
        failing = [self._opened.cases.case(test) for test, outcome in first.items() if has_failed(outcome)]
        self.cases, keys = {opened: failing}, [case.key for case in failing]
        self._progress(f"running the {len(keys):,} that fail again, and at {self.since}")
        try:
            now, then = ([version.of(keys) for _ in range(_RERUNS)] for version in (today, old))
        except Rejected as rejected:
            raise TraceevalError(f"{self.since} cannot be set up. {rejected.finding.message}") from None
        doubt = old.doubt() if any(map(has_failed, then[0].values())) else ""
        for case in failing:
            reason = self._reason({run[case.key] for run in now}, {run[case.key] for run in then}, doubt)
            self.changes.append(
                DifferingCase(opened, case, call(opened, case, old), call(opened, case, today), reason)
            )

    def _reason(self, now: set[str], then: set[str], doubt: str) -> str:
        """Return why a test with these outcomes gets no search, or STOPPED if it should get one."""
        if not all(map(has_failed, now)):
            return "flaky, or dependent on other tests: it did not fail when it was run again"
        if PASSED in then:
            return STOPPED if len(then) == 1 else f"flaky: at {self.since} it passes only sometimes"
        if then == {ABSENT}:
            return f"new since {self.since}"
        if then == {SKIPPED}:
            return f"skipped or expected to fail at {self.since}"
        return f"also failed before, at {self.since}" + (doubt and f". {doubt}")
