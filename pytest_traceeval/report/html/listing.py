"""A line of the page's list: what can be searched and filtered without opening the case."""

import re
from collections.abc import Sequence
from functools import partial

from ...findings import LEAK, Finding
from ...values.alike import in_words
from ...values.canonical import Json
from ...values.edits import Edit
from ...values.text import printable
from ..groups import Group
from .page import Entry

_STANDINGS = ("fails", "xfail", "note")
_WORD = re.compile(r"\w+")
_MOST_WORDS = 1000
_MOST_SEARCHED = 50_000
"""How many characters of a case's findings are read for its words."""
_GIST_WIDTH = 160


def standing(entry: Entry, finding: Finding) -> str:
    """Say whether the finding fails the case, is covered by its xfail, or is a note."""
    return "note" if not finding.fails else "xfail" if entry.outcome == "xfailed" else "fails"


def ranked(entry: Entry) -> list[Finding]:
    """Return the case's findings with the gravest first."""
    return sorted(entry.findings, key=partial(_rank, entry))


def in_order(entries: Sequence[Entry], groups: Sequence[Group]) -> list[Entry]:
    """Sort the cases by their gravest findings, with leaks on top, and then the rarest changes first."""
    rarity = {(group.suite, key): len(group.cases) for group in groups for key in group.cases}

    def place(entry: Entry) -> tuple[tuple[int, bool, str], int]:
        ranks = (_rank(entry, finding) for finding in entry.findings)
        gravest = min(ranks, default=(len(_STANDINGS), False, entry.outcome))
        return gravest, rarity.get((entry.suite, entry.key or ""), 0)

    return sorted(entries, key=place)


def line(entry: Entry, rarest: Edit | None) -> dict[str, Json]:
    """Return the case's line of the list, `rarest` first. What is empty is left out, to keep a list small."""
    gists: dict[tuple[str, str], str] = {}
    for finding in ranked(entry):
        gists.setdefault((printable(finding.name), standing(entry, finding)), _gist(finding, rarest))
    found = {
        "findings": [[*named, printable(gist[:_GIST_WIDTH])] for named, gist in gists.items()],
        "gist": printable(entry.gist[:_GIST_WIDTH]),
        "words": _words(entry),
        "approve": entry.approval,
        "first": not entry.needs_reason,
    }
    key = entry.key if entry.key is None else printable(entry.key)
    kept = {name: value for name, value in found.items() if value}
    return {"suite": printable(entry.suite), "key": key, "outcome": entry.outcome, **kept}


def _rank(entry: Entry, finding: Finding) -> tuple[int, bool, str]:
    return _STANDINGS.index(standing(entry, finding)), finding.name != LEAK, finding.name


def _gist(finding: Finding, rarest: Edit | None) -> str:
    """What tells this case from its neighbours, so that the odd one stands out."""
    if not finding.details:
        return finding.message
    if not finding.paths:
        return finding.details[-1 if finding.name == "subject-error" else 0].strip()
    # The edit of an image is only two hashes, and its details count the pixels.
    if finding.edits and not finding.edits[0][-1].startswith("<pixels:"):
        edits = sorted((Edit(*edit) for edit in finding.edits), key=lambda edit: edit != rarest)
        return in_words([edits]).replace("`", "")
    extent = re.search(r"in ([\d,]+ places)", finding.message)
    first = " ".join(finding.details[0][: 2 * _GIST_WIDTH].split())
    return f"{extent[1]}: {first}" if extent else first


def _words(entry: Entry) -> str:
    texts = [*entry.tags, *(text for one in entry.findings for text in (one.message, *one.details))]
    words = _WORD.findall(" ".join(texts)[:_MOST_SEARCHED].lower())
    return " ".join(list(dict.fromkeys(words))[:_MOST_WORDS])
