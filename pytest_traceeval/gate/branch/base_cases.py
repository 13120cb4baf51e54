"""The cases of a suite of files as the base had them, and how today's differ."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...errors import TraceevalError
from ...findings import Finding
from ...runs.git.base import Base
from ...runs.git.tree import GitFile
from ...subjects.spec import SubjectSpec
from ...suites.case import Case
from ...suites.cases import Cases
from ...suites.project import Project
from ...suites.reading.catalog import Catalog
from ...suites.reading.file_trees import Commit
from ...suites.reading.listing import FOUND
from ...suites.settings.loading import read_suite
from ...suites.suite import Suite
from ...values.canonical import Json
from ..baselines.spans import lost_cases
from .base_settings import BaseChecks, BaseSettings, Changes, changes_between

_ABOUT_THE_INPUT = ("expectation", "exact", "settle", "variants", "extra")
_ABOUT_THE_CASE = ("tags", "skip", "xfail", "repeat", "written_fields")


def settings_at(base: Base, cases: Cases, tags: Mapping[str, Sequence[str]]) -> BaseSettings:
    """Return the base's settings for a suite of either sort. `tags` come from the ledger."""
    return BaseCases(base, cases) if isinstance(cases, Catalog) else BaseChecks(base, cases, tags)


class BaseCases(BaseSettings):
    """Reads the base's cases from its files, or through the suite's kind."""

    _cases: Catalog

    def __init__(self, base: Base, cases: Catalog) -> None:
        super().__init__(base, cases, existed=bool(base.settings))
        self._unreadable: TraceevalError | None = None

    @cached_property
    def subject(self) -> SubjectSpec | None:
        today = self._cases.suite
        now = today.subjects.get(today.subject or "")
        if not self._subject_changes or today.called or now is None:
            return None
        try:
            then = self._as_written.subjects.get(self._as_written.subject or "")
        except TraceevalError:
            return None
        if then is None:
            return None
        # If the old program is gone, a new one may replace it. Recorded outputs may not: they run no code.
        if not now.outputs and (then.io != now.io or any(map(self._is_gone, (*then.command, *then.server)))):
            return None
        # Two builds of one subject would write over each other.
        build = now.build if then.name == now.name else then.build
        then = replace(then, name=now.name, start_timeout=now.start_timeout, build=build)
        return None if then == now else then

    def unread(self) -> Iterable[Finding]:
        then = self.suite
        is_split_differently = self.settings_changes.keys() & {"pattern", "between"}
        return (
            lost_cases(self._cases, then.pattern, then.between)
            if then.pattern and is_split_differently
            else ()
        )

    def subject_changes(self, case: Case) -> Changes:
        if self.subject is None or not self.had(case):
            return {}
        old = self._case_at_base(case)
        return {} if old and old.input_hash != case.input_hash else self._subject_changes

    def changes(self, case: Case) -> Changes:
        if not self._existed:
            return {}
        old = self._case_at_base(case)
        own = changes_between(self._fields(old), self._fields(case)) if old else {}
        if self._unreadable and case.expectation:
            own = changes_between({}, self._fields(case))
        return self.settings_changes | {f"case.{name}": hashes for name, hashes in own.items()}

    def had(self, case: Case) -> bool:
        if not (self._existed and self._may_have_fields(case.file)):
            return self._existed
        return self._case_at_base(case) is not None or case.file in self._unchanged or bool(self._unreadable)

    def key(self, case: Case) -> str:
        return (self._case_at_base(case) or case).key

    def case(self, case: Case) -> Case:
        if old := self._case_at_base(case):
            names = _ABOUT_THE_CASE + (_ABOUT_THE_INPUT if old.input_hash == case.input_hash else ())
            # What a kind's `read_cases` puts in `extra` may point into its own files.
            old = replace(old, extra=case.extra) if self._cases.suite.kind.read_cases else old
            return replace(case, **{name: getattr(old, name) for name in names})
        if self._unreadable and case.expectation:
            raise self._unreadable
        return super().case(case)

    @cached_property
    def dropped(self) -> dict[str, Case]:
        if not (self._existed and self._in_changed_files):
            return {}
        kept = {
            old.key
            for case in self._cases
            if (old := self._case_at_base(case)) and old.input_hash == case.input_hash
        }
        gone = (case for key, case in self._in_changed_files.items() if key not in kept)
        return {case.key: case for case in gone if self._had_own_checks(case) and not case.skip}

    def _had_own_checks(self, old: Case) -> bool:
        """Whether dropping the case would remove its expectation or its kind's checks with no record."""
        suite = self._cases.suite
        goes_unrecorded = old.key in self._cases.by_key or suite.snapshot is False
        return bool(old.expectation or (suite.kind.checks and goes_unrecorded and not suite.kind.read_cases))

    def _fields(self, case: Case) -> Mapping[str, Json]:
        if not self._cases.suite.kind.read_cases:
            return case.written_fields
        parts = {
            name: getattr(case, name) for name in ("exact", "settle", "variants", "tags", "skip", "xfail")
        }
        return {name: repr(part) for name, part in (parts | {"expected": case.expectation}).items() if part}

    def _is_gone(self, argument: str) -> bool:
        """Whether an argument of the base's command names a file that the base had and today lacks."""
        then = Path(os.path.normpath(self._base.folder / argument))
        was_there = then.is_relative_to(self._base.tree.top) and self._base.tree.has(then)
        return was_there and not os.path.exists(self._cases.suite.folder / argument)

    def _may_have_fields(self, path: Path) -> bool:
        """Whether a case file can hold fields such as `skip`. It cannot if the whole file is the input."""
        names = self._base.settings.get("fields", {})
        whole_files = isinstance(names, dict) and names.get("input") in ("$", "$text", "$file", "$dir")
        return not whole_files or path.parent.name == FOUND

    def _case_at_base(self, case: Case) -> Case | None:
        """Return the case as the base had it. None if it is new, or its file has not changed."""
        olds = self._in_changed_files
        old = olds.get(case.key)
        if not olds or (old and old.input_hash == case.input_hash):
            return old
        return self._displaced.get(case.input_hash, old)

    @cached_property
    def _displaced(self) -> dict[str, Case]:
        """The base's cases whose key is gone or has another input today, by the hash of their input."""
        today = self._cases.by_key
        return {
            old.input_hash: old
            for key, old in self._in_changed_files.items()
            if key not in today or today[key].input_hash != old.input_hash
        }

    @cached_property
    def _in_changed_files(self) -> dict[str, Case]:
        """The base's cases in the files that differ today."""
        base, today = self._base, self._cases.suite
        if today.kind.read_cases:
            return self._read_by_kind()
        deleted = any(
            self._may_have_fields(now) and not now.exists() for now in self._files.keys() - self._listed
        )
        if len(self._unchanged) == len(self._listed) and not deleted:
            return {}
        try:
            suite = today if self._read_alike and not self.settings_changes else self._as_written
        except TraceevalError:
            # Every case reports that the base's settings cannot be used.
            return {}
        project = replace(suite.project, snapshots=base.store.parent)
        source = Commit(base.tree)
        catalog = Catalog(replace(suite, path=base.settings_path, root=base.root, project=project), source)
        unchanged = {self._files[now][0] for now in self._unchanged}
        changed = [
            path for path in filter(self._may_have_fields, catalog.listing.keys) if path not in unchanged
        ]
        source.fetch(changed)
        return {case.key: case for path in changed for case in catalog.in_file(path) if not case.problem}

    def _read_by_kind(self) -> dict[str, Case]:
        lending = any(case.expectation for case in self._cases)
        try:
            cases = _read_at(self._base, self._cases.suite, lending=lending) if self._existed else []
        except (TraceevalError, OSError) as error:
            cases, self._unreadable = [], TraceevalError(f"its cases cannot be read: {error}")
        return {case.key: case for case in cases}

    @cached_property
    def _listed(self) -> set[Path]:
        return set(filter(self._may_have_fields, self._cases.listing.keys))

    @cached_property
    def _files(self) -> dict[Path, tuple[Path, GitFile]]:
        """Map today's path of each file in the base's case folders to its old path and its blob."""
        base, today = self._base, self._cases.suite
        folders = ((base.root, today.root), (base.folder / FOUND, today.folder / FOUND))
        return {
            now / name: (then / name, file)
            for then, now in folders
            for name, file in base.tree.blobs(then).items()
        }

    @cached_property
    def _unchanged(self) -> set[Path]:
        """Today's case files that are as they were, and are read as they were."""
        both = self._listed & self._files.keys() if self._read_alike else ()
        return {path for path in both if _is_same(self._files[path][1], path)}


def _is_same(file: GitFile, path: Path) -> bool:
    with suppress(OSError):
        return file.holds(path.read_bytes())
    return False


def _read_at(base: Base, today: Suite, *, lending: bool) -> list[Case]:
    """Return what a kind's `read_cases` gives in a checkout of the base, or raise TraceevalError.

    `lending` gives the checkout the ignored files that lie with the suite, such as generated cases.
    """
    from ...versions.checkout import Checkout

    with closing(Checkout(base.tree)) as checkout:
        ours, moved = today.project, checkout.moved
        if lending:
            folders = filter(checkout.owns, {today.folder.resolve(), today.root.resolve()})
            checkout.lend(one.relative_to(base.tree.top).as_posix() for one in folders)
        project = Project(moved(ours.rootdir), moved(base.store.parent), tuple(map(moved, ours.pythonpath)))
        try:
            cases = list(Catalog(read_suite(moved(base.settings_path), project)))
        finally:
            # Unload the base's modules, or today's code would import them.
            for name, module in list(sys.modules.items()):
                places = (getattr(module, "__dict__", {}).get(one) for one in ("__file__", "__path__"))
                if str(checkout.top) in "".join(map(str, places)):
                    del sys.modules[name]
    if cases and cases[-1].problem and cases[-1].key == base.settings_path.name:
        raise TraceevalError(cases[-1].problem.message)
    return [replace(case, file=today.path) for case in cases if not case.problem]
