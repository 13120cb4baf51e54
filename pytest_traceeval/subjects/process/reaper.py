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
    """Kill every process in the session that `leader` started."""
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    # `timeout` and shells with job control put their children in groups of their own.
    for name in _process_ids():
        with suppress(OSError):
            if name.isdecimal() and os.getsid(int(name)) == leader:
                os.killpg(os.getpgid(int(name)), signal.SIGKILL)


def _process_ids() -> list[str]:
    if sys.platform == "linux":
        return os.listdir("/proc")
    try:
        return subprocess.run(["/bin/ps", "-A", "-o", "pid="], capture_output=True, text=True).stdout.split()
    except OSError:
        return []


def start() -> None:
    """Start the process that kills the watched sessions when this one ends, unless it is running."""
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
    """Have this session killed if we die."""
    _tell(group)


def forget(group: int) -> None:
    """Stop watching a session that has ended."""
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
