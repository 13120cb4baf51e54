"""The approvals, merges, renames and reverts that a branch's ledger entries record."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias

from ...findings import Rejected
from ...runs import ledger
from ...runs.git.base import Base
from ...runs.store import Store
from ...runs.stored import Stored
from ...values.canonical import Json

LedgerEntry: TypeAlias = dict[str, Json]
_State: TypeAlias = tuple[str | None, str | None]
"""The hashes of an approved output and of its input."""
_ABSENT: _State = (None, None)


class History:
    """The difference between a suite's ledger at the base and now."""

    def __init__(self, base: Base, store: Store) -> None:
        self._base = base
        self._store = store
        self._run_at_base = store.run(base.name)

    @cached_property
    def added(self) -> list[LedgerEntry]:
        """The entries that the branch has added, oldest first."""
        files = self._store.ledger.files
        return ledger.in_order(files[name] for name in files.keys() - self._inherited)

    @cached_property
    def kept(self) -> list[LedgerEntry]:
        """The entries that the base has too, oldest first."""
        files = self._store.ledger.files
        return ledger.in_order(files[name] for name in files.keys() & self._inherited)

    @cached_property
    def undone(self) -> dict[str, LedgerEntry]:
        """The base's entries that the branch has deleted along with what they did, as `git revert` does."""
        deleted = self._inherited - self._store.ledger.files.keys()
        entries = self._base.entries if deleted else {}
        return {
            name: entries[name] for name in sorted(deleted & entries.keys()) if self._undoes(entries[name])
        }

    @cached_property
    def has_lost_entries(self) -> bool:
        """Whether the branch has deleted an entry without undoing it, which fails the suite."""
        deleted = self._inherited - self._store.ledger.files.keys() - self.undone.keys()
        return bool(deleted and deleted & self._base.entries.keys())

    @cached_property
    def approved(self) -> set[_State]:
        """Each output that the ledger has ever approved, with its input, under whichever key."""
        return {self._hashes(change, "after") for change in ledger.changes_of(self._store.ledger.entries)}

    @cached_property
    def left_standing(self) -> set[str]:
        """The cases whose approval was reverted, but whose output was neither restored nor recorded."""
        keys = {change["case"] for change in ledger.changes_of(self.undone.values())}
        keys -= {one["case"] for one in ledger.changes_of(self.undone.values()) if self._is_put_back(one)}
        return {key for key in keys if not any("merges" in step for step in self._changes_added.get(key, ()))}

    @cached_property
    def landed(self) -> list[list[LedgerEntry]]:
        """The added entries, grouped by pull request. One push may land several pull requests."""
        files, groups = self._store.ledger.files, list[list[LedgerEntry]]([[]])
        waiting = {name: files[name] for name in files.keys() - self._inherited}
        for is_merge, names in self._base.pushed():
            entries = [waiting.pop(name) for name in names if name in waiting]
            # Within one branch, sequence numbers only rise, even after a rebase or a squash.
            if is_merge or any(new["sequence"] <= old["sequence"] for new in entries for old in groups[-1]):
                groups.append([])
            groups[-1] += entries
            groups += [[]] if is_merge else []
        # Uncommitted entries belong to the last group.
        groups = [group for group in groups if group] or [[]]
        return [*groups[:-1], [*groups[-1], *waiting.values()]]

    @cached_property
    def weakened(self) -> dict[str, list[Json]]:
        """The branch's approvals of `checks-weakened`, by case. Empty if the ledger is unreadable."""
        records: dict[str, list[Json]] = {}
        with suppress(Rejected):
            for record in (record for entry in self.added for record in entry.get("weakened", ())):
                records.setdefault(record["case"], []).append(record)
        return records

    def retired(self, run: str | None = None) -> bool:
        """Whether the branch has retired the suite, or the given frozen run."""
        return any(ledger.retires(entry, run) for entry in self.added)

    def mentions(self, key: str) -> bool:
        """Whether an entry that the branch has added or undone changes the case."""
        return key in self._changes_added or key in self._changes_undone

    def knows(self, stored: Stored) -> bool:
        """Whether the ledger has ever approved this output for this input."""
        return self._state(stored.output_hash, stored.input_hash) in self.approved

    def has_lost_key_of(self, stored: Stored) -> bool:
        """Whether the branch has approved an output for this input, under a key that the store now lacks."""
        return any(
            steps[-1].get("input_after") == stored.input_hash and self._store.approved.get(key) is None
            for key, steps in self._changes_added.items()
        )

    def has_no_reason(self, key: str) -> bool:
        """Whether the branch has approved an output for the case, but never with a reason."""
        return key in self._changes_added and not any(step["reason"] for step in self._changes_added[key])

    def leads(self, key: str, old: Stored | None, new: Stored | None) -> bool:
        """Whether the branch's reverts, followed by its approvals, turn the `old` output into the `new`."""
        start, end = (self._state(one.output_hash, one.input_hash) if one else _ABSENT for one in (old, new))
        reached = {start}
        for step in self._changes_undone.get(key, ()):
            if self._hashes(step, "after") in reached:
                reached.add(self._hashes(step, "before"))
                reached.update(self._merged_by(step))
        # A first approval needs no reason, so reverting one must not let the case be approved as new.
        onward = reached if start == _ABSENT else reached - {_ABSENT}
        for step in self._changes_added.get(key, ()):
            # Nor may a case that was removed or retired come back with another output and no reason.
            is_first = step["before"] is None and not step.get("moved_from") and not step["reason"]
            if is_first and start != _ABSENT and self._hashes(step, "after")[1] == start[1]:
                continue
            merges = step.get("merges", ())
            if self._hashes(step, "before") in onward or any(output in merges for output, _ in reached):
                onward.add(self._hashes(step, "after"))
                reached.add(self._hashes(step, "after"))
        return end in reached

    @cached_property
    def origins(self) -> dict[str, str | None]:
        """Map each renamed case's key to its key at the base, and each key that was left empty to None."""
        origins: dict[str, str | None] = {}
        for entry in self.added:
            moves = {change["case"]: change["moved_from"] for change in _moves(entry)}
            filled = {new: origins.get(old, old) for new, old in moves.items()}
            origins |= dict.fromkeys(moves.values()) | filled
        return origins

    @cached_property
    def renames(self) -> dict[str, set[str]]:
        """Map each of the base's keys to the other keys under which the branch may have approved its case.

        Either the branch renamed the case and changed nothing else, or the base renamed it after the branch
        had approved it under the old key.
        """
        first: dict[str, Json] = {}
        renames: dict[str, set[str]] = defaultdict(set)
        for entry in self.added:
            replaced = {change["case"]: self._hashes(change, "before") for change in entry.get("changes", ())}
            for change in _moves(entry):
                old, new = change["moved_from"], change["case"]
                first[new] = first.get(old, old)
                if replaced.get(old) == self._hashes(change, "after"):
                    renames[first[new]].add(new)
        for change in (change for entry in self.kept for change in _moves(entry)):
            old, new = change["moved_from"], change["case"]
            renames[new] |= renames.get(old, set())
            if old in self._changes_added and self._run_at_base.get(old) is None:
                renames[new].add(old)
        # A move that the base reverted has left no entry, so match the case by the hashes it started from.
        found = {self._hashes(steps[0], "before"): key for key, steps in self._changes_added.items()}
        for key, steps in self._changes_kept.items():
            other = found.get(self._hashes(steps[-1], "after"))
            if (
                other
                and steps[-1]["after"]
                and other not in self._changes_kept
                and not self._run_at_base.get(other)
            ):
                renames[key].add(other)
        return dict(renames)

    @cached_property
    def _inherited(self) -> set[str]:
        return set(self._base.names(ledger.FOLDER))

    @cached_property
    def _changes_added(self) -> dict[str, list[LedgerEntry]]:
        return _by_case(self.added)

    @cached_property
    def _changes_undone(self) -> dict[str, list[LedgerEntry]]:
        return _by_case(ledger.in_order(self.undone.values())[::-1])

    @cached_property
    def _changes_kept(self) -> dict[str, list[LedgerEntry]]:
        return _by_case(self.kept)

    def _merged_by(self, step: LedgerEntry) -> Iterator[_State]:
        """Yield each (output, input) pair of hashes that this merge may have joined."""
        for merged in step.get("merges", ()):
            yield self._state(merged, step.get("input_after"))
            approvals = self._changes_kept.get(step["case"], ())
            yield from (self._hashes(one, "after") for one in approvals if one["after"] == merged)

    def _undoes(self, entry: LedgerEntry) -> bool:
        """Whether the branch has reversed what a deleted ledger entry did."""
        if entry["action"] == "retire" and entry.get("run"):
            return self._store.has_run(entry["run"])
        if entry["action"] not in ("approve", "retire"):
            return False
        # An entry that changed no output only allowed something, so the checks are stricter without it.
        changes = entry.get("changes", ())
        return any(map(self._is_put_back, changes)) or all(map(self._was_replaced, changes))

    def _was_replaced(self, change: LedgerEntry) -> bool:
        """Whether a later approval at the base replaced this change, so that a revert need not undo it."""
        if (kept := self._changes_kept.get(change["case"])) and kept[-1]["after"] == change["after"]:
            return True
        with suppress(Rejected):
            held = self._run_at_base.get(change["case"])
            return bool((held.output_hash if held else None) != change["after"])
        return False

    def _is_put_back(self, change: LedgerEntry) -> bool:
        """Whether the output was restored to what it was before the change, even if it changed again."""
        key = change["case"]
        with suppress(Rejected):
            was, now = (
                one.output_hash if one else None
                for one in (self._run_at_base.get(key), self._store.approved.get(key))
            )
            if now in (change["before"], *change.get("merges", ())):
                return True
            steps = self._changes_added.get(key, ())
            if change["before"] is None:
                # A merge that ended in the case's removal is undone once the case is back.
                return change["after"] is None and was is None and now is not None
            if any(step["before"] == change["before"] or "merges" in step for step in steps):
                return True
            # Git has taken the change out of a file that later approvals had changed too.
            return now != was and all(step["after"] != now for step in steps)
        return False

    def _hashes(self, change: LedgerEntry, side: str) -> _State:
        return self._state(change[side], change.get(f"input_{side}"))

    def _state(self, output_hash: str | None, input_hash: str | None) -> _State:
        """Pair the hashes. The input's is left out for golden files, which do not record their input."""
        keeps_inputs = self._run_at_base.keeps_inputs and self._store.approved.keeps_inputs
        return output_hash, input_hash if keeps_inputs else None


def _moves(entry: LedgerEntry) -> Iterator[LedgerEntry]:
    return (change for change in entry.get("changes", ()) if change.get("moved_from"))


def _by_case(entries: list[LedgerEntry]) -> dict[str, list[LedgerEntry]]:
    changes = defaultdict(list)
    for entry in entries:
        for change in entry.get("changes", ()):
            changes[change["case"]].append(change | {"reason": entry.get("reason")})
    return dict(changes)
