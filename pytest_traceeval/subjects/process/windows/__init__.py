"""`system.System` for Windows."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..reaping import leftovers
from .jobs import cap_memory
from .limits import cap_time, has_time_limit, in_copy, interrupt, time_limit
from .pipes import wait
from .processes import crash, ending, start

HOME = "USERPROFILE"
UNVARIED: tuple[str, ...] = ("timezone", "locale", "umask")
kill_all, remove_at_exit = leftovers.kill_all, leftovers.remove_at_exit


def cores() -> int:
    """Return how many cores the machine has."""
    return os.cpu_count() or 1


def can_trace() -> bool:
    """Windows has nothing like strace."""
    return False


def traced(argv: Sequence[str], folder: Path, env: Mapping[str, str], log: str) -> Sequence[str]:
    """Return the command as it is."""
    return argv


def read_trace(lines: bytes, folder: Path) -> Iterator[tuple[str, str]]:
    """Yield nothing, since nothing is logged."""
    return iter(())


def protect(folder: str) -> None:
    """Do nothing: Windows cannot make a folder read-only for one process."""
