"""Running a program in a job of its own, so that its children are killed with it."""

import subprocess
from asyncio import windows_utils
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..reaping import leftovers
from .jobs import Job, resume
from .pipes import NamedPipe
from .programs import command_for

_SUSPENDED = 0x4
_KILLED = 0xC000013A
_CRASHES = {
    0x80000003: "a breakpoint",
    0xC0000005: "an access violation",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000409: "an abort",
}


class Program:
    """`system.Process` for Windows."""

    def __init__(self, argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
        # Python would otherwise read and write our UTF-8 in the machine's code page.
        variables = {"PYTHONIOENCODING": "utf-8"} | {name.upper(): one for name, one in env.items()}
        pipe = subprocess.PIPE
        # It is suspended so that it starts nothing before it is in the job. Ctrl-C does not reach its group.
        flags = _SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            command, more = command_for(argv, folder, variables)
            self._leader: Any = windows_utils.Popen(
                command, pipe, pipe, pipe, cwd=folder, env=variables | more, creationflags=flags
            )
        except OSError as error:
            error.filename = argv[0]
            raise
        try:
            self._job = Job(self._leader._handle)
            resume(self._leader._handle)
        except BaseException:
            self._leader.kill()
            raise
        leftovers.killers.add(self.kill)
        self.pipes = tuple(map(NamedPipe, (self._leader.stdin, self._leader.stdout, self._leader.stderr)))

    def has_ended(self) -> bool:
        """Whether the program itself has exited."""
        return self._leader.poll() is not None

    def kill(self) -> int:
        """Kill the whole job, and return the program's exit code."""
        if self.kill in leftovers.killers:
            leftovers.killers.remove(self.kill)
            self._job.kill(_KILLED)
        return int(self._leader.wait())

    def hint(self) -> str:
        """Return "", since no exit code needs explaining on Windows."""
        return ""


def start(argv: Sequence[str], folder: Path, env: Mapping[str, str], umask: int) -> Any:
    """Start a program in a new job. Windows has no umask."""
    return Program(argv, folder, env)


def ending(code: int) -> str:
    """Describe an exit code."""
    return crash(code) or f"exited with code {code}"


def crash(code: int) -> str | None:
    """Name the exception that ended a program. The highest codes are a program's own -1, -2 and so on."""
    if code in _CRASHES or 0xC0000000 <= code < 0xFFFF0000:
        return f"was killed by {_CRASHES.get(code, 'an exception')} (0x{code:08X})"
    return None
