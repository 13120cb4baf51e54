"""Groups failed cases in pytest's terminal output. Reports and ordinary tests are not changed."""

import os
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from ...report.session import Session
from ...report.terminal import with_remedies
from ...report.terminal_groups import are_many, failure_lines, without_blocks

_ALL_LINES = 120
"""The lines that pytest's progress and our groups may take together, so that a run fits in 150 lines."""
_LEAST_ROOM = 50


class Display:
    """Shows many failed cases by their groups. It is registered once a session is known to have a failure.

    pytest prints from its reporter's `stats`, before and after the other plugins' summaries. The cases
    are out of `stats` only for those two moments.
    """

    def __init__(self, config: pytest.Config, session: Session) -> None:
        self._config = config
        self._session = session
        rows = (row for row in session.rows if not row.in_test)
        self._failed = {row.nodeid: row.result for row in rows if row.result.outcome == "failed"}
        self._grouped: list[pytest.TestReport] = []
        self._kept: dict[str, list[Any]] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        """Runs before pytest prints its failures, and after its short summary."""
        verbosity, stats = self._config.get_verbosity(), terminalreporter.stats
        cases = [report for report in stats.get("failed", ()) if self._is_case(report)]
        results = [self._failed[report.nodeid] for report in cases]
        # Only the end of the session shows that an approval would be refused, or how many cases leak.
        remedies = dict(self._session.final_remedies)
        if verbosity < 1 and are_many(results):
            self._grouped = cases
        elif verbosity < 1:
            remedies |= without_blocks(results)
        for report in (*stats.get("failed", ()), *stats.get("error", ())) if remedies else ():
            text = str(report.longrepr)
            if (final := with_remedies(text, remedies)) != text:
                report.longrepr = final
        self._hide(stats)
        try:
            return (yield)
        finally:
            stats.update(self._kept)

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_terminal_summary")
    def pytest_terminal_summary_within(self, terminalreporter: Any) -> Generator[None, None, None]:
        """Runs after pytest has printed its failures, and before its short summary."""
        terminalreporter.stats.update(self._kept)
        if self._grouped and not self._config.getoption("no_summary", False):
            self._write_groups(terminalreporter)
        try:
            return (yield)
        finally:
            self._hide(terminalreporter.stats)

    def pytest_unconfigure(self) -> None:
        """Correct the remedies in JUnit's file, which copied each failure's text before they were final."""
        name, remedies = self._config.getoption("xmlpath", None), self._session.final_remedies
        if not (name and remedies):
            return
        from xml.etree import ElementTree

        path = self._config.invocation_params.dir / os.path.expanduser(os.path.expandvars(name))
        if not path.is_file():
            return
        with suppress(OSError, ElementTree.ParseError):
            tree = ElementTree.parse(path)
            for element in (*tree.iter("failure"), *tree.iter("error")):
                element.text = with_remedies(element.text or "", remedies)
                element.set("message", with_remedies(element.get("message", ""), remedies))
            tree.write(path, encoding="utf-8", xml_declaration=True)

    def _is_case(self, report: Any) -> bool:
        return report.nodeid in self._failed

    def _hide(self, stats: dict[str, list[Any]]) -> None:
        self._kept = {name: stats[name] for name in ("failed", "") if name in stats}
        if self._grouped:
            stats["failed"] = [report for report in stats["failed"] if not self._is_case(report)]
        if "" in stats:
            # For each failure that it prints, pytest reads all of these for what a teardown printed.
            stats[""] = [r for r in stats[""] if any("teardown" in name for name, _ in r.sections)]

    def _write_groups(self, terminalreporter: Any) -> None:
        results = [self._failed[nodeid] for nodeid in dict.fromkeys(r.nodeid for r in self._grouped)]
        room = max(_ALL_LINES - len(self._session.rows) // 72, _LEAST_ROOM)
        examples = self._config.getoption("tbstyle") not in ("no", "line")
        terminalreporter.write_sep("=", f"{len(results):,} FAILED CASES, BY GROUP")
        for text, style in failure_lines(results, room, examples=examples):
            terminalreporter.write_line(text, **({style: True} if style else {}))
