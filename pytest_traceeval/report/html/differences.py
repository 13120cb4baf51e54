"""The structural diff, as rows. A finding that lists differences from a side shows them as rows too."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...findings import Finding
from ...values.canonical import Json
from ...values.diff import Difference, diff
from ...values.explain import TINY, explain
from ...values.text import brief, printable
from .sides import Side

_MOST_ROWS = 1000
_VALUE_WIDTH = 120


@dataclass(frozen=True)
class Tables:
    of_findings: dict[int, Json]
    """By the finding's position."""
    of_sides: list[Json]
    """For each side but the last, the differences that no finding shows."""


def tables(findings: Sequence[Finding], sides: Sequence[Side]) -> Tables:
    found = [{one.path: one for one in diff(side.output, sides[-1].output)} for side in sides[:-1]]
    told: list[set[str]] = [set() for _ in found]
    of_findings = {}
    for position, finding in enumerate(findings):
        # Two runs may hold the same output; the message says which is meant.
        for index in sorted(range(len(found)), key=lambda index: sides[index].name not in finding.message):
            listed = [found[index][path] for path in finding.paths if path in found[index]]
            if listed and _are_its_details(listed, finding):
                of_findings[position] = {"side": index, **_table(listed)}
                told[index].update(finding.paths)
                break
    rest = (
        [one for path, one in some.items() if path not in told[index]] for index, some in enumerate(found)
    )
    return Tables(of_findings, list(map(_table, rest)))


def _are_its_details(listed: Sequence[Difference], finding: Finding) -> bool:
    details = explain(listed).details
    # Past the limit, a finding's last line only counts the places that it leaves out.
    return details == finding.details or (len(listed) == _MOST_ROWS and details == finding.details[:-1])


def _table(differences: Sequence[Difference]) -> Json:
    shown = sorted(differences, key=lambda difference: difference.gap < TINY)[:_MOST_ROWS]
    return {"rows": list(map(_row, sorted(shown, key=_position))), "total": len(differences)}


def _position(difference: Difference) -> tuple[bool, bool, list[tuple[bool, str | int]]]:
    """As they stand in the output, but the top level first and tiny ones last."""
    steps = difference.after_at or difference.before_at or ()
    return difference.gap < TINY, len(steps) > 1, [(isinstance(step, str), step) for step in steps]


def _row(difference: Difference) -> dict[str, Json]:
    before, after, change = difference.before, difference.after, difference.change
    lines: Sequence[str] = ()
    if change == "reordered":
        before, after = ([member["id"] for member in side] for side in (before, after))
    elif change == "resized":
        lines = explain([difference]).details[1:]
    elif isinstance(before, str) and isinstance(after, str) and not all(map(_fits, (before, after))):
        first, *rest = explain([difference]).details
        lines = rest or [first.removeprefix(difference.path).strip()]
    return {
        "path": printable(difference.path),
        "change": "tiny" if difference.gap < TINY else change,
        "before": None if change == "added" else brief(before, _VALUE_WIDTH),
        "after": None if change == "removed" else brief(after, _VALUE_WIDTH),
        "lines": [printable(line.removeprefix("  ")) for line in lines],
    }


def _fits(text: str) -> bool:
    return "\n" not in text and brief(text, _VALUE_WIDTH).endswith('"')
