"""Runs in our store: a folder with a JSON document for each case, and any real files beside it."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from ..findings import Finding, Rejected
from ..values.canonical import Json, canonical, digest
from ..values.limits import DEFAULTS
from ..values.reading import MAX_NESTING, Unreadable
from . import json_files, real_files, text_store
from .conflicts import CONFLICT, our_side
from .names import MANIFEST, REAL_FILES, file_name, real_folder
from .real_files import MissingFile, Texts
from .run import Batch, Run, read_each
from .stored import Raw, Stored, invalid_snapshot


def is_document(name: str) -> bool:
    """Whether a file of a run, by its path within the run, is a case's JSON document."""
    return (
        name.endswith(".json")
        and not name.rpartition("/")[2].startswith(".")
        and f"{REAL_FILES}/" not in name
    )


class FolderRun(Run):
    """The approved run of our store, and the base class of its frozen runs."""

    _may_conflict = True
    """Whether a file with git's conflict markers is read as a failure, which an update may replace."""

    keeps_inputs = True

    def __init__(
        self,
        folder: Path,
        shown: str,
        max_nesting: int = MAX_NESTING,
        texts: Texts = "none",
        max_files: int = DEFAULTS.files,
        is_gone: Callable[[str], bool] = lambda key: False,
    ) -> None:
        """`is_gone(key)` is true only if the suite is known to have no such case."""
        self.name = folder.name
        self.folder = folder
        self.shown = shown
        self.max_nesting = max_nesting
        self.texts = texts
        self._max_files = max_files
        self._is_gone = is_gone

    def get(self, key: str) -> Stored | None:
        return self._load(file_name(key), key)

    def is_empty(self) -> bool:
        try:
            return next(self._files(), None) is None
        except Rejected:
            return False

    def others(self, keys: Collection[str]) -> Iterator[Stored | Finding]:
        known = set(map(file_name, keys))
        try:
            names = sorted(set(self._files()) - known)
        except Rejected as rejected:
            yield rejected.finding
            return
        yield from read_each(self._load, names)

    def count_others(self, keys: Collection[str]) -> int:
        return len(set(self._files()).difference(map(file_name, keys)))

    def shown_file(self, key: str) -> str:
        return f"{self.shown}/{file_name(key)}"

    def as_held(self, stored: Stored) -> Stored:
        as_text = self.texts == "lines" and text_store.split(stored.output) is not None
        return stored if as_text == stored.as_text else replace(stored, as_text=as_text)

    def refusal(self, stored: Stored) -> Finding | None:
        if (needed := real_files.count(stored.output, self._texts_of(stored))) <= self._max_files:
            return None
        message = f"The output needs {needed:,} files, which is over the limit of {self._max_files:,}."
        return Finding("invalid-output", message, remedy="Make it smaller, or raise `files` in [limits].")

    def prepare(self, outputs: Sequence[Stored], removed: Collection[str]) -> Batch:
        writes = {}
        for stored in outputs:
            for name, data in approved_files(stored, self._texts_of(stored)).items():
                writes[self.folder / name] = data
        paths: list[Path] = []
        for name in map(file_name, (*removed, *(stored.key for stored in outputs))):
            paths += (self.folder / name, self.folder / text_store.name_beside(name))
            paths += (self.folder / real_folder(name)).rglob("*")
        return Batch(writes, set(filter(Path.is_file, paths)))

    def missing_file(self, key: str) -> Path | None:
        names = (file_name(key), text_store.name_beside(file_name(key)))
        return next((self.folder / name for name in names if not (self.folder / name).exists()), None)

    def _texts_of(self, stored: Stored) -> Texts:
        """Return which strings get files of their own: none, if they would pass the limit on files."""
        too_many = self.texts == "lines" and real_files.count(stored.output, "lines") > self._max_files
        return "none" if too_many else self.texts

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
            yield from (start + name for name in names if is_document(start + name))

    def _bytes(self, name: str) -> bytes | None:
        return json_files.read_bytes(f"{self.folder}/{name}")

    def _load(self, name: str, key: str | None = None) -> Stored | None:
        try:
            if (data := self._bytes(name)) is None:
                return None
            if self._may_conflict and (ours := our_side(data)) is not None:
                names = json_files.deserialize(ours, self.max_nesting, case=str, input=str)
                if file_name(names["case"]) == name:
                    return Stored(names["case"], names["input"], None, CONFLICT)
            document = json_files.deserialize(data, self.max_nesting, case=str, input=str)
            if document["case"] != key and file_name(document["case"]) != name:
                raise Unreadable(
                    f"it holds {document['case']!r}, whose file is {file_name(document['case'])}"
                )
            try:
                stored = self._stored(document)
                parsed = document.get("parsed")
                return replace(stored, parsed=tuple(parsed)) if isinstance(parsed, list) else stored
            except MissingFile:
                # Where one branch changed a case and another removed it, git keeps only the changed files.
                if self._is_gone(document["case"]):
                    return Stored(document["case"], document["input"], None, CONFLICT)
                raise
        except Unreadable as error:
            raise invalid_snapshot(f"{self.shown}/{name}", error) from None

    def _stored(self, document: dict[str, Json]) -> Stored:
        key, input_hash, format = document["case"], document["input"], document["format"]
        document = self._with_real_files(document) if "files" in document else document
        if "output" not in document:
            if not isinstance(document.get("failure"), str):
                raise Unreadable('it has no "output"', 1)
            return Stored(key, input_hash, None, document["failure"], format=format)
        if "text" in document:
            output = text_store.join(document, self._bytes(text_store.name_beside(file_name(key))))
            return Stored(key, input_hash, output, as_text=True, format=format)
        return Stored(key, input_hash, document["output"], format=format)

    def _with_real_files(self, document: dict[str, Json]) -> dict[str, Json]:
        return real_files.put_back(
            document, lambda name: self._bytes(f"{real_folder(file_name(document['case']))}/{name}")
        )


class FrozenRun(FolderRun):
    """A run that is written once. The manifest has each file's hash, and the ledger has the manifest's."""

    _may_conflict = False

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
        found = chain(read_each(self.get, keys), self.others(keys))
        yield from (one for one in found if isinstance(one, Finding))

    @cached_property
    def hashes(self) -> dict[str, str]:
        """The manifest's hash of each document. It hashes the value, so CRLF line ends do not change it."""
        if not self.folder.is_dir():
            remedy = f"Correct the name, restore the run, or make it with --traceeval-freeze {self.name}."
            raise invalid_snapshot(self.shown, Unreadable("there is no such run"), remedy)
        try:
            manifest = json_files.read(self.folder / MANIFEST, cases=dict)
            if manifest is None:
                raise Unreadable("a frozen run's manifest is missing")
            if self._sealed(self.name) not in (None, digest(manifest)):
                raise Unreadable("it is not the manifest that the ledger recorded when the run was frozen")
        except Unreadable as error:
            raise invalid_snapshot(f"{self.shown}/{MANIFEST}", error) from None
        return dict(manifest["cases"])

    def _stored(self, document: dict[str, Json]) -> Stored:
        if document["case"] not in self.hashes:
            raise Unreadable("it was added after the run was frozen")
        if self.hashes[document["case"]] != digest(document):
            raise Unreadable("it was edited after the run was frozen")
        document = self._with_real_files(document)
        output, raw = document.get("output"), document["raw"]
        kept = Raw(raw["input"], raw.get("output", output), tuple(raw["tags"]), raw.get("scrubs"))
        return Stored(
            document["case"],
            document["input"],
            output,
            document.get("failure"),
            kept,
            format=document["format"],
        )


def approved_files(stored: Stored, texts: Texts = "none") -> dict[str, bytes]:
    """Return the files of an output in the approved run, by their names within it."""
    name = file_name(stored.key)
    document = {"format": stored.format, "case": stored.key, "input": stored.input_hash, **_parsed(stored)}
    document |= {} if stored.input is None else {"input_value": stored.input}
    if stored.as_text and (parts := text_store.split(stored.output)):
        document, real = real_files.take_out(document | parts[0], texts)
        return _with_document(name, document, real) | {text_store.name_beside(name): parts[1]}
    return _with_document(name, *real_files.take_out(document | _result(stored), texts))


def frozen_files(stored: Stored, findings: Collection[str], texts: Texts) -> tuple[str, dict[str, bytes]]:
    """Return an output's hash for a frozen run's manifest, and its files by their names within the run."""
    assert stored.raw
    raw = {"input": stored.raw.input, "tags": list(stored.raw.tags)}
    if canonical(stored.raw.output) != canonical(stored.output):
        raw["output"] = stored.raw.output
    if stored.raw.scrubs is not None:
        raw["scrubs"] = stored.raw.scrubs
    names = {"format": stored.format, "case": stored.key, "input": stored.input_hash}
    whole = {**names, **_parsed(stored), **_result(stored), "raw": raw, "findings": sorted(findings)}
    # `store = "text"` is for reading approvals, and nobody reads a frozen run in a pull request.
    document, real = real_files.take_out(whole, "none" if texts == "lines" else texts, sealed=True)
    return digest(document), _with_document(file_name(stored.key), document, real)


def _parsed(stored: Stored) -> dict[str, Json]:
    return {"parsed": list(stored.parsed)} if stored.parsed else {}


def _result(stored: Stored) -> dict[str, Json]:
    return {"failure": stored.failure} if stored.failure else {"output": stored.output}


def _with_document(name: str, document: dict[str, Json], real: dict[str, bytes]) -> dict[str, bytes]:
    beside = {f"{real_folder(name)}/{file}": data for file, data in real.items()}
    return {name: json_files.serialize(document)} | beside
