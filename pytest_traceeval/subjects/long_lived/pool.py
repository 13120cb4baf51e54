"""A subject as several long-lived processes, which share the repeated calls of each case."""

import time
from collections.abc import Sequence

from ...values.canonical import compact
from ..answer import Answer, Calls, Request, held_back
from ..process.child import Child, exchange, stop
from ..spec import Launch
from ..variables import VariableWatch
from .connection import Connection
from .to_helper import HelperConnection
from .to_server import SURPLUS, ServerConnection


class Pool:
    """The processes of a Python subject or a server. They start at the first call."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._connections: dict[int, Connection] = {}
        self._cannot_start: Calls | None = None
        self._had_surplus = False
        self._variables: VariableWatch | None = None

    def call(self, request: Request, repeat: int) -> Calls:
        if self._cannot_start:
            return self._cannot_start
        try:
            return self._call(request, repeat, self.launch.at_once)
        except BaseException:
            # Interrupted halfway, the processes owe answers that the next request must not get.
            self._stop(0)
            raise

    def close(self) -> Answer | None:
        """End the processes. Returns a fault if a server gave more answers than it was asked for."""
        connections = list(self._connections.values())
        # A helper must exit normally for coverage to write its data; a server may ignore the end of input.
        self._stop(5 if self.launch.spec.python else 1)
        # Each extra answer was mistaken for the next request's, so the last one is noticed only now.
        surplus = any([self._had_surplus, *(one.has_surplus() for one in connections)])
        self._had_surplus = False
        return SURPLUS if surplus else None

    def _call(self, request: Request, repeat: int, at_once: int | None) -> Calls:
        try:
            connections = self._connect(repeat)
        except OSError as error:
            self._stop(0)
            return Calls(((Answer("unstarted", message=f"{error.filename}: {error.strerror}"),),))
        known: dict[bytes, Answer] = {}
        first = 0
        while first < len(connections):
            # A process that missed a call would differ from the others afterwards. So after a crash or
            # a timeout the rest are still called, and together, to wait for only one more timeout.
            has_ended = any(one.ended for one in connections[:first])
            end = len(connections) if has_ended or not at_once else min(first + at_once, len(connections))
            self._ask(range(first, end), request, repeat, known)
            self._wait_for(connections[first:end])
            first = end
        return self._gather(connections)

    def _connect(self, repeat: int) -> list[Connection]:
        """Return the connections that `repeat` calls need, with a new process for each that has ended."""
        # This notices a process that has died, or has answered with nothing asked.
        exchange(self._live(), 0)
        self._pass_on_variables()
        connections = []
        for index in range(len(self.launch.spec.shares(repeat))):
            connection = self._connections.get(index)
            if connection and connection.asked and connection.has_surplus():
                self._had_surplus = True
            if not connection or connection.is_spent():
                connection = self._connections[index] = self._start(index + 1)
            connections.append(connection)
        return connections

    def _start(self, number: int) -> Connection:
        return (HelperConnection if self.launch.spec.python else ServerConnection)(self.launch, number)

    def _live(self) -> list[Child]:
        return [one.child for one in self._connections.values() if one.child.code is None]

    def _pass_on_variables(self) -> None:
        """Keep each helper's environment equal to pytest's, which a hook or a test may have changed."""
        self._variables = self._variables or VariableWatch()
        if changed := self._variables.changes():
            for connection in self._connections.values():
                if isinstance(connection, HelperConnection):
                    connection.send_variables(changed)

    def _ask(self, indexes: range, request: Request, repeat: int, known: dict[bytes, Answer]) -> None:
        text, shares = compact(request.input).encode(), self.launch.spec.shares(repeat)
        for index in indexes:
            self._connections[index].begin(text, shares[index], index == 0, known)

    def _wait_for(self, busy: Sequence[Connection]) -> None:
        while busy := [one for one in busy if one.advance()]:
            held = held_back({one: len(one.child.stdout) for one in busy}, self.launch.limits.output_bytes)
            started = time.monotonic()
            # Read from every other process, or one could stall on a full pipe and be timed out.
            exchange([child for child in self._live() if all(child is not one.child for one in held)])
            for one in held:
                one.deadline += time.monotonic() - started

    def _gather(self, connections: Sequence[Connection]) -> Calls:
        # What a process printed before its last answer is in the pipe by now.
        exchange(self._live(), 0)
        first, prints = connections[0], [one.take_printed() for one in connections]
        printed = next((text for text, one in zip(prints, connections, strict=True) if one.ended), prints[0])
        # If a process's two calls printed the same text, show it once.
        if printed and first.wanted == 2 and printed[: len(printed) // 2] * 2 == printed:
            printed = printed[: len(printed) // 2]
        calls = Calls(tuple([tuple(one.answers) for one in connections]), printed, first.mutated)
        if self.launch.spec.python and not any(one.ready for one in connections):
            # An import that fails for one case would fail as slowly for each of the others.
            self._cannot_start = calls
        return calls

    def _stop(self, seconds: float) -> None:
        children = [one.child for one in self._connections.values()]
        self._connections.clear()
        stop(children, seconds)
