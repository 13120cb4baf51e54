"""A line of the page's list: what can be searched and filtered without opening the case."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ...findings import LEAK, Finding
from ...gate.review import Change
from ...runs.stored import Stored
from ...suites.case import Case
from ...values.canonical import Json
from ...values.text import printable
from .sides import Side

_STANDINGS = ("fails", "xfail", "note")
_WORD = re.compile(r"\w+")
_MOST_WORDS = 1000
_GIST_WIDTH = 160


@dataclass(frozen=True)
class Entry:
    suite: str
    key: str | None
    """None for the suite's own findings."""
    outcome: str
    findings: Sequence[Finding] = ()
    case: Case | None = None
    facts: dict[str, Json] = field(default_factory=dict)
    """What the case's sheet shows as it is given."""
    sides: Callable[[], Sequence[Side]] | None = None
    """The outputs to show, the one under review last. They are read only if the page has room."""
    gist: str = ""
    """For a case with no finding to tell of it."""
    change: Change | None = None
    """From its stored output, where that is a reason for its failure."""

    def standing(self, finding: Finding) -> str:
        return "note" if not finding.fails else "xfail" if self.outcome == "xfailed" else "fails"

    def rank(self, finding: Finding) -> tuple[int, bool, str]:
        return _STANDINGS.index(self.standing(finding)), finding.name != LEAK, finding.name

    @property
    def ranked(self) -> list[Finding]:
        return sorted(self.findings, key=self.rank)


def change_of(suite: str, before: Stored, after: Stored) -> Change:
    same_input = before.input_hash == after.input_hash
    return Change(suite, after.key, "changed" if same_input else "input-changed", before, after)


def in_order(entries: Sequence[Entry]) -> list[Entry]:
    """Each under its gravest finding, leaks on top; then those with no finding, by outcome."""

    def place(entry: Entry) -> tuple[int, bool, str]:
        return min(map(entry.rank, entry.findings), default=(len(_STANDINGS), False, entry.outcome))

    return sorted(entries, key=place)


def line(entry: Entry) -> dict[str, Json]:
    gists: dict[tuple[str, str], str] = {}
    for finding in entry.ranked:
        gists.setdefault((printable(finding.name), entry.standing(finding)), _gist(finding))
    found = {
        "key": entry.key if entry.key is None else printable(entry.key),
        "findings": [[*named, printable(gist[:_GIST_WIDTH])] for named, gist in gists.items()],
        "gist": printable(entry.gist[:_GIST_WIDTH]),
        "words": _words(entry),
    }
    kept = {name: value for name, value in found.items() if value not in ("", [])}
    return {"suite": printable(entry.suite), "outcome": entry.outcome, **kept}


def _gist(finding: Finding) -> str:
    """What tells this case from its neighbours, so that the odd one stands out."""
    if not finding.details:
        return finding.message
    if not finding.paths:
        return finding.details[-1 if finding.name == "subject-error" else 0].strip()
    extent = re.search(r"in ([\d,]+ places)", finding.message)
    first = " ".join(finding.details[0].split())
    return f"{extent[1]}: {first}" if extent else first


def _words(entry: Entry) -> str:
    tags = entry.case.tags if entry.case else ()
    texts = [*tags, *(text for one in entry.findings for text in (one.message, *one.details))]
    return " ".join(list(dict.fromkeys(_WORD.findall(" ".join(texts).lower())))[:_MOST_WORDS])
