"""Runs work in a copy of this process, which the system ends if it takes too much time or memory."""

import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress

# Work that only waits uses no processor time. It gets this many times as long on the clock.
_WALL_CLOCK_FACTOR = 8


def in_copy(work: Callable[[], object]) -> bool:
    """Do the work in a fork of this process, and wait for its end."""
    if copy := os.fork():
        os.waitpid(copy, 0)
        return True
    try:
        work()
    finally:
        os._exit(0)


def cap_time(seconds: float) -> None:
    """Have this process killed after so many more seconds of processor time. 0 lifts the cap."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * _WALL_CLOCK_FACTOR)


def cap_memory(size: int) -> None:
    """Let this process take only so many more bytes, and write no larger a file and no core dump."""
    caps = {resource.RLIMIT_FSIZE: size, resource.RLIMIT_CORE: 0}
    # Only Linux enforces this one.
    with suppress(OSError), open("/proc/self/statm", encoding="ascii") as pages:
        caps[resource.RLIMIT_AS] = int(pages.read().split()[0]) * resource.getpagesize() + size
    for name, cap in caps.items():
        with suppress(OSError, ValueError):
            resource.setrlimit(name, (cap, cap))
