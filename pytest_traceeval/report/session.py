"""Everything that a session found, for the reports to be written from."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..findings import Finding
from ..gate.conclusion import Conclusion
from ..gate.result import Result

_MESSAGE_LINES = 50


@dataclass(frozen=True, slots=True)
class Row:
    result: Result
    nodeid: str
    file: str = ""
    """From the rootdir."""
    line: int = 1


@dataclass(frozen=True)
class Session:
    suites: Sequence[Conclusion]
    """By name."""
    rows: Sequence[Row]
    """By suite and key."""
    interrupted: bool = False

    @property
    def fails(self) -> bool:
        failed = any(row.result.outcome == "failed" for row in self.rows)
        return self.interrupted or failed or any(suite.fails for suite in self.suites)


def full_message(finding: Finding) -> str:
    hidden = len(finding.details) - _MESSAGE_LINES
    details = [*finding.details[:_MESSAGE_LINES], *([f"{hidden:,} more"] if hidden > 0 else [])]
    return "\n".join([finding.message, *(f"  {line}" for line in details), *filter(None, [finding.remedy])])
