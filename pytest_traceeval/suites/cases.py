"""What the gate asks of a suite's cases, whether files hold them or tests make them with the fixture."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path

from ..findings import Finding
from ..values.canonical import Json
from .case import Case
from .suite import Suite


class Cases(ABC):
    """The cases of one suite."""

    knows_inputs = True
    """Whether each case's input is known before it runs, so that an `input:` selector can be checked."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite

    @abstractmethod
    def __iter__(self) -> Iterator[Case]:
        """Yield every case, in the order in which they run."""

    @abstractmethod
    def is_gone(self, key: str) -> bool:
        """Whether it is proven that no case has this key, so that its stored output may be removed."""

    @cached_property
    def by_key(self) -> dict[str, Case]:
        """Every case, by its key."""
        return {case.key: case for case in self}

    def folders(self) -> set[Path]:
        """Return the folders from which pytest collects the cases."""
        return {self.suite.folder}

    def find(self, key: str) -> Case:
        """Return the case with this key, which must exist."""
        return self.by_key[key]

    def in_files(self, is_wanted: Callable[[Path], bool]) -> Iterator[Case]:
        """Yield the cases of the files that `is_wanted` accepts."""
        return (case for case in self if is_wanted(case.file))

    def faults(self) -> Iterator[Finding]:
        """Yield findings about the cases as a whole, such as that there are none."""
        return iter(())

    def old_keys(self, held: Collection[str]) -> dict[str, str]:
        """Map each moved case's key to its old one in `held`. This is for cases with no input to match by."""
        return {}

    def to_remember(self) -> dict[str, Json] | None:
        """Return data from which a later process can rebuild these cases. None if case files list them."""
        return None
