"""Keeps a long command from missing Ctrl-C."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..subjects.process.system import system


@contextmanager
def no_interrupt_lost() -> Iterator[None]:
    """Send Ctrl-C again if Python drops it, as it does in a finaliser or a garbage collector's callback.

    hypothesis has such a callback, and it is the first code to run after each collection.
    """
    report = sys.unraisablehook

    def send_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            threading.Timer(0.05, system.interrupt).start()
        else:
            report(dropped)

    sys.unraisablehook = send_again
    try:
        yield
    finally:
        sys.unraisablehook = report
