"""Lets -k select a case by its full name, and shows one line of progress for a suite of many files."""

from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from ...report.commands import case_name
from .items import CaseItem

_CHOSEN = "traceeval-case-named-by-k"
_MANY_FILES = 20


class ByName:
    """The hooks that change `-k` and the progress lines."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        """Make `-k SUITE/KEY` select only that case, even with spaces in it. Expressions work as usual."""
        option = self._config.option
        given = option.keyword
        if "/" in given:
            for item in items:
                if isinstance(item, CaseItem):
                    name = case_name(item.runner.opened.suite.name, item.key)
                    item.extra_keyword_matches.add(_CHOSEN if name == given else name)
                    option.keyword = _CHOSEN if name == given else option.keyword
        try:
            return (yield)
        finally:
            option.keyword = given

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Show a suite of many files as its folder. Otherwise pytest would start a line for each file."""
        reporter: Any = self._config.pluginmanager.get_plugin("terminalreporter")
        if (
            type(reporter).__module__ != "_pytest.terminal"
            or not reporter.showfspath
            or reporter.showlongtestinfo
        ):
            return
        suites: dict[Path, list[CaseItem]] = defaultdict(list)
        for item in session.items:
            if isinstance(item, CaseItem):
                suites[item.runner.opened.suite.folder].append(item)
        folders = {}
        for folder, items in suites.items():
            if len({item.path for item in items}) > _MANY_FILES:
                shown = items[0].runner.opened.suite.project.show(folder)
                folders.update(dict.fromkeys((item.nodeid for item in items), shown))
        if folders:
            self._config.pluginmanager.register(_ProgressByFolder(reporter, folders))


class _ProgressByFolder:
    def __init__(self, reporter: Any, folders: dict[str, str]) -> None:
        self._reporter = reporter
        self._folders = folders

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self, nodeid: str) -> None:
        folder = self._folders.get(nodeid)
        self._reporter.showfspath = folder is None
        if folder is not None:
            self._reporter.write_fspath_result(folder, "")
