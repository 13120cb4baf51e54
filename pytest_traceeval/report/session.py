"""Everything that a session found, for the reports to be written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..findings import Finding
from ..gate.conclusion import Conclusion
from ..gate.gate import Gate
from ..gate.result import Result

_MESSAGE_LINES = 50


@dataclass(frozen=True, slots=True)
class Row:
    result: Result
    nodeid: str


@dataclass(frozen=True)
class Session:
    suites: Sequence[Conclusion]
    """By name."""
    rows: Sequence[Row]
    """By suite and key."""
    interrupted: bool = False
    gates: Mapping[str, Gate] = field(default_factory=dict)
    """By the suite's name, for a report that shows more of a case than its result holds."""
    shard: tuple[int, int, str] | None = None
    """Which shard it is, of how many, and a hash of the items that they have among them."""

    @property
    def fails(self) -> bool:
        failed = any(row.result.outcome == "failed" for row in self.rows)
        return self.interrupted or failed or any(suite.fails for suite in self.suites)


def full_message(finding: Finding) -> str:
    hidden = len(finding.details) - _MESSAGE_LINES
    details = [*finding.details[:_MESSAGE_LINES], *([f"{hidden:,} more"] if hidden > 0 else [])]
    return "\n".join([finding.message, *(f"  {line}" for line in details), *filter(None, [finding.remedy])])
