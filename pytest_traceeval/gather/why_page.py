"""The page of `traceeval why`: each changed case, beside the lines that caused its change."""

from dataclasses import replace

from ..findings import LEAK, Finding
from ..report.html.page import Card, Page, ShownCause, Standing
from ..values.text.one_line import count
from ..why import report
from ..why.changes import DifferingCase
from ..why.investigation import Investigation
from .pairs import Pair, groups_of


def page_of_causes(found: Investigation) -> Page:
    """Return the page on which each cause lists its cases, and each case shows its causes."""
    cards = list(map(card_of, found.changes))
    causes = [
        ShownCause(
            ", ".join(hunk.place for hunk in cause.hunks),
            report.summary(found, cause),
            "".join(hunk.text for hunk in cause.hunks),
            [(one.opened.suite.name, one.case.key) for one in (*cause.leaking, *cause.in_scope)],
            bool(cause.leaking),
        )
        for cause in found.causes
    ]
    fails = any(one.leaks or one.unexplained for one in found.changes)
    standing: Standing = "fails" if fails else "passes" if found.is_finished else "unproven"
    verdict, notes = f"{count(len(causes), 'cause')} found", list(report.notes(found))
    return Page(standing, verdict, report.tally(found), cards, groups_of(cards), causes, notes=notes)


def card_of(change: DifferingCase) -> Card:
    """Return the card of a case, with its outputs in the two versions."""
    suite, old, new = change.opened.suite, change.old.stored, change.today.stored
    card = Pair(suite, change.case.key, "the old version", old, "the new version", new).card(change.case)
    findings = [replace(one, name=LEAK) if change.leaks and one.fails else one for one in card.findings]
    if change.unexplained:
        findings.append(Finding("unexplained", f"No cause was found: {change.unexplained}"))
    return replace(card, outcome="differs", findings=findings)
