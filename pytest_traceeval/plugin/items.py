"""Collectors and items: a case file, a suite's settings, and one item a case."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from ..gate.gate import Gate
from ..gate.result import Result
from ..report.terminal import failure
from ..runs.names import SUITE_FILE
from ..suites.case import Case
from ..values.text import printable
from .lookahead import LOOKAHEAD, Lookahead
from .naming import item_names

ORDER_CHECK = "order-check"
EXPLORE = "explore"


class CaseFailed(Exception):
    """The case has a failing finding."""


class CaseItem(pytest.Item):
    def __init__(self, *, gate: Gate, key: str, case: Case | None, **arguments: Any) -> None:
        """With no `case`, it is the suite's order check or its search, as `key` says."""
        super().__init__(**arguments)
        self.gate = gate
        self.key = key
        self.case = case
        self.result: Result | None = None
        if case and case.tags:
            self.extra_keyword_matches.update(case.tags)

    def runtest(self) -> None:
        gate = self.gate
        if self.case:
            if LOOKAHEAD not in self.session.stash:
                self.session.stash[LOOKAHEAD] = Lookahead(self.session)
            self.result = self.session.stash[LOOKAHEAD].run(self, gate, self.case)
        elif self.key.startswith(ORDER_CHECK):
            self.result = gate.run_order_check(self.key)
        else:
            from ..explore.item import run

            self.result = run(gate, self.key)
        if self.result.outcome == "failed":
            # With the subject's own traceback, --pdb stops where the subject raised.
            raise CaseFailed().with_traceback(gate.exception.__traceback__ if gate.exception else None)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if self.result and isinstance(excinfo.value, CaseFailed):
            return failure(self.result, self.config.get_verbosity())
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        title = printable(f"{self.gate.suite.name}/{self.key}")
        return (self.case.file, self.case.line - 1, title) if self.case else (self.path, 0, title)


class CaseFile(pytest.File):
    def __init__(self, *, gate: Gate, only: Collection[str] | None = None, **arguments: Any) -> None:
        """`only` are the names that node ids ask for, less any parameters."""
        super().__init__(**arguments)
        self.gate = gate
        self._only = only

    def collect(self) -> Iterator[CaseItem]:
        cases = self.gate.catalog.in_file(self.path)
        return self._items(cases, [case.id for case in cases])

    def _items(self, cases: Sequence[Case], ids: Sequence[str]) -> Iterator[CaseItem]:
        for case, name in zip(cases, item_names(ids), strict=True):
            if self._only is None or name.partition("[")[0] in self._only:
                yield CaseItem.from_parent(self, name=name, gate=self.gate, key=case.key, case=case)


class SuiteFile(CaseFile):
    """Holds the cases that pytest would not come to by walking the suite's folder."""

    def collect(self) -> Iterator[CaseItem]:
        catalog, suite = self.gate.catalog, self.gate.suite
        distant = [path for path in catalog.listing.keys if not is_walked(path, suite.folder)]
        cases = [*(case for path in distant for case in catalog.in_file(path)), *catalog.fileless]
        ids = [case.key for case in cases]
        yield from self._items(cases, ids)
        for check, wanted in ((ORDER_CHECK, suite.order_check), (EXPLORE, suite.explore)):
            key = check
            while key in ids or key in catalog.listing.keys.values():
                key += "~"
            if wanted:
                yield CaseItem.from_parent(self, name=key, gate=self.gate, key=key, case=None)


class BrokenSuite(pytest.File):
    """A file that was asked for by name, in a suite whose settings cannot be read."""

    def __init__(self, *, cause: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.cause = cause

    def collect(self) -> Iterator[CaseItem]:
        raise self.CollectError(printable(self.cause))


def is_walked(path: Path, folder: Path) -> bool:
    """Whether pytest finds this file as one of the suite in `folder`."""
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
