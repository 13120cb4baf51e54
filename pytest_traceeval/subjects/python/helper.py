"""The helper: a long-lived process that calls a Python subject.

It reads its settings from the first line, and writes READY or why it cannot start. Each later line that
it reads is one of these:

- "CALLS WATCH INPUT": call the subject CALLS times, and write a line for each answer. "late SECONDS"
  precedes an answer that overran its timeout. If WATCH is 1, MUTATED precedes the first answer if that
  call changed its input.
- A JSON object: variables to set, or with null to unset.
"""

import faulthandler
import gc
import json
import os
import sys
import time
from io import BufferedReader, BufferedWriter

from ..variables import set_variables
from .importing import ImportPath, resolve
from .invocation import Invocation, unstarted
from .measuring import start_coverage

READY = b"ready"
MUTATED = b"mutated"
LATE = b"late "


class Helper:
    """Answers requests, one after another."""

    def __init__(self, requests: BufferedReader, replies: BufferedWriter, timeout: float) -> None:
        self._requests = requests
        self._replies = replies
        self._timeout = timeout
        # Taken before the subject's `setup` can freeze the clock.
        self._now = time.monotonic
        self._pid = os.getpid()

    def send(self, line: bytes) -> None:
        """Write a line to pytest's process."""
        self._replies.write(line + b"\n")
        self._replies.flush()

    def serve(self, invocation: Invocation) -> None:
        """Answer requests until stdin ends."""
        self.send(READY)
        while request := self._next_request():
            if request.startswith(b"{"):
                set_variables(json.loads(request))
            else:
                self._answer(invocation, request)
        invocation.awaiter.close()

    def _next_request(self) -> bytes:
        return self._requests.readline()

    def _answer(self, invocation: Invocation, request: bytes) -> None:
        calls, watch, text = request[:-1].decode().split(" ", 2)
        for call in range(1, int(calls) + 1):
            watched, started = watch == "1" and call == 1, self._clock()
            reply = invocation.reply(text, watched).encode()
            if os.getpid() != self._pid:
                # A fork of the subject has returned, and must not answer too.
                os._exit(0)
            if call == int(calls):
                self._before_last_reply()
            # pytest's process may have been too busy to see the time run out.
            if (overrun := self._clock() - started - self._timeout) > 0:
                self.send(b"%s%f" % (LATE, overrun))
            self.send(MUTATED + b"\n" + reply if watched and invocation.mutated else reply)

    def _clock(self) -> float:
        return self._now()

    def _before_last_reply(self) -> None:
        """A hook for subclasses, run after a request's last call."""


def main() -> None:
    """Import the subject and serve it."""
    # The protocol moves to descriptors of its own, so that even C code in the subject cannot touch it.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        faulthandler.enable()
        settings = json.loads(requests.readline())
        helper_type = resolve(settings["helper"])
        # Frozen objects are left out of every later collection, such as the one at exit.
        gc.freeze()
        gc.enable()
        sys.path[:] = settings["path"] or sys.path
        sys.setrecursionlimit(settings["recursion"])
        if settings["coverage"]:
            start_coverage(settings["coverage"])
        imports = ImportPath(*settings["imports"])
        # A helper imports these only once an answer needs them.
        imports.preload("decimal", "hashlib", "inspect", "traceback")
        # For the life of the process, since the subject's threads and exit handlers import too.
        imports.__enter__()
        helper = helper_type(requests, replies, settings["timeout"])
        try:
            invocation = Invocation(settings, lambda name: imports.load(name, in_new_process=True))
        except BaseException as error:
            helper.send(unstarted(error).encode())
            return
        helper.serve(invocation)
