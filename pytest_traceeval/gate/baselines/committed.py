"""A case's golden file or expectation as it was last committed. The ledger may have no record of either."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import TraceevalError
from ...runs.git import commands as git
from ...runs.git.base import PREFIX
from ...runs.git.tree import Tree
from ...runs.store import Store
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.cases import Cases
from ...suites.check_keys import file_of
from .baseline import Baseline

if TYPE_CHECKING:
    from ..branch.base_settings import BaseSettings


class LastCommitted(Baseline):
    """Gives each output that has a project file of its own, from the last commit that had that file."""

    def __init__(self, store: Store, cases: Cases) -> None:
        super().__init__(f"{PREFIX}HEAD")
        self._store, self._cases, self._suite = store, cases, cases.suite
        self._edited: dict[Path, bool] = {}

    def find(self, case: Case) -> Stored | None:
        """Return None outside git, or if one commit deleted both the case and its output's file."""
        approved = self._store.approved
        file = approved.project_file(case.key) if approved.single_files_in else None
        if file is None or (head := self._head) is None:
            return None
        with suppress(TraceevalError):
            if head.has(file):
                return self._store.run(PREFIX + head.commit).get(case.key)
            step = self._deletions.get(head.real(file))
            if step and Tree(head.top, step.commit).has(case.file):
                return self._store.run(PREFIX + step.parents[0]).get(case.key)
        return None

    def with_old_expectation(self, case: Case) -> Case | None:
        """Return the case as HEAD has it, if it had another expectation there."""
        with suppress(TraceevalError):
            old = self._settings.case(case) if self._settings else case
            if old.expectation and repr(old.expectation) != repr(case.expectation):
                return old
        return None

    def has_edited_test(self, case: Case, old_key: str, tree: Tree | None) -> bool:
        """Whether the file of a check's test differs from that in `tree`, or in HEAD if `tree` is None."""
        if case.file not in self._edited:
            tree = tree or self._head
            old = tree.file(self._suite.root / file_of(old_key)) if tree else None
            self._edited[case.file] = bool(old and old.splitlines() != case.file.read_bytes().splitlines())
        return self._edited[case.file]

    @cached_property
    def _settings(self) -> "BaseSettings | None":
        from ..branch.base_cases import settings_at

        bases = self._store.bases()
        return settings_at(bases[-1], self._cases, {}) if bases else None

    @cached_property
    def _head(self) -> Tree | None:
        commit = git.head(self._suite.folder)
        return Tree(git.top(self._suite.folder), commit) if commit else None

    @cached_property
    def _deletions(self) -> dict[Path, git.Step]:
        """The last commit that deleted each file."""
        folder = self._store.approved.single_files_in
        assert folder
        steps = git.steps(git.top(self._suite.folder), "D", f":(literal){folder.resolve()}", "HEAD")
        return {file: step for step in reversed(steps) for file in step.files}
