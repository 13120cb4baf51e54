"""Sending a request to one long-lived process, and collecting its answers."""

import time
from abc import ABC, abstractmethod

from ..answer import Answer, timed_out, too_large
from ..process.child import Child
from ..process.system import system
from ..spec import Launch


class Connection(ABC):
    """One process, and its answers to the current request."""

    def __init__(self, launch: Launch, child: Child) -> None:
        self.launch = launch
        self.child = child
        self.ready = False
        """Whether the subject has started up."""
        self.asked = False
        """Whether it has had a request yet."""
        self.answers: list[Answer] = []
        self.wanted = 0
        self.mutated = False
        self.ended = False
        """Whether the process ended, or was killed, during the current request."""
        self.deadline = 0.0
        self._scanned = 0
        self._known: dict[bytes, Answer] = {}

    def begin(self, text: bytes, wanted: int, watch: bool, known: dict[bytes, Answer]) -> None:
        """Ask for `wanted` calls with the input in `text`. With `watch`, note if a call changes its input.

        `known` is shared by a request's connections, so that equal lines are parsed once.
        """
        self.answers, self.wanted, self.mutated, self._known = [], wanted, False, known
        self.asked = True
        self.deadline = time.monotonic() + self.launch.timeout
        self._ask(text, watch)

    def advance(self) -> bool:
        """Handle the lines that have arrived, a crash or a timeout. Returns True while an answer is due."""
        stdout = self.child.stdout
        while (end := stdout.find(b"\n", self._scanned)) >= 0:
            line = bytes(stdout[:end])
            del stdout[: end + 1]
            self._scanned = 0
            self._on_line(line)
            if self._stops_reading():
                return False
        self._scanned = len(stdout)
        if len(self.answers) >= self.wanted:
            return False
        if self._scanned > self.launch.limits.output_bytes:
            self._end(too_large(self.launch.limits.output_bytes))
        elif self.child.code is not None:
            self._end(self._crash(self.child.code))
        elif time.monotonic() > self.deadline:
            self._end(self._timeout())
        return len(self.answers) < self.wanted

    def has_surplus(self) -> bool:
        """Whether it has given an answer that no request asked for."""
        return False

    def is_spent(self) -> bool:
        """Whether the next request needs a new process."""
        return self.asked and self.child.code is not None

    def take_printed(self) -> str:
        """Return what it printed during the request that it has just finished."""
        return self.child.take_printed()

    def _record(self, answer: Answer) -> None:
        self.answers.append(answer)
        self.deadline = time.monotonic() + self.launch.timeout

    def _end(self, answer: Answer) -> None:
        """Kill the process, and make `answer` its last."""
        self.child.kill()
        self._keep_unread()
        self.child.stdout.clear()
        self.answers.append(answer)
        self.wanted, self.ended = len(self.answers), True

    def _keep_unread(self) -> None:
        """Keep the end of the unread stdout, to be shown as what the process printed."""
        self.child.keep_printed(bytes(self.child.stdout[-(2**12) :]))

    def _stops_reading(self) -> bool:
        """Whether any further lines are to be left for the next request."""
        return False

    def _timeout(self) -> Answer:
        return timed_out(self.launch.timeout)

    def _crash(self, code: int) -> Answer:
        return Answer("crash", message=f"{system.ending(code)} before it answered")

    @abstractmethod
    def _ask(self, text: bytes, watch: bool) -> None: ...

    @abstractmethod
    def _on_line(self, line: bytes) -> None: ...
