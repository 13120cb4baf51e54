"""A case: one input, and what must hold of its output."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..findings import Finding
from ..values.canonical import Json, digest


@dataclass(frozen=True, slots=True)
class Raises:
    """The expectation that the subject raises."""

    type: str | None = None
    """The name of the exception's class, or of one of its bases."""
    match: str | None = None
    """A regular expression that is found in its message."""


@dataclass(frozen=True, slots=True)
class OneOf:
    """The expectation that the output is one of `values`. `expected` gives one, `any_of` several."""

    values: tuple[Json, ...]


@dataclass(frozen=True, slots=True)
class Xfail:
    """The expectation that the case fails."""

    reason: str
    findings: tuple[str, ...] = ()
    """The names of the findings that it covers. If empty, it covers every finding that may be excused."""


@dataclass(frozen=True, slots=True)
class Settle:
    """The expectation that feeding each output back as the input reaches a fixed point."""

    source: str | None = None
    """The path of the part of an output that is fed back."""
    within: int = 10


class OtherInput(NamedTuple):
    """A variant written out in a case: another input that must give the same output."""

    label: str
    input: Json


class OnDisk(NamedTuple):
    """An input that is a file or a folder. The subject gets its path; the gate hashes its contents."""

    hash: str
    members: tuple[str, ...] | None = None
    """The files of a folder, by their paths within it. None for a file."""


class Span(NamedTuple):
    """The text of a pattern's `expected` group, and its offsets in the file once each CRLF is LF."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True, eq=False)
class Case:
    """One input, with what must hold of its output."""

    key: str
    input: Json
    file: Path
    line: int = 1
    id: str = ""
    """Its name within its file."""
    tags: tuple[str, ...] = ()
    skip: str | None = None
    xfail: Xfail | None = None
    expectation: Raises | OneOf | None = None
    repeat: int | None = None
    exact: bool = False
    """Whether the expectation is compared as a run is, so that 1 is not 1.0."""
    settle: Settle | None = None
    variants: tuple[str | OtherInput, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The kind's own fields, as its `case_fields` parsed them, or whatever its `read_cases` put here."""
    written_fields: Mapping[str, Json] = field(default_factory=dict)
    """Its fields as they were written, under their default names, without its id and input."""
    problem: Finding | None = None
    """Why it cannot be run. While this is set, no stored output of its file counts as unused."""
    whole_file: bool = False
    """Whether the input is the whole of `file`."""
    on_disk: OnDisk | None = None
    """Set if the input is a file or a folder. `input` is then the path of `file` from the suite's folder."""
    span: Span | None = None
    """The part of `file` that is its approved output."""
    stores_input: bool = True
    """False for a test's check, which runs identify by its key. Its `input` is only for scopes to search."""
    given: str = ""
    """For a test's check that has run, the hash of its `input` that the ledger records."""
    is_cleaned: bool = True
    """False if another tool, such as syrupy, formats the output, so `ignore` and the like do not apply."""
    _hash: str = field(default="", init=False, repr=False)

    @property
    def input_hash(self) -> str:
        """The hash of the input, which a run stores beside the output."""
        if self.on_disk:
            return self.on_disk.hash
        if not self.stores_input:
            return digest(self.key)
        if not self._hash:
            # A checkout with CRLF line ends holds the same cases.
            is_text = self.whole_file and isinstance(self.input, str)
            object.__setattr__(
                self, "_hash", digest(self.input.replace("\r\n", "\n") if is_text else self.input)
            )
        return self._hash
