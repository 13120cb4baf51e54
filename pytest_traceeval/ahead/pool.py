"""A pool of helpers that can be sent requests before `call` asks for their answers."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

from ..subjects.answer import Answer, Calls, Request
from ..subjects.long_lived.connection import Connection
from ..subjects.long_lived.pool import Pool
from ..subjects.long_lived.to_helper import HelperConnection
from ..subjects.process.child import Child, exchange
from ..subjects.replies import from_helper
from ..subjects.spec import Launch
from ..values.canonical import compact
from .helper import AHEAD, END, GO, WAITING, AheadHelper


class _MarkedChild(Child):
    """A child whose stderr is cut into one part for each request, at the marks that it writes."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.parts: deque[str] = deque()

    def keep_printed(self, data: bytes) -> None:
        # The start of a mark may have come with the last read.
        start = max(len(self._printed) - len(END), 0)
        *ended, rest = (bytes(self._printed[start:]) + data).split(END)
        del self._printed[start:]
        for part in ended:
            if part:
                super().keep_printed(part)
            self.parts.append(self.take_printed())
        super().keep_printed(rest)


class _AheadConnection(HelperConnection):
    child_type = _MarkedChild
    helper_type = AheadHelper
    child: _MarkedChild

    def __init__(self, launch: Launch, number: int) -> None:
        super().__init__(launch, number)
        self.ahead = 0
        """How many requests it has been sent beyond the current one."""
        self.has_effects = False
        """Whether its subject has done anything that can be seen from outside the process."""
        self._was_sent_ahead = False

    def send_ahead(self, texts: Sequence[bytes], wanted: int, watch: bool) -> None:
        """Send the inputs of the next requests, in their order."""
        start = b"%s%d %d " % (AHEAD, wanted, watch)
        self._send(start + (b"\n" + start).join(texts) + b"\n")
        self.ahead += len(texts)

    def has_ready(self, lines: bytes) -> bool:
        """Whether these lines are its whole answer to the next request, and it printed nothing for that."""
        child = self.child
        return bool(self.ahead and child.parts and not child.parts[0]) and child.stdout.startswith(lines)

    def drop_ready(self, size: int) -> None:
        """Skip the answer that `has_ready` found, which is `size` bytes long."""
        del self.child.stdout[:size]
        self.child.parts.popleft()
        self.ahead -= 1

    def is_spent(self) -> bool:
        # A process that has died still has the answers to give that it wrote before.
        return not self.ahead and super().is_spent()

    def take_printed(self) -> str:
        child = self.child
        # The mark was written before the last answer, so it is in the pipe by now.
        while self._was_sent_ahead and not child.parts and child.code is None:
            if time.monotonic() >= self.deadline:
                break
            exchange([child])
        return child.parts.popleft() if child.parts else child.take_printed()

    def _ask(self, text: bytes, watch: bool) -> None:
        self._was_sent_ahead = self.ahead > 0
        if self.ahead:
            self.ahead -= 1
        else:
            super()._ask(text, watch)

    def _on_line(self, line: bytes) -> None:
        if line == WAITING and self.ready:
            self.has_effects = True
            self._send(GO)
        else:
            super()._on_line(line)

    def _stops_reading(self) -> bool:
        return self.ahead > 0 and len(self.answers) >= self.wanted

    def _keep_unread(self) -> None:
        # With requests sent ahead, the unread lines are the answers to later cases.
        if not self.ahead:
            super()._keep_unread()
        self.ahead = 0


class AheadPool(Pool):
    """`call` gives what `Pool.call` would, but sooner for a request that was sent beforehand."""

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._sent: deque[tuple[Request, int]] = deque()
        """The requests that `call` has not been asked for yet, each with its `repeat`."""
        self._ready: deque[Calls] = deque()
        """The calls of the first few of those requests, which have been read already."""
        self._begun: list[Connection] = []
        """The connections that are at work on the request of `send_next`."""

    @property
    def is_ahead(self) -> bool:
        """Whether it has been sent a request that `call` has not been asked for yet."""
        return bool(self._sent)

    def warm_up(self, repeat: int) -> None:
        """Start the helpers and wait for them, so that the first case's duration does not include that."""
        if not self._connections and not self._cannot_start:
            # The first call meets the same error, and reports it.
            with suppress(OSError):
                self._connect(repeat)
            for helper in self._helpers():
                helper.wait_until_ready()

    def send_next(self, request: Request, repeat: int) -> None:
        """Send the one request that `call` is sure to be asked next, so its side effects need not wait."""
        if self._sent or self._cannot_start or self.launch.at_once:
            return
        # `call` meets the same error, and reports it.
        with suppress(OSError):
            self._begun = self._connect(repeat)
            self._sent.append((request, repeat))
            self._ask(range(len(self._begun)), request, repeat, {})

    def send_many(self, requests: Sequence[Request], repeat: int) -> bool:
        """Send what `call` will be asked next, in this order. Returns False if the helpers cannot take it.

        They cannot once the subject has had a side effect, nor while a new process is catching up.
        """
        helpers, shares = self._helpers(), self.launch.spec.shares(repeat)
        if len(helpers) != len(shares) or not requests:
            return False
        unread = len(self._sent) - len(self._ready)
        if any(one.has_effects or one.ahead != unread or one.child.code is not None for one in helpers):
            return False
        self._pass_on_variables()
        texts = [compact(request.input).encode() for request in requests]
        for index, (helper, wanted) in enumerate(zip(helpers, shares, strict=True)):
            helper.send_ahead(texts, wanted, index == 0)
        self._sent.extend((request, repeat) for request in requests)
        # Reading many answers in a row takes half as long as reading each between pytest's own steps.
        exchange(self._live(), 0)
        while len(self._ready) < len(self._sent) and (calls := self._unanimous(repeat)):
            self._ready.append(calls)
        return True

    def close(self) -> Answer | None:
        """End the processes, without waiting long for answers that nobody will ask for."""
        if self._sent:
            self._stop(1)
        return super().close()

    def _call(self, request: Request, repeat: int, at_once: int | None) -> Calls:
        if not self._sent:
            return super()._call(request, repeat, at_once)
        expected, times = self._sent.popleft()
        if expected.input is not request.input or (expected.key, times) != (request.key, repeat):
            self._stop(0)
            return super()._call(request, repeat, at_once)
        if self._ready:
            return self._ready.popleft()
        if begun := self._begun:
            self._begun = []
            self._wait_for_begun(begun)
            return self._gather(begun)
        return self._unanimous(repeat) or super()._call(request, repeat, None)

    def _wait_for_begun(self, begun: Sequence[Connection]) -> None:
        for connection in begun:
            connection.child.read_stdout()
        line = self._first_answer()
        if line and all(one.ready and one.child.stdout == line * one.wanted for one in begun):
            # A short cut for the usual case: every call has already given the same line.
            answer = from_helper(line)
            for connection in begun:
                connection.child.stdout.clear()
                connection.answers = [answer] * connection.wanted
            return
        for connection in begun:
            # Nobody was reading its pipes until now, so it may have been kept waiting.
            connection.deadline = max(connection.deadline, time.monotonic() + self.launch.timeout)
        self._wait_for(begun)

    def _first_answer(self) -> bytes:
        """Return the first helper's next line if that is an answer within the limit, and otherwise b""."""
        written = self._connections[0].child.stdout
        end = written.find(b"\n", 0, self.launch.limits.output_bytes) + 1
        return bytes(written[:end]) if written.startswith(b"{") else b""

    def _unanimous(self, repeat: int) -> Calls | None:
        """Return the calls of a request sent ahead, if all have given the same line and printed nothing."""
        helpers, shares = self._helpers(), self.launch.spec.shares(repeat)
        if not (line := self._first_answer()):
            return None
        lines = [line * wanted for wanted in shares]
        if not all(map(_AheadConnection.has_ready, helpers, lines)):
            return None
        for helper, own in zip(helpers, lines, strict=True):
            helper.drop_ready(len(own))
        answer = from_helper(line)
        return Calls(tuple([(answer,) * wanted for wanted in shares]))

    def _helpers(self) -> list[_AheadConnection]:
        return cast("list[_AheadConnection]", list(self._connections.values()))

    def _start(self, number: int) -> Connection:
        return _AheadConnection(self.launch, number)

    def _stop(self, seconds: float) -> None:
        self._sent.clear()
        self._ready.clear()
        self._begun = []
        super()._stop(seconds)
