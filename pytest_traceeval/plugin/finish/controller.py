"""The process that sees every result. It alone closes the suites, and writes stores and reports."""

import json
import os
import shutil
import sys
from collections.abc import Generator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pytest

from .. import flags
from ..collected import Collected
from ..reports import Reports

if TYPE_CHECKING:
    from ...gate.state import OpenSuite
    from ...report.session import Session
    from ...runs.git.stamp import Stamp
    from ..collect.collection import Collection


class Controller:
    """Gathers every result, closes the suites and writes the reports.

    Under xdist it is registered even in a project with no suite, so it imports the rest of the package late.
    """

    def __init__(
        self, config: pytest.Config, collection: "Collection | None", *, expected: bool = True
    ) -> None:
        """With `expected`, the session is closed even if no item of a suite is reported."""
        self._config = config
        self._collection = collection
        self._expected = expected
        self._closed = False
        self._collection_errors: list[str] = []
        self._collected = collection.collected if collection else Collected()
        self._reports = Reports()
        self._id = os.urandom(12).hex()
        self._interrupted = False
        self._session: Session | None = None
        self._suites: dict[str, OpenSuite] = {}
        self._errors: list[str] = []
        if flags.any_given(config):
            flags.check_paths(config)
        # Taken now, since a file may be edited while the session runs.
        self._code = self._stamp() if expected else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Keep what each report says."""
        self._reports.add(report)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Give an xdist worker the session's id, by which workers share a build, and the --dist mode."""
        node.workerinput["traceeval_dist"] = self._config.getoption("dist")
        node.workerinput["traceeval_session"] = self._id
        if str(self._config.getoption("traceeval_against")).startswith("code:"):
            from ...subjects.build import stamps
            from ...subjects.process.system import system

            # Today's version builds in this folder, which must be removed even if the session is killed.
            system.remove_at_exit(str(stamps(self._id)), True)
        # A worker inherits what a conftest.py has set here, which an old version must not be given.
        node.workerinput["traceeval_variables"] = json.dumps(self._config.stash.get(flags.VARIABLES, None))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Take in what an xdist worker collected, once it has ended."""
        if text := getattr(node, "workeroutput", {}).get("traceeval"):
            self._collected.merge(text)
            self._config.stash.get(flags.ANSWERS, []).extend(node.workeroutput["traceeval_answers"])

    def pytest_keyboard_interrupt(self) -> None:
        """Note that the session is cut short, so that nothing is written."""
        self._interrupted = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Keep the gist of each error in collection, for the reports."""
        if report.failed:
            last_line = report.longreprtext.strip().rpartition("\n")[2].removeprefix("E ").strip()
            self._collection_errors.append(f"{report.nodeid}: {last_line}")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """Close the suites after the last item, so that their findings count in pytest's own exit code."""
        ran = yield
        if self._collected.refusal:
            raise self._collected.usage_error()
        self._close(session, finished=not (self._interrupted or session.shouldstop or session.shouldfail))
        return ran

    # A wrapper, so that it comes before JUnit writes its file and after syrupy has set the exit status.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """Close a session that was cut short, then settle the exit code and write the reports."""
        self._close(session, finished=False)
        if self._session and self._interrupted and session.exitstatus == pytest.ExitCode.OK:
            from .suite_reports import report_errors

            report_errors(self._config, ["pytest.exit ended the session early, so the gate cannot pass it."])
            _fail(session)
        yield
        if self._session is None:
            return
        from .writing import write_reports

        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and self._collected.sharded:
            # With more shards than cases, one has nothing to run, and that is no failure.
            session.exitstatus = pytest.ExitCode.OK
        if self._session.fails:
            _fail(session)
        of_cases = {row.nodeid for row in self._session.rows if row.result.outcome == "failed"}
        self._session = replace(
            self._session,
            exit_code=int(session.exitstatus),
            other_failures=[nodeid for nodeid in self._reports.failed if nodeid not in of_cases],
            collection_errors=list(
                filter(None, dict.fromkeys([self._collected.refusal, *self._collection_errors]))
            ),
            deselected=sum(map(len, self._collected.deselected.values())),
            flags=flags.for_rerun(self._config),
        )
        self._errors += write_reports(self._config, self._session, self._suites)
        if self._errors:
            _fail(session)
        fails_outside_items = self._errors or any(suite.fails for suite in self._session.suites)
        if fails_outside_items and self._config.getoption("no_summary", False):
            sys.stderr.write("traceeval fails the session; run without --no-summary to see why\n")

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_sessionfinish")
    def pytest_sessionfinish_last(self, session: pytest.Session) -> Generator[None, None, None]:
        """Write the reports again if the session fails after they passed, as it does for --max-warnings."""
        yield
        if self._session and not self._session.exit_code and session.exitstatus:
            from .writing import write_reports

            failed = replace(self._session, exit_code=int(session.exitstatus))
            for error in write_reports(self._config, failed, self._suites):
                if error not in self._errors:
                    sys.stderr.write(f"{error}\n")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """Print the closing summary."""
        if not (self._session and (self._errors or self._session.suites)):
            for text in self._collected.recovered:
                terminalreporter.write_line(text, yellow=True)
            return
        from ...report.summary import summary

        terminalreporter.write_sep("=", "traceeval")
        lines = [
            *((text, "yellow") for text in self._collected.recovered),
            *summary(self._session, self._config.get_verbosity()),
        ]
        if self._collected.autouse:
            from ..run.autouse import autouse_hint

            lines.append((autouse_hint(self._collected.autouse), "yellow"))
        for text, colour in [*lines, *((error, "red") for error in self._errors)]:
            terminalreporter.write_line(text, **({colour: True} if colour else {}))
        if os.environ.get("GITHUB_ACTIONS"):
            from ...report.github import annotations

            for command in annotations(self._session):
                terminalreporter.write_line(command)
        # pytest's last line would otherwise say only that every item passed.
        if failing := [suite for suite in self._session.suites if suite.fails]:
            terminalreporter.stats["failing suite" if len(failing) == 1 else "failing suites"] = failing

    def _close(self, session: pytest.Session, *, finished: bool) -> None:
        config, collection = self._config, self._collection
        runs_nothing = config.option.collectonly or config.getoption("setuponly", False)
        if self._closed or runs_nothing or not self._has_work():
            return
        from ...subjects.build import stamps
        from .closing import close_session

        self._closed = True
        opened = [runner.opened for runner in collection.runners] if collection else None
        tests_suite = collection.tests_suite if collection else None
        self._session, self._suites, self._errors = close_session(
            config, self._collected, opened, tests_suite, self._reports, finished, self._code or self._stamp()
        )
        if self._session.fails:
            session.testsfailed = session.testsfailed or 1
        if any(row.result.outcome == "failed" for row in self._session.rows):
            from .display import Display

            config.pluginmanager.register(Display(config, self._session))
        if opened is None:
            shutil.rmtree(stamps(self._id), ignore_errors=True)

    def _stamp(self) -> "Stamp":
        from ...runs.git.stamp import stamp_of

        return stamp_of(self._config.rootpath, flags.snapshots(self._config))

    def _has_work(self) -> bool:
        collected, reports = self._collected, self._reports
        met = collected.whole or collected.checking is not None or reports.checks
        return bool(self._expected or met or any(map(any, reports.results.values())))


def _fail(session: pytest.Session) -> None:
    """Exit 1, unless pytest has a worse code. `pytest.exit` may have set 0, whatever has failed."""
    if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
