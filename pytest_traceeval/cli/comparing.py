"""Reading two stored runs of a suite for `traceeval diff`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ..checks.noise import sift
from ..errors import TraceevalError, suggest
from ..findings import Finding, Rejected
from ..gate.cleaning import clean_stored
from ..gate.state import OpenSuite
from ..report.run_diff import Pair, RunDiff
from ..runs.git.base import is_git
from ..runs.stored import Stored
from ..suites.settings.tables import APPROVED, Noise
from ..values.diff.differences import diff
from ..values.diff.explain import explain
from ..values.text.one_line import brief


def compare_runs(opened: OpenSuite, before: str, after: str) -> RunDiff:
    """Compares two runs under today's `ignore` and `noise`. Raises TraceevalError for a damaged run."""
    olds, news = _outputs(opened, before), _outputs(opened, after)
    if not olds and not news:
        raise TraceevalError(f"Neither {before} nor {after} holds a case of {opened.suite.name}.")
    for new_key, old_key in _moves(olds, news).items():
        olds[new_key] = olds.pop(old_key)
    pairs = []
    for key in sorted(olds.keys() | news.keys()):
        old, new = olds.get(key), news.get(key)
        pairs.append(Pair(key, old, new, tuple(_findings(before, old, after, new, opened.suite.noise))))
    return RunDiff(opened.suite.name, before, after, pairs)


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
    """The old key of each case that has a new one, where its input leaves no doubt."""
    gone, come = defaultdict(list), defaultdict(list)
    for key in olds.keys() - news.keys():
        gone[olds[key].input_hash].append(key)
    for key in news.keys() - olds.keys():
        come[news[key].input_hash].append(key)
    return {keys[0]: gone[held][0] for held, keys in come.items() if len(keys) == len(gone[held]) == 1}


def _findings(
    before: str, old: Stored | None, after: str, new: Stored | None, noise: Noise
) -> Iterator[Finding]:
    if old is None or new is None:
        if new:
            yield Finding("added", f"Only {after} holds it, with {_held(new)}")
        elif old:
            yield Finding("removed", f"Only {before} holds it, with {_held(old)}")
        return
    if old.failure or new.failure:
        if old.failure != new.failure:
            yield Finding("changed", f"{before} has {_held(old)}; {after} has {_held(new)}")
    else:
        old, new = old.facing(new), new.facing(old)
        differences, notes = sift(diff(old.output, new.output), noise, before, new.output)
        if differences:
            told = explain(differences)
            message = f"{after} differs from {before} {told.extent}:"
            yield Finding("changed", message, told.details, paths=told.paths, edits=told.edits)
        yield from notes
    if old.input_hash != new.input_hash:
        yield Finding("input-changed", "The two runs were made from different inputs.")
    if old.key != new.key:
        yield Finding("case-moved", f"It is {old.key} in {before}.")


def _held(stored: Stored) -> str:
    return stored.failure or f"the output {brief(stored.output)}"
