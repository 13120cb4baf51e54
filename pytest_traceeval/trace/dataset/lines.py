"""A JSON Lines file that is never held in memory, and whose lines can be read again by offset."""

import codecs
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ...values.canonical import Json
from ...values.limits import DEFAULTS, Limits
from ...values.reading import Unreadable, parse, read_text


def read_line(stream: IO[bytes], limit: int, most_skipped: int = sys.maxsize) -> bytes:
    """Read the next line. A line over the limit is cut to `limit + 1` bytes, which `check_length` refuses."""
    line = rest = stream.readline(min(limit + 1, sys.maxsize))
    skipped = 0
    while len(line) > limit and rest and not rest.endswith(b"\n"):
        rest = stream.readline(2**20)
        if (skipped := skipped + len(rest)) > most_skipped:
            raise Unreadable(f"a line is so far past the limit of {limit:,} bytes that no more is read")
    return line


def check_length(line: bytes, limit: int) -> None:
    """Raise Unreadable if the line has more than `limit` bytes."""
    if len(line) > limit:
        raise Unreadable(f"it is longer than the limit of {limit:,} bytes; see [limits]")


def parse_object(line: bytes, limits: Limits = DEFAULTS) -> dict[str, Json]:
    """Parse one line as a JSON object. Raises Unreadable."""
    check_length(line, limits.line_bytes)
    line = line.removeprefix(codecs.BOM_UTF8).strip()
    if line.startswith(b"["):
        raise Unreadable("it starts a JSON list; the file must hold one object a line")
    if line.startswith(b"```"):
        raise Unreadable("it is a Markdown fence; remove it")
    if b"}\r{" in line:
        raise Unreadable("the file's lines end in CR alone; save it with LF or CRLF")
    try:
        value = parse(line.decode(), max_nesting=limits.nesting)
    except UnicodeDecodeError as error:
        raise Unreadable(
            f"byte 0x{error.object[error.start]:02x} is not valid UTF-8; save the file as UTF-8"
        ) from None
    if not isinstance(value, dict):
        raise Unreadable("it is not a JSON object; the file must hold one object a line")
    return value


class JsonLines:
    """Reads lines in order or by offset. Raises Unreadable where the file cannot be read."""

    def __init__(self, path: Path, limits: Limits = DEFAULTS) -> None:
        self.limits = limits
        self._path = path
        self._converted: bytes | None = None
        with self._open() as stream:
            start = stream.read(2)
        if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or 0 in start:
            # UTF-16, as PowerShell writes it. It cannot be split at newline bytes, so it is read whole.
            self._converted = read_text(path, limits.file_bytes).encode()

    def __iter__(self) -> Iterator[tuple[int, int, bytes]]:
        """The number, offset and text of each line that is not blank."""
        with self._open() as stream:
            number = offset = 0
            while line := read_line(stream, self.limits.line_bytes):
                number += 1
                if line.removeprefix(codecs.BOM_UTF8).strip():
                    yield number, offset, line
                offset = stream.tell()

    def at(self, offset: int) -> bytes:
        with self._open() as stream:
            stream.seek(offset)
            return read_line(stream, self.limits.line_bytes)

    def _open(self) -> IO[bytes]:
        if self._converted is not None:
            return io.BytesIO(self._converted)
        try:
            if self._path.exists() and not self._path.is_file():
                raise Unreadable("it is not a regular file")
            return self._path.open("rb")
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}") from None
