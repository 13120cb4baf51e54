"""`system.System` for Linux and macOS."""

from ..reaping import leftovers
from .caps import cap_memory, cap_time, in_copy
from .processes import cores, start, wait
from .signals import crash, ending, has_time_limit, interrupt, time_limit
from .tracing import can_trace, read_trace, traced

HOME: str = "HOME"
UNVARIED: tuple[str, ...] = ()
kill_all, remove_at_exit = leftovers.kill_all, leftovers.remove_at_exit


def protect(folder: str) -> None:
    """Only Linux can. ctypes is slow to import."""
    from . import landlock

    landlock.protect(folder)
