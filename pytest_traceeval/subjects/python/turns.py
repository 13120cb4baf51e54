"""Keeping a helper that works ahead from doing anything that could be seen from outside it.

A call that only computes and reads can be made at any time. Once a subject writes a file, starts a process
or opens a connection, its helper waits for each case's turn, when every helper has finished the case before.
"""

import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

WAITING = b"waiting"
"""The line by which a helper asks to be sent `GO` when the case's turn has come."""
GO = signal.SIGCONT

_WRITING = os.O_WRONLY | os.O_RDWR
# Python's audit events for acts that reach outside the process, other than opening a file to write.
_OF_FILES = ("chmod", "link", "mkdir", "remove", "rename", "rmdir", "symlink", "truncate", "utime")
_OF_PROCESSES = ("exec", "fork", "forkpty", "kill", "posix_spawn", "system")
_OF_SOCKETS = ("bind", "connect", "sendmsg", "sendto")
_ACTS = {
    *(f"os.{name}" for name in (*_OF_FILES, *_OF_PROCESSES)),
    *(f"socket.{name}" for name in _OF_SOCKETS),
    "sqlite3.connect",
    "subprocess.Popen",
}


class Turns:
    """Watches the subject of this process, and makes it wait before it acts ahead of its case's turn."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        self._clock = time.monotonic
        self._acts = self._told = self._in_request = False
        self.waited = 0.0
        """All the seconds that it has waited, which are no call's own."""
        signal.pthread_sigmask(signal.SIG_BLOCK, [GO])
        sys.addaudithook(self._notice)

    def begin(self, ahead: bool) -> None:
        """Start a request, after its turn has come if it was sent ahead to a subject that acts."""
        if self._acts and (ahead or not self._told):
            self._wait()
        self._in_request = True

    def end(self) -> None:
        """End a request. What a thread does between two requests is waited for at the next."""
        self._in_request = False

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._acts and (event in _ACTS or (event == "open" and arguments[2] & _WRITING)):
            self._acts = True
            if self._in_request:
                self._wait()

    def _wait(self) -> None:
        started, self._told = self._clock(), True
        if GO in signal.sigpending():
            signal.sigwait([GO])
        self._send(WAITING)
        signal.sigwait([GO])
        self.waited += self._clock() - started
