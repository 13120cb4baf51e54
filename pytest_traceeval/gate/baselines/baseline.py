"""The one interface of whatever a case is held to."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from ...findings import Finding
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.settings.tables import Scope


class Baseline(ABC):
    """Gives the output that each case is compared with. Only `find` must be implemented."""

    is_earlier_approval = False
    """Whether it is the approved run as it once was, so that today's approved outputs answer to it too."""
    is_live = False
    """Whether it is another version of the subject. Then nothing is held to the approved run."""
    commit: str | None = None
    """The commit that it comes from, if it comes from one."""

    def __init__(self, name: str) -> None:
        self.name = name
        """What messages call it, and what `against` names it by."""

    @abstractmethod
    def find(self, case: Case) -> Stored | None:
        """Return its output for the case, cleaned as today's is. Raises Rejected if that cannot be trusted.

        The output has another key than the case where the case has moved.
        """

    @property
    def strays(self) -> Sequence[Stored | Finding]:
        """What it holds under no case's key, and the faults of such files."""
        return ()

    @property
    def moves(self) -> Mapping[str, Stored]:
        """The old output of each case that has moved, by the case's new key."""
        return {}

    @property
    def removed(self) -> Sequence[Stored]:
        """The outputs whose cases are gone, and have not just moved."""
        return ()

    @property
    def preserve(self) -> Mapping[str, tuple[str, ...]]:
        """A `preserve` table of its own, which binds beside the suite's."""
        return {}

    @property
    def tags(self) -> Mapping[str, Sequence[str]]:
        """The tags that each case had when it was last approved."""
        return {}

    @property
    def renames(self) -> Mapping[str, set[str]]:
        """The keys that approvals since it have given to its cases, by their keys in it."""
        return {}

    @property
    def is_reverted(self) -> bool:
        """Whether all that has been done since it is to undo approvals."""
        return False

    @property
    def unsettled(self) -> Mapping[str, str | None]:
        """Its hash of each approved output that git has since merged, and that no approval records."""
        return {}

    def scopes(self) -> Sequence[tuple[Scope, str]]:
        """Return each scope that an approval since it was made under, with that approval's reason."""
        return ()

    def check_case(self, key: str) -> Iterator[Finding]:
        """Give what is wrong with how a case's approved output came from this baseline's."""
        return iter(())

    def audit(self) -> Iterator[Finding]:
        """Give its findings of the suite as a whole."""
        return iter(())
