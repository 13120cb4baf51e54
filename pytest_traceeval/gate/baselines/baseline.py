"""The interface of a baseline: whatever a case's output is compared with."""

from abc import ABC, abstractmethod

from ...runs.stored import Stored
from ...suites.case import Case


class Baseline(ABC):
    """Gives the output that each case is compared with."""

    is_live = False
    """Whether it is another version of the subject. If so, the approved run is not compared."""
    commit: str | None = None
    """The commit that it comes from, if it comes from one."""

    def __init__(self, name: str) -> None:
        self.name = name
        """Its name in messages and in `against`."""

    @abstractmethod
    def find(self, case: Case) -> Stored | None:
        """Return its output for the case, cleaned as today's is. Raises Rejected if that cannot be trusted.

        If the case has been renamed, the output has the case's old key.
        """
