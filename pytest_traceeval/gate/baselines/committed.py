"""What git remembers of a case's golden file once that is deleted. The ledger may never have known it."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ...errors import TraceevalError
from ...runs.git import commands as git
from ...runs.git.base import PREFIX
from ...runs.git.tree import Tree
from ...runs.store import Store
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.reading.listing import golden_folder
from ...suites.suite import Suite
from .baseline import Baseline


class LastCommitted(Baseline):
    """Each golden file as the last commit that had it."""

    def __init__(self, store: Store, suite: Suite) -> None:
        super().__init__(f"{PREFIX}HEAD")
        self._store, self._suite = store, suite

    def find(self, case: Case) -> Stored | None:
        """Return nothing outside git, or if the case went together with its file and has come back."""
        file = self._store.approved.project_file(case.key) if self._suite.golden else None
        if file is None or (head := self._head) is None:
            return None
        with suppress(TraceevalError):
            if head.has(file):
                return self._store.run(PREFIX + head.commit).get(case.key)
            step = self._deletions.get(head.real(file))
            if step and Tree(head.top, step.commit).has(case.file):
                return self._store.run(PREFIX + step.parents[0]).get(case.key)
        return None

    @cached_property
    def _head(self) -> Tree | None:
        commit = git.head(self._suite.folder)
        return Tree(git.top(self._suite.folder), commit) if commit else None

    @cached_property
    def _deletions(self) -> dict[Path, git.Step]:
        """The last commit that deleted each file."""
        folder = golden_folder(self._suite).resolve()
        steps = git.steps(git.top(self._suite.folder), "D", f":(literal){folder}", "HEAD")
        return {file: step for step in reversed(steps) for file in step.files}
