"""Starting the reaper, and telling it which programs and folders to clean up when this process ends."""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from . import reaper


class Leftovers:
    """The programs and folders that must not outlive this process."""

    def __init__(self) -> None:
        self.killers: set[Callable[[], object]] = set()
        """A function that kills each running program which the reaper does not watch, as on Windows."""
        self._reaper: subprocess.Popen[bytes] | None = None

    def start_reaper(self) -> None:
        """Start the process that runs `reaper.py`, unless it is running."""
        if self._reaper:
            return
        self._reaper = subprocess.Popen(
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
        atexit.register(self.kill_all)

    def tell(self, line: int | str) -> None:
        """Send the reaper a line, if it is running."""
        if self._reaper and self._reaper.stdin:
            with suppress(OSError, ValueError):
                self._reaper.stdin.write(f"{line}\n".encode())

    def remove_at_exit(self, folder: str, wanted: bool) -> None:
        """Tell the reaper to remove a folder after our death, or to forget it."""
        if wanted:
            self.start_reaper()
        self.tell(f"{'+' if wanted else '-'}/{os.fsencode(os.path.abspath(folder)).hex()}")

    def kill_all(self) -> None:
        """Kill every program and remove every folder that is left. The reaper does so as it ends."""
        for kill in list(self.killers):
            kill()
        process, self._reaper = self._reaper, None
        if process and process.stdin:
            atexit.unregister(self.kill_all)
            process.stdin.close()
            # A fork of this process may hold the pipe open.
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)


leftovers = Leftovers()
"""One for the whole process, since the reaper waits for the end of the process and not of a session."""
