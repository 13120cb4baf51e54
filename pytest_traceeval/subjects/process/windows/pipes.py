"""`system.Pipe` over asyncio's overlapped named pipes. Windows's ordinary pipes cannot be waited for."""

import _winapi
import time
from collections.abc import Sequence
from multiprocessing import connection
from typing import Any

_WRITE_BYTES = 2**16
# Windows waits for at most 64 things at a time.
_AT_ONCE = 60


class NamedPipe:
    """Our end of one of a process's three streams."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self.writing: Any = None
        """The write that is under way. Its bytes count as taken only once it is over."""

    def fileno(self) -> int:
        """Return its Windows handle."""
        return int(self._handle.fileno())

    def read(self, size: int) -> bytes | None:
        """Return up to `size` bytes: None if there are none yet, and b"" at the end of the stream."""
        try:
            if not (waiting := _winapi.PeekNamedPipe(self.fileno())[0]):
                return None
            reading, _ = _winapi.ReadFile(self.fileno(), min(size, int(waiting)), True)
            reading.GetOverlappedResult(True)
        except OSError:
            return b""
        return bytes(reading.getbuffer())

    def write(self, data: memoryview) -> int | None:
        """Return how many bytes were taken. After None, the next call's data must begin as this one's."""
        try:
            self.writing = self.writing or _winapi.WriteFile(self.fileno(), data[:_WRITE_BYTES], True)[0]
            if _winapi.WaitForSingleObject(self.writing.event, 0) == _winapi.WAIT_TIMEOUT:
                return None
            done, self.writing = self.writing, None
            return int(done.GetOverlappedResult(True)[0])
        except (OSError, ValueError) as error:
            raise BrokenPipeError from error

    def close(self) -> None:
        """Close our end. Python cancels a write as it frees it."""
        self.writing = None
        self._handle.close()


def wait(reading: Sequence[Any], writing: Sequence[Any], seconds: float) -> list[Any]:
    """Wait until a pipe is ready. Returns them all, since trying one costs no more than asking."""
    if seconds and all(pipe.writing for pipe in writing):
        awaited = [*reading, *(pipe.writing.event for pipe in writing)]
        if 0 < len(awaited) <= _AT_ONCE:
            connection.wait(awaited, seconds)
        else:
            time.sleep(0.001)
    return [*reading, *writing]
