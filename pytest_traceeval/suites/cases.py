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
        """Give every case, in the order in which they run."""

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
        """Return a case that is known to be there."""
        return self.by_key[key]

    def in_files(self, is_wanted: Callable[[Path], bool]) -> Iterator[Case]:
        """Give the cases of the files that `is_wanted` chooses."""
        return (case for case in self if is_wanted(case.file))

    def faults(self) -> Iterator[Finding]:
        """Give what is wrong with the cases as a whole, such as that there are none."""
        return iter(())

    def old_keys(self, held: Collection[str]) -> dict[str, str]:
        """Return the key that each moved case has among `held`, where no input can tell."""
        return {}

    def to_remember(self) -> dict[str, Json] | None:
        """Return what a later process needs in order to know these cases, where no file lists them."""
        return None
