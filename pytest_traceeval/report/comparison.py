"""Two stored runs of a suite, case by case."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..checks.noise import sift
from ..errors import TraceevalError, suggest
from ..findings import Finding, Rejected
from ..gate.cleaning import clean_stored
from ..gate.gate import Gate
from ..runs.base import is_git
from ..runs.run import FrozenRun
from ..runs.stored import Stored
from ..suites.suite import APPROVED
from ..values.diff import diff
from ..values.explain import explain
from ..values.text import brief, count


@dataclass(frozen=True)
class Pair:
    key: str
    before: Stored | None
    after: Stored | None
    findings: Sequence[Finding]
    """One that fails is a difference."""

    @property
    def differs(self) -> bool:
        return any(finding.fails for finding in self.findings)


@dataclass(frozen=True)
class Comparison:
    gate: Gate
    before: str
    after: str
    pairs: Sequence[Pair]

    @property
    def differs(self) -> bool:
        return any(pair.differs for pair in self.pairs)

    @property
    def tally(self) -> str:
        names = Counter(next((f.name for f in pair.findings if f.fails), "same") for pair in self.pairs)
        parts = (f"{names[name]:,} {name}" for name in sorted(names, key=lambda name: (name == "same", name)))
        return f"{count(len(self.pairs), 'case')}: {', '.join(parts)}."


def compare_runs(gate: Gate, before: str, after: str) -> Comparison:
    """Under the suite's `ignore` and `noise` of today. Raises TraceevalError for a run that is not whole."""
    olds, news = _entries(gate, before), _entries(gate, after)
    if not olds and not news:
        raise TraceevalError(f"Neither {before} nor {after} holds a case of {gate.suite.name}.")
    for new_key, old_key in _moves(olds, news).items():
        olds[new_key] = olds.pop(old_key)
    pairs = []
    for key in sorted(olds.keys() | news.keys()):
        old, new = olds.get(key), news.get(key)
        pairs.append(Pair(key, old, new, tuple(_findings(before, old, after, new, gate.suite.noise))))
    return Comparison(gate, before, after, pairs)


def _entries(gate: Gate, name: str) -> dict[str, Stored]:
    known = [APPROVED, *gate.store.frozen_names]
    if name not in known and not is_git(name):
        raise TraceevalError(f"{gate.store.shown} has no run {name!r}. {suggest(name, [*known, 'git:REF'])}")
    try:
        run = gate.store.run(name)
        found = [*(run.verify() if isinstance(run, FrozenRun) else ()), *run.others(())]
    except Rejected as rejected:
        found = [rejected.finding]
    for fault in found:
        if isinstance(fault, Finding):
            raise TraceevalError(f"{fault.name}: {fault.message}\n{fault.remedy}")
    return {one.key: clean_stored(gate.suite, one) for one in found if isinstance(one, Stored)}


def _moves(olds: Mapping[str, Stored], news: Mapping[str, Stored]) -> dict[str, str]:
    """The old key of each case that has a new one, where its input leaves no doubt."""
    gone, come = defaultdict(list), defaultdict(list)
    for key in olds.keys() - news.keys():
        gone[olds[key].input_hash].append(key)
    for key in news.keys() - olds.keys():
        come[news[key].input_hash].append(key)
    return {keys[0]: gone[held][0] for held, keys in come.items() if len(keys) == len(gone[held]) == 1}


def _findings(
    before: str, old: Stored | None, after: str, new: Stored | None, noise: float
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
        differences, notes = sift(diff(old.output, new.output), noise, before)
        if differences:
            told = explain(differences)
            message = f"{after} differs from {before} {told.extent}:"
            yield Finding("changed", message, told.details, paths=told.paths)
        yield from notes
    if old.input_hash != new.input_hash:
        yield Finding("input-changed", "The two runs were made from different inputs.")
    if old.key != new.key:
        yield Finding("case-moved", f"It is {old.key} in {before}.")


def _held(stored: Stored) -> str:
    return stored.failure or f"the output {brief(stored.output)}"
