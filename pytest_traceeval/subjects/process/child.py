"""Child processes whose pipes never block us, and whose own children end with them."""

import os
import select
import subprocess
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ..variables import inherited
from . import reaper
from .native import native
from .programs import line_end_fault, why_unstarted

_KEPT_BYTES = 2**15
_READ_BYTES = 2**16
# A child that leaves its pipes to a grandchild ends without closing them, so we look this often.
_LOOK_SECONDS = 0.05
# With this much in it, a pipe may have had no room for the next write.
_CROWDED_BYTES = 2**13


class Child:
    """A process in a session of its own, with its three pipes."""

    def __init__(
        self, argv: Sequence[str], folder: Path, env: Mapping[str, str], mark: bytes = b"", umask: int = -1
    ) -> None:
        """Raises OSError where it cannot be started. `mark` is what it ends each part of its stderr with."""
        reaper.start()
        pipe = subprocess.PIPE
        env = {**inherited(), "PWD": str(folder), **{native(name): native(one) for name, one in env.items()}}
        self._program = native(argv[0]), folder, env
        try:
            self._process = process = subprocess.Popen(
                list(map(native, argv)),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                cwd=folder,
                env=env,
                start_new_session=True,
                umask=umask,
            )
        except OSError as error:
            error.strerror = why_unstarted(error, *self._program)
            raise
        reaper.watch(process.pid)
        assert process.stdin and process.stdout and process.stderr
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        for stream in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(stream.fileno(), False)
        self._stdout_fd = self._stdout.fileno()
        self._reading = [self._stdout_fd, self._stderr.fileno()]
        self._unsent = memoryview(b"")
        self._last_input = False
        self._printed = bytearray()
        self._dropped = 0
        self._mark = mark
        self.parts: deque[str] = deque()
        """What it printed before each mark."""
        self._next_look = 0.0
        self._exchanged = time.monotonic()
        self._unread_for = 0.0
        self.held_up = 0.0
        """The seconds for which it may have been unable to print, because nobody was reading."""
        self._killed = False
        self.stdout = bytearray()
        self.code: int | None = None
        """Set once it has ended and all that it wrote has been read."""

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Queue bytes for its stdin. With `last`, close stdin once they are written."""
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._last_input = last
        self._write()

    def keep_printed(self, data: bytes) -> None:
        """Add to what it has printed. Only the end is kept."""
        if self._mark:
            # The start of a mark may have come with the last read.
            start = max(len(self._printed) - len(self._mark), 0)
            *ended, data = (bytes(self._printed[start:]) + data).split(self._mark)
            del self._printed[start:]
            for part in ended:
                if part:
                    self._keep(part)
                self.parts.append(self.take_printed())
        self._keep(data)

    def _keep(self, data: bytes) -> None:
        self._printed += data
        if (excess := len(self._printed) - _KEPT_BYTES) > 0:
            self._dropped += excess
            del self._printed[:excess]

    def take_printed(self) -> str:
        """Return the end of what it has printed since this was last asked."""
        if not self._printed:
            return ""
        text = self._printed.decode("utf-8", "replace")
        if self._dropped:
            text = f"[{self._dropped:,} earlier bytes are not kept]\n{text}"
        self._printed.clear()
        self._dropped = 0
        return text

    def signal(self, number: int) -> None:
        """Send a signal to it and to the processes of its group, if any is left."""
        with suppress(OSError):
            os.killpg(self._process.pid, number)

    def kill(self) -> None:
        """Kill it with all that it started, and read what is left in its pipes."""
        if self._killed:
            return
        self._killed = True
        reaper.kill_session(self._process.pid)
        self._process.kill()
        self._process.wait()
        reaper.forget(self._process.pid)
        for fd in list(self._reading):
            # A pipe holds at most a megabyte; more would come from a process that left the group.
            for _ in range(2**20 // _READ_BYTES):
                if not self._read(fd):
                    break
        self._reading.clear()
        self._unsent = memoryview(b"")
        for stream in (self._stdin, self._stdout, self._stderr):
            stream.close()
        self.code = self._process.returncode
        # With `#!/usr/bin/env`, it is env that cannot find the interpreter.
        if self.code == 127 and (fault := line_end_fault(*self._program)):
            self.keep_printed(os.fsencode(f"{os.path.basename(self._program[0])}: {fault}\n"))

    def _write(self) -> None:
        try:
            if self._unsent:
                self._unsent = self._unsent[os.write(self._stdin.fileno(), self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent = memoryview(b"")
        if self._last_input and not self._unsent:
            self._stdin.close()

    def _read(self, fd: int) -> bool:
        try:
            data = os.read(fd, _READ_BYTES)
        except BlockingIOError:
            return False
        if not data:
            self._reading.remove(fd)
        elif fd == self._stdout_fd:
            self.stdout += data
        else:
            self.keep_printed(data)
            self.held_up += self._unread_for if len(data) >= _CROWDED_BYTES else 0
        return bool(data)


def exchange(children: Sequence[Child], seconds: float = _LOOK_SECONDS) -> None:
    """Wait up to `seconds` for any of the children, then move the bytes that are ready."""
    poll = select.poll()
    owners, now = {}, time.monotonic()
    for child in children:
        child._unread_for = now - child._exchanged
        for fd in child._reading:
            poll.register(fd, select.POLLIN)
            owners[fd] = child
        if child._unsent:
            poll.register(child._stdin, select.POLLOUT)
            owners[child._stdin.fileno()] = child
        if child._stdout_fd not in child._reading:
            seconds = min(seconds, 0.001)
    for fd, _ in poll.poll(seconds * 1000):
        child = owners[fd]
        if fd in child._reading:
            child._read(fd)
        else:
            child._write()
    now = time.monotonic()
    for child in children:
        child._exchanged = now
        if now >= child._next_look or child._stdout_fd not in child._reading:
            child._next_look = now + _LOOK_SECONDS
            if child._process.poll() is not None:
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
