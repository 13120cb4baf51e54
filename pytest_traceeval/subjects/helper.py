"""The long-lived process that calls a Python subject.

Its first line in is its settings, and its first line out is READY or why it cannot start. After that, a
line in is "CALLS WATCH INPUT", and each call gives a line out. On stderr, END follows what the subject
printed during a request.
"""

import faulthandler
import json
import os
import sys
import time

from .invocation import Invocation, unstarted
from .resolving import resolve

READY = b"ready"
MUTATED = b"mutated"
LATE = b"late"
END = b"\0traceeval\0"


def main() -> None:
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
        sys.path[:] = settings["path"]
        sys.setrecursionlimit(settings["recursion"])
        # Python trusts bytecode whose source has the same size and second, so it would miss a quick edit.
        sys.dont_write_bytecode = True
        # Taken before the subject's `setup` can freeze the clock.
        clock, own_pid = time.monotonic, os.getpid()
        try:
            invocation = Invocation(settings, resolve)
        except BaseException as error:
            send(unstarted(error).encode())
            return
        send(READY)
        for request in requests:
            calls, watch, text = request[:-1].decode().split(" ", 2)
            for call in range(1, int(calls) + 1):
                watched, started = watch == "1" and call == 1, clock()
                reply = invocation.reply(text, watched).encode()
                if os.getpid() != own_pid:
                    # A fork of the subject has returned, and must not answer too.
                    os._exit(0)
                if call == int(calls):
                    os.write(marks, END)
                # A request that was sent ahead has nobody watching the time for it.
                if clock() - started > settings["timeout"]:
                    reply = LATE
                send(MUTATED + b"\n" + reply if watched and invocation.mutated else reply)
        invocation.awaiter.close()


if __name__ == "__main__":
    main()
