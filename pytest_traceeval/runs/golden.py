"""An approved run that is the project's own golden files."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..findings import UNUSED, Finding, Rejected
from ..values.binary.blobs import Blob, blobs_in, text_or_blob
from ..values.canonical import Json, digest, indented, same
from ..values.reading import Unreadable, decode, parse
from .real_files import exact_bytes
from .run import Run
from .stored import Stored, invalid_snapshot

# The rest of a command's output, where its golden file holds only stdout.
_BESIDE_STDOUT: dict[str, dict[str, Json]] = {
    "text": {"exit": 0},
    "cli": {"exit": 0, "stderr": "", "files": {}},
}


class GoldenFiles(ABC):
    """Says which golden file belongs to each key, and reads it."""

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
    def read(self, path: Path) -> bytes | None:
        """Return a golden file's bytes, or None if it is absent. Raises Unreadable."""

    @abstractmethod
    def show(self, path: Path) -> str:
        """Return the path as messages give it."""


class GoldenRun(Run):
    """Holds each case's output in its golden file. A case with none, as `explore` saves, is in `rest`."""

    keeps_inputs = False

    def __init__(self, files: GoldenFiles, rest: Run, shown: str, io: str = "") -> None:
        """`io` is that of a command subject, whose stdout is what a golden file holds."""
        super().__init__(rest.folder, shown, rest.max_nesting)
        self.name = rest.name
        self._golden = files
        self._rest = rest
        self._beside_stdout = _BESIDE_STDOUT.get(io)

    def get(self, key: str) -> Stored | None:
        """Return what the key's golden file holds. Raises Rejected if it cannot be read."""
        if (path := self._path(key)) is None:
            return self._rest.get(key)
        try:
            data = self._golden.read(path)
            if data and data.startswith(b"version https://git-lfs"):
                raise Unreadable("it is a Git LFS pointer and not the content; run `git lfs pull`")
        except Unreadable as error:
            raise invalid_snapshot(self._golden.show(path), error) from None
        if data is None:
            return None
        output, verbatim = self._read(data, path)
        return Stored(key, self._golden.input_hash(key), output, verbatim=verbatim)

    def is_empty(self) -> bool:
        """False, since only a search for stray golden files could tell."""
        return False

    def others(self, keys: Collection[str]) -> Iterator[Stored | Finding]:
        """Give what it holds under any key but these, and what is wrong with the files that do not read."""
        golden = {*self._golden.of_cases, *self._golden.strays}
        for key in sorted(golden.difference(keys)):
            try:
                if stored := self.get(key):
                    yield stored
            except Rejected as rejected:
                yield rejected.finding
        replaced = []
        for one in self._rest.others(set(keys) - golden):
            if isinstance(one, Stored) and one.key in golden:
                replaced += [self._rest.shown_file(one.key)] if self.get(one.key) else []
            else:
                yield one
        if replaced:
            message = "These stored outputs are not used, since their cases have golden files:"
            yield Finding(UNUSED, message, tuple(replaced), "Delete them.")

    def may_remove(self, stored: Stored) -> bool:
        """Whether an entry whose case is gone is ours to delete. A file may only look like a golden file."""
        return stored.key not in self._golden.strays or self._golden.had_a_case(stored)

    def count_others(self, keys: Collection[str]) -> int:
        """Return how many golden files and entries it holds under any key but these."""
        golden = (path for key, path in self._golden.of_cases.items() if key not in keys)
        return sum(path.exists() for path in golden) + self._rest.count_others(keys)

    def shown_file(self, key: str) -> str:
        """Return the path of the key's golden file, as messages give it."""
        path = self._path(key)
        return self._golden.show(path) if path else self._rest.shown_file(key)

    def as_held(self, stored: Stored) -> Stored:
        """Return a new entry as its golden file would hold it: bytes that are UTF-8 are text there."""
        if (path := self._path(stored.key)) is None:
            return self._rest.as_held(stored)
        raw = stored.raw and replace(stored.raw, output=self._as_read(stored.raw.output, path))
        stored = replace(
            stored, output=self._as_read(stored.output, path), raw=raw, as_text=False, hashed_as=""
        )
        if (self._beside_stdout or _holds_json(path)) and (data := self._write(stored, path)) is not None:
            read_back = self._read(data, path)[0]
            if not same(read_back, stored.output):
                return replace(stored, hashed_as=digest(read_back))
        return stored

    def refusal(self, stored: Stored) -> Finding | None:
        """Say why the entry's golden file cannot hold it, if it cannot."""
        if (path := self._path(stored.key)) is None:
            return self._rest.refusal(stored)
        if self._write(stored, path) is not None:
            return None
        remedy = "Fix the subject, or end `golden` in .json to keep the whole value."
        if stored.failure or _holds_json(path) or blobs_in(stored.output):
            remedy = "Fix the subject, or take `golden` out so that the store keeps the output."
        if self._beside_stdout:
            holds = "only the stdout of a command that exits with 0"
            holds += ", prints nothing on stderr and writes no file" if "files" in self._beside_stdout else ""
        else:
            holds = "text, bytes or plain JSON" if _holds_json(path) else "only text or bytes"
        message = f"The output cannot be kept in {self._golden.show(path)}, which holds {holds}."
        return Finding("invalid-output", message, remedy=remedy)

    def files_for(self, stored: Stored) -> dict[str, bytes]:
        """Return the golden file to write for an entry, by its path from the store."""
        if (path := self._path(stored.key)) is None:
            return self._rest.files_for(stored)
        data = self._write(stored, path)
        assert data is not None
        return {self._from_store(path): data}

    def check_write(self, names: Collection[str]) -> None:
        """Raise Rejected if a golden file that is not among these is a link to one that is."""
        written = {_entry(self.folder.parent.resolve() / name) for name in names if name.startswith("../")}
        for path in self._golden.of_cases.values() if written else ():
            if self._from_store(path) not in names and not written.isdisjoint(_links_from(path)):
                message = (
                    f"{self._golden.show(path)} is a link to a golden file that would be rewritten. "
                    "Approve both together, or replace the link with a copy."
                )
                raise Rejected(Finding("invalid-snapshot", message))

    def files_of(self, key: str) -> list[str]:
        """Return the files that hold the key's output now, by their paths from the store."""
        path = self._path(key)
        return self._rest.files_of(key) + ([self._from_store(path)] if path and path.exists() else [])

    def _path(self, key: str) -> Path | None:
        return self._golden.of_cases.get(key) or self._golden.strays.get(key)

    def _from_store(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder.parent.resolve())).as_posix()

    def _read(self, data: bytes, path: Path) -> tuple[Json, str | Blob | None]:
        """The output that a golden file stands for, and its text if that output was parsed from it."""
        content = _content(data, path)
        if _holds_json(path) and (parsed := self._parsed(data)):
            if not self._beside_stdout:
                return parsed[0], content
            if self._is_whole(parsed[0]):
                return parsed[0], None
        return (self._beside_stdout | {"stdout": content} if self._beside_stdout else content), None

    def _write(self, stored: Stored, path: Path) -> bytes | None:
        """None for an entry that the file cannot hold."""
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
        names = {"stdout", *(self._beside_stdout or ())}
        return isinstance(value, dict) and "exit" in value and value.keys() <= names

    def _parsed(self, data: bytes) -> tuple[Json] | None:
        try:
            return (parse(decode(data), max_nesting=self.max_nesting),)
        except Unreadable:
            return None


def _entry(path: Path) -> Path:
    """What a write to the path replaces: a link to a folder is followed, and a link to a file is not."""
    return Path(os.path.realpath(path.parent), path.name)


def _links_from(path: Path) -> set[Path]:
    """The path, and each one that reading it passes through."""
    passed = set()
    while (path := _entry(path)) not in passed:
        passed.add(path)
        if path.is_symlink():
            path = path.parent / path.readlink()
    return passed


def _holds_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _content(data: bytes, path: Path) -> str | Blob:
    content = text_or_blob(data)
    # Hashed by its bytes, so that the ledger means the same whether or not Pillow is installed.
    return content if isinstance(content, str) else Blob(data, path.suffix[1:], "bytes")


def _bytes_of(part: Json) -> bytes | None:
    return part.data if isinstance(part, Blob) else exact_bytes(part) if isinstance(part, str) else None


def _normalised(part: Json, path: Path) -> Json:
    if isinstance(part, str) and part.isascii() and "\0" not in part:
        return part
    data = _bytes_of(part)
    return part if data is None else _content(data, path)
