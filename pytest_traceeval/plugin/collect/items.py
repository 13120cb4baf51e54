"""Collectors and items: a case file, a suite's settings, and one item a case."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from ...gate.judge.runner import Runner
from ...gate.results import Result
from ...report.terminal import failure, inert
from ...runs.names import SUITE_FILE
from ...suites.case import Case
from ...suites.reading.catalog import Catalog
from ...values.text.one_line import printable
from ...versions.changes.statements import explore_command
from .naming import item_names

ORDER_CHECK = "order-check"
EXPLORE = "explore"


class CaseItem(pytest.Item):
    """One case as a pytest item."""

    def __init__(self, *, runner: Runner, key: str, case: Case | None, **arguments: Any) -> None:
        """With no `case`, the item is the suite's order check or its `explore` search, as `key` says."""
        super().__init__(**arguments)
        self.runner = runner
        self.key = key
        self.case = case
        self.result: Result | None = None
        """The result of the current attempt, kept from its call until its report."""
        self._failed: tuple[Result, ...] = ()
        self._text = ""
        if case and case.tags:
            self.extra_keyword_matches.update(case.tags)

    def runtest(self) -> None:
        """Judge the case, and raise what pytest's own `fail`, `skip` or `xfail` would."""
        __tracebackhide__ = True
        result = self.result = self._judge()
        if result.printed and result.outcome == "passed":
            # pytest captures it like any test's output, and shows it under -s or -rP.
            print(*map(inert, result.printed.expandtabs(4).splitlines()), sep="\n")
            self.result = replace(result, printed="")
        if result.outcome == "failed":
            self._failed += (result,)
            self._text = failure(result, self.config.get_verbosity())
            # With the subject's own traceback, --pdb stops where the subject raised.
            raised = self.runner.exception
            raise pytest.fail.Exception(self._text, pytrace=False).with_traceback(
                raised.__traceback__ if raised else None
            )
        if result.outcome == "skipped":
            pytest.skip(printable(result.reason))
        if result.outcome == "xfailed":
            pytest.xfail(printable(result.reason))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """Show the case's findings, and not our stack."""
        if self.result and self.result.outcome == "failed":
            return self._text
        if self.result and self.result.outcome == "xfailed":
            return failure(self.result, self.config.get_verbosity())
        return super().repr_failure(excinfo, style)

    def _judge(self) -> Result:
        if self.case:
            result, other = self.runner.run(self.case, attempts=self._failed), self.runner.other
            if other and (reached := other.outputs.reached()):
                # `explore` cannot generate inputs that are files.
                command = "" if self.case.on_disk else explore_command(result.suite, other.name)
                return replace(result, reached=reached, explore=command)
            return result
        if self.key.startswith(ORDER_CHECK):
            return self.runner.run_order_check(self.key)
        from ...explore.item import run

        return run(self.runner, self.key)

    def reportinfo(self) -> tuple[Path, int, str]:
        """Point at the case's own line."""
        title = printable(f"{self.runner.opened.suite.name}/{self.key}")
        return (self.case.file, self.case.line - 1, title) if self.case else (self.path, 0, title)


class CaseFile(pytest.File):
    """A file of cases."""

    def __init__(
        self, *, runner: Runner, catalog: Catalog, only: Collection[str] | None = None, **arguments: Any
    ) -> None:
        """`only` are the names that node ids ask for, without any parameters."""
        super().__init__(**arguments)
        self.runner = runner
        self.catalog = catalog
        self._only = only

    def collect(self) -> Iterator[CaseItem]:
        cases = self.catalog.in_file(self.path)
        return self._items(cases, [case.id for case in cases])

    def _items(self, cases: Sequence[Case], ids: Sequence[str]) -> Iterator[CaseItem]:
        shown: dict[Path, str] = {}
        for case, name in zip(cases, item_names(ids), strict=True):
            if self._only is None or name.partition("[")[0] in self._only:
                item = CaseItem.from_parent(self, name=name, runner=self.runner, key=case.key, case=case)
                # pytest would work out the file's relative path again for each item.
                shown[case.file] = path = shown.get(case.file) or item.location[0]
                item.location = (path, *item.reportinfo()[1:])
                yield item


class SuiteFile(CaseFile):
    """A `traceeval.toml`. It collects the cases that pytest would not find by walking the suite's folder."""

    def collect(self) -> Iterator[CaseItem]:
        """Yield an item for each such case, then the suite's order check and its search."""
        catalog, suite = self.catalog, self.runner.opened.suite
        distant = [path for path in catalog.listing.keys if not is_walked(path, suite.folder)]
        cases = [*(case for path in distant for case in catalog.in_file(path)), *catalog.fileless]
        ids = [case.key for case in cases]
        yield from self._items(cases, ids)
        for check, wanted in ((ORDER_CHECK, suite.order_check), (EXPLORE, suite.explore)):
            key = check
            while key in ids or key in catalog.listing.keys.values():
                key += "~"
            if wanted:
                yield CaseItem.from_parent(self, name=key, runner=self.runner, key=key, case=None)


class CaseFolder(pytest.File):
    """A folder that is one case. It is no Directory, since pytest would import a `conftest.py` in that."""

    def __init__(self, *, runner: Runner, cases: Sequence[Case], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.runner = runner
        self._cases = cases

    def collect(self) -> Iterator[CaseItem]:
        """Yield the case's item, and nothing for the files in the folder."""
        for case, name in zip(self._cases, item_names([case.id for case in self._cases]), strict=True):
            yield CaseItem.from_parent(self, name=name, runner=self.runner, key=case.key, case=case)


class BrokenSuite(pytest.File):
    """A file that was asked for by name, in a suite whose settings cannot be read."""

    def __init__(self, *, cause: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.cause = cause

    def collect(self) -> Iterator[CaseItem]:
        raise self.CollectError(printable(self.cause))


def is_walked(path: Path, folder: Path) -> bool:
    """Whether pytest, walking `folder`, reaches this file and takes it for part of that suite."""
    if not path.is_relative_to(folder) or not path.is_file():
        return False
    relative = path.relative_to(folder)
    # Such a path cannot be given on the command line, or shown as it is.
    if any(mark in str(relative) for mark in ("[", "::")) or not str(relative).isprintable():
        return False
    between = path.parents[: len(relative.parts) - 1]
    marks = (SUITE_FILE, "conda-meta/history")
    return "__pycache__" not in relative.parts and not any(
        (above / mark).exists() for above in between for mark in marks
    )
