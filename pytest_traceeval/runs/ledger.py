"""The ledger: what was approved, frozen, declared and retired. Each entry is a file, so branches merge."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from ..subjects.process.shell import shell
from ..values.canonical import Json, digest
from ..values.reading import MAX_NESTING, Unreadable
from . import json_files
from .git import commands as git
from .stored import invalid_snapshot

FOLDER = ".ledger"


def read_entry(data: bytes) -> dict[str, Json]:
    """Parse an entry's file. Raises Unreadable where it does not have an entry's shape."""
    entry = json_files.deserialize(data, MAX_NESTING, action=str, sequence=int, when=str)
    changes = entry.get("changes", [])
    if not isinstance(changes, list) or not all(map(_is_change, changes)):
        raise Unreadable('its "changes" are not a list of cases with hashes before and after', 1)
    weakened = entry.get("weakened", [])
    if not isinstance(weakened, list) or not all(map(is_weakening, weakened)):
        raise Unreadable('its "weakened" is not a list of cases, each with "by" and "hides"', 1)
    declared = entry.get("declared")
    if entry["action"] == "declare" and not (
        isinstance(declared, dict) and all(isinstance(part, dict) for part in declared.values())
    ):
        raise Unreadable('its "declared" is not a table of hashes', 1)
    return entry


def readable(files: Mapping[str, bytes]) -> dict[str, dict[str, Json]]:
    """Return the entry in each of the files that holds one."""
    entries = {}
    for name, data in files.items():
        with suppress(Unreadable):
            entries[name] = read_entry(data)
    return entries


def changes_of(entries: Iterable[dict[str, Json]]) -> Iterator[dict[str, Json]]:
    """Yield each change of an approved output that the entries record."""
    return (change for entry in entries for change in entry.get("changes", ()))


def keys_in(entry: Mapping[str, Json]) -> tuple[str, ...]:
    """Return the keys whose outputs or weaker checks the entry approves, each once."""
    records = (*entry.get("changes", ()), *entry.get("weakened", ()))
    return tuple(dict.fromkeys(record["case"] for record in records))


def removal(key: str, output_hash: str | None, input_hash: str | None) -> dict[str, Json]:
    """Return the change that removes an approved output."""
    before = {"before": output_hash, "input_before": input_hash}
    return {"case": key, **before, "after": None, "input_after": None}


def retires(entry: Mapping[str, Json], run: str | None = None) -> bool:
    """Whether the entry retires the whole suite, or the given frozen run."""
    return bool(entry["action"] == "retire" and entry.get("run") in (None, run))


def retire_command(suite: str, run: str = "") -> str:
    """Return the command that retires a suite, or one of its frozen runs."""
    return f'traceeval retire {shell.quote(suite)}{run and f" {run}"} --reason "why"'


def in_order(entries: Iterable[dict[str, Json]]) -> list[dict[str, Json]]:
    """Return the entries, oldest first."""
    # The sequence comes first because clocks disagree. Only entries of two branches share a number.
    return sorted(entries, key=lambda entry: (entry["sequence"], entry["when"]))


def last_changes(entries: Iterable[dict[str, Json]]) -> dict[str, dict[str, Json]]:
    """Return the last change of each case that the entries leave with an approved output."""
    last = {change["case"]: change for change in changes_of(entries)}
    return {key: change for key, change in last.items() if change["after"] is not None}


def last_tags(entries: Iterable[dict[str, Json]]) -> dict[str, list[str]]:
    """Return the tags that each case had when the entries last approved an output for it."""
    return {one["case"]: one.get("tags", []) for one in changes_of(entries) if one["after"] is not None}


class Ledger:
    """The entries in one suite's store."""

    def __init__(self, store: Path, shown: str) -> None:
        self._folder = store / FOLDER
        self._shown = f"{shown}/{FOLDER}"

    @cached_property
    def files(self) -> dict[str, dict[str, Json]]:
        """Each entry, by its file's name. Raises Rejected for one that cannot be read."""
        entries = {}
        for path in sorted(self._folder.glob("[!.]*.json")):
            try:
                entries[path.name] = read_entry(json_files.read_bytes(path) or b"")
            except Unreadable as error:
                raise invalid_snapshot(f"{self._shown}/{path.name}", error) from None
        return entries

    @cached_property
    def entries(self) -> list[dict[str, Json]]:
        """Every entry, oldest first."""
        return in_order(self.files.values())

    @cached_property
    def approved(self) -> dict[str, dict[str, Json]]:
        """The last change of each case that should have an approved output now."""
        return last_changes(self.entries)

    @cached_property
    def last_hashes(self) -> dict[str, set[str | None]]:
        """For each case, the approved hashes that no later entry replaced. None stands for a removal."""
        hashes: dict[str, set[str | None]] = {}
        for change in changes_of(self.entries):
            replaced = {change["before"], *change.get("merges", ())}
            hashes[change["case"]] = hashes.get(change["case"], set()) - replaced | {change["after"]}
        return hashes

    @cached_property
    def required(self) -> set[str]:
        """The cases of `approved`, less those that one branch removed while another changed them."""
        return {key for key in self.approved if None not in self.last_hashes[key]}

    @cached_property
    def forks(self) -> set[str]:
        """The cases that two branches changed in different ways, and that no approval has since joined."""
        forks = {key for key, hashes in self.last_hashes.items() if len(hashes) > 1}
        # Where one branch renamed the case, git carries the other's change over to the new file.
        for change in changes_of(self.entries):
            if change.get("moved_from") in forks and change["case"] in self.approved:
                forks.add(change["case"])
        return forks

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """The tags that each case had when it was last approved, for when the case itself is gone."""
        return last_tags(self.entries)

    @cached_property
    def given(self) -> dict[str, dict[str, str]]:
        """For each test's check, map each approved output's hash to the hash of the check's arguments."""
        given: dict[str, dict[str, str]] = {}
        for change in (change for change in changes_of(self.entries) if change.get("given")):
            given.setdefault(change["case"], {})[change["after"]] = change["given"]
        return given

    def known_faults(self, key: str) -> frozenset[str]:
        """Return the faults that the last approval of a case accepted."""
        faults = self.approved.get(key, {}).get("known_faults")
        return frozenset(map(str, faults if isinstance(faults, list) else ()))

    def sealed(self, run: str) -> str | None:
        """Return the hash that a frozen run's manifest had when it was written, unless it is retired."""
        freezes = [one for one in self._since_retiring(run) if one["action"] == "freeze"]
        return next((one.get("manifest") for one in reversed(freezes) if one.get("run") == run), None)

    @property
    def declarations(self) -> list[dict[str, Json]]:
        """The entries that declare the suite's terms, oldest first."""
        return [entry for entry in self._since_retiring(None) if entry["action"] == "declare"]

    def new_entry(self, action: str, checkout: Path, **facts: Json) -> dict[str, bytes]:
        """Return the file that records an action, by its name within the store."""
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
        return {f"{FOLDER}/{name}": json_files.serialize(entry)}

    def _since_retiring(self, run: str | None) -> list[dict[str, Json]]:
        ends = [position for position, entry in enumerate(self.entries, 1) if retires(entry, run)]
        return self.entries[max(ends, default=0) :]


def _is_change(change: Json) -> bool:
    if not isinstance(change, dict) or not isinstance(change.get("case"), str):
        return False
    merges = change.get("merges", [])
    if not isinstance(merges, list) or not {"before", "after"} <= change.keys():
        return False
    texts = map(change.get, ("before", "after", "input_before", "input_after", "moved_from", "given"))
    return set(map(type, (*texts, *merges))) <= {str, type(None)}


def is_weakening(record: Json) -> bool:
    """Whether the record has the shape of one item of an entry's `weakened`."""
    shape = {"case": str, "by": dict, "hides": list}
    return isinstance(record, dict) and all(isinstance(record.get(key), sort) for key, sort in shape.items())


def describe_weakening(record: Mapping[str, Json]) -> str:
    """Say in a line which settings hide which findings of a case."""
    settings = ", ".join(name.removeprefix("case.") for name in record["by"])
    return (
        f"weakened {record['case'] or '(the suite)'}  {settings} hides {', '.join(map(str, record['hides']))}"
    )
