"""One case's entry in a run."""

from dataclasses import dataclass

from ..findings import Finding, Rejected
from ..values.canonical import Json, digest
from ..values.reading import Unreadable


@dataclass(frozen=True, slots=True)
class Raw:
    """What a frozen run keeps as well: the input, and the output before anything was ignored."""

    input: Json
    output: Json
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Stored:
    key: str
    input_hash: str
    output: Json
    failure: str | None = None
    """The finding that stood where there was no output."""
    raw: Raw | None = None
    as_text: bool = False
    """Whether its text lies in a file of its own."""

    @property
    def output_hash(self) -> str:
        return self.failure or digest(self.output)


def invalid_snapshot(shown: str, error: Unreadable, remedy: str = "") -> Rejected:
    remedy = remedy or "Restore it from version control. --snapshot-update will not replace it."
    return Rejected(Finding("invalid-snapshot", error.at(shown), remedy=remedy))
