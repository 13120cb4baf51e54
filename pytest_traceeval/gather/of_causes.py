"""The page of `traceeval why`: each changed case, beside the lines that caused its change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..findings import LEAK, Finding
from ..report.groups import group_findings
from ..report.html.page import Card, Page, ShownCause
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.suite import Suite
from ..values.diff.differences import diff
from ..values.diff.explain import explain
from ..values.text.one_line import brief
from .sides import outputs_of, place_of, sources_of


@dataclass(frozen=True)
class ChangedCase:
    """A case whose output differs between two versions of the subject."""

    suite: Suite
    key: str
    before: Stored
    after: Stored
    leaks: bool
    case: Case | None = None
    unexplained: str = ""
    """Why no cause was found for it."""


def page_of_causes(
    verdict: str,
    tally: str,
    cases: Sequence[ChangedCase],
    causes: Sequence[ShownCause],
    notes: Sequence[str] = (),
) -> Page:
    """Return the page on which each cause lists its cases, and each case shows its causes."""
    cards = list(map(_card, cases))
    groups = group_findings(
        (card.suite, case.key, card.findings) for card, case in zip(cards, cases, strict=True)
    )
    fails = any(case.leaks or case.unexplained for case in cases)
    return Page("fails" if fails else "passes", verdict, tally, cards, groups, causes, notes=notes)


def _card(changed: ChangedCase) -> Card:
    suite, case = changed.suite, changed.case
    sources = sources_of(suite, case, ("the old version", changed.before), ("the new version", changed.after))
    return Card(
        suite.name,
        changed.key,
        "differs",
        [_finding(changed), *_unexplained(changed)],
        tags=case.tags if case else (),
        place=place_of(suite, case),
        outputs=partial(outputs_of, suite, case, sources),
    )


def _finding(changed: ChangedCase) -> Finding:
    name, before, after = LEAK if changed.leaks else "changed", changed.before, changed.after
    if before.failure or after.failure:
        old, new = (stored.failure or brief(stored.output) for stored in (before, after))
        return Finding(name, f"The old version gave {old}; the new one gives {new}.")
    told = explain(diff(before.output, after.output))
    message = f"The new version differs from the old version {told.extent}:"
    return Finding(name, message, told.details, paths=told.paths, edits=told.edits)


def _unexplained(changed: ChangedCase) -> list[Finding]:
    return (
        [Finding("unexplained", f"No cause was found: {changed.unexplained}")] if changed.unexplained else []
    )
