"""What a run holds for one case."""

from dataclasses import dataclass, field, replace

from ..findings import Finding, Rejected
from ..values.binary.blobs import Blob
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
    """The text of the `.json` golden file that `output` was read from."""
    hashed_as: str = ""
    """The hash of the output as its golden file would be read back, where that is not its own."""
    format_1: bool = field(default=False, compare=False)
    """Whether it was read from a file of format 1, in which no object stands for a set or a mapping."""

    @property
    def output_hash(self) -> str:
        """The hash by which the ledger knows the output."""
        return self.failure or self.hashed_as or digest(self.output)

    def facing(self, other: "Stored") -> "Stored":
        """Return the form to compare with `other`: a `.json` golden file's text, if `other` is text."""
        if self.verbatim is None or other.verbatim is not None or not isinstance(other.output, str | Blob):
            return self
        # A file that holds a JSON string is that string, unless `other` is JSON text as well.
        if isinstance(self.output, str) and not other.hashed_as and other.output != self.verbatim:
            return self
        return replace(self, output=self.verbatim, verbatim=None, hashed_as=self.output_hash)


def invalid_snapshot(shown: str, error: Unreadable, remedy: str = "") -> Rejected:
    """Make the exception for a stored file that cannot be trusted."""
    remedy = remedy or "Restore it from version control. --snapshot-update will not replace it."
    return Rejected(Finding("invalid-snapshot", error.at(shown), remedy=remedy))
