"""A suite's settings at the base, by which a branch's outputs are judged too."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from typing import TypeAlias

from ...errors import TraceevalError
from ...findings import Finding
from ...runs.git.base import Base
from ...subjects.spec import SubjectSpec
from ...suites.case import Case
from ...suites.cases import Cases
from ...suites.settings.loading import as_json, suite_with
from ...suites.settings.subject_tables import OPTIONS
from ...suites.suite import Suite
from ...values.canonical import Json, digest

Changes: TypeAlias = dict[str, list[str | None]]
"""For each setting or field that differs, the hashes of its values at the base and now."""

_OF_THE_SUBJECT = frozenset({"subject", "subjects", *OPTIONS})
# These keys say which cases there are, how the subject is called, where outputs are kept and what may change.
# `BaseSettings.suite` keeps today's values of them. Any other key may decide whether an output passes.
_TODAYS = frozenset(
    {"name", "root", "files", "timeout", "limits", "store", "golden", "scope"}
    | {"syrupy", "preserve", "declaration", "strategy", "schema", "explore", *_OF_THE_SUBJECT}
)
_TODAYS_PARTS = _TODAYS | {"path", "project", "imports", "fields", "explained"}
_READING = ("kind", "root", "files", "fields", "pattern", "between")


class BaseSettings(ABC):
    """One suite's settings and case fields at the base, and how today's differ from them."""

    def __init__(self, base: Base, cases: Cases, *, existed: bool) -> None:
        self._base, self._cases, self._existed = base, cases, existed
        differing = changes_between(as_json(base.settings), cases.suite.written) if existed else {}
        self._read_alike = differing.keys().isdisjoint(_READING)
        self.settings_changes = {key: hashes for key, hashes in differing.items() if key not in _TODAYS}
        """The settings that the branch has changed, and that may decide whether an output passes."""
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
        return None

    @cached_property
    def lost_vary(self) -> tuple[str, ...]:
        """The base's `vary` for whole sessions, if today's settings vary less."""
        return ()

    @cached_property
    def dropped(self) -> dict[str, Case]:
        """The base's cases with checks of their own that the branch deleted, or gave another input."""
        return {}

    def unread(self) -> Iterable[Finding]:
        """Report the cases in today's files that the base's settings would read, and today's do not."""
        return ()

    @abstractmethod
    def subject_changes(self, case: Case) -> Changes:
        """Return the subject's changed settings. Empty unless the base had this case with this input."""

    @abstractmethod
    def changes(self, case: Case) -> Changes:
        """Return the check settings, and the fields of this case, that differ from the base's."""

    def had(self, case: Case) -> bool:
        """Whether the base had the case too. True if that cannot be known."""
        return self._existed

    def key(self, case: Case) -> str:
        """Return the key that the case had at the base."""
        return case.key

    def case(self, case: Case) -> Case:
        """Return today's case with its fields at the base. Raises TraceevalError if those are unknown."""
        today = self._cases.suite
        settle = self.suite.settle if case.settle == today.settle else case.settle
        variants = self.suite.variants if case.variants == today.variants else case.variants
        return replace(case, settle=settle, variants=variants)

    @cached_property
    def _as_written(self) -> Suite:
        return suite_with(self._cases.suite, self._base.settings)


class BaseChecks(BaseSettings):
    """The checks of ordinary tests at the base. Their only field is their tags."""

    def __init__(self, base: Base, cases: Cases, tags: Mapping[str, Sequence[str]]) -> None:
        """`tags` come from the ledger."""
        # This suite needs no settings file, so its store shows whether it was there.
        super().__init__(base, cases, existed=bool(base.settings) or base.tree.has(base.store))
        self._tags = tags

    @cached_property
    def lost_vary(self) -> tuple[str, ...]:
        today = self._cases.suite
        with suppress(TraceevalError):
            if "vary" in self._base.settings and self._as_written.repeat > 1:
                then: tuple[str, ...] = self._as_written.settings["vary"]
                return () if today.repeat > 1 and set(then) <= set(today.settings["vary"]) else then
        return ()

    def subject_changes(self, case: Case) -> Changes:
        return (self._subject_changes or self.settings_changes) if self.lost_vary else {}

    def changes(self, case: Case) -> Changes:
        gained = set(case.tags).difference(self._tags.get(case.key, case.tags)) if self._existed else ()
        return self.settings_changes | ({"tags": [None, digest(sorted(gained))]} if gained else {})

    def case(self, case: Case) -> Case:
        return super().case(replace(case, tags=tuple(self._tags.get(case.key, case.tags))))


def changes_between(then: Mapping[str, Json], now: Mapping[str, Json]) -> Changes:
    """Return the two hashes of each value that differs."""
    hashes = {key: [digest(one[key]) if key in one else None for one in (then, now)] for key in {*then, *now}}
    return {key: hashes[key] for key in sorted(hashes) if hashes[key][0] != hashes[key][1]}
