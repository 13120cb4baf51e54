"""Whether a comparison meets a declaration, as plain data for the reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...values.canonical import Json


class CheckedCondition(NamedTuple):
    """One condition of a declaration, whether it holds, and how that is known."""

    condition: str
    holds: bool
    evidence: str


@dataclass(frozen=True)
class Viability:
    """Which conditions of the suite's declaration a session meets."""

    declaration: dict[str, Json]
    """Its entry in the ledger."""
    declarations: int
    """How many times the suite has been declared."""
    compared: Sequence[dict[str, Json]]
    """The runs frozen under this declaration."""
    compared_earlier: int
    """How many runs were frozen under earlier declarations."""
    conditions: Sequence[CheckedCondition]
    frozen: bool
    """Whether this session is one of the compared runs."""

    @property
    def viable(self) -> bool:
        """Whether every condition holds."""
        return all(condition.holds for condition in self.conditions)
