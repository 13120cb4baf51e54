"""Killing a subject with all that it started, even if we die with no chance to do it.

For that, this file also runs as a small process of its own, so it imports nothing from the package.
"""

import atexit
import os
import signal
import subprocess
import sys
from contextlib import suppress

_process: subprocess.Popen[bytes] | None = None


def kill_session(leader: int) -> None:
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    # `timeout` and shells with job control put their children in groups of their own.
    for name in os.listdir("/proc") if sys.platform == "linux" else ():
        with suppress(OSError):
            if name.isdecimal() and os.getsid(int(name)) == leader:
                os.killpg(os.getpgid(int(name)), signal.SIGKILL)


def start() -> None:
    global _process
    if _process is None:
        _process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        atexit.register(stop)


def watch(group: int) -> None:
    _tell(group)


def forget(group: int) -> None:
    _tell(-group)


def stop() -> None:
    """Kill the groups still watched, and end."""
    global _process
    if _process is not None and _process.stdin is not None:
        _process.stdin.close()
        # A fork of this process may hold the pipe open.
        with suppress(subprocess.TimeoutExpired):
            _process.wait(2)
    _process = None
    atexit.unregister(stop)


def _tell(number: int) -> None:
    if _process is not None and _process.stdin is not None:
        with suppress(BrokenPipeError):
            _process.stdin.write(b"%d\n" % number)


def _serve() -> None:
    leaders = set()
    # Our stdin ends when the process that started us does, however that happens.
    for number in map(int, sys.stdin):
        if number > 0:
            leaders.add(number)
        else:
            leaders.discard(-number)
    for leader in leaders:
        kill_session(leader)


if __name__ == "__main__":
    _serve()
