"""Gathers results and outcomes from pytest's reports as they come in."""

from collections import defaultdict

import pytest


def excuse_of(report: pytest.TestReport) -> tuple[str, str] | None:
    """Return how a report's test was skipped or xfailed, and the reason, if it was."""
    if hasattr(report, "wasxfail"):
        return "xfail", str(report.wasxfail).removeprefix("reason: ")
    if report.skipped and isinstance(report.longrepr, tuple | list):
        return f"skip in {report.when}", report.longrepr[2].removeprefix("Skipped").removeprefix(": ")
    return None


class Reports:
    """The results on pytest's reports. Where a plugin runs an item again, only its last attempt is kept."""

    def __init__(self) -> None:
        self.results: dict[str, list[str | None]] = defaultdict(list)
        """For each node id, a case's result each time that it ran, or None where its worker died."""
        self.checks: dict[str, list[str]] = defaultdict(list)
        """For each node id, what a test's `traceeval` fixture checked."""
        self.outcomes: dict[str, str] = {}
        """For each node id, how an ordinary test ended: "passed" only if each phase did."""
        self.failed: dict[str, None] = {}
        """The node ids of the items that failed, in order."""
        self.excuses: dict[str, tuple[str, str]] = {}
        """For each node id that was skipped or xfailed, how and why."""
        self._rerunning: set[str] = set()

    def add(self, report: pytest.TestReport) -> None:
        """Record one report, and remove our data from it."""
        nodeid, parts = report.nodeid, report.__dict__
        result, checks = parts.pop("traceeval", None), parts.pop("traceeval_checks", None)
        is_routine = report.outcome == "passed" and report.when != "call" and "wasxfail" not in parts
        if (is_routine and result is checks is None and not self._rerunning) or self._will_be_rerun(report):
            return
        if result is not None:
            self.results[nodeid].append(result)
        elif report.failed and report.when not in ("setup", "call", "teardown"):
            # xdist's report for the item that a worker died in.
            self.results[nodeid].append(None)
        elif (report.when == "call" or not report.passed) and self.outcomes.get(nodeid, "passed") == "passed":
            self.outcomes[nodeid] = "xfailed" if hasattr(report, "wasxfail") else report.outcome
        if excuse := excuse_of(report):
            self.excuses.setdefault(nodeid, excuse)
        if checks is not None:
            self.checks[nodeid].append(checks)
        if report.failed:
            self.failed[nodeid] = None

    def _will_be_rerun(self, report: pytest.TestReport) -> bool:
        """Whether pytest-rerunfailures will repeat this attempt. If so, forget what the attempt gave."""
        if str(report.outcome) == "rerun":
            self._rerunning.add(report.nodeid)
            for kept in (self.results, self.checks, self.outcomes, self.failed):
                kept.pop(report.nodeid, None)
        elif self._rerunning and report.when not in ("call", "teardown"):
            self._rerunning.discard(report.nodeid)
        return report.nodeid in self._rerunning
