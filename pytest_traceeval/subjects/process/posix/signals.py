"""Signals: naming the one that killed a process, time limits by SIGALRM, and Ctrl-C."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A shell reports a child's death by a signal as 128 plus the signal's number.
_CRASHES_IN_A_SHELL = {
    128 + each for each in signal.Signals if each.name[3:] in ("ILL", "ABRT", "BUS", "FPE", "KILL", "SEGV")
}


def ending(code: int) -> str:
    """Describe an exit code. A negative one is the number of a signal."""
    if code >= 0:
        return f"exited with code {code}"
    try:
        return f"was killed by {signal.Signals(-code).name}"
    except ValueError:
        return f"was killed by signal {-code}"


def crash(code: int) -> str | None:
    """Name the signal that killed a command, or the program that its shell ran."""
    if code in _CRASHES_IN_A_SHELL:
        return ending(128 - code)
    return ending(code) if code < 0 else None


@contextmanager
def time_limit(seconds: float, error: type[BaseException]) -> Iterator[Callable[[], object]]:
    """Time a block with SIGALRM. Afterwards, restore the earlier handler and what is left of its timer."""
    outer_is_first = 0 < signal.getitimer(signal.ITIMER_REAL)[0] <= seconds
    if outer_is_first or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return

    def stop(*_: object) -> None:
        raise error

    started = time.monotonic()
    left, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield lambda: signal.setitimer(signal.ITIMER_REAL, seconds)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if left:
            signal.setitimer(signal.ITIMER_REAL, max(left - (time.monotonic() - started), 1e-6), interval)


def has_time_limit() -> bool:
    """Whether a timer for SIGALRM is running."""
    return signal.getitimer(signal.ITIMER_REAL)[0] > 0


def interrupt() -> None:
    """Send SIGINT to this process."""
    os.kill(os.getpid(), signal.SIGINT)
