"""The hooks that put each case's result on pytest's report, and end the subjects' processes."""

from collections.abc import Generator

import pytest

from ...findings import Finding
from ...gate.judge.outcome import under_mark
from ...gate.judge.runner import Runner
from ...gate.results import Result
from ...report.terminal import failure
from ...subjects.process.system import system
from ...values.text.one_line import printable
from ..collect.items import CaseItem
from ..collected import Collected
from .autouse import unused_autouse

# Shuffled items switch between suites. Then this many keep their processes, so as not to restart each time.
_WARM_SUITES = 3


class Running:
    """The hooks of a process that runs items. What the controller must know of it goes into `collected`."""

    def __init__(self, collected: Collected) -> None:
        self._collected = collected
        self._warm: list[Runner] = []
        self._met: set[Runner] = set()
        self._most_warm = 1
        self._autouse_checked: set[object] = set()

    # The outermost wrapper, so that ending another suite does not count towards pytest-timeout's limit.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """End the processes of an earlier suite, if this item starts another."""
        if isinstance(item, CaseItem):
            self._keep_warm(item.runner)
        return (yield)

    # The outermost wrapper, so that it has the last word after skip and xfail marks.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Put the case's result on the report of the phase that ended it."""
        report = yield
        ends_it = call.when != "teardown" and not (call.when == "setup" and report.passed)
        if not (ends_it and isinstance(item, CaseItem)):
            return report
        result, item.result = item.result or _cut_short(item, report, call), None
        if result.outcome != "passed":
            result = _reconcile(item, result, report)
        if result.outcome == "failed" and item.path.parent not in self._autouse_checked:
            self._autouse_checked.add(item.path.parent)
            self._collected.autouse += unused_autouse(item)
        if result.findings or item.user_properties:
            # JUnit reads these from the item as it ends. An earlier attempt's no longer count.
            others = [one for one in item.user_properties if one[0] not in ("finding", "note")]
            ours = [("finding" if finding.fails else "note", finding.name) for finding in result.findings]
            item.user_properties[:] = [*others, *ours]
        report.__dict__["traceeval"] = result.encode()
        return report

    # The innermost wrapper: pytest-cov gathers what the helpers measured as this loop ends.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        """End the subjects' processes after the last item. That can still reveal a fault."""
        try:
            return (yield)
        finally:
            while self._warm:
                self._close(self._warm.pop())

    def pytest_unconfigure(self) -> None:
        """Kill whatever a subject has left running."""
        system.kill_all()

    def _keep_warm(self, runner: Runner) -> None:
        """Note that this suite is in use, and end the processes of the one that has been idle longest."""
        if self._warm and self._warm[-1] is runner:
            return
        self._most_warm = _WARM_SUITES if runner in self._met else self._most_warm
        self._met.add(runner)
        self._warm = [*(other for other in self._warm if other is not runner), runner]
        if len(self._warm) > self._most_warm:
            self._close(self._warm.pop(0))

    def _close(self, runner: Runner) -> None:
        runner.close()
        if runner.faults:
            name = runner.opened.suite.name
            self._collected.faults[name] = Result(name, "", "failed", tuple(runner.faults)).encode()


def _reconcile(item: CaseItem, result: Result, report: pytest.TestReport) -> Result:
    """Make the report and the result agree, after pytest has applied its marks."""
    if hasattr(report, "wasxfail") and result.outcome == "failed":
        result = under_mark(result, report.wasxfail)
        if result.outcome == "failed":
            del report.wasxfail
    if result.outcome == "failed" and not report.failed:
        report.outcome, report.longrepr = "failed", failure(result, item.config.get_verbosity())
    elif result.outcome == "skipped" and isinstance(report.longrepr, tuple):
        # pytest would point at the line of ours that raised the skip.
        path, line, _ = item.reportinfo()
        report.longrepr = (str(path), line + 1, report.longrepr[2])
    elif result.outcome == "xfailed":
        report.outcome, report.wasxfail = "skipped", printable(result.reason)
        report.longrepr = failure(result, item.config.get_verbosity())
    return result


def _cut_short(item: CaseItem, report: pytest.TestReport, call: pytest.CallInfo[None]) -> Result:
    """Return the result of a case that a mark or another plugin ended before the gate could."""
    cause = str(call.excinfo.value) if call.excinfo else ""
    if (
        report.skipped
        and call.excinfo
        and call.excinfo.errisinstance((pytest.skip.Exception, pytest.xfail.Exception))
    ):
        from ...gate.judge.judge import judge_skipped

        if item.case:
            return judge_skipped(item.runner.opened, item.case, cause)
        return Result(item.runner.opened.suite.name, item.key, "skipped", reason=cause)
    what = call.excinfo.typename if call.excinfo else "another plugin"
    finding = Finding("case-aborted", f"The case was ended by {what} before it was judged: {cause}")
    return Result(item.runner.opened.suite.name, item.key, "failed", (finding,))
