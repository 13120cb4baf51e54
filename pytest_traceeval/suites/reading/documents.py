"""A case file's values, each with the line that it starts on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...values.canonical import Json
from ...values.reading import Repeated, Unreadable, members, parse


class LineCounter:
    """Turns offsets into line numbers, quickly if they are asked for in rising order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._offset, self._line = 0, 1

    def at(self, offset: int) -> int:
        """Return the number of the line that holds this offset."""
        if offset < self._offset:
            self._offset, self._line = 0, 1
        self._line += self.text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


@dataclass(frozen=True, slots=True)
class Placed:
    """A value from a case file, and the line that it starts on."""

    value: Json
    line: int
    has_repeats: bool = False
    """Whether any object in its document gives a key twice."""
    _source: LineCounter | None = None
    _offset: int = 0

    def members(self, key: str | None = None) -> Iterator["Placed"]:
        """The members of this list, or of the list under `key`."""
        values = self.value if key is None else self.value[key]
        if self._source is None:
            return (Placed(value, self.line, self.has_repeats) for value in values)
        source, start = self._source, self._offset
        if key is not None:
            start = dict(members(source.text, start))[key]
        return (
            Placed(value, source.at(offset), self.has_repeats, source, offset)
            for value, (_, offset) in zip(values, members(source.text, start), strict=True)
        )


def read_document(text: str, max_nesting: int) -> Placed:
    """Read a file that holds one JSON value. Raises Unreadable."""
    repeats: list[Repeated] = []
    try:
        value = parse(text, max_nesting=max_nesting, repeats=repeats)
    except Unreadable as error:
        if error.cause.endswith("extra data at column 1"):
            cause = "a second JSON value starts here; for a case a line, give the file the extension .jsonl"
            raise Unreadable(cause, error.line) from None
        raise
    return Placed(value, 1, bool(repeats), LineCounter(text))


def read_lines(text: str, max_nesting: int) -> Iterator[Placed | Unreadable]:
    """Read JSON Lines. A bad line yields an Unreadable, and reading continues."""
    if not text.strip():
        raise Unreadable("it is empty", 1)
    lines = re.split(r"\r\n?|\n", text)
    if lines[0].strip() in ("[", "{") or re.match(r"\[\s*\{.*,\s*$", lines[0]):
        raise Unreadable("it is one JSON value and not a case a line; give it the extension .json", 1)
    for number, line in enumerate(lines, 1):
        # Files that were joined end to end keep each one's byte order mark.
        if line := line.strip().removeprefix("\ufeff"):
            repeats: list[Repeated] = []
            try:
                value = parse(line, max_nesting=max_nesting, repeats=repeats)
            except Unreadable as error:
                yield Unreadable(error.cause, number)
            else:
                yield Placed(value, number, bool(repeats))


def holds_lines(path: Path) -> bool:
    """Whether the file's extension says JSON Lines."""
    return path.suffix.lower() in (".jsonl", ".ndjson")


def repeated_key(value: Json) -> str | None:
    """Return a key that some object within the value gave twice, if there is one."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, Repeated):
            return value.key
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)
    return None
