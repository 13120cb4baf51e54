"""A line of the page's list: what can be searched and filtered without opening the case."""

import re
from collections.abc import Sequence

from ...findings import Finding
from ...values.canonical import Json
from ...values.diff.alike import in_words
from ...values.diff.edits import Edit
from ...values.text.one_line import printable
from ..groups import Group
from ..terminal import STANDINGS, severity, standing
from .page import Card

_WORD = re.compile(r"\w+")
_MOST_WORDS = 1000
_MOST_SEARCHED = 50_000
"""How many characters of a case's findings are read for its words."""
_GIST_WIDTH = 160


def ranked(card: Card) -> list[Finding]:
    """Return the case's findings with the most severe first."""
    return sorted(card.findings, key=lambda finding: severity(finding, card.outcome))


def in_order(cards: Sequence[Card], groups: Sequence[Group]) -> list[Card]:
    """Sort the cases by their most severe findings, with leaks on top, and then the rarest changes first."""
    rarity = {(group.suite, key): len(group.cases) for group in groups for key in group.cases}

    def place(card: Card) -> tuple[tuple[int, bool, str], int, str, str]:
        ranks = (severity(finding, card.outcome) for finding in card.findings)
        worst = min(ranks, default=(len(STANDINGS), False, card.outcome))
        return worst, rarity.get((card.suite, card.key or ""), 0), card.suite, natural(card.key or "")

    return sorted(cards, key=place)


def natural(key: str) -> str:
    """Return what to sort a key by, so that n2 comes before n10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), key)


def line(card: Card, rarest: Edit | None) -> dict[str, Json]:
    """Return the case's line of the list, which names the edit `rarest` first. Empty fields are left out."""
    gists: dict[tuple[str, str], str] = {}
    for finding in ranked(card):
        gists.setdefault((printable(finding.name), standing(finding, card.outcome)), _gist(finding, rarest))
    found = {
        "findings": [[*named, printable(gist[:_GIST_WIDTH])] for named, gist in gists.items()],
        "gist": printable(card.gist[:_GIST_WIDTH]),
        "words": _words(card),
        "tags": [printable(tag).lower() for tag in card.tags],
        "approve": card.approval,
        "first": not card.needs_reason,
    }
    key = card.key if card.key is None else printable(card.key)
    kept = {name: value for name, value in found.items() if value}
    return {"suite": printable(card.suite), "key": key, "outcome": card.outcome, **kept}


def _gist(finding: Finding, rarest: Edit | None) -> str:
    """Return a short summary of a finding, which tells this case from its neighbours in the list."""
    if not finding.details:
        return finding.message
    if not finding.paths:
        return finding.details[-1 if finding.name == "subject-error" else 0].strip()
    # The edit of an image is only two hashes, and its details count the pixels.
    if finding.edits and not finding.edits[0][3].startswith("<pixels:"):
        edits = sorted(
            (Edit(*edit) for edit in finding.edits), key=lambda edit: edit[2:4] != (rarest or ())[2:4]
        )
        return in_words([edits])
    extent = re.search(r"in ([\d,]+ places)", finding.message)
    first = " ".join(finding.details[0][: 2 * _GIST_WIDTH].split())
    return f"{extent[1]}: {first}" if extent else first


def _words(card: Card) -> str:
    texts = [*card.tags, *(text for one in card.findings for text in (one.message, *one.details))]
    words = _WORD.findall(" ".join(texts)[:_MOST_SEARCHED].lower())
    return " ".join(list(dict.fromkeys(words))[:_MOST_WORDS])
