"""Two stored runs of a suite, case by case, for `traceeval diff`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ..errors import TraceevalError, suggest
from ..findings import Finding, Rejected
from ..gate.cleaning import clean_stored
from ..gate.state import OpenSuite
from ..report.html.page import Page, Standing
from ..runs.git.base import is_git
from ..runs.stored import Stored
from ..suites.settings.tables import APPROVED
from ..values.text.one_line import count
from .pairs import Pair, groups_of


def compare_runs(opened: OpenSuite, before: str, after: str) -> list[Pair]:
    """Pairs two runs' outputs under today's `ignore` and `noise`. Raises TraceevalError for a damaged run."""
    olds, news = _outputs(opened, before), _outputs(opened, after)
    if not olds and not news:
        raise TraceevalError(f"Neither {before} nor {after} holds a case of {opened.suite.name}.")
    for new_key, old_key in _moves(olds, news).items():
        olds[new_key] = olds.pop(old_key)
    keys = sorted(olds.keys() | news.keys())
    return [Pair(opened.suite, key, before, olds.get(key), after, news.get(key)) for key in keys]


def tally(pairs: Sequence[Pair]) -> str:
    """Counts the cases by how they differ, as in "3 cases: 1 changed, 2 same."."""
    names = Counter(next((f.name for f in pair.findings if f.fails), "same") for pair in pairs)
    parts = (f"{names[name]:,} {name}" for name in sorted(names, key=lambda name: (name == "same", name)))
    return f"{count(len(pairs), 'case')}: {', '.join(parts)}."


def page_of_runs(opened: OpenSuite, pairs: Sequence[Pair]) -> Page:
    """Returns the page that sets each case's outputs in the two runs side by side."""
    differs = any(pair.differs for pair in pairs)
    verdict = f"{pairs[0].after} {'differs from' if differs else 'is the same as'} {pairs[0].before}"
    cards = [pair.card(opened.cases.by_key.get(pair.key)) for pair in pairs]
    standing: Standing = "fails" if differs else "passes"
    return Page(standing, verdict, f"{opened.suite.name}, {tally(pairs)}", cards, groups_of(cards))


def _outputs(opened: OpenSuite, name: str) -> dict[str, Stored]:
    known = [APPROVED, *opened.store.frozen_names]
    if name not in known and not is_git(name):
        raise TraceevalError(
            f"{opened.store.shown} has no run {name!r}. {suggest(name, [*known, 'git:REF'])}"
        )
    try:
        run = opened.store.run(name)
        found = [*run.verify(), *run.others(())]
    except Rejected as rejected:
        found = [rejected.finding]
    for fault in found:
        if isinstance(fault, Finding):
            raise TraceevalError(f"{fault.name}: {fault.message}\n{fault.remedy}")
    return {one.key: clean_stored(opened.suite, one) for one in found if isinstance(one, Stored)}


def _moves(olds: Mapping[str, Stored], news: Mapping[str, Stored]) -> dict[str, str]:
    """Maps the new key of each moved case to its old key, where only one case has that input."""
    gone, come = defaultdict(list), defaultdict(list)
    for key in olds.keys() - news.keys():
        gone[olds[key].input_hash].append(key)
    for key in news.keys() - olds.keys():
        come[news[key].input_hash].append(key)
    return {keys[0]: gone[held][0] for held, keys in come.items() if len(keys) == len(gone[held]) == 1}
