"""How far the scope or `preserve` lets a case differ from a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..findings import LEAK, NEVER, Finding

if TYPE_CHECKING:
    from ..values.diff.replacing import Replacement


class AllowedEdits(NamedTuple):
    """The replacements that one scope allows in the strings at its paths."""

    paths: tuple[str, ...]
    replacements: "tuple[Replacement, ...]"


@dataclass(frozen=True)
class Bound:
    """What may differ between a case's output and a run, and why nothing else may."""

    run: str
    why: str
    """Continues the sentence "This case is ..."."""
    widen: str
    """How to allow the change. It continues "Fix the change, or ..."."""
    paths: tuple[str, ...] = ()
    """What may change, in a case that is in scope."""
    new_fields: tuple[str, ...] = ()
    explained: Mapping[str, str] | None = None
    """The causes from `[[scope.explained]]`, by the output's hash. None if a leak cannot be explained."""
    edits: tuple[AllowedEdits, ...] = ()
    """How text outside `paths` may change, in the order in which the scopes were used."""

    @property
    def in_scope(self) -> bool:
        """Whether some part of the output may change."""
        return bool(self.paths or self.edits)

    def leak(
        self, what: str, undo: str = "Fix the change", details: Sequence[str] = (), paths: Sequence[str] = ()
    ) -> Finding:
        """Return the `scope-leakage` finding. `what` follows "but", and `undo` starts the remedy."""
        remedy = f"{undo}, or {self.widen}. {NEVER}"
        return Finding(LEAK, f"This case is {self.why}, but {what}", tuple(details), remedy, tuple(paths))
