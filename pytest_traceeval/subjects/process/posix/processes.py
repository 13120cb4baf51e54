"""Running a program in a session of its own, so that its children can be found and killed with it."""

import atexit
import os
import select
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from . import reaper
from .shebangs import line_end_fault, why_unstarted


class Session:
    """A program that leads its own session: `system.Process` for POSIX."""

    def __init__(self, argv: Sequence[str], folder: Path, env: Mapping[str, str], umask: int) -> None:
        self._reaper = _reaper()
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
        self._reaper.tell(leader.pid)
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
        self._reaper.tell(-self._leader.pid)
        return code

    def hint(self) -> str:
        """Explain the 127 with which `#!/usr/bin/env` exits when its line ends in CRLF."""
        fault = self._leader.returncode == 127 and line_end_fault(*self._program)
        return f"{os.path.basename(self._program[0])}: {fault}\n" if fault else ""


def start(argv: Sequence[str], folder: Path, env: Mapping[str, str], umask: int) -> Session:
    """Start a program in a new session."""
    return Session(argv, folder, env, umask)


def wait(reading: Sequence[Any], writing: Sequence[Any], seconds: float) -> list[Any]:
    """Return the pipes that are ready. Unlike `select`, `poll` takes descriptors above 1023."""
    poll, pipes = select.poll(), {}
    for wanted, event in ((reading, select.POLLIN), (writing, select.POLLOUT)):
        for pipe in wanted:
            pipes[number := pipe.fileno()] = pipe
            poll.register(number, event)
    return [pipes[number] for number, _ in poll.poll(seconds * 1000)]


def kill_all() -> None:
    """End the reaper, which kills every session and removes every folder that is left."""
    if _reaper.cache_info().currsize:
        _reaper().close()
        _reaper.cache_clear()


def remove_at_exit(folder: str, wanted: bool) -> None:
    """Tell the reaper to remove a folder after our death, or to forget it."""
    if wanted or _reaper.cache_info().currsize:
        _reaper().tell(f"{'+' if wanted else '-'}/{os.fsencode(os.path.abspath(folder)).hex()}")


def cores() -> int:
    """Return how many cores this process may use. macOS has no affinity."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Reaper:
    """Our end of the process that runs `reaper.py`."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        atexit.register(self.close)

    def tell(self, line: int | str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError, ValueError):
            self._process.stdin.write(f"{line}\n".encode())

    def close(self) -> None:
        assert self._process.stdin
        atexit.unregister(self.close)
        self._process.stdin.close()
        # A fork of this process may hold the pipe open.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)


@cache
def _reaper() -> _Reaper:
    """Start the reaper on first use. It watches for the death of this process, so one is enough."""
    return _Reaper()
