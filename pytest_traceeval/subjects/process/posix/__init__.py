"""`system.System` for Linux and macOS."""

from .caps import cap_memory, cap_time, in_copy
from .processes import cores, kill_all, remove_at_exit, start, wait
from .signals import crash, ending, has_time_limit, interrupt, time_limit
from .tracing import can_trace, read_trace, traced

__all__ = [
    "can_trace",
    "cap_memory",
    "cap_time",
    "cores",
    "crash",
    "ending",
    "has_time_limit",
    "in_copy",
    "interrupt",
    "kill_all",
    "read_trace",
    "remove_at_exit",
    "start",
    "time_limit",
    "traced",
    "wait",
]
