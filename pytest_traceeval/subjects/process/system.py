"""What an operating system must provide, and `system`, the implementation for this one."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

if sys.platform == "win32":
    from . import windows
else:
    from . import posix


class Pipe(Protocol):
    """Our end of a process's stdin, stdout or stderr. No method blocks."""

    def read(self, size: int, /) -> bytes | None:
        """Return up to `size` bytes: None if there are none yet, and b"" at the end of the stream."""

    def write(self, data: memoryview, /) -> int | None:
        """Return how many bytes were taken, or None if the pipe is full. Raises BrokenPipeError."""

    def close(self) -> None:
        """Close our end. Bytes that `write` has taken still reach the process."""


class Process(Protocol):
    """A running program, together with every process that it starts. They all end if we die."""

    @property
    def pipes(self) -> tuple[Pipe, Pipe, Pipe]:
        """Its stdin, stdout and stderr."""

    def has_ended(self) -> bool:
        """Whether the program itself has exited. Its children may live on."""

    def kill(self) -> int:
        """Kill it and its children, and return its exit code. What it wrote can still be read."""

    def hint(self) -> str:
        """After `kill`, return a line that explains an exit code which the system caused, or ""."""


class System(Protocol):
    """The names that `posix` and `windows` each provide."""

    HOME: str
    """The variable that names the user's home folder."""
    UNVARIED: tuple[str, ...]
    """The names in `vary` that cannot be set for one process."""

    def start(self, argv: Sequence[str], folder: Path, env: Mapping[str, str], umask: int) -> Process:
        """Start a program. A `umask` of -1 keeps ours. Raises OSError, with the cause in `strerror`."""

    def wait(self, reading: Sequence[Any], writing: Sequence[Any], seconds: float) -> list[Any]:
        """Wait up to `seconds` until one of these pipes can be read or written, and return those that can."""

    def kill_all(self) -> None:
        """Kill every process that `start` has started and that is still running."""

    def remove_at_exit(self, folder: str, wanted: bool) -> None:
        """Have a folder removed when this process ends in any way. If not `wanted`, cancel that."""

    def can_trace(self) -> bool:
        """Whether `traced` logs anything here."""

    def traced(self, argv: Sequence[str], folder: Path, env: Mapping[str, str], log: str) -> Sequence[str]:
        """Return a command that acts as this one does, and adds the files that it uses to the log."""

    def read_trace(self, lines: bytes, folder: Path) -> Iterator[tuple[str, str]]:
        """Yield "ran", "used", "listed", "wrote" or "missed" with each path in a log's lines."""

    def ending(self, code: int) -> str:
        """Describe an exit code: "exited with code 3", or "was killed by SIGSEGV"."""

    def crash(self, code: int) -> str | None:
        """Describe the crash that a command's exit code stands for. None if the program chose the code."""

    def time_limit(
        self, seconds: float, error: type[BaseException]
    ) -> AbstractContextManager[Callable[[], object]]:
        """Raise `error` in a `with` block that lasts over `seconds`.

        The block is given a function that restarts the timer.
        There is no limit outside the main thread, or where an outer limit will run out first.
        """

    def has_time_limit(self) -> bool:
        """Whether a timer, such as pytest-timeout's, is set to raise an exception in the main thread."""

    def interrupt(self) -> None:
        """Act as if the user had pressed Ctrl-C. Any thread may call this."""

    def in_copy(self, work: Callable[[], object]) -> bool:
        """Do the work in a fork and return True. Without fork, do it in this process and return False."""

    def cap_time(self, seconds: float) -> None:
        """Have this process killed after so many more seconds of processor time. 0 lifts the cap."""

    def cap_memory(self, size: int) -> None:
        """Let this process take only so many more bytes, for the rest of its life."""

    def protect(self, folder: str) -> None:
        """Keep this process from changing the files in a folder, for good, where the system can."""

    def cores(self) -> int:
        """Return how many cores this process may use."""


if sys.platform == "win32":
    system: System = windows
else:
    system: System = posix
