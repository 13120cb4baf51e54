"""`system.System` for Linux and macOS."""

from ..reaping import leftovers
from .caps import cap_memory, cap_time, in_copy
from .processes import Session, cores, wait
from .signals import crash, ending, has_time_limit, interrupt, time_limit
from .tracing import can_trace, read_trace, traced

start = Session
HOME: str = "HOME"
UNVARIED: tuple[str, ...] = ()
kill_all, remove_at_exit = leftovers.kill_all, leftovers.remove_at_exit


def protect(folder: str) -> None:
    """Make a folder read-only for this process. It has an effect only on Linux."""
    from . import landlock  # ctypes is slow to import.

    landlock.protect(folder)
