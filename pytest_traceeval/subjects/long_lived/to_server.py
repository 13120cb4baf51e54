"""The connection to a server: the user's program that answers each line of JSON with a line of JSON."""

from dataclasses import replace

from ..answer import Answer, too_large
from ..process.child import Child
from ..process.shell import NOT_RUN
from ..process.system import system
from ..replies import from_server
from ..spec import Launch
from .connection import Connection

SURPLUS = Answer("invalid", message="the server gave more answers than it was asked for", path="$")


class ServerConnection(Connection):
    """Starts a server, and sends it a request once for each answer that is wanted."""

    def __init__(self, launch: Launch, number: int) -> None:
        child = Child(launch.spec.server, launch.folder, launch.env(number), launch.umask(number))
        super().__init__(launch, child)

    def has_surplus(self) -> bool:
        if not self.child.stdout:
            return False
        self.answers, self.wanted = [], 0
        self.advance()
        return bool(self.answers)

    def _ask(self, text: bytes, watch: bool) -> None:
        self.child.take_printed()
        self._request = b'{"input":%s}\n' % text
        if not self.ready:
            self.deadline += self.launch.spec.start_timeout or 0
        self.child.send(self._request)

    def _on_line(self, line: bytes) -> None:
        if len(line) > self.launch.limits.output_bytes:
            self._end(too_large(self.launch.limits.output_bytes))
            return
        answer = self._known.get(line) or from_server(line, self.launch.limits.nesting)
        if answer is None:
            self.child.keep_printed(line + b"\n")
        elif len(self.answers) >= self.wanted:
            self._end(SURPLUS)
        else:
            self.ready = True
            self._record(self._known.setdefault(line, answer))
            if len(self.answers) < self.wanted and self.child.code is None:
                self._refuse_early_answers()
                if self.child.code is None:
                    self.child.send(self._request)

    def _refuse_early_answers(self) -> None:
        """An answer that arrives before we ask again is a second answer to the last request."""
        for line in bytes(self.child.stdout).split(b"\n")[:-1]:
            if from_server(line, self.launch.limits.nesting):
                self._end(SURPLUS)
                return

    def _timeout(self) -> Answer:
        answer = super()._timeout()
        shapes = '{"output": ...}, {"error": "..."} or {"unsupported": "..."}'
        hint = "" if self.ready else f"; a server must write {shapes} on a line, and flush it"
        return replace(answer, message=answer.message + hint)

    def _crash(self, code: int) -> Answer:
        if code in NOT_RUN and not self.ready:
            return Answer("unstarted", message=f"it {system.ending(code)}")
        return super()._crash(code)
