"""Everything that a session found, for the reports to be written from."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..findings import Finding
from ..gate.declaration.verdict import Viability
from ..gate.results import Result, SuiteOutcome
from ..runs.git.stamp import Stamp, describe
from ..values.text.one_line import count, cut
from .terminal import shortened

_MESSAGE_LINES = 50
_MESSAGE_WIDTH = 1000


class Row(NamedTuple):
    """A case's result, with the node id of its item."""

    result: Result
    nodeid: str
    in_test: bool = False
    """Whether the item is an ordinary test, which may have several checks and a traceback of its own."""


@dataclass(frozen=True)
class Session:
    """What one run of pytest found, as plain data."""

    suites: Sequence[SuiteOutcome]
    """Sorted by name."""
    rows: Sequence[Row]
    """Sorted by suite and key."""
    interrupted: bool = False
    shard: tuple[int, int, str] | None = None
    """The shard's number, the number of shards, and a hash of the items of all shards."""
    declared: Mapping[str, Viability | None] = field(default_factory=dict)
    """The verdict of each suite that has a declaration. None if its ledger shows none."""
    sources: Mapping[tuple[str, str | None], tuple[Path, int]] = field(default_factory=dict)
    """The file and line of each failed case, by suite and key, and of each suite's settings under None."""
    rootdir: Path = Path()
    obstacles: Mapping[str, str] = field(default_factory=dict)
    """For each suite where `traceeval review` would approve nothing from this session, the reason."""
    final_remedies: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By a finding's heading: the remedy that its item printed, and the one to replace it with."""
    code: Stamp | None = None
    """The version of the project that the session ran."""
    exit_code: int = 0
    """pytest's exit code."""
    other_failures: Sequence[str] = ()
    """The node ids of the failed items that are no failed case, such as ordinary tests."""
    collection_errors: Sequence[str] = ()
    deselected: int = 0
    """How many cases and tests the user's flags left out."""
    flags: Sequence[str] = ()
    """The words of the command line that decided the verdict, for a command that runs a case again."""

    @cached_property
    def results(self) -> list[Result]:
        return [row.result for row in self.rows]

    @property
    def unchecked(self) -> list[str]:
        """The sentence that counts the stored cases which no call was compared with, if there are any."""
        total = sum(suite.unchecked for suite in self.suites)
        return [f"{count(total, 'stored case')} went unchecked."] if total else []

    @cached_property
    def by_suite(self) -> Mapping[str, list[Result]]:
        """The results of each suite, by its name."""
        found = defaultdict(list)
        for result in self.results:
            found[result.suite].append(result)
        return found

    def caveats(self, suite: SuiteOutcome) -> list[str]:
        """Returns a line for each thing that a suite's calls could not check, with its number of cases."""
        times = Counter(result.unchecked for result in self.by_suite[suite.name] if result.unchecked)
        return [f"{text} ({count(cases, 'case')})" for text, cases in times.items()]

    @property
    def stamp(self) -> list[str]:
        """The sentence that names the commit which was run. There is none outside git."""
        return [f"Run on {describe(self.code)}."] if self.code and self.code["commit"] else []

    @property
    def fails(self) -> bool:
        """Whether anything fails the session. A report never says "passed" where pytest does not."""
        failed = any(result.outcome == "failed" for result in self.results)
        return self.exit_code != 0 or self.interrupted or failed or any(suite.fails for suite in self.suites)


def finding_text(finding: Finding, *, whole: bool = False) -> str:
    """Returns a finding's message, details and remedy for a report. Long details are cut unless `whole`."""
    shown, hidden = (finding.details, 0) if whole else shortened(finding.details, _MESSAGE_LINES)
    details = [line if whole else cut(line, _MESSAGE_WIDTH, "pytest -vv shows all") for line in shown]
    details += [f"{hidden:,} more; pytest -vv shows all"] if hidden > 0 else []
    return "\n".join([finding.message, *(f"  {line}" for line in details), *filter(None, [finding.remedy])])
