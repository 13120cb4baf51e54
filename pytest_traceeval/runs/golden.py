"""An approved run that is the project's own golden files."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..findings import UNUSED, Finding, Rejected
from ..values.binary.blobs import Blob, blobs_in, text_or_blob
from ..values.canonical import Json, digest, indented, same
from ..values.file_modes import EXECUTABLE
from ..values.pointers import POINTER_CAUSE, is_pointer
from ..values.reading import Unreadable, decode, parse
from ..values.text.one_line import count
from .journal import holds
from .real_files import exact_bytes
from .run import Batch, ProjectRun, read_each
from .stored import TEXT_OR_BYTES, WHOLE, Stored, invalid_snapshot

# The rest of a command's output, where its golden file holds only stdout.
BESIDE_STDOUT: dict[str, dict[str, Json]] = {
    "text": {"exit": 0},
    "cli": {"exit": 0, "stderr": "", "files": {}},
}


class GoldenFiles(ABC):
    """Says which golden file belongs to each key, and reads it."""

    settings: str
    """The suite's settings file, as messages give it."""

    @property
    @abstractmethod
    def of_cases(self) -> Mapping[str, Path]:
        """The golden file of each case, which need not exist."""

    @property
    @abstractmethod
    def strays(self) -> Mapping[str, Path]:
        """The golden files whose cases are gone."""

    @abstractmethod
    def had_a_case(self, stray: Stored) -> bool:
        """Whether a stray file is known to have been a case's golden file, and does not just fit the name."""

    @abstractmethod
    def input_hash(self, key: str) -> str:
        """Return the hash of the input that lies beside the key's golden file."""

    @abstractmethod
    def form(self, key: str) -> str | None:
        """Return the ledger's "value", "text" or "bytes". Empty if it does not say, None for a new key."""

    @abstractmethod
    def read(self, path: Path) -> bytes | None:
        """Return a golden file's bytes, or None if it is absent. Raises Unreadable."""

    @abstractmethod
    def show(self, path: Path) -> str:
        """Return the path as messages give it."""


class GoldenRun(ProjectRun):
    """Holds each case's output in its golden file."""

    kept_in = "golden files"

    def __init__(self, files: GoldenFiles, folder: Path, shown: str, max_nesting: int, io: str) -> None:
        """`io` is that of a command subject, whose stdout is what a golden file holds."""
        self.folder = self.single_files_in = folder
        self.shown = shown
        self._golden = files
        self._max_nesting = max_nesting
        self._beside_stdout = BESIDE_STDOUT.get(io)

    def project_file(self, key: str) -> Path | None:
        return self._golden.of_cases.get(key) or self._golden.strays.get(key)

    def get(self, key: str) -> Stored | None:
        path = self._path(key)
        try:
            data = self._golden.read(path)
            if data and is_pointer(data):
                raise Unreadable(f"it {POINTER_CAUSE}")
        except Unreadable as error:
            raise invalid_snapshot(self._golden.show(path), error) from None
        if data is None:
            return None
        output, verbatim = self._read(data, path)
        stored = Stored(
            key, self._golden.input_hash(key), output, flaw="" if verbatim else self._flaw(data, path)
        )
        if self._beside_stdout and _holds_json(path) and (parsed := self._parsed(data)):
            lacks_modes = (
                "files" in self._beside_stdout and self._is_whole(parsed[0]) and EXECUTABLE not in parsed[0]
            )
            return replace(stored, format=WHOLE - lacks_modes)
        if verbatim is None:
            form = "" if self._beside_stdout else self._golden.form(key)
            return replace(stored, form=form) if form in TEXT_OR_BYTES else stored
        if not (form := self._golden.form(key)):
            # An earlier release or the user wrote this file, so any array in it is a plain list.
            stored = replace(stored, format=WHOLE - 1)
        if form is None:
            # Until an approval records the form, a file laid out exactly as we write values is a value.
            form = "value" if isinstance(output, dict | list) and data == indented(output) else ""
        if form in TEXT_OR_BYTES:
            return replace(stored, output=verbatim, hashed_as=digest(output), form=form)
        return replace(stored, verbatim=None if form else verbatim, form=form)

    def others(self, keys: Collection[str]) -> Iterator[Stored | Finding]:
        return read_each(self.get, sorted({*self._golden.of_cases, *self._golden.strays}.difference(keys)))

    def spare(self, unused: Sequence[Stored]) -> tuple[Collection[str], list[Finding]]:
        """Keep each file that matches the `golden` pattern, but is not known to have had a case."""
        strays = (one for one in unused if one.key in self._golden.strays)
        if not (unknown := {one.key for one in strays if not self._golden.had_a_case(one)}):
            return (), []
        message = (
            f"`golden` fits {count(len(unknown), 'file')} with no case. "
            "No update deletes a file that neither the ledger nor git knows as a case's:"
        )
        details = tuple(f"{key}   {self.shown_file(key)}" for key in sorted(unknown))
        remedy = (
            "If it is a golden file, restore its case or delete it yourself. If it is not, "
            f'add "!" and its path from the root to `files` in {self._golden.settings}.'
        )
        return unknown, [Finding(UNUSED, message, details, remedy)]

    def count_others(self, keys: Collection[str]) -> int:
        return sum(path.exists() for key, path in self._golden.of_cases.items() if key not in keys)

    def shown_file(self, key: str) -> str:
        return self._golden.show(self._path(key))

    def as_held(self, stored: Stored) -> Stored:
        """Bytes that are valid UTF-8 are read back from a golden file as text, so `form` records which."""
        path = self._path(stored.key)
        form = "bytes" if isinstance(stored.output, Blob) or stored.form == "bytes" else "text"
        raw = stored.raw and replace(stored.raw, output=self._as_read(stored.raw.output, path))
        stored = replace(
            stored, output=self._as_read(stored.output, path), raw=raw, as_text=False, hashed_as=""
        )
        if not self._beside_stdout:
            is_text = isinstance(stored.output, str | Blob) and not self._is_json_string(stored.output, path)
            stored = replace(stored, form=form if is_text else "value")
        if (self._beside_stdout or _holds_json(path)) and (data := self._write(stored, path)) is not None:
            read_back = self._read(data, path)[0]
            if not same(read_back, stored.output):
                return replace(stored, hashed_as=digest(read_back))
        return stored

    def refusal(self, stored: Stored) -> Finding | None:
        path = self._path(stored.key)
        if self._write(stored, path) is not None:
            return None
        remedy = "Fix the subject, or end `golden` in .json to keep the whole value."
        if stored.failure or _holds_json(path) or blobs_in(stored.output):
            remedy = "Fix the subject, or take `golden` out so that the store keeps the output."
        if self._beside_stdout:
            content = "only the stdout of a command that exits with 0"
            content += (
                ", prints nothing on stderr and leaves its folder as it was"
                if "files" in self._beside_stdout
                else ""
            )
        else:
            content = "text, bytes or plain JSON" if _holds_json(path) else "only text or bytes"
        message = f"The output cannot be kept in {self._golden.show(path)}, which holds {content}."
        return Finding("invalid-output", message, remedy=remedy)

    def prepare(self, outputs: Sequence[Stored], removed: Collection[str]) -> Batch:
        writes = {}
        for stored in outputs:
            data = self._write(stored, path := self._path(stored.key))
            assert data is not None
            # Where only the form is recorded, the file keeps its own layout.
            old = self.get(stored.key) if stored.form == "value" else None
            if not (old and not old.flaw and old.output_hash == stored.output_hash):
                writes[path] = data
        self._check_links({path for path, data in writes.items() if not holds(path, data)})
        return Batch(writes, set(filter(Path.exists, map(self._path, removed))))

    def _check_links(self, changed: Collection[Path]) -> None:
        """Raise Rejected if a golden file that is not among these is a link to one that is."""
        replaced = set(map(_replaced_by_writing, changed))
        for path in self._golden.of_cases.values() if replaced else ():
            if path not in changed and not replaced.isdisjoint(_links_from(path)):
                message = (
                    f"{self._golden.show(path)} is a link to a golden file that would be rewritten. "
                    "Approve both together, or replace the link with a copy."
                )
                raise Rejected(Finding("invalid-snapshot", message))

    def _path(self, key: str) -> Path:
        return self._golden.of_cases.get(key) or self._golden.strays[key]

    def _read(self, data: bytes, path: Path) -> tuple[Json, str | Blob | None]:
        """Return the output that a golden file stands for, and its text if that output was parsed from it."""
        content = _content(data, path)
        if _holds_json(path) and (parsed := self._parsed(data)):
            if not self._beside_stdout:
                return parsed[0], content
            if self._is_whole(parsed[0]):
                return {key: one for key, one in parsed[0].items() if (key, one) != (EXECUTABLE, {})}, None
        return (self._beside_stdout | {"stdout": content} if self._beside_stdout else content), None

    def _write(self, stored: Stored, path: Path) -> bytes | None:
        """Return the bytes of the output's golden file, or None if the file cannot hold it."""
        if stored.failure:
            return None
        output, usual = stored.output, self._beside_stdout
        if not usual:
            if isinstance(output, str | Blob) and not self._is_json_string(output, path):
                return _bytes_of(output)
        elif not isinstance(output, dict):
            return None
        elif all(
            name == "stdout" or (name in usual and same(usual[name], one)) for name, one in output.items()
        ):
            data = _bytes_of(output.get("stdout"))
            parsed = self._parsed(data) if data and _holds_json(path) else None
            if not _holds_json(path) or (parsed and not self._is_whole(parsed[0])):
                return data
        if usual and not self._is_whole(output):
            return None
        if usual and "files" in usual and stored.format == WHOLE:
            # Write the key even if it is empty: a file without it is from an earlier release.
            output = {EXECUTABLE: {}} | output
        return indented(output) if _holds_json(path) and not blobs_in(output) else None

    def _as_read(self, output: Json, path: Path) -> Json:
        if self._beside_stdout and isinstance(output, dict) and "stdout" in output:
            return output | {"stdout": _normalised(output["stdout"], path)}
        return output if self._is_json_string(output, path) else _normalised(output, path)

    def _is_json_string(self, output: Json, path: Path) -> bool:
        """Whether a string is the value that a `.json` golden file holds, and not the text of that file.

        The file keeps the form that it has. For a new one, a string is text if it looks like a whole file.
        """
        if self._beside_stdout or not isinstance(output, str) or not _holds_json(path):
            return False
        try:
            old, text = self._golden.read(path), exact_bytes(output)
        except Unreadable:
            return False
        held, own = (self._parsed(data) if data else None for data in (old, text))
        if old is not None and (old == text or not held):
            return False
        if held and isinstance(held[0], str):
            return held[0] == output or not (own and isinstance(own[0], str))
        return not output.endswith("\n") and not (own and isinstance(own[0], dict | list))

    def _is_whole(self, value: Json) -> bool:
        """Whether a `.json` golden file holds a command's whole output, and not the JSON that it printed."""
        names = {"stdout", EXECUTABLE, *(self._beside_stdout or ())}
        return isinstance(value, dict) and "exit" in value and value.keys() <= names

    def _flaw(self, data: bytes, path: Path) -> str:
        """Return why the file cannot be read as JSON or as UTF-8 text, or an empty string."""
        try:
            if _holds_json(path):
                parse(decode(data), max_nesting=self._max_nesting)
            elif decode(data) and not (encoding := json.detect_encoding(data).upper()).startswith("UTF-8"):
                raise Unreadable(f"it is in {encoding}; save the file as UTF-8")
        except Unreadable as error:
            return error.at(self._golden.show(path))
        return ""

    def _parsed(self, data: bytes) -> tuple[Json] | None:
        """Return the JSON value in a tuple, since it may be null. None if the data is not JSON."""
        try:
            return (parse(decode(data), max_nesting=self._max_nesting),)
        except Unreadable:
            return None


def _replaced_by_writing(path: Path) -> Path:
    """Return the file that a write would replace. Only links to folders are followed."""
    return Path(os.path.realpath(path.parent), path.name)


def _links_from(path: Path) -> set[Path]:
    """Return the path, and each link that reading it follows."""
    passed = set()
    while (path := _replaced_by_writing(path)) not in passed:
        passed.add(path)
        if path.is_symlink():
            path = path.parent / path.readlink()
    return passed


def _holds_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _content(data: bytes, path: Path) -> str | Blob:
    content = text_or_blob(data)
    return content if isinstance(content, str) else Blob(data, path.suffix[1:])


def _bytes_of(part: Json) -> bytes | None:
    return part.data if isinstance(part, Blob) else exact_bytes(part) if isinstance(part, str) else None


def _normalised(part: Json, path: Path) -> Json:
    if isinstance(part, str) and part.isascii() and "\0" not in part:
        return part
    data = _bytes_of(part)
    return part if data is None else _content(data, path)
