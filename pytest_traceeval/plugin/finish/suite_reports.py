"""Telling other plugins of the failures that belong to no item, such as a suite's own findings."""

import sys
import time
import uuid
from collections.abc import Sequence

import pytest

from ...gate.results import SuiteOutcome
from ...report.terminal import finding_lines
from ...values.text.one_line import printable

# These plugins are not told: our summary prints the failure, and --lf and --stepwise could not select it.
_NOT_TOLD = ("terminalreporter", "lfplugin", "stepwiseplugin", "traceeval-controller")


def report_suite(config: pytest.Config, settings: str, outcome: SuiteOutcome) -> None:
    """Log the suite as one failed test, `SETTINGS::suite`, for JUnit and for other plugins' reports."""
    failing = [finding for finding in outcome.findings if finding.fails]
    lines = [line for finding in failing for line in finding_lines(finding, outcome.name, 2)]
    lines += [printable(write.message) for write in outcome.writes if write.refused]
    _report(config, f"{settings}::suite", outcome.name, lines, [finding.name for finding in failing])


def report_errors(config: pytest.Config, errors: Sequence[str]) -> None:
    """Log what went wrong in closing the session as one failed test, `traceeval::session`."""
    _report(config, "traceeval::session", "session", errors, [])


def _report(config: pytest.Config, nodeid: str, title: str, lines: Sequence[str], names: list[str]) -> None:
    manager, now, text = config.pluginmanager, time.time(), "\n".join(lines)
    left_out = [plugin for plugin in map(manager.get_plugin, _NOT_TOLD) if plugin is not None]
    log = manager.subset_hook_caller("pytest_runtest_logreport", left_out)
    for when in ("setup", "call", "teardown"):
        log(
            report=pytest.TestReport(
                nodeid,
                (nodeid.rpartition("::")[0], 0, title),
                {},
                "failed" if when == "call" else "passed",
                text if when == "call" else None,
                when,
                start=now,
                stop=now,
                user_properties=[("finding", name) for name in names],
            )
        )
    # Allure reads items, and not their reports.
    if config.getoption("allure_report_dir", None) and "allure_commons.model2" in sys.modules:
        allure, milliseconds = sys.modules["allure_commons"], round(now * 1000)
        result = allure.model2.TestResult(
            name=nodeid,
            fullName=nodeid,
            historyId=nodeid,
            uuid=str(uuid.uuid4()),
            status="failed",
            statusDetails=allure.model2.StatusDetails(message=text),
            start=milliseconds,
            stop=milliseconds,
        )
        allure.plugin_manager.hook.report_result(result=result)
