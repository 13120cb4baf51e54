"""The conversation with one long-lived process: a helper or a server."""

import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..values.canonical import compact
from .answer import Answer, ending, timed_out, too_large
from .process.child import Child, exchange
from .process.native import native
from .python.helper import END, LATE, MUTATED, READY
from .python.measuring import coverage_settings
from .python.turns import GO, WAITING
from .replies import from_helper, from_server
from .spec import Launch

_START = os.path.join(os.path.dirname(__file__), "python", "start.py")
TWICE = Answer("invalid", message="the server gave more answers than it was asked for", path="$")


class Lane(ABC):
    """One process, and its part in the request in hand."""

    def __init__(self, launch: Launch, child: Child) -> None:
        self.launch = launch
        self.child = child
        self.ready = False
        self.asked = False
        """Whether it has had a request yet."""
        self.answers: list[Answer] = []
        self.wanted = 0
        self.mutated = False
        self.ended = False
        """Whether the request in hand was the end of the process."""
        self.ahead = 0
        """How many requests it has been sent that have not been begun."""
        self.deadline = 0.0
        self._was_ahead = False
        self._scanned = 0
        self._known: dict[bytes, Answer] = {}

    def begin(self, text: bytes, wanted: int, watch: bool, known: dict[bytes, Answer]) -> None:
        """Begin a request that wants `wanted` answers. `known` shares equal answers among the lanes."""
        self.answers, self.wanted, self.mutated, self._known = [], wanted, False, known
        self.asked = True
        self.deadline = time.monotonic() + self.launch.timeout
        self._was_ahead = self.ahead > 0
        if self.ahead:
            self.ahead -= 1
        else:
            self._ask(text, watch)

    def advance(self) -> bool:
        """Take in what the process has written. True while it owes an answer."""
        stdout = self.child.stdout
        while (end := stdout.find(b"\n", self._scanned)) >= 0:
            line = bytes(stdout[:end])
            del stdout[: end + 1]
            self._scanned = 0
            self._hear(line)
            if self.ahead and len(self.answers) >= self.wanted:
                return False
        self._scanned = len(stdout)
        if len(self.answers) >= self.wanted:
            return False
        if self._scanned > self.launch.limits.output_bytes:
            self._end(too_large(self.launch.limits.output_bytes))
        elif self.child.code is not None:
            self._end(self._death(self.child.code))
        elif time.monotonic() > self.deadline:
            self._end(self._silence())
        return len(self.answers) < self.wanted

    def has_surplus(self) -> bool:
        """Whether it has answered between two requests, when nothing was asked."""
        if not self.child.stdout:
            return False
        self.answers, self.wanted = [], 0
        self.advance()
        return bool(self.answers)

    def take_printed(self) -> str:
        """Return what it printed during the request that it has just finished."""
        child = self.child
        # The mark was written before the last answer, so it is in the pipe by now.
        while self._was_ahead and not child.parts and child.code is None and time.monotonic() < self.deadline:
            exchange([child])
        return child.parts.popleft() if child.parts else child.take_printed()

    def _record(self, answer: Answer) -> None:
        self.answers.append(answer)
        self.deadline = time.monotonic() + self.launch.timeout

    def _end(self, answer: Answer) -> None:
        self.child.kill()
        if not self.ahead:
            self.child.keep_printed(bytes(self.child.stdout[-(2**12) :]))
        self.child.stdout.clear()
        self.answers.append(answer)
        self.wanted, self.ended, self.ahead = len(self.answers), True, 0

    def _silence(self) -> Answer:
        return timed_out(self.launch.timeout)

    def _death(self, code: int) -> Answer:
        return Answer("crash", message=f"{ending(code)} before it answered")

    @abstractmethod
    def _ask(self, text: bytes, watch: bool) -> None: ...

    @abstractmethod
    def _hear(self, line: bytes) -> None: ...


class Helper(Lane):
    """A process of ours that calls a Python subject."""

    def __init__(self, launch: Launch, seed: int) -> None:
        argv, env = [launch.spec.interpreter or sys.executable, "-u", _START], launch.env(seed)
        super().__init__(launch, Child(argv, launch.folder, env, END, launch.umask(seed)))
        self._own_variables = {"PWD", *map(native, env)}
        self._start_timeout = launch.spec.start_timeout or 120
        self._ready_by = time.monotonic() + self._start_timeout
        self.acts = False
        """Whether its subject does anything that can be seen from outside the process."""
        imports = launch.own_imports
        own = {
            "imports": [str(imports.folder), list(map(str, imports.pythonpath)), imports.first],
            # Another Python keeps its own packages, and must not find ours.
            "path": None if launch.spec.interpreter else list(map(os.path.abspath, sys.path)),
            "timeout": launch.timeout,
            "recursion": sys.getrecursionlimit(),
            # The first process is given every input, so the others would add no line.
            "coverage": coverage_settings() if seed == 1 and not launch.only else "",
        }
        self.child.send(compact(launch.python_settings() | own).encode() + b"\n")

    def wait_until_ready(self) -> None:
        """Wait for its first line, or its end. The first request reads that, and reports any fault."""
        child = self.child
        while not child.stdout and child.code is None and time.monotonic() < self._ready_by:
            exchange([child])

    def send_variables(self, changed: Mapping[str, str | None]) -> None:
        """Pass on changes to pytest's environment, except to the variables that the suite sets."""
        inherited = {name: value for name, value in changed.items() if name not in self._own_variables}
        if self.child.code is None:
            self.child.send(compact(inherited).encode() + b"\n")

    def has_ready(self, lines: bytes) -> bool:
        """Whether these lines are its whole answer to the next request, and it printed nothing for that."""
        child = self.child
        return bool(self.ahead and child.parts and not child.parts[0]) and child.stdout.startswith(lines)

    def drop_ready(self, size: int) -> None:
        """Pass over the answer that `has_ready` found, which is `size` bytes long."""
        del self.child.stdout[:size]
        self.child.parts.popleft()
        self.ahead -= 1

    def send_ahead(self, texts: Sequence[bytes], wanted: int, watch: bool) -> None:
        """Send the requests that will be begun next, in their order."""
        self._send(texts, wanted, watch, ahead=True)
        self.ahead += len(texts)

    def _ask(self, text: bytes, watch: bool) -> None:
        if not self.ready:
            self.deadline = self._ready_by
        self.child.held_up = 0
        self._send([text], self.wanted, watch, ahead=False)

    def _send(self, texts: Sequence[bytes], wanted: int, watch: bool, *, ahead: bool) -> None:
        if self.child.code is None:
            start = b"%d %d %d " % (wanted, watch, ahead)
            self.child.send(start + (b"\n" + start).join(texts) + b"\n")

    def _hear(self, line: bytes) -> None:
        if not self.ready:
            self._hear_start(line)
        elif answer := self._known.get(line):
            self._record(answer)
        elif line == MUTATED:
            self.mutated = True
        elif line == WAITING:
            self.acts = True
            self.child.signal(GO)
        elif line.startswith(LATE):
            if float(line.removeprefix(LATE)) > self.child.held_up:
                self._end(self._silence())
        else:
            limit = self.launch.limits.output_bytes
            self._known[line] = too_large(limit) if len(line) > limit else from_helper(line)
            self._record(self._known[line])

    def _hear_start(self, line: bytes) -> None:
        if line.endswith(READY):
            self.ready = True
            self.deadline = time.monotonic() + self.launch.timeout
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
    """A process of the user's that answers a line of JSON with a line of JSON."""

    def __init__(self, launch: Launch, seed: int) -> None:
        super().__init__(
            launch, Child(launch.spec.server, launch.folder, launch.env(seed), umask=launch.umask(seed))
        )

    def _ask(self, text: bytes, watch: bool) -> None:
        self.child.take_printed()
        self._request = b'{"input":%s}\n' % text
        if not self.ready:
            self.deadline += self.launch.spec.start_timeout or 0
        self.child.send(self._request)

    def _hear(self, line: bytes) -> None:
        if len(line) > self.launch.limits.output_bytes:
            self._end(too_large(self.launch.limits.output_bytes))
            return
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
