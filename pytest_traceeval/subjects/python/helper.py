"""The long-lived process that calls a Python subject.

Its first line in is its settings, and its first line out is READY or why it cannot start. After that, a
line in is "CALLS WATCH AHEAD INPUT", and each call gives a line out, after "late SECONDS" if it overran. A
line in that is a JSON object gives variables to set, or with null to unset. On stderr, END follows what the
subject printed during a request that was sent ahead.
"""

import faulthandler
import json
import os
import sys
import time

from ..variables import set_variables
from .importing import ImportPath
from .invocation import Invocation, unstarted
from .measuring import start_coverage
from .turns import Turns

READY = b"ready"
MUTATED = b"mutated"
LATE = b"late "
END = b"\0traceeval\0"


def main() -> None:
    """Answer requests until stdin ends."""
    # The protocol moves to descriptors of its own, so that even C code in the subject cannot touch it.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        marks = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        faulthandler.enable()

        def send(line: bytes) -> None:
            replies.write(line + b"\n")
            replies.flush()

        settings = json.loads(requests.readline())
        sys.path[:] = settings["path"] or sys.path
        sys.setrecursionlimit(settings["recursion"])
        if settings["coverage"]:
            start_coverage(settings["coverage"])
        imports = ImportPath(*settings["imports"])
        # For the life of the process, since the subject's threads and exit handlers import too.
        imports.__enter__()
        # Taken before the subject's `setup` can freeze the clock.
        clock, own_pid = time.monotonic, os.getpid()
        turns = Turns(send)
        try:
            invocation = Invocation(settings, imports.load)
        except BaseException as error:
            send(unstarted(error).encode())
            return
        send(READY)
        for request in requests:
            if request.startswith(b"{"):
                set_variables(json.loads(request))
                continue
            calls, watch, ahead, text = request[:-1].decode().split(" ", 3)
            turns.begin(ahead == "1")
            for call in range(1, int(calls) + 1):
                watched, started = watch == "1" and call == 1, clock() - turns.waited
                reply = invocation.reply(text, watched).encode()
                if os.getpid() != own_pid:
                    # A fork of the subject has returned, and must not answer too.
                    os._exit(0)
                if call == int(calls):
                    turns.end()
                    if ahead == "1":
                        os.write(marks, END)
                # A request that was sent ahead has nobody watching the time for it.
                if (overrun := clock() - turns.waited - started - settings["timeout"]) > 0:
                    send(b"%s%f" % (LATE, overrun))
                send(MUTATED + b"\n" + reply if watched and invocation.mutated else reply)
        invocation.awaiter.close()
