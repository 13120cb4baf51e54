"""The long-lived process that calls a Python subject.

Its first line in is its settings, and its first line out is READY or why it cannot start. After that, a
line in is "CALLS WATCH INPUT", and each call gives a line out.
"""

import faulthandler
import json
import os
import sys

from ..values.limits import make_room
from .importing import resolve
from .invocation import Invocation, unstarted

READY = b"ready"
MUTATED = b"mutated"


def main() -> None:
    # The protocol moves to descriptors of its own, so that even C code in the subject cannot touch it.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        faulthandler.enable()

        def send(line: bytes) -> None:
            replies.write(line + b"\n")
            replies.flush()

        settings = json.loads(requests.readline())
        sys.path[:] = settings["path"]
        make_room(settings["max_nesting"])
        # Python trusts bytecode whose source has the same size and second, so it would miss a quick edit.
        sys.dont_write_bytecode = True
        try:
            invocation = Invocation(settings, resolve)
        except BaseException as error:
            send(unstarted(error).encode())
            return
        own_pid = os.getpid()
        send(READY)
        for request in requests:
            calls, watch, text = request.decode().rstrip("\n").split(" ", 2)
            for call in range(int(calls)):
                watched = watch == "1" and call == 0
                reply = invocation.reply(text, watched)
                if os.getpid() != own_pid:
                    # A fork of the subject has returned, and must not answer too.
                    os._exit(0)
                if watched and invocation.mutated:
                    send(MUTATED)
                send(reply.encode())
        invocation.awaiter.close()


if __name__ == "__main__":
    main()
