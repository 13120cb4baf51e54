"""What a run holds for one case."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ..errors import TraceevalError
from ..findings import Finding, Rejected
from ..values.arrays import typed_like
from ..values.binary.blobs import Blob
from ..values.canonical import Json, digest
from ..values.file_modes import with_modes_of
from ..values.reading import Unreadable

WHOLE = 3
"""The format of a new output. Earlier ones lack executable bits, empty folders and the types of arrays."""

HOLDS_HIDDEN = "its text holds a value that `ignore` or `scrub` takes out, and that cannot be masked there"
TEXT_OR_BYTES = frozenset({"text", "bytes"})


@dataclass(frozen=True, slots=True)
class Raw:
    """What a frozen run keeps as well: the input, and the output before it was sorted."""

    input: Json
    output: Json
    tags: tuple[str, ...] = ()
    scrubs: list[str] | None = None
    """A hash of each `scrub` rule. None unless `ignore` or `scrub` took something out of `output`."""


@dataclass(slots=True, unsafe_hash=True)  # Never changed, but `frozen` would slow every case.
class Stored:
    """A case's output, or its failure, as a run holds it."""

    key: str
    input_hash: str
    output: Json
    failure: str | None = None
    """The name of the finding, if the call gave no output."""
    raw: Raw | None = None
    as_text: bool = False
    """Whether its text lies in a file of its own."""
    verbatim: str | Blob | None = None
    """The text of the `.json` golden file that gave `output`, if the file may mean the text or the value."""
    form: str = ""
    """Whether its golden file holds a "value", "text" or "bytes", where that is known."""
    flaw: str = ""
    """Why its golden file could not be read as JSON or as text, or for a new output, cannot be written."""
    hashed_as: str = ""
    """The hash of the output as its golden file would be read back, where that is not its own."""
    format: int = field(default=WHOLE, compare=False)
    """The format of the file that it was read from. In format 1, no object stands for a set or a mapping."""
    lacks_modes: bool = field(default=False, compare=False)
    """Whether it is a command's output that does not record executable bits or empty folders."""
    has_arrays: bool = field(default=False, compare=False)
    """Whether a subject has just made it from a value with arrays in it."""
    parsed: tuple[str, ...] = field(default=(), compare=False)
    """The items of `parse` that `output` has been through, so that none is applied twice."""
    unparsed: Json = None
    """A new output as it was before `parse`, where a project's own file is to keep that."""
    input: Json = field(default=None, compare=False)
    """A short input, to be written beside the output for whoever reads the store."""

    @property
    def output_hash(self) -> str:
        """The hash by which the ledger knows the output."""
        return self.failure or self.hashed_as or digest(self.output)

    def facing(self, other: "Stored") -> "Stored":
        """Return this output in the form to compare with `other`. What it did not record is copied over."""
        is_text = isinstance(self.output, str) and self.output == other.output and not other.parsed
        if is_text and {self.form, other.form} == TEXT_OR_BYTES:
            return replace(self, output={f"<as {self.form}>": self.output}, hashed_as=self.output_hash)
        if self.format < WHOLE == other.format and not self.failure:
            whole = (with_modes_of if self.lacks_modes else typed_like)(self.output, other.output)
            if whole != self.output:
                return replace(self, output=whole, hashed_as=self.output_hash)
        if self.verbatim is None or other.verbatim is not None or not isinstance(other.output, str | Blob):
            return self
        # A file that holds a JSON string is that string, unless `other` is JSON text as well.
        if isinstance(self.output, str) and not other.hashed_as and other.output != self.verbatim:
            return self
        return replace(self, output=self.verbatim, verbatim=None, hashed_as=self.output_hash)


@contextmanager
def rejection_as_error() -> Iterator[None]:
    """Turn Rejected into TraceevalError, for work that has no case to attach the finding to."""
    try:
        yield
    except Rejected as rejected:
        raise TraceevalError(rejected.finding.message) from None


def invalid_snapshot(shown: str, error: Unreadable, remedy: str = "") -> Rejected:
    """Make the exception for a stored file that cannot be trusted."""
    remedy = remedy or "Restore it from version control. --snapshot-update will not replace it."
    return Rejected(Finding("invalid-snapshot", error.at(shown), remedy=remedy))
