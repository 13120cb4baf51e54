"""Finding what a run holds for a case, though the case may have moved."""

from collections import defaultdict
from functools import cached_property

from ..findings import Finding, Rejected
from ..runs.run import Run
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.catalog import Catalog


class Pairing:
    def __init__(self, run: Run, catalog: Catalog) -> None:
        self.run = run
        self._catalog = catalog

    def find(self, case: Case) -> Stored | None:
        """Its key is not the case's where the case has moved."""
        return self.run.get(case.key) or self.moves.get(case.key)

    @cached_property
    def strays(self) -> list[Stored | Finding]:
        """What the run holds under no case's key, and the faults of such files."""
        return [] if self.run.is_empty() else list(self.run.others(self._catalog.by_key))

    @cached_property
    def _orphans(self) -> list[Stored]:
        return [one for one in self.strays if isinstance(one, Stored)]

    @cached_property
    def moves(self) -> dict[str, Stored]:
        """The old entry of each case that has none of its own, and the input of one under no case's key."""
        if not self._orphans:
            return {}
        olds, news = defaultdict(list), defaultdict(list)
        for stored in self._orphans:
            olds[stored.input_hash].append(stored)
        for case in self._catalog:
            if not case.problem and case.input_hash in olds and not self._holds(case.key):
                news[case.input_hash].append(case.key)
        return {
            new: old
            for input_hash, keys in news.items()
            for new, old in _match(keys, olds[input_hash]).items()
        }

    @cached_property
    def removed(self) -> list[Stored]:
        """The entries whose cases are gone, and have not just moved."""
        moved = {stored.key for stored in self.moves.values()}
        return [one for one in self._orphans if one.key not in moved and self._catalog.is_gone(one.key)]

    def _holds(self, key: str) -> bool:
        try:
            return self.run.get(key) is not None
        except Rejected:
            return True


def _match(keys: list[str], olds: list[Stored]) -> dict[str, Stored]:
    """Among cases with one input, those that kept their last name pair first, then the rest in order."""
    left, pairs = sorted(olds, key=lambda old: old.key), {}
    for key in sorted(keys):
        if old := next((old for old in left if old.key.rpartition("/")[2] == key.rpartition("/")[2]), None):
            pairs[key] = old
            left.remove(old)
    for key in sorted(set(keys) - pairs.keys()):
        # With more cases than entries, each is held to one: a copy must not be a way round the scope.
        pairs[key] = left.pop(0) if left else olds[0]
    return pairs
