"""A suite's settings and its cases' fields at the base, by which a branch's outputs are judged too."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from ...errors import TraceevalError
from ...runs.git.base import Base
from ...runs.git.tree import GitFile
from ...subjects.spec import SubjectSpec
from ...suites.case import Case
from ...suites.cases import Cases
from ...suites.reading.catalog import Catalog
from ...suites.reading.file_trees import Commit
from ...suites.reading.listing import FOUND
from ...suites.settings.loading import as_json, suite_with
from ...suites.settings.subject_tables import OPTIONS
from ...suites.suite import PytestSuite, Suite
from ...values.canonical import Json, digest

Changes: TypeAlias = dict[str, list[str | None]]
"""For each setting or field that differs, the hashes of its values at the base and now."""

_OF_THE_SUBJECT = frozenset({"subject", "subjects", *OPTIONS})
# These say which cases there are, how the subject is reached, where outputs are kept and what may change.
# `suite` has today's. Any other key, a kind's own too, may decide whether an output passes.
_TODAYS = frozenset(
    {"name", "root", "files", "timeout", "limits", "store", "golden", "scope"}
    | {"syrupy", "preserve", "declaration", "strategy", "schema", "explore", *_OF_THE_SUBJECT}
)
_TODAYS_PARTS = _TODAYS | {"path", "project", "imports", "fields", "explained"}
_READING = ("kind", "root", "files", "fields", "pattern", "between")
_ABOUT_THE_INPUT = ("expectation", "exact", "settle", "variants", "extra")
_ABOUT_THE_CASE = ("tags", "skip", "xfail", "repeat", "written_fields")


class BaseSettings:
    """One suite's settings and case fields at the base, and how today's differ from them."""

    def __init__(self, base: Base, cases: Cases, tags: Mapping[str, Sequence[str]]) -> None:
        """`tags` come from the ledger. They are used for the checks of tests."""
        self._base = base
        self._cases = cases
        self._tags = tags
        self._unreadable: TraceevalError | None = None
        # The fixture's suite needs no settings file, so its store shows whether it was there.
        self._existed = bool(base.settings) or (cases.suite.own_folder is None and base.tree.has(base.store))
        differing = _changes(as_json(base.settings), cases.suite.written) if self._existed else {}
        self._read_alike = differing.keys().isdisjoint(_READING)
        self.settings_changes = {key: hashes for key, hashes in differing.items() if key not in _TODAYS}
        """The settings that bear on a verdict, and that the branch has changed."""
        self._subject_changes = {key: hashes for key, hashes in differing.items() if key in _OF_THE_SUBJECT}

    @cached_property
    def suite(self) -> Suite:
        """Today's suite with the base's checks. Raises TraceevalError where those cannot be used now."""
        today = self._cases.suite
        if not self.settings_changes:
            return today
        kept = {part.name: getattr(today, part.name) for part in fields(Suite) if part.name in _TODAYS_PARTS}
        return replace(self._as_written, **kept)

    @cached_property
    def subject(self) -> SubjectSpec | None:
        """The base's subject, if the branch has changed the subject's settings and the old one can run."""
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
        # Another program may take its place, but recorded outputs are no program.
        if not now.outputs and (then.io != now.io or any(map(self._is_gone, (*then.command, *then.server)))):
            return None
        # Two builds of one subject would write over each other.
        build = now.build if then.name == now.name else then.build
        then = replace(then, name=now.name, start_timeout=now.start_timeout, build=build)
        return None if then == now else then

    @cached_property
    def lost_vary(self) -> tuple[str, ...]:
        """The base's `vary` for ordinary tests, if today's settings vary less."""
        today = self._cases.suite
        with suppress(TraceevalError):
            if (
                isinstance(today, PytestSuite)
                and "vary" in self._base.settings
                and self._as_written.repeat > 1
            ):
                then: tuple[str, ...] = self._as_written.settings["vary"]
                return () if today.repeat > 1 and set(then) <= set(today.settings["vary"]) else then
        return ()

    def subject_changes(self, case: Case) -> Changes:
        """Return the subject's changed settings. Empty unless the base had this case with this input."""
        if self.lost_vary:
            return self._subject_changes or self.settings_changes
        if self.subject is None or not self.had(case):
            return {}
        old = self._old(case) if self._has_fields else None
        return {} if old and old.input_hash != case.input_hash else self._subject_changes

    def changes(self, case: Case) -> Changes:
        """Return the settings of the checks, and the fields of this case, that are not as they were."""
        if not self._existed:
            return {}
        if not self._has_fields:
            gained = set(case.tags).difference(self._tags.get(case.key, case.tags))
            return self.settings_changes | ({"tags": [None, digest(sorted(gained))]} if gained else {})
        old = self._old(case)
        own = _changes(self._fields(old), self._fields(case)) if old else {}
        if self._unreadable and case.expectation:
            own = _changes({}, self._fields(case))
        return self.settings_changes | {f"case.{name}": hashes for name, hashes in own.items()}

    def had(self, case: Case) -> bool:
        """Whether the base had the case too. A test's check is assumed to have been there."""
        if not (self._existed and self._has_fields and self._may_have_fields(case.file)):
            return self._existed
        return self._old(case) is not None or case.file in self._unchanged or bool(self._unreadable)

    def key(self, case: Case) -> str:
        """Return the key that the case had at the base."""
        return ((self._has_fields and self._old(case)) or case).key

    def case(self, case: Case) -> Case:
        """Return today's case with its fields at the base. Raises TraceevalError if those are unknown."""
        if self._has_fields and (old := self._old(case)):
            names = _ABOUT_THE_CASE + (_ABOUT_THE_INPUT if old.input_hash == case.input_hash else ())
            # What a kind's `read_cases` puts in `extra` may point into its own files.
            old = replace(old, extra=case.extra) if self._cases.suite.kind.read_cases else old
            return replace(case, **{name: getattr(old, name) for name in names})
        if self._unreadable and case.expectation:
            raise self._unreadable
        if not self._has_fields:
            case = replace(case, tags=tuple(self._tags.get(case.key, case.tags)))
        today = self._cases.suite
        settle = self.suite.settle if case.settle == today.settle else case.settle
        variants = self.suite.variants if case.variants == today.variants else case.variants
        return replace(case, settle=settle, variants=variants)

    @cached_property
    def dropped(self) -> dict[str, Case]:
        """The base's cases with checks of their own that the branch deleted, or gave another input."""
        if not (self._existed and self._has_fields and self._in_changed_files):
            return {}
        kept = {
            old.key for case in self._cases if (old := self._old(case)) and old.input_hash == case.input_hash
        }
        gone = (case for key, case in self._in_changed_files.items() if key not in kept)
        return {case.key: case for case in gone if self._had_own_checks(case) and not case.skip}

    def _had_own_checks(self, old: Case) -> bool:
        """Whether dropping the case loses a check unrecorded: its expectation, or its kind's checks."""
        suite = self._cases.suite
        goes_unrecorded = old.key in self._cases.by_key or suite.snapshot is False
        return bool(old.expectation or (suite.kind.checks and goes_unrecorded and not suite.kind.read_cases))

    @cached_property
    def _as_written(self) -> Suite:
        return suite_with(self._cases.suite, self._base.settings)

    @cached_property
    def _has_fields(self) -> bool:
        """Whether the cases are read from files or by the kind, and are not the checks of tests."""
        return isinstance(self._cases, Catalog)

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

    def _old(self, case: Case) -> Case | None:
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
        from .base_cases import read_at

        lending = any(case.expectation for case in self._cases)
        try:
            cases = read_at(self._base, self._cases.suite, lending=lending) if self._existed else []
        except (TraceevalError, OSError) as error:
            cases, self._unreadable = [], TraceevalError(f"its cases cannot be read: {error}")
        return {case.key: case for case in cases}

    @cached_property
    def _listed(self) -> set[Path]:
        assert isinstance(self._cases, Catalog)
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


def _changes(then: Mapping[str, Json], now: Mapping[str, Json]) -> Changes:
    hashes = {key: [digest(one[key]) if key in one else None for one in (then, now)] for key in {*then, *now}}
    return {key: hashes[key] for key in sorted(hashes) if hashes[key][0] != hashes[key][1]}
