"""Reading the approved run and frozen runs."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path

from ..findings import Finding, Rejected
from ..values.canonical import Json, canonical, digest
from ..values.reading import MAX_NESTING, Unreadable
from . import extension, text_store
from .names import file_name
from .stored import Raw, Stored, invalid_snapshot

MANIFEST = ".manifest.json"


def is_entry(name: str) -> bool:
    return name.endswith(".json") and not name.rpartition("/")[2].startswith(".")


class Run:
    """The approved run, and what every run has in common."""

    def __init__(self, folder: Path, shown: str, max_nesting: int = MAX_NESTING) -> None:
        self.name = folder.name
        self.folder = folder
        self.shown = shown
        self._max_nesting = max_nesting

    def get(self, key: str) -> Stored | None:
        """Raises Rejected for a file that cannot be trusted."""
        return self._load(file_name(key))

    def is_empty(self) -> bool:
        try:
            return next(self._files(), None) is None
        except Rejected:
            return False

    def others(self, keys: Collection[str]) -> Iterator[Stored | Finding]:
        """What it holds under any key but these, and what is wrong with the files that do not read."""
        known = set(map(file_name, keys))
        try:
            names = sorted(set(self._files()) - known)
        except Rejected as rejected:
            yield rejected.finding
            return
        for name in names:
            try:
                if stored := self._load(name):
                    yield stored
            except Rejected as rejected:
                yield rejected.finding

    def _files(self) -> Iterator[str]:
        def refuse(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                shown = f"{self.shown}/{os.path.relpath(error.filename, self.folder)}"
                raise invalid_snapshot(
                    shown, Unreadable(f"cannot be listed: {error.strerror}"), "Make it readable."
                )

        for folder, _, names in os.walk(self.folder, onerror=refuse):
            start = (
                "" if folder == str(self.folder) else Path(folder).relative_to(self.folder).as_posix() + "/"
            )
            yield from (start + name for name in names if is_entry(name))

    def _bytes(self, name: str) -> bytes | None:
        return extension.read_bytes(f"{self.folder}/{name}")

    def _load(self, name: str) -> Stored | None:
        try:
            if (data := self._bytes(name)) is None:
                return None
            document = extension.deserialize(data, self._max_nesting, case=str, input=str)
            if file_name(document["case"]) != name:
                raise Unreadable(
                    f"it holds {document['case']!r}, whose file is {file_name(document['case'])}"
                )
            return self._entry(document)
        except Unreadable as error:
            raise invalid_snapshot(f"{self.shown}/{name}", error) from None

    def _entry(self, document: dict[str, Json]) -> Stored:
        key, input_hash = document["case"], document["input"]
        if "output" not in document:
            if not isinstance(document.get("failure"), str):
                raise Unreadable('it has no "output"', 1)
            return Stored(key, input_hash, None, document["failure"])
        if "text" in document:
            output = text_store.join(document, self._bytes(text_store.name_beside(file_name(key))))
            return Stored(key, input_hash, output, as_text=True)
        return Stored(key, input_hash, document["output"])


class FrozenRun(Run):
    """Each file is held to the manifest, and the manifest to the ledger."""

    def __init__(
        self, folder: Path, shown: str, max_nesting: int, sealed: Callable[[str], str | None]
    ) -> None:
        super().__init__(folder, shown, max_nesting)
        self._sealed = sealed

    def get(self, key: str) -> Stored | None:
        listed = key in self.hashes
        stored = super().get(key)
        if stored is None and listed:
            raise invalid_snapshot(
                f"{self.shown}/{file_name(key)}", Unreadable("it has been deleted from a frozen run")
            )
        return stored

    def verify(self) -> Iterator[Finding]:
        try:
            keys = self.hashes
        except Rejected as rejected:
            yield rejected.finding
            return
        for key in keys:
            try:
                self.get(key)
            except Rejected as rejected:
                yield rejected.finding
        yield from (other for other in self.others(keys) if isinstance(other, Finding))

    @cached_property
    def hashes(self) -> dict[str, str]:
        """Of values and not of bytes, so that a checkout with CRLF line ends is intact."""
        if not self.folder.is_dir():
            remedy = f"Correct the name, restore the run, or make it with --traceeval-freeze {self.name}."
            raise invalid_snapshot(self.shown, Unreadable("there is no such run"), remedy)
        try:
            manifest = extension.read(self.folder / MANIFEST, cases=dict)
            if manifest is None:
                raise Unreadable("a frozen run's manifest is missing")
            if self._sealed(self.name) not in (None, digest(manifest)):
                raise Unreadable("it is not the manifest that the ledger recorded when the run was frozen")
        except Unreadable as error:
            raise invalid_snapshot(f"{self.shown}/{MANIFEST}", error) from None
        return dict(manifest["cases"])

    def _entry(self, document: dict[str, Json]) -> Stored:
        if document["case"] not in self.hashes:
            raise Unreadable("it was added after the run was frozen")
        if self.hashes[document["case"]] != digest(document):
            raise Unreadable("it was edited after the run was frozen")
        output, raw = document.get("output"), document["raw"]
        kept = Raw(raw["input"], raw.get("output", output), tuple(raw["tags"]))
        return Stored(document["case"], document["input"], output, document.get("failure"), kept)


def approved_files(stored: Stored) -> dict[str, bytes]:
    """The files of an entry in the approved run, by their names within it."""
    entry, beside = entry_names(stored.key)
    names = {"case": stored.key, "input": stored.input_hash}
    if stored.as_text and (parts := text_store.split(stored.output)):
        return {entry: extension.serialize(names | parts[0]), beside: parts[1]}
    return {
        entry: extension.serialize(
            names | ({"failure": stored.failure} if stored.failure else {"output": stored.output})
        )
    }


def entry_names(key: str) -> tuple[str, str]:
    """Every file that an entry of the approved run may have."""
    name = file_name(key)
    return name, text_store.name_beside(name)


def frozen_document(stored: Stored, findings: Collection[str]) -> dict[str, Json]:
    assert stored.raw
    raw = {"input": stored.raw.input, "tags": list(stored.raw.tags)}
    if canonical(stored.raw.output) != canonical(stored.output):
        raw["output"] = stored.raw.output
    result = {"failure": stored.failure} if stored.failure else {"output": stored.output}
    names = {"format": extension.FORMAT, "case": stored.key, "input": stored.input_hash}
    return {**names, **result, "raw": raw, "findings": sorted(findings)}
