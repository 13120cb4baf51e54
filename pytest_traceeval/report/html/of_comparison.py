"""The page of two stored runs."""

from functools import partial

from ..comparison import Comparison, Pair
from .document import Heading, document
from .listing import Entry, change_of
from .sheet import place_of
from .sides import Side, stored_side


def render_comparison(comparison: Comparison) -> str:
    relation = "differs from" if comparison.differs else "is the same as"
    verdict = f"{comparison.after} {relation} {comparison.before}"
    heading = Heading(comparison.differs, verdict, f"{comparison.gate.suite.name}, {comparison.tally}")
    return document(heading, [_entry(comparison, pair) for pair in comparison.pairs])


def _entry(comparison: Comparison, pair: Pair) -> Entry:
    suite, case = comparison.gate.suite, comparison.gate.catalog.by_key.get(pair.key)
    old, new = pair.before, pair.after
    changed = any(finding.fails and finding.paths for finding in pair.findings)
    return Entry(
        suite.name,
        pair.key,
        "differs" if pair.differs else "same",
        pair.findings,
        case,
        {"place": place_of(suite, case)} if case else {},
        partial(_sides, comparison, pair) if pair.findings else None,
        change=change_of(suite.name, old, new) if changed and old and new else None,
    )


def _sides(comparison: Comparison, pair: Pair) -> list[Side]:
    suite, case = comparison.gate.suite, comparison.gate.catalog.by_key.get(pair.key)
    held = ((comparison.before, pair.before), (comparison.after, pair.after))
    return [stored_side(run, stored, suite, case) for run, stored in held if stored and not stored.failure]
