"""The interface of a run. Many keys may share one file, so only a run knows where an output lies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..findings import Finding, Rejected
from .stored import Stored


class Batch(NamedTuple):
    """The files that one approval changes. A file that is in both parts is written."""

    writes: dict[Path, bytes]
    removals: set[Path]


def read_each(read: Callable[[str], Stored | None], names: Iterable[str]) -> Iterator[Stored | Finding]:
    """Yield the output that `read` gives for each name, or the finding that it raises."""
    for name in names:
        try:
            if stored := read(name):
                yield stored
        except Rejected as rejected:
            yield rejected.finding


class Run(ABC):
    """Stored outputs, by key. A run only reads: `Store` writes what `prepare` returns."""

    name = "approved"
    shown: str
    """Its path, as messages show it."""
    keeps_inputs = False
    """Whether it records the hash of the input that each output was made from."""
    single_files_in: Path | None = None
    """The project's folder whose files hold one output each, so that deleting one deletes that output."""

    @abstractmethod
    def get(self, key: str) -> Stored | None:
        """Return the key's output, if it has one. Raises Rejected if that cannot be trusted."""

    @abstractmethod
    def others(self, keys: Collection[str]) -> Iterator[Stored | Finding]:
        """Yield the outputs of all other keys, and a finding for each file that cannot be read."""

    @abstractmethod
    def shown_file(self, key: str) -> str:
        """Return where the key's output is or would be, as messages give it."""

    @abstractmethod
    def prepare(self, outputs: Sequence[Stored], removed: Collection[str]) -> Batch:
        """Return the files that would store these outputs, drop the `removed` keys and keep all the rest.

        It is called once for an approval. A removed key may be absent already. Raises Rejected to refuse.
        """

    def refresh(self) -> None:  # noqa: B027 - only a run that keeps what it has read needs it
        """Forget what was read, since the files may have changed. It is called before and after a write."""

    def is_empty(self) -> bool:
        """Whether it is known to hold nothing, without a search."""
        return False

    def by_key(self) -> dict[str, Stored]:
        """Return every output that can be read."""
        return {one.key: one for one in self.others(()) if isinstance(one, Stored)}

    def count_others(self, keys: Collection[str]) -> int:
        """Return how many outputs it holds under any key but these."""
        return sum(isinstance(one, Stored) for one in self.others(keys))

    def verify(self) -> Iterable[Finding]:
        """Return a finding for each change to a run that must never change."""
        return ()

    def project_file(self, key: str) -> Path | None:
        """Return the project's own file for the key's output, or None if its place is in our store.

        The file need not exist. The project's other tools may rewrite it, which an update can record.
        """
        return None

    def missing_file(self, key: str) -> Path | None:
        """Return a file that the key's output may need and that does not exist, if there is one."""
        path = self.project_file(key)
        return path if path and not path.exists() else None

    def as_held(self, stored: Stored) -> Stored:
        """Return a new output in the form in which it would be read back."""
        return stored

    def refusal(self, stored: Stored) -> Finding | None:
        """Say why this run cannot hold the output, if it cannot."""
        return None

    def is_judged_alone(self, key: str) -> bool:
        """Whether an update may remove this unused output even if only some cases ran."""
        return False

    def spare(self, unused: Sequence[Stored]) -> tuple[Collection[str], list[Finding]]:
        """Of these outputs without a case, return the keys that no update may remove, and why not."""
        return (), []


class ProjectRun(Run):
    """Approved outputs in a project's own files. It is asked only about keys that have a `project_file`."""

    folder: Path
    """Every file that it writes is in or below this folder. The journal refuses any other."""
    kept_in: str
    """What messages call its files, such as "golden files"."""
