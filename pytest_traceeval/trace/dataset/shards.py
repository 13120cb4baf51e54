"""Lines of zstd shards, in any order, with one line in memory at a time."""

import io
import tempfile
import weakref
from array import array
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import IO, Any

import zstandard

from ...values.limits import DEFAULTS
from ...values.reading import Unreadable
from ...values.text.one_line import count
from .files import locate
from .lines import check_length, read_line

# A few megabytes of zstd can hold a line that takes minutes to pass over.
_MOST_SKIPPED = 2**30


class _Decoded(io.RawIOBase):
    """Decompresses a piece at a time, because a larger read that hits damage loses the good lines too."""

    def __init__(self, file: IO[bytes]) -> None:
        self._reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._reader.readinto1(buffer)


def stream(root: Path, shard: str, limit: int) -> Generator[bytes, None, None]:
    """Yield each line of a shard. Raises Unreadable at the point where it can be read no further."""
    path = locate(root, f"traces/{shard}")
    try:
        with path.open("rb") as file:
            reader = io.BufferedReader(_Decoded(file), 2**14)
            while line := read_line(reader, limit, _MOST_SKIPPED):
                yield line
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None
    except zstandard.ZstdError as error:
        raise Unreadable(f"it is damaged ({error})") from None


class Shards:
    """Reads any line of any shard.

    zstd can only be read forwards, so a shuffled run would be quadratic. The first step back therefore
    copies the shard to a temporary file, compressed line by line, and later reads go there.
    """

    def __init__(self, root: Path, line_bytes: int = DEFAULTS.line_bytes) -> None:
        self._root = root
        self._limit = line_bytes
        self._begun: list[str] = []
        """The shards that were asked for. The last is being read forwards, from `_lines`."""
        self._lines: Iterator[tuple[int, bytes]] = iter(())
        self._position = 0
        self._copies: dict[str, tuple[array[int], str]] = {}
        """Where each line of a shard starts in `_spool`, and why there are no more."""
        self._spool: IO[bytes] | None = None
        self._reading, self._open = ExitStack(), ExitStack()
        self._open.enter_context(self._reading)
        weakref.finalize(self, self._open.close)

    def line(self, shard: str, index: int) -> bytes:
        """Return a shard's line, counting from 0. Raises Unreadable."""
        if index < 0:
            raise Unreadable("line_index is negative")
        line = self._find(shard, index)
        check_length(line, self._limit)
        return line

    def _find(self, shard: str, index: int) -> bytes:
        if shard not in self._begun:
            self._begun.append(shard)
            self._reading.close()
            lines = self._reading.enter_context(closing(stream(self._root, shard, self._limit)))
            self._lines, self._position = enumerate(lines), 0
        if shard == self._begun[-1] and index >= self._position and shard not in self._copies:
            # If the shard ends early, `_from_copy` records why, and reports that for each later line.
            with suppress(Unreadable):
                for number, line in self._lines:
                    if number == index:
                        self._position = index + 1
                        return line
        return self._from_copy(shard, index)

    def _from_copy(self, shard: str, index: int) -> bytes:
        spool = self._spool = self._spool or self._open.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        if shard not in self._copies:
            offsets, compressor = array("q", [spool.seek(0, io.SEEK_END)]), zstandard.ZstdCompressor(level=1)
            try:
                for line in stream(self._root, shard, self._limit):
                    offsets.append(offsets[-1] + spool.write(compressor.compress(line)))
                ended = f"the shard ends after {count(len(offsets) - 1, 'line')}; it may be truncated"
            except Unreadable as error:
                ended = error.cause
            self._copies[shard] = offsets, ended
        offsets, ended = self._copies[shard]
        if index + 1 >= len(offsets):
            raise Unreadable(ended)
        spool.seek(offsets[index])
        return zstandard.decompress(spool.read(offsets[index + 1] - offsets[index]))
