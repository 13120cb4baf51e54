"""Our end of the reaper, the process that cleans up after this one's death."""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache

from . import reaper


def kill_all() -> None:
    """End the reaper, which kills every session and removes every folder that is left."""
    if running_reaper.cache_info().currsize:
        running_reaper().close()
        running_reaper.cache_clear()


def remove_at_exit(folder: str, wanted: bool) -> None:
    """Tell the reaper to remove a folder after our death, or to forget it."""
    if wanted or running_reaper.cache_info().currsize:
        running_reaper().tell(f"{'+' if wanted else '-'}/{os.fsencode(os.path.abspath(folder)).hex()}")


class _Reaper:
    """Our end of the process that runs `reaper.py`."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            # Windows cannot remove a folder that a process is in.
            cwd=os.sep,
            # Ctrl-C must not reach it. Each system reads one of these two.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        atexit.register(self.close)

    def tell(self, line: int | str) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):
            self._process.stdin.write(f"{line}\n".encode())

    def close(self) -> None:
        assert self._process.stdin
        atexit.unregister(self.close)
        self._process.stdin.close()
        # A fork of this process may hold the pipe open.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)


@cache
def running_reaper() -> _Reaper:
    """Start the reaper on first use. It watches for the death of this process, so one is enough."""
    return _Reaper()
