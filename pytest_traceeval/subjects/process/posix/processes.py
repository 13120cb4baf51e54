"""Running a program in a session of its own, so that its children can be found and killed with it."""

import os
import select
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import reaper
from ..reaping import leftovers
from .shebangs import line_end_fault, why_unstarted


class Session:
    """A program that leads its own session: `system.Process` for POSIX."""

    def __init__(self, argv: Sequence[str], folder: Path, env: Mapping[str, str], umask: int) -> None:
        leftovers.start_reaper()
        self._program = argv[0], folder, env
        pipe = subprocess.PIPE
        try:
            self._leader = leader = subprocess.Popen(
                argv,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                cwd=folder,
                env=env,
                start_new_session=True,
                umask=umask,
            )
        except OSError as error:
            error.strerror = why_unstarted(error, *self._program)
            raise
        leftovers.tell(leader.pid)
        assert leader.stdin and leader.stdout and leader.stderr
        self.pipes: tuple[Any, Any, Any] = leader.stdin, leader.stdout, leader.stderr
        for stream in self.pipes:
            os.set_blocking(stream.fileno(), False)

    def has_ended(self) -> bool:
        """Whether the leader has exited."""
        return self._leader.poll() is not None

    def kill(self) -> int:
        """Kill the whole session, and return the leader's exit code."""
        reaper.kill_session(self._leader.pid)
        self._leader.kill()
        code = self._leader.wait()
        leftovers.tell(-self._leader.pid)
        return code

    def hint(self) -> str:
        """Explain the 127 with which `#!/usr/bin/env` exits when its line ends in CRLF."""
        fault = self._leader.returncode == 127 and line_end_fault(*self._program)
        return f"{os.path.basename(self._program[0])}: {fault}\n" if fault else ""


def wait(reading: Sequence[Any], writing: Sequence[Any], seconds: float) -> list[Any]:
    """Return the pipes that are ready. Unlike `select`, `poll` takes descriptors above 1023."""
    poll, pipes = select.poll(), {}
    for wanted, event in ((reading, select.POLLIN), (writing, select.POLLOUT)):
        for pipe in wanted:
            pipes[number := pipe.fileno()] = pipe
            poll.register(number, event)
    return [pipes[number] for number, _ in poll.poll(seconds * 1000)]


def cores() -> int:
    """Return how many cores this process may use. macOS has no affinity."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
