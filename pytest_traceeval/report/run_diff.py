"""Two stored runs of a suite, case by case, as plain data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..findings import Finding
from ..runs.stored import Stored
from ..values.text.one_line import count


@dataclass(frozen=True)
class Pair:
    """One case as each of two runs holds it."""

    key: str
    before: Stored | None
    after: Stored | None
    findings: Sequence[Finding]
    """One that fails is a difference."""

    @property
    def differs(self) -> bool:
        """Whether the two runs differ in this case."""
        return any(finding.fails for finding in self.findings)


@dataclass(frozen=True)
class RunDiff:
    """How two stored runs of a suite differ. `before` and `after` are their names."""

    suite: str
    before: str
    after: str
    pairs: Sequence[Pair]

    @property
    def differs(self) -> bool:
        """Whether the runs differ in any case."""
        return any(pair.differs for pair in self.pairs)

    @property
    def tally(self) -> str:
        """Counts the cases by how they differ, as in "3 cases: 1 changed, 2 same."."""
        names = Counter(next((f.name for f in pair.findings if f.fails), "same") for pair in self.pairs)
        parts = (f"{names[name]:,} {name}" for name in sorted(names, key=lambda name: (name == "same", name)))
        return f"{count(len(self.pairs), 'case')}: {', '.join(parts)}."
