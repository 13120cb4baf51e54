"""The connection to a helper process. `python/helper.py` is the other end, and describes the protocol."""

import os
import sys
import time
from collections.abc import Mapping

from ...values.canonical import compact
from ..answer import Answer
from ..process.child import Child, exchange
from ..process.native import native
from ..process.system import system
from ..python import helper
from ..python.measuring import coverage_settings
from ..replies import from_helper
from ..spec import Launch
from .connection import Connection

_START = os.path.join(os.path.dirname(helper.__file__), "start.py")


class HelperConnection(Connection):
    """Starts a helper process, which imports a Python subject and calls it."""

    child_type: type[Child] = Child
    helper_type: type[helper.Helper] = helper.Helper

    def __init__(self, launch: Launch, number: int) -> None:
        argv, env = [launch.spec.interpreter or sys.executable, "-u", _START], launch.env(number)
        super().__init__(launch, self.child_type(argv, launch.folder, env, launch.umask(number)))
        self._own_variables = {"PWD", *map(native, env)}
        self._start_timeout = launch.spec.start_timeout or 120
        self._ready_by = time.monotonic() + self._start_timeout
        imports = launch.own_imports
        own = {
            "helper": f"{self.helper_type.__module__}:{self.helper_type.__name__}",
            "imports": [str(imports.folder), list(map(str, imports.pythonpath)), imports.first],
            # Another Python keeps its own packages, and must not find ours.
            "path": None if launch.spec.interpreter else list(map(os.path.abspath, launch.path or sys.path)),
            "timeout": launch.timeout,
            "recursion": sys.getrecursionlimit(),
            # The first process is given every input, so the others would cover no further line.
            "coverage": coverage_settings() if number == 1 and launch.is_measured and not launch.only else "",
        }
        self.child.send(compact(launch.python_settings() | own).encode() + b"\n")

    def wait_until_ready(self) -> None:
        """Wait until the helper writes or ends. The first request reads the line, and reports any fault."""
        child = self.child
        while not child.stdout and child.code is None and time.monotonic() < self._ready_by:
            exchange([child])

    def send_variables(self, changed: Mapping[str, str | None]) -> None:
        """Pass on changes to pytest's environment, except to the variables that the suite sets."""
        inherited = {name: value for name, value in changed.items() if name not in self._own_variables}
        self._send(compact(inherited).encode() + b"\n")

    def _ask(self, text: bytes, watch: bool) -> None:
        if not self.ready:
            self.deadline = self._ready_by
        self.child.held_up = 0
        self._send(b"%d %d %s\n" % (self.wanted, watch, text))

    def _send(self, lines: bytes) -> None:
        if self.child.code is None:
            self.child.send(lines)

    def _on_line(self, line: bytes) -> None:
        if not self.ready:
            self._on_starting_line(line)
        elif answer := self._known.get(line):
            self._record(answer)
        elif line == helper.MUTATED:
            self.mutated = True
        elif line.startswith(helper.LATE):
            if float(line.removeprefix(helper.LATE)) > self.child.held_up:
                self._end(self._timeout())
        else:
            self._known[line] = from_helper(line, self.launch.limits.output_bytes)
            self._record(self._known[line])

    def _on_starting_line(self, line: bytes) -> None:
        if line.endswith(helper.READY):
            self.ready = True
            self.deadline = time.monotonic() + self.launch.timeout
        elif line.startswith(b'{"unstarted"'):
            self._end(from_helper(line))
        else:
            # A sitecustomize module runs, and may print, before the helper can redirect stdout.
            self.child.keep_printed(line + b"\n")

    def _timeout(self) -> Answer:
        if self.ready:
            return super()._timeout()
        return Answer("timeout", message=f"did not start within {self._start_timeout:g} s (start_timeout)")

    def _crash(self, code: int) -> Answer:
        if self.ready:
            return super()._crash(code)
        return Answer("crash", message=f"{system.ending(code)} as it started")
