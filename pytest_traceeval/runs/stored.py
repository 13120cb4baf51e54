"""One case's entry in a run."""

from dataclasses import dataclass

from ..findings import Finding, Rejected
from ..values.canonical import Json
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
    """In a frozen run, the finding that stood where there was no output."""
    raw: Raw | None = None


def invalid_snapshot(shown: str, error: Unreadable, remedy: str = "") -> Rejected:
    remedy = remedy or "Restore it from version control. --snapshot-update will not replace it."
    return Rejected(Finding("invalid-snapshot", error.at(shown), remedy=remedy))
