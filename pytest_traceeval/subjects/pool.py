"""Long-lived subjects: helper processes and servers, each called twice, side by side."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from ..values.canonical import compact
from .answer import Answer, Calls, Request
from .lanes import TWICE, Helper, Lane, Server
from .process.child import Child, exchange, stop
from .replies import from_helper
from .spec import Launch
from .variables import VariableWatch


class Pool:
    """Several processes of one subject, which share each case's calls."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._lanes: dict[int, Lane] = {}
        self._cannot_start: Calls | None = None
        self._strayed = False
        self._variables: VariableWatch | None = None
        self._ahead: deque[tuple[Request, int]] = deque()
        """The requests that have been sent before `call` was asked for them, each with its `repeat`."""
        self._begun: list[Lane] = []
        """The lanes that are at work on a request which `begin` sent."""

    def call(self, request: Request, repeat: int) -> Calls:
        """Call the subject `repeat` times."""
        if self._cannot_start:
            return self._cannot_start
        try:
            if not self._ahead:
                return self._call(request, repeat, self._launch.at_once)
            expected, times = self._ahead.popleft()
            if expected.input is not request.input or (expected.key, times) != (request.key, repeat):
                self._stop(0)
                return self.call(request, repeat)
            if lanes := self._begun:
                self._begun = []
                for lane in lanes:
                    # Nobody has read its pipes since, so it may have been kept waiting.
                    lane.deadline = max(lane.deadline, time.monotonic() + self._launch.timeout)
                self._wait_for(lanes)
                return self._gather(lanes)
            return self._unanimous(repeat) or self._call(request, repeat, None)
        except BaseException:
            # Interrupted halfway, the processes owe answers that the next request must not get.
            self._stop(0)
            raise

    def warm_up(self, repeat: int) -> None:
        """Start the helpers of a Python subject and wait for them, so that no one case bears that time."""
        if self._launch.spec.python and not self._lanes and not self._cannot_start:
            # The first call meets the same error, and reports it.
            with suppress(OSError):
                self._ready_lanes(repeat)
            for helper in self._helpers():
                helper.wait_until_ready()

    @property
    def is_ahead(self) -> bool:
        """Whether it has been sent a request that `call` has not been asked for yet."""
        return bool(self._ahead)

    def begin(self, request: Request, repeat: int) -> None:
        """Send the request that `call` will be asked next, so that the processes work on it meanwhile."""
        if self._ahead or self._cannot_start or self._launch.at_once or not self._launch.spec.python:
            return
        # `call` meets the same error, and reports it.
        with suppress(OSError):
            self._begun = self._ready_lanes(repeat)
            self._ahead.append((request, repeat))
            self._ask(self._begun, range(len(self._begun)), request, repeat, {})

    def call_ahead(self, requests: Sequence[Request], repeat: int) -> bool:
        """Send the helpers what `call` will be asked next, in this order. False if they cannot take it now.

        They cannot once the subject has acted outside its process, nor while a new one is catching up.
        """
        helpers, shares = self._helpers(), self._launch.spec.shares(repeat)
        if len(helpers) != len(shares) or not requests:
            return False
        if any(one.acts or one.ahead != len(self._ahead) or one.child.code is not None for one in helpers):
            return False
        self._pass_on_variables()
        texts = [compact(request.input).encode() for request in requests]
        for index, (helper, wanted) in enumerate(zip(helpers, shares, strict=True)):
            helper.send_ahead(texts, wanted, index == 0)
        self._ahead.extend((request, repeat) for request in requests)
        return True

    def close(self) -> Answer | None:
        """End the processes. Returns a fault if a server gave more answers than it was asked for."""
        lanes = [lane for lane in self._lanes.values() if isinstance(lane, Server)]
        # A helper must exit normally for coverage to write its data; a server may ignore the end of input.
        self._stop(5 if self._launch.spec.python and not self._ahead else 1)
        # A surplus answer was taken for the next request's, and so on, so the last one shows only now.
        strayed, self._strayed = any([self._strayed, *(lane.has_surplus() for lane in lanes)]), False
        return TWICE if strayed else None

    def _helpers(self) -> list[Helper]:
        return [lane for lane in self._lanes.values() if isinstance(lane, Helper)]

    def _unanimous(self, repeat: int) -> Calls | None:
        """The usual end of a request that was sent ahead: every call has given the same line already."""
        helpers, shares = self._helpers(), self._launch.spec.shares(repeat)
        written = helpers[0].child.stdout
        line = bytes(written[: written.find(b"\n") + 1])
        if not line.startswith(b"{") or len(line) > self._launch.limits.output_bytes:
            return None
        for helper, wanted in zip(helpers, shares, strict=True):
            if not helper.has_ready(line * wanted):
                return None
        for helper, wanted in zip(helpers, shares, strict=True):
            helper.drop_ready(len(line) * wanted)
        answer = from_helper(line)
        return Calls(tuple([(answer,) * wanted for wanted in shares]))

    def _live(self) -> list[Child]:
        return [lane.child for lane in self._lanes.values() if lane.child.code is None]

    def _call(self, request: Request, repeat: int, at_once: int | None) -> Calls:
        try:
            lanes = self._ready_lanes(repeat)
        except OSError as error:
            self._stop(0)
            return Calls(((Answer("unstarted", message=f"{error.filename}: {error.strerror}"),),))
        known: dict[bytes, Answer] = {}
        first = 0
        while first < len(lanes):
            # A process that missed a call would differ from the others afterwards. So after a crash or
            # a timeout the rest are still called, and together, to wait for only one more timeout.
            has_ended = any(lane.ended for lane in lanes[:first])
            end = len(lanes) if has_ended or not at_once else min(first + at_once, len(lanes))
            self._ask(lanes, range(first, end), request, repeat, known)
            self._wait_for(lanes[first:end])
            first = end
        return self._gather(lanes)

    def _ready_lanes(self, repeat: int) -> list[Lane]:
        # This notices a process that has died, or has answered with nothing asked.
        exchange(self._live(), 0)
        self._pass_on_variables()
        return [self._lane(index) for index in range(len(self._launch.spec.shares(repeat)))]

    def _pass_on_variables(self) -> None:
        """A function sees the environment as it is at its call, in a helper as it does in pytest."""
        self._variables = self._variables or VariableWatch()
        if changed := self._variables.changes():
            for helper in self._helpers():
                helper.send_variables(changed)

    def _ask(
        self, lanes: Sequence[Lane], which: range, request: Request, repeat: int, known: dict[bytes, Answer]
    ) -> None:
        text, shares = compact(request.input).encode(), self._launch.spec.shares(repeat)
        for index in which:
            lanes[index].begin(text, shares[index], index == 0, known)

    def _wait_for(self, busy: Sequence[Lane]) -> None:
        while busy := [lane for lane in busy if lane.advance()]:
            # All of them, or one that is further ahead could stall on a full pipe and be timed out.
            exchange(self._live())

    def _gather(self, lanes: Sequence[Lane]) -> Calls:
        # What a process printed before its last answer is in the pipe by now.
        exchange(self._live(), 0)
        prints = [lane.take_printed() for lane in lanes]
        printed = next((one for one, lane in zip(prints, lanes, strict=True) if lane.ended), prints[0])
        if printed and lanes[0].wanted == 2 and printed[: len(printed) // 2] * 2 == printed:
            printed = printed[: len(printed) // 2]
        calls = Calls(tuple([tuple(lane.answers) for lane in lanes]), printed, lanes[0].mutated)
        if self._launch.spec.python and not any(lane.ready for lane in lanes):
            # An import that fails for one case would fail as slowly for each of the others.
            self._cannot_start = calls
        return calls

    def _lane(self, index: int) -> Lane:
        """A new process in place of one that has ended, or has answered with nothing asked."""
        lane = self._lanes.get(index)
        if lane and lane.asked and not lane.ahead:
            self._strayed = lane.has_surplus() or self._strayed
            lane = lane if lane.child.code is None else None
        if lane is None:
            lane = self._lanes[index] = (Helper if self._launch.spec.python else Server)(
                self._launch, index + 1
            )
        return lane

    def _stop(self, seconds: float) -> None:
        children = [lane.child for lane in self._lanes.values()]
        self._lanes.clear()
        self._ahead.clear()
        self._begun = []
        stop(children, seconds)
