"""The ledger: one file for each approval, freeze and declaration, so that branches merge without conflict."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from ..values.canonical import Json, digest
from ..values.reading import MAX_NESTING, Unreadable
from . import extension, git
from .stored import invalid_snapshot

FOLDER = ".ledger"


def read_entry(data: bytes) -> dict[str, Json]:
    entry = extension.deserialize(data, MAX_NESTING, action=str, sequence=int, when=str)
    changes = entry.get("changes", [])
    if not isinstance(changes, list) or not all(map(_is_change, changes)):
        raise Unreadable('its "changes" are not a list of cases with hashes before and after', 1)
    declared = entry.get("declared")
    if entry["action"] == "declare" and not (
        isinstance(declared, dict) and all(isinstance(part, dict) for part in declared.values())
    ):
        raise Unreadable('its "declared" is not a table of hashes', 1)
    return entry


def in_order(entries: Iterable[dict[str, Json]]) -> list[dict[str, Json]]:
    # The sequence comes first because clocks disagree. Only entries of two branches share a number.
    return sorted(entries, key=lambda entry: (entry["sequence"], entry["when"]))


def last_tags(entries: Iterable[dict[str, Json]]) -> dict[str, list[str]]:
    changes = (change for entry in entries for change in entry.get("changes", ()))
    return {change["case"]: change.get("tags", []) for change in changes if change["after"] is not None}


class Ledger:
    def __init__(self, store: Path, shown: str) -> None:
        self._folder = store / FOLDER
        self._shown = f"{shown}/{FOLDER}"

    @cached_property
    def files(self) -> dict[str, dict[str, Json]]:
        """Each entry, by its file's name. Raises Rejected for one that cannot be read."""
        entries = {}
        for path in sorted(self._folder.glob("[!.]*.json")):
            try:
                entries[path.name] = read_entry(extension.read_bytes(path) or b"")
            except Unreadable as error:
                raise invalid_snapshot(f"{self._shown}/{path.name}", error) from None
        return entries

    @cached_property
    def entries(self) -> list[dict[str, Json]]:
        """Oldest first."""
        return in_order(self.files.values())

    @cached_property
    def approved(self) -> dict[str, dict[str, Json]]:
        """The last change of each case that should have an approved output now."""
        last = {change["case"]: change for entry in self.entries for change in entry.get("changes", ())}
        return {key: change for key, change in last.items() if change["after"] is not None}

    @cached_property
    def last_hashes(self) -> dict[str, set[str]]:
        """For each case, the approved hashes that no later entry replaced: several where branches met."""
        hashes: dict[str, set[str]] = {}
        for change in (change for entry in self.entries for change in entry.get("changes", ())):
            kept = hashes.get(change["case"], set()) - {change["before"]}
            hashes[change["case"]] = kept | {change["after"]} if change["after"] else kept
        return hashes

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """The tags that each case had when it was last approved, for when the case itself is gone."""
        return last_tags(self.entries)

    def sealed(self, run: str) -> str | None:
        """The hash that a frozen run's manifest had when it was written."""
        freezes = [entry for entry in self.entries if entry["action"] == "freeze" and entry.get("run") == run]
        return freezes[-1].get("manifest") if freezes else None

    @property
    def declarations(self) -> list[dict[str, Json]]:
        return [entry for entry in self.entries if entry["action"] == "declare"]

    def new_entry(self, action: str, checkout: Path, **facts: Json) -> dict[str, bytes]:
        """The file to add, by its name within the store."""
        now = datetime.now(UTC)
        entry = {
            "action": action,
            "sequence": self.entries[-1]["sequence"] + 1 if self.entries else 1,
            "when": now.isoformat(timespec="microseconds"),
            "author": git.author(checkout),
            "commit": git.head(checkout),
            **facts,
        }
        name = f"{now:%Y%m%dT%H%M%S.%f}Z-{digest(entry).removeprefix('sha256:')[:8]}.json"
        return {f"{FOLDER}/{name}": extension.serialize(entry)}


def _is_change(change: Json) -> bool:
    if not isinstance(change, dict) or not isinstance(change.get("case"), str):
        return False
    return all(side in change and isinstance(change[side], str | None) for side in ("before", "after"))
