"""Long-lived subjects: helper processes and servers, each called twice, side by side."""

from collections import deque
from collections.abc import Sequence

from ..values.canonical import compact
from .answer import Answer, Calls, Request
from .child import exchange, stop
from .lanes import TWICE, Helper, Lane, Server
from .spec import Launch


class Pool:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._lanes: dict[int, Lane] = {}
        self._cannot_start: Calls | None = None
        self._strayed = False
        self._ahead: deque[tuple[Request, bytes, int]] = deque()

    def call(self, request: Request, repeat: int) -> Calls:
        if self._cannot_start:
            return self._cannot_start
        try:
            while self._ahead:
                expected, text, times = self._ahead.popleft()
                calls = self._call(text, times)
                if expected.input is request.input and (expected.key, times) == (request.key, repeat):
                    return calls
            return self._call(compact(request.input).encode(), repeat)
        except BaseException:
            # Interrupted halfway, the processes owe answers that the next request must not get.
            self._stop(0)
            raise

    @property
    def takes_more(self) -> bool:
        """False while a process that was started anew has not caught up with what is expected."""
        return all(lane.ahead == len(self._ahead) for lane in self._lanes.values())

    def expect(self, requests: Sequence[Request], repeat: int) -> None:
        """Say what the next calls will be. If others come instead, these answers are dropped."""
        texts = [compact(request.input).encode() for request in requests]
        for index, wanted in enumerate(self._launch.spec.shares(repeat)):
            if isinstance(lane := self._lanes.get(index), Helper) and lane.child.code is None:
                lane.send_ahead(texts, wanted, index == 0)
        self._ahead.extend((request, text, repeat) for request, text in zip(requests, texts, strict=True))

    def close(self) -> Answer | None:
        lanes = [lane for lane in self._lanes.values() if isinstance(lane, Server)]
        # A helper must exit normally for coverage to write its data; a server may ignore the end of input.
        self._stop(5 if self._launch.spec.python and not self._ahead else 1)
        # A surplus answer was taken for the next request's, and so on, so the last one shows only now.
        strayed, self._strayed = any([self._strayed, *(lane.has_surplus() for lane in lanes)]), False
        return TWICE if strayed else None

    def _call(self, text: bytes, repeat: int) -> Calls:
        shares = self._launch.spec.shares(repeat)
        try:
            lanes = [self._lane(index) for index in range(len(shares))]
        except OSError as error:
            self._stop(0)
            return Calls(((Answer("unstarted", message=f"{error.filename}: {error.strerror}"),),))
        known: dict[bytes, Answer] = {}
        at_once = self._launch.at_once or len(lanes)
        for first in range(0, len(lanes), at_once):
            busy = lanes[first : first + at_once]
            for index, lane in enumerate(busy, first):
                lane.begin(text, shares[index], index == 0, known)
            while busy := [lane for lane in busy if lane.advance()]:
                exchange([lane.child for lane in busy])
            if self._launch.at_once and any(lane.ended for lane in lanes):
                del lanes[first + at_once :]
                break
        prints = [lane.take_printed() for lane in lanes]
        printed = next((one for one, lane in zip(prints, lanes, strict=True) if lane.ended), prints[0])
        if printed and shares[0] == 2 and printed[: len(printed) // 2] * 2 == printed:
            printed = printed[: len(printed) // 2]
        calls = Calls(tuple([tuple(lane.answers) for lane in lanes]), printed, lanes[0].mutated)
        if self._launch.spec.python and not any(lane.ready for lane in lanes):
            # An import that fails for one case would fail as slowly for each of the others.
            self._cannot_start = calls
        return calls

    def _lane(self, index: int) -> Lane:
        """A new process in place of one that has ended, or has answered with nothing asked."""
        lane = self._lanes.get(index)
        if lane and not lane.ahead:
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
        stop(children, seconds)
