"""The process that sees every result. It alone concludes the suites, and writes stores and reports."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Generator
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pytest

from . import flags
from .survey import Survey

if TYPE_CHECKING:
    from ..report.session import Session
    from .collection import Collection


class Controller:
    """Under xdist it is there in every project, so the rest of the package is imported only for a suite."""

    def __init__(self, config: pytest.Config, collection: "Collection | None") -> None:
        self._config = config
        self._collection = collection
        self._survey = collection.survey if collection else None
        self._results: dict[str, list[str | None]] = defaultdict(list)
        self._recovered: set[str] = set()
        self._finished = False
        self._session: Session | None = None
        self._errors: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (result := report.__dict__.pop("traceeval", None)) is not None:
            self._results[report.nodeid].append(result)
        elif report.failed and report.when not in ("setup", "call", "teardown"):
            # xdist's report for the item that a worker died in.
            self._results[report.nodeid].append(None)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if text := getattr(node, "workeroutput", {}).get("traceeval"):
            survey = Survey(**json.loads(text))
            self._recovered.update(survey.recovered)
            self._survey = self._survey or survey

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        ran = yield
        if self._survey and self._survey.refusal:
            from ..values.text import printable

            raise pytest.UsageError(printable(self._survey.refusal))
        self._finished = not (session.shouldstop or session.shouldfail)
        return ran

    # A wrapper, so that it comes before JUnit writes its file and after syrupy has set the exit status.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None, None, None]:
        option = self._config.option
        survey = self._survey or Survey()
        dry = option.collectonly or getattr(option, "setuponly", False)
        if not dry and (
            survey.whole or any(map(any, self._results.values())) or flags.any_given(self._config)
        ):
            from .closing import close_session

            finished = self._finished and exitstatus != pytest.ExitCode.USAGE_ERROR
            gates = self._collection.gates if self._collection else None
            self._session, self._errors = close_session(self._config, survey, gates, self._results, finished)
            self._recovered.update(survey.recovered)
        yield
        unnoticed = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if unnoticed and (self._errors or (self._session and self._session.fails)):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            if getattr(option, "no_summary", False):
                sys.stderr.write("traceeval fails the session; run without --no-summary to see why\n")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not (self._errors or (self._session and self._session.suites)):
            return
        from ..report.terminal import summary

        assert self._session
        terminalreporter.write_sep("=", "traceeval")
        lines = [
            *((text, "yellow") for text in sorted(self._recovered)),
            *summary(self._session, self._config.get_verbosity()),
        ]
        for text, colour in [*lines, *((error, "red") for error in self._errors)]:
            terminalreporter.write_line(text, **({colour: True} if colour else {}))
        if os.environ.get("GITHUB_ACTIONS"):
            for command in import_module("..report.github", __package__).annotations(self._session):
                terminalreporter.write_line(command)
        # pytest's last line would otherwise say only that every item passed.
        if failing := [suite for suite in self._session.suites if suite.fails]:
            terminalreporter.stats["failing suite" if len(failing) == 1 else "failing suites"] = failing
