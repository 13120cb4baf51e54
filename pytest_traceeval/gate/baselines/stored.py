"""A stored run as a baseline. It finds a case's output even if the case has moved."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ...findings import Finding, Rejected
from ...runs.run import Run
from ...runs.store import Store
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.cases import Cases
from ..cleaning import clean_stored
from .baseline import Baseline


class StoredRun(Baseline):
    """The approved run, or a frozen one."""

    def __init__(self, run: Run, cases: Cases, store: Store) -> None:
        super().__init__(run.name)
        self.run = run
        self._cases = cases
        self._store = store
        self._read: dict[str, Stored | None] = {}
        """The outputs of the cases that are running or about to."""

    def find(self, case: Case) -> Stored | None:
        """Return the case's output under today's `ignore`."""
        stored = self.as_stored(case)
        return stored and self.to_compare(case, stored)

    def to_compare(self, case: Case, stored: Stored) -> Stored:
        """Return a stored output in the form in which the case's own is compared with it."""
        stored = stored if case.stores_input else replace(stored, input_hash=case.input_hash)
        return clean_stored(self._cases.suite, stored) if case.is_cleaned else stored

    def as_stored(self, case: Case) -> Stored | None:
        """Return the case's output exactly as the run holds it."""
        return self._read.get(case.key) or self.run.get(case.key) or self.moves.get(case.key)

    def preload(self, case: Case) -> Stored | None:
        """Return the case's output, and cache it until `forget`. `find` reports an unreadable file."""
        if case.key not in self._read:
            with suppress(Rejected):
                self._read[case.key] = self.run.get(case.key)
        return self._read.get(case.key)

    def forget(self, case: Case) -> None:
        """Drop the output that `preload` cached."""
        self._read.pop(case.key, None)

    @property
    def tags(self) -> Mapping[str, Sequence[str]]:
        """The tags that the ledger last recorded for each case."""
        return self._store.ledger.tags

    @cached_property
    def strays(self) -> list[Stored | Finding]:
        """The outputs whose key no case has, and a finding for each such file that cannot be read."""
        return [] if self.run.is_empty() else list(self.run.others(self._cases.by_key))

    @cached_property
    def moves(self) -> dict[str, Stored]:
        """The old output of each moved case: one that has no output, and has the input of a stray one."""
        if not self._orphans:
            return {}
        if not self._cases.knows_inputs:
            held = self.run.by_key()
            return {new: held[old] for new, old in self._cases.old_keys(held).items()}
        olds, news = defaultdict(list), defaultdict(list)
        for stored in self._orphans:
            olds[stored.input_hash].append(stored)
        for case in self._cases:
            if not case.problem and case.input_hash in olds and not self._holds(case.key):
                news[case.input_hash].append(case.key)
        return {
            new: old
            for input_hash, keys in news.items()
            for new, old in _match(keys, olds[input_hash]).items()
        }

    @cached_property
    def removed(self) -> list[Stored]:
        """The outputs whose cases are gone, and have not just moved."""
        moved = {stored.key for stored in self.moves.values()}
        return [one for one in self._orphans if one.key not in moved and self._cases.is_gone(one.key)]

    @cached_property
    def _orphans(self) -> list[Stored]:
        return [one for one in self.strays if isinstance(one, Stored)]

    def _holds(self, key: str) -> bool:
        try:
            return self.run.get(key) is not None
        except Rejected:
            return True


def _match(keys: list[str], olds: list[Stored]) -> dict[str, Stored]:
    """Pair the keys and old outputs of one input: first by the last part of the key, then in order."""
    in_order = sorted(olds, key=lambda old: old.key)
    by_last_name: dict[str, deque[Stored]] = defaultdict(deque)
    for old in in_order:
        by_last_name[old.key.rpartition("/")[2]].append(old)
    pairs = {}
    for key in sorted(keys):
        if namesakes := by_last_name.get(key.rpartition("/")[2]):
            pairs[key] = namesakes.popleft()
    taken = {old.key for old in pairs.values()}
    left = (old for old in in_order if old.key not in taken)
    for key in sorted(set(keys) - pairs.keys()):
        # Extra cases are paired too, or copying a case would be a way round the scope.
        pairs[key] = next(left, olds[0])
    return pairs
