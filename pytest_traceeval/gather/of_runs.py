"""The page of `traceeval diff`: two stored runs of a suite."""

from functools import partial

from ..gate.state import OpenSuite
from ..report.groups import group_findings
from ..report.html.page import Card, Page
from ..report.run_diff import Pair, RunDiff
from .sides import outputs_of, place_of, sources_of


def page_of_runs(runs: RunDiff, opened: OpenSuite) -> Page:
    """Return the page that sets each case's outputs in the two runs side by side."""
    name, relation = opened.suite.name, "differs from" if runs.differs else "is the same as"
    return Page(
        "fails" if runs.differs else "passes",
        f"{runs.after} {relation} {runs.before}",
        f"{name}, {runs.tally}",
        [_card(runs, pair, opened) for pair in runs.pairs],
        group_findings((name, pair.key, pair.findings) for pair in runs.pairs if pair.differs),
    )


def _card(runs: RunDiff, pair: Pair, opened: OpenSuite) -> Card:
    suite, case = opened.suite, opened.cases.by_key.get(pair.key)
    sources = sources_of(suite, case, (runs.before, pair.before), (runs.after, pair.after))
    return Card(
        suite.name,
        pair.key,
        "differs" if pair.differs else "same",
        pair.findings,
        tags=case.tags if case else (),
        place=place_of(suite, case),
        outputs=partial(outputs_of, suite, case, sources) if pair.findings else None,
    )
