"""Child processes whose pipes never block us, and whose own children end with them."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..variables import WITHHELD, inherited
from .native import native
from .system import Pipe, system

UNSET = "\0"
"""As a value in a child's `env`, it unsets a variable that the child would inherit."""
TRACE = "TRACEEVAL_TRACE"
"""The variable of a child's `env` that names a log, in which the files that the child uses are traced."""
KEPT_BYTES = 2**15
"""How much of the end of a child's stderr is kept."""
_READ_BYTES = 2**16
# A child that leaves its pipes to a grandchild ends without closing them, so we check this often.
_CHECK_SECONDS = 0.05
# A pipe that held this much may have been full, and so have blocked the child.
_CROWDED_BYTES = 2**13


class Child:
    """A running program. `exchange` fills `stdout`, collects its stderr, and notices its end."""

    def __init__(self, argv: Sequence[str], folder: Path, env: Mapping[str, str], umask: int = -1) -> None:
        """Start it, with `env` on top of our own variables. Raises OSError if it cannot be started."""
        given = {native(name): native(one) for name, one in env.items()}
        env = {name: one for name, one in (inherited() | given).items() if one != UNSET}
        env["PWD"] = str(folder)
        argv, log = list(map(native, argv)), env.pop(TRACE, "")
        self._process = system.start(
            system.traced(argv, folder, env, log) if log else argv, folder, env, umask
        )
        self._stdin, self._stdout, self._stderr = self._process.pipes
        self._reading = [self._stdout, self._stderr]
        self._unsent = memoryview(b"")
        self._last_input = False
        self._printed = bytearray()
        self._dropped = 0
        self._next_check = 0.0
        self._exchanged = time.monotonic()
        self._killed = False
        self.held_up = 0.0
        """For how many seconds it may have been blocked on a full stderr, because we were not reading."""
        self.stdout = bytearray()
        self.code: int | None = None
        """Its exit code. None until it has ended and all that it wrote has been read."""

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Queue bytes for its stdin. With `last`, close stdin once they are written."""
        self._unsent = memoryview(bytes(self._unsent) + data if self._unsent else data)
        self._last_input = last
        self._write()

    def read_stdout(self) -> None:
        """Add what it has written by now to `stdout`. That costs less than an `exchange`."""
        if self._stdout in self._reading:
            self._read(self._stdout, self._exchanged)

    def keep_printed(self, data: bytes) -> None:
        """Add to the log that `take_printed` returns. Its stderr goes there. Only the last 32 KB are kept."""
        self._printed += data
        if (excess := len(self._printed) - KEPT_BYTES) > 0:
            self._dropped += excess
            del self._printed[:excess]

    def take_printed(self) -> str:
        """Return what it has printed since the last call of this method."""
        if not self._printed:
            return ""
        text = self._printed.decode("utf-8", "replace")
        if self._dropped:
            text = f"[{self._dropped:,} earlier bytes are not kept]\n{text}"
        self._printed.clear()
        self._dropped = 0
        return text

    def kill(self) -> None:
        """Kill it with all that it started, and read what is left in its pipes."""
        if self._killed:
            return
        self._killed = True
        code = self._process.kill()
        for pipe in list(self._reading):
            # A pipe holds at most a megabyte; more would come from a process that escaped the kill.
            for _ in range(2**20 // _READ_BYTES):
                if not self._read(pipe, time.monotonic()):
                    break
        self._reading.clear()
        self._unsent = memoryview(b"")
        for pipe in self._process.pipes:
            pipe.close()
        self.code = code
        if hint := self._process.hint():
            self.keep_printed(os.fsencode(hint))

    def _write(self) -> None:
        try:
            if self._unsent:
                self._unsent = self._unsent[self._stdin.write(self._unsent) or 0 :]
        except BrokenPipeError:
            self._unsent = memoryview(b"")
        if self._last_input and not self._unsent:
            self._stdin.close()

    def _read(self, pipe: Pipe, unread_until: float) -> bool:
        data = pipe.read(_READ_BYTES)
        if data is None:
            return False
        if not data:
            self._reading.remove(pipe)
        elif pipe is self._stdout:
            self.stdout += data
        else:
            self.keep_printed(data)
            self.held_up += unread_until - self._exchanged if len(data) >= _CROWDED_BYTES else 0
        return bool(data)


def only(variables: Mapping[str, str]) -> dict[str, str]:
    """Return the `env` that gives a child these variables, and none of ours."""
    return dict.fromkeys(inherited(), UNSET) | {
        name: one for name, one in variables.items() if name not in WITHHELD
    }


def exchange(children: Sequence[Child], seconds: float = _CHECK_SECONDS) -> None:
    """Wait up to `seconds` for any of the children, then move the bytes that are ready."""
    readers = {pipe: child for child in children for pipe in child._reading}
    writers = {child._stdin: child for child in children if child._unsent}
    if seconds and any(child._stdout not in readers for child in children):
        # That child is about to exit, which no pipe may show.
        seconds = min(seconds, 0.001)
    started = time.monotonic()
    for pipe in system.wait(list(readers), list(writers), seconds):
        if pipe in readers:
            readers[pipe]._read(pipe, started)
        else:
            writers[pipe]._write()
    now = time.monotonic()
    for child in children:
        child._exchanged = now
        if now >= child._next_check or child._stdout not in child._reading:
            child._next_check = now + _CHECK_SECONDS
            if child._process.has_ended():
                child.kill()


def stop(children: Sequence[Child], seconds: float) -> None:
    """Close their input, give them `seconds` to end by themselves, and kill what is left."""
    deadline = time.monotonic() + seconds
    try:
        for child in children:
            if child.code is None:
                child.send(b"", last=True)
        while (live := [child for child in children if child.code is None]) and time.monotonic() < deadline:
            exchange(live)
    finally:
        for child in children:
            child.kill()
