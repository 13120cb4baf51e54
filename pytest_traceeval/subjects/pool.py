"""Long-lived subjects: helper processes and servers, each called twice, side by side."""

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

    def call(self, request: Request, repeat: int) -> Calls:
        if self._cannot_start:
            return self._cannot_start
        try:
            return self._call(compact(request.input).encode(), repeat)
        except BaseException:
            # Interrupted halfway, the processes owe answers that the next request must not get.
            self._stop(0)
            raise

    def close(self) -> Answer | None:
        lanes = list(self._lanes.values())
        # A helper must exit normally for coverage to write its data; a server may ignore the end of input.
        self._stop(5 if self._launch.spec.python else 1)
        # A surplus answer was taken for the next request's, and so on, so the last one shows only now.
        strayed, self._strayed = any([self._strayed, *(lane.has_surplus() for lane in lanes)]), False
        return TWICE if strayed else None

    def _call(self, text: bytes, repeat: int) -> Calls:
        self._retire()
        known: dict[bytes, Answer] = {}
        lanes = []
        for index, wanted in enumerate(self._launch.spec.shares(repeat)):
            if index not in self._lanes:
                try:
                    self._lanes[index] = (Helper if self._launch.spec.python else Server)(
                        self._launch, index + 1
                    )
                except OSError as error:
                    self._stop(0)
                    return Calls(((Answer("unstarted", message=f"{error.filename}: {error.strerror}"),),))
            lanes.append(self._lanes[index])
            lanes[-1].begin(text, wanted, index == 0, known)
        busy = lanes
        while busy:
            exchange([lane.child for lane in busy])
            busy = [lane for lane in busy if lane.advance()]
        telling = next((lane for lane in lanes if lane.child.code is not None), lanes[0])
        exchange([telling.child], 0)
        printed = telling.child.take_printed()
        if printed[: len(printed) // 2] * 2 == printed and len(telling.answers) == 2:
            printed = printed[: len(printed) // 2]
        calls = Calls(tuple(tuple(lane.answers) for lane in lanes), printed, lanes[0].mutated)
        if self._launch.spec.python and not any(lane.ready for lane in lanes):
            # An import that fails for one case would fail as slowly for each of the others.
            self._cannot_start = calls
        return calls

    def _retire(self) -> None:
        """Drop the processes that have ended, or have answered with nothing asked."""
        exchange([lane.child for lane in self._lanes.values() if lane.child.code is None], 0)
        for index, lane in list(self._lanes.items()):
            self._strayed = lane.has_surplus() or self._strayed
            lane.child.take_printed()
            if lane.child.code is not None:
                del self._lanes[index]

    def _stop(self, seconds: float) -> None:
        children = [lane.child for lane in self._lanes.values()]
        self._lanes.clear()
        stop(children, seconds)
