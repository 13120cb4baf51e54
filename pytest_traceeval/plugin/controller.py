"""The process that sees every result. It alone concludes the suites, and writes stores and reports."""

import os
import shutil
import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from . import flags
from .survey import Reports, Survey

if TYPE_CHECKING:
    from ..report.session import Session
    from .collection import Collection

_RAN = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Controller:
    """Under xdist it is there in every project, so the rest of the package is imported only for a suite."""

    def __init__(self, config: pytest.Config, collection: "Collection | None") -> None:
        self._config = config
        self._collection = collection
        self._survey = collection.survey if collection else Survey()
        self._reports = Reports()
        self._id = os.urandom(12).hex()
        self._interrupted = False
        self._session: Session | None = None
        self._errors: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.add(report)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["traceeval_session"] = self._id

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if text := getattr(node, "workeroutput", {}).get("traceeval"):
            self._survey.merge(text)

    def pytest_keyboard_interrupt(self) -> None:
        self._interrupted = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        ran = yield
        if self._survey.refusal:
            raise self._survey.usage_error()
        return ran

    # A wrapper, so that it comes before JUnit writes its file and after syrupy has set the exit status.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None, None, None]:
        option = self._config.option
        if self._has_work() and not (option.collectonly or getattr(option, "setuponly", False)):
            from .closing import close_session

            finished = exitstatus in _RAN and not (
                self._interrupted or session.shouldstop or session.shouldfail
            )
            gates = self._collection.gates if self._collection else None
            self._session, self._errors = close_session(
                self._config, self._survey, gates, self._reports, finished
            )
            if gates is None:
                from ..subjects.build import stamps

                shutil.rmtree(stamps(self._id), ignore_errors=True)
        yield
        if session.exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            return
        if self._errors or (self._session and self._session.fails):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            if getattr(option, "no_summary", False):
                sys.stderr.write("traceeval fails the session; run without --no-summary to see why\n")
        elif self._survey.sharded and self._session and self._session.suites:
            # With more shards than cases, one has nothing to run, and that is no failure.
            session.exitstatus = pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not (self._session and (self._errors or self._session.suites)):
            for text in self._survey.recovered:
                terminalreporter.write_line(text, yellow=True)
            return
        from ..report.terminal import summary

        terminalreporter.write_sep("=", "traceeval")
        lines = [
            *((text, "yellow") for text in self._survey.recovered),
            *summary(self._session, self._config.get_verbosity()),
        ]
        for text, colour in [*lines, *((error, "red") for error in self._errors)]:
            terminalreporter.write_line(text, **({colour: True} if colour else {}))
        if os.environ.get("GITHUB_ACTIONS"):
            from ..report.github import annotations

            for command in annotations(self._session):
                terminalreporter.write_line(command)
        # pytest's last line would otherwise say only that every item passed.
        if failing := [suite for suite in self._session.suites if suite.fails]:
            terminalreporter.stats["failing suite" if len(failing) == 1 else "failing suites"] = failing

    def _has_work(self) -> bool:
        survey, reports = self._survey, self._reports
        met = (
            survey.whole
            or survey.checking is not None
            or reports.checks
            or any(map(any, reports.results.values()))
        )
        return bool(met) or flags.any_given(self._config)
