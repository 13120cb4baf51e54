"""`system.System` for Linux and macOS."""

from .processes import cores, kill_all, start, wait
from .signals import crash, ending, has_time_limit, interrupt, time_limit

__all__ = [
    "cores",
    "crash",
    "ending",
    "has_time_limit",
    "interrupt",
    "kill_all",
    "start",
    "time_limit",
    "wait",
]
