"""From a case's result to pytest's report of it, and the life of the subjects' processes."""

from collections.abc import Generator
from dataclasses import replace

import pytest

from ..findings import Finding
from ..gate.gate import Gate
from ..gate.result import Result
from ..report.terminal import failure
from ..subjects import reaper
from ..values.text import printable
from .items import CaseItem
from .lookahead import LOOKAHEAD

# Shuffled items pass from suite to suite; a few then stay warm, so that each does not start five processes.
_WARM_SUITES = 3


class Running:
    def __init__(self) -> None:
        self._warm: list[Gate] = []
        self._met: set[Gate] = set()
        self._most_warm = 1

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        lookahead = item.session.stash.get(LOOKAHEAD, None)
        return True if lookahead and lookahead.report_if_passed(item, nextitem) else None

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not isinstance(item, CaseItem):
            return
        if self._warm[-1:] != [item.gate]:
            self._most_warm = _WARM_SUITES if item.gate in self._met else self._most_warm
            self._met.add(item.gate)
            self._warm = [*(gate for gate in self._warm if gate is not item.gate), item.gate]
            if len(self._warm) > self._most_warm:
                self._warm.pop(0).close()

    # The outermost wrapper, so that it has the last word after skip and xfail marks.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if (
            not isinstance(item, CaseItem)
            or call.when == "teardown"
            or (call.when == "setup" and report.passed)
        ):
            return report
        result, item.result = item.result or _cut_short(item, report, call), None
        if hasattr(report, "wasxfail") and result.outcome == "failed":
            if all(finding.excusable for finding in result.findings if finding.fails):
                result = replace(result, outcome="xfailed", reason=report.wasxfail, proposal=None)
            else:
                del report.wasxfail
        if result.outcome == "failed" and not report.failed:
            report.outcome, report.longrepr = "failed", failure(result, item.config.get_verbosity())
        elif result.outcome == "skipped" and not report.skipped:
            path, line, _ = item.reportinfo()
            report.outcome, report.longrepr = (
                "skipped",
                (str(path), line + 1, f"Skipped: {printable(result.reason)}"),
            )
        elif result.outcome == "xfailed":
            report.outcome, report.wasxfail = "skipped", printable(result.reason)
            report.longrepr = failure(result, item.config.get_verbosity())
        # JUnit reads these from the item as it ends.
        item.user_properties += [("finding" if f.fails else "note", f.name) for f in result.findings]
        report.__dict__["traceeval"] = result.encode()
        return report

    # The innermost wrapper: pytest-cov gathers what the helpers measured as this loop ends.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self._close()

    # The outermost wrapper: closing a subject can still bring a fault to light.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None, None, None]:
        try:
            self._close()
        finally:
            reaper.stop()
        return (yield)

    def _close(self) -> None:
        while self._warm:
            self._warm.pop().close()


def _cut_short(item: CaseItem, report: pytest.TestReport, call: pytest.CallInfo[None]) -> Result:
    """The result of a case that a mark or another plugin ended before the gate could."""
    cause = str(call.excinfo.value) if call.excinfo else ""
    if (
        report.skipped
        and call.excinfo
        and call.excinfo.errisinstance((pytest.skip.Exception, pytest.xfail.Exception))
    ):
        if item.case:
            return item.gate.skipped(item.case, cause)
        return Result(item.gate.suite.name, item.key, "skipped", reason=cause)
    what = call.excinfo.typename if call.excinfo else "another plugin"
    finding = Finding("case-aborted", f"The case was ended by {what} before it was judged: {cause}")
    return Result(item.gate.suite.name, item.key, "failed", (finding,))
