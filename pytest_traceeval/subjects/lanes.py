"""The conversation with one long-lived process: a helper or a server."""

import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from ..values.canonical import compact
from .answer import Answer, ending, timed_out, too_large
from .child import Child
from .helper import MUTATED, READY
from .replies import from_helper, from_server
from .spec import Launch

TWICE = Answer("invalid", message="the server gave more answers than it was asked for", path="$")


class Lane(ABC):
    """One process, and its part in the request in hand."""

    def __init__(self, launch: Launch, seed: int) -> None:
        self.launch = launch
        self.child = Child(self._argv(), launch.folder, launch.env(seed))
        self.ready = False
        self.answers: list[Answer] = []
        self.wanted = 0
        self.mutated = False
        self.deadline = 0.0
        self._scanned = 0
        self._known: dict[bytes, Answer] = {}

    def begin(self, text: bytes, wanted: int, watch: bool, known: dict[bytes, Answer]) -> None:
        self.answers, self.wanted, self.mutated, self._known = [], wanted, False, known
        self.deadline = time.monotonic() + self.launch.timeout
        self._ask(text, watch)

    def advance(self) -> bool:
        """Take in what the process has written. True while it owes an answer."""
        child = self.child
        while (end := child.stdout.find(b"\n", self._scanned)) >= 0:
            line = bytes(child.stdout[:end])
            del child.stdout[: end + 1]
            self._scanned = 0
            self._hear(line)
        self._scanned = len(child.stdout)
        if len(self.answers) >= self.wanted:
            return False
        if self._scanned > self.launch.limits.output_bytes:
            self._end(too_large(self.launch.limits.output_bytes))
        elif child.code is not None:
            self._end(self._death(child.code))
        elif time.monotonic() > self.deadline:
            self._end(self._silence())
        return len(self.answers) < self.wanted

    def has_surplus(self) -> bool:
        """Between requests: whether it has answered all the same."""
        if not self.child.stdout:
            return False
        self.answers, self.wanted = [], 0
        self.advance()
        return bool(self.answers)

    def _record(self, answer: Answer) -> None:
        self.answers.append(answer)
        self.deadline = time.monotonic() + self.launch.timeout

    def _end(self, answer: Answer) -> None:
        self.child.kill()
        self.child.keep_printed(bytes(self.child.stdout[-(2**12) :]))
        self.child.stdout.clear()
        self.answers.append(answer)
        self.wanted = len(self.answers)

    def _silence(self) -> Answer:
        return timed_out(self.launch.timeout)

    def _death(self, code: int) -> Answer:
        return Answer("crash", message=f"{ending(code)} before it answered")

    @abstractmethod
    def _argv(self) -> Sequence[str]: ...

    @abstractmethod
    def _ask(self, text: bytes, watch: bool) -> None: ...

    @abstractmethod
    def _hear(self, line: bytes) -> None: ...


class Helper(Lane):
    @property
    def _start_timeout(self) -> float:
        return self.launch.spec.start_timeout or 120

    def _argv(self) -> Sequence[str]:
        return [sys.executable, "-P", "-u", "-m", f"{__package__}.helper"]

    def _ask(self, text: bytes, watch: bool) -> None:
        if not self.ready:
            path = [*self.launch.imports.entries, *map(os.path.abspath, sys.path)]
            settings = self.launch.python_settings() | {"path": path}
            self.child.send(compact(settings).encode() + b"\n")
            self.deadline = time.monotonic() + self._start_timeout
        self.child.send(b"%d %d %s\n" % (self.wanted, watch, text))

    def _hear(self, line: bytes) -> None:
        if line.endswith(READY) and not self.ready:
            self.ready = True
            self.deadline = time.monotonic() + self.launch.timeout
        elif line == MUTATED:
            self.mutated = True
        elif self.ready:
            if len(line) > self.launch.limits.output_bytes:
                self._known[line] = too_large(self.launch.limits.output_bytes)
            self._record(self._known.get(line) or self._known.setdefault(line, from_helper(line)))
        elif line.startswith(b'{"unstarted"'):
            self._end(from_helper(line))
        else:
            # A sitecustomize module runs before the helper can move stdout aside.
            self.child.keep_printed(line + b"\n")

    def _silence(self) -> Answer:
        if self.ready:
            return super()._silence()
        return Answer("timeout", message=f"did not start within {self._start_timeout:g} s (start_timeout)")

    def _death(self, code: int) -> Answer:
        return (
            super()._death(code) if self.ready else Answer("crash", message=f"{ending(code)} as it started")
        )


class Server(Lane):
    def _argv(self) -> Sequence[str]:
        return self.launch.spec.server

    def _ask(self, text: bytes, watch: bool) -> None:
        self._request = b'{"input":%s}\n' % text
        if not self.ready:
            self.deadline += self.launch.spec.start_timeout or 0
        self.child.send(self._request)

    def _hear(self, line: bytes) -> None:
        answer = self._known.get(line) or from_server(line, self.launch.limits.nesting)
        if answer is None:
            self.child.keep_printed(line + b"\n")
        elif len(self.answers) >= self.wanted:
            self._end(TWICE)
        else:
            self.ready = True
            self._record(self._known.setdefault(line, answer))
            if len(self.answers) < self.wanted and self.child.code is None:
                self._refuse_waiting_answers()
                if self.child.code is None:
                    self.child.send(self._request)

    def _refuse_waiting_answers(self) -> None:
        """An answer that comes before its question belongs to the last one."""
        for line in bytes(self.child.stdout).split(b"\n")[:-1]:
            if from_server(line, self.launch.limits.nesting):
                self._end(TWICE)
                return

    def _silence(self) -> Answer:
        answer = super()._silence()
        shapes = '{"output": ...}, {"error": "..."} or {"unsupported": "..."}'
        hint = "" if self.ready else f"; a server must write {shapes} on a line, and flush it"
        return replace(answer, message=answer.message + hint)

    def _death(self, code: int) -> Answer:
        if code in (126, 127) and not self.ready:
            return Answer("unstarted", message=f"it {ending(code)}")
        return super()._death(code)
