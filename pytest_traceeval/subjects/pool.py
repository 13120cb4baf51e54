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

    def call(self, request: Request, repeat: int) -> Calls:
        if self._cannot_start:
            return self._cannot_start
        try:
            return self._call(compact(request.input).encode(), repeat)
        except BaseException:
            # Interrupted halfway, the processes owe answers that the next request must not get.
            self._stop(0)
            raise

    def close(self) -> None:
        # A helper must exit normally for coverage to write its data; a server may ignore the end of input.
        self._stop(5 if self._launch.spec.python else 1)

    def _call(self, text: bytes, repeat: int) -> Calls:
        if strayed := self._retire():
            return strayed
        known: dict[bytes, Answer] = {}
        lanes = []
        for index, wanted in enumerate([2] * (repeat // 2) + [1] * (repeat % 2)):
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

    def _retire(self) -> Calls | None:
        """Drop the processes that have ended, and report one that has answered with nothing asked."""
        exchange([lane.child for lane in self._lanes.values() if lane.child.code is None], 0)
        strayed = None
        for index, lane in list(self._lanes.items()):
            if lane.child.stdout:
                lane.answers, lane.wanted = [], 0
                lane.advance()
                strayed = Calls(((TWICE,),)) if lane.answers else strayed
            lane.child.take_printed()
            if lane.child.code is not None:
                del self._lanes[index]
        return strayed

    def _stop(self, seconds: float) -> None:
        children = [lane.child for lane in self._lanes.values()]
        self._lanes.clear()
        stop(children, seconds)
