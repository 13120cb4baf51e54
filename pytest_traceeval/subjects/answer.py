"""The `Subject` interface, with the requests that go in and the answers that come back."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

from ..values.canonical import Json
from .process import disk

_Call = TypeVar("_Call")


class Request(NamedTuple):
    """One input for a subject, and the case that it comes from."""

    input: Json
    key: str = ""
    file: Path | None = None
    """The case's file."""
    whole_file: bool = False
    """Whether `input` is all that `file` holds."""
    is_path: bool = False
    """Whether `input` is the path of `file`, from the suite's folder."""
    members: tuple[str, ...] | None = None
    """The files within `file`, where that is a folder."""


@dataclass(slots=True, unsafe_hash=True)  # Never changed, but `frozen` would slow every case.
class Answer:
    """The result of one call. "error" means that the subject itself rejected the input."""

    status: Literal["output", "error", "unsupported", "unstarted", "crash", "timeout", "invalid"]
    output: Json = None
    message: str = ""
    trace: str = ""
    classes: tuple[str, ...] = ()
    """The names of a Python exception's class and its bases."""
    stderr: str = ""
    """What a command printed there, if it exited with an error."""
    path: str = ""
    """The JSONPath of the part that makes an output invalid."""
    has_arrays: bool = False
    """Whether the output was converted from a value with arrays in it."""
    broken: str = ""
    """The evidence that the error is a bug in the subject, and not a rejection of the input."""


class Calls(NamedTuple):
    """The results of the repeated calls with one request."""

    processes: tuple[tuple[Answer, ...], ...]
    """The answers to one request, a tuple for each process. Equal answers may be one object."""
    printed: str = ""
    mutated: bool = False
    exception: BaseException | None = None
    """What a subject in this process raised, for the debugger."""

    @property
    def first(self) -> Answer:
        """The first call's answer, which is the one that is judged."""
        return self.processes[0][0]


class Subject(Protocol):
    """The program under test, of any sort."""

    def call(self, request: Request, repeat: int) -> Calls:
        """Call it `repeat` times."""

    def close(self) -> Answer | None:
        """End its processes; a later call restarts them. Returns any fault that belongs to no one call."""


def path_from(folder: Path, file: Path) -> str:
    """Return a case file's path as a subject is given it: relative, so it is the same in every checkout."""
    path = disk.relative(file, folder)
    if path.startswith("..") and not (folder / path).exists():
        path = disk.relative(file.resolve(), folder.resolve())
    return f"./{path}" if path[0] == "-" else path


def held_back(sizes: Mapping[_Call, int], limit: int) -> list[_Call]:
    """Return the calls to leave unread for now: all that have a large output so far, except the largest.

    Otherwise each process with an endless output would take `limit` bytes of memory.
    """
    large = [call for call, size in sizes.items() if size > max(limit // 16, 2**20)]
    return sorted(large, key=sizes.__getitem__)[:-1]


def timed_out(seconds: float) -> Answer:
    """Return the answer for a call that took too long."""
    return Answer("timeout", message=f"gave no answer within {seconds:g} s")


def too_large(limit: int) -> Answer:
    """Return the answer for an output that is over the limit."""
    return Answer(
        "invalid", message=f"it is larger than the limit of {limit:,} bytes; see [limits]", path="$"
    )
