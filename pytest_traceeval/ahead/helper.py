"""A helper that works ahead, but does nothing early that could be seen from outside its process.

A call that only computes and reads can be made at any time. Once a subject writes a file, starts a process
or opens a connection, its helper waits for each case's turn, when every helper has finished the case before.
"""

import os
import sys
from _thread import allocate_lock
from collections import deque
from io import BufferedReader, BufferedWriter

from ..subjects.python.helper import Helper
from ..subjects.python.invocation import Invocation
from ..versions.startup import traceeval_audit as audit

AHEAD = b"+"
"""Starts a request that was sent ahead."""
END = b"\0traceeval\0"
"""On stderr, follows what the subject printed during such a request."""
WAITING = b"waiting"
"""The line by which a helper asks to be sent the line `GO` when the case's turn has come."""
GO = b"go\n"

_SIDE_EFFECTS = {
    *audit.FILE_CHANGES,
    *audit.WINDOWS_FILES,
    *audit.PROCESS_STARTS,
    *audit.SIGNALS,
    *(f"socket.{name}" for name in ("bind", "connect", "sendmsg", "sendto")),
    "sqlite3.connect",
}
"""Python's audit events for side effects, other than opening a file to write."""


class AheadHelper(Helper):
    """Watches the subject for side effects, and makes it wait for its case's turn before the first."""

    def __init__(self, requests: BufferedReader, replies: BufferedWriter, timeout: float) -> None:
        super().__init__(requests, replies, timeout)
        self._stderr = os.dup(2)
        self._has_effects = self._has_told = self._in_request = self._is_ahead = False
        self._waited = 0.0
        self._queued: deque[bytes] = deque()
        """The requests that were read while looking for `GO`."""
        # The first side effect may come from any of the subject's threads.
        self._reading = allocate_lock()
        sys.addaudithook(self._on_event)

    def _next_request(self) -> bytes:
        with self._reading:
            return self._queued.popleft() if self._queued else self._requests.readline()

    def _answer(self, invocation: Invocation, request: bytes) -> None:
        self._is_ahead = request.startswith(AHEAD)
        if self._has_effects and (self._is_ahead or not self._has_told):
            self._wait_for_turn()
        self._in_request = True
        super()._answer(invocation, request.removeprefix(AHEAD))

    def _clock(self) -> float:
        """Time spent waiting for a turn does not count against the timeout."""
        return self._now() - self._waited

    def _before_last_reply(self) -> None:
        # A side effect of a thread between two requests is waited for at the next.
        self._in_request = False
        if self._is_ahead:
            os.write(self._stderr, END)

    def _on_event(self, event: str, arguments: tuple[int, ...]) -> None:
        if not self._has_effects and (
            event in _SIDE_EFFECTS or (event == "open" and arguments[2] & audit.WRITING)
        ):
            self._has_effects = True
            if self._in_request:
                self._wait_for_turn()

    def _wait_for_turn(self) -> None:
        with self._reading:
            started, self._has_told = self._now(), True
            self.send(WAITING)
            while (line := self._requests.readline()) != GO:
                if not line:
                    # The session is over, so this case's turn will never come.
                    os._exit(0)
                self._queued.append(line)
            self._waited += self._now() - started
