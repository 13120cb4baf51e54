"""Time limits without SIGALRM, and Ctrl-C."""

import faulthandler
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

# Windows can cap only wall-clock time, so work gets this many times its limit of processor time.
_WALL_CLOCK_FACTOR = 4


@contextmanager
def time_limit(seconds: float, error: type[BaseException]) -> Iterator[Callable[[], object]]:
    """Time a block with SIGINT, the one signal that wakes a sleep. A real Ctrl-C goes to the old handler."""
    owner = signal.getsignal(signal.SIGINT)
    if owner is None or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    now, over, due = time.monotonic, threading.Event(), threading.Event()
    deadline = now() + seconds

    def restart() -> None:
        nonlocal deadline
        deadline = now() + seconds

    def watch() -> None:
        while not over.wait(min(deadline - now(), threading.TIMEOUT_MAX)):
            if now() >= deadline:
                due.set()
                return interrupt()

    def stop(*arguments: Any) -> None:
        if due.is_set():
            due.clear()
            if not over.is_set():
                raise error
        elif callable(owner):
            owner(*arguments)

    signal.signal(signal.SIGINT, stop)
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield restart
    finally:
        over.set()
        watcher.join()
        signal.signal(signal.SIGINT, owner)


def has_time_limit() -> bool:
    """On Windows, pytest-timeout ends the process and raises nothing."""
    return False


def interrupt() -> None:
    """Raise SIGINT in this process."""
    signal.raise_signal(signal.SIGINT)


def in_copy(work: Callable[[], object]) -> bool:
    """Do the work here, since Windows has no fork."""
    work()
    return False


def cap_time(seconds: float) -> None:
    """Have this process ended by faulthandler's thread, which runs even while C code holds the GIL."""
    faulthandler.cancel_dump_traceback_later()
    if seconds:
        faulthandler.dump_traceback_later(seconds * _WALL_CLOCK_FACTOR, exit=True, file=2)
