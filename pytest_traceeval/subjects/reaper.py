"""A small process that kills our subjects' process groups if we die with no chance to do it."""

import atexit
import subprocess
import sys
from contextlib import suppress

# Its stdin ends when this process does, however that happens.
_PROGRAM = """
import os, signal, sys
groups = set()
for line in sys.stdin:
    number = int(line)
    groups.add(number) if number > 0 else groups.discard(-number)
for group in groups:
    try:
        os.killpg(group, signal.SIGKILL)
    except OSError:
        pass
"""
_process: subprocess.Popen[bytes] | None = None


def start() -> None:
    global _process
    if _process is None:
        _process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _PROGRAM],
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
