"""Choosing which hunks to undo next. This file runs nothing itself.

Each goal, such as "this case has its old output back", starts from hunks that are known to reach it, and
halves them: first by files, then within a file. Goals that are narrowing down different hunks share a trial,
on the guess that neither's hunks matter to the other. A guess is never the answer: what is left is then
undone alone, and so is each smaller set that could do.
"""

from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain, combinations, islice
from typing import Generic, TypeAlias, TypeVar

Hunks: TypeAlias = frozenset[int]
"""Hunks, by their places in the diff."""
Goal = TypeVar("Goal", bound=Hashable)

_MOST_REGROUPINGS = 64


class Effect(Enum):
    """What undoing some hunks did for a goal."""

    REACHED = auto()
    MISSED = auto()
    BROKEN = auto()
    """The mixture does not build or run, which is no evidence."""


@dataclass(frozen=True)
class _Question:
    undone: Hunks
    among: Hunks | None = None
    """The hunks that may matter. A trial may undo any others as well. None if it must undo no other."""


_Plan: TypeAlias = Generator[_Question, Effect, Hunks]


class HunkSearch(Generic[Goal]):
    """Finds for each goal a set of hunks whose undoing reaches it, and of which none can be spared."""

    def __init__(
        self, files: Sequence[str], trial: Callable[[Hunks, Sequence[Goal]], Mapping[Goal, Effect]]
    ) -> None:
        """`files` has the file of each hunk. `trial` undoes hunks, and runs the cases of some goals."""
        self._files = files
        self._trial = trial
        self._known: dict[tuple[Hunks, Goal], Effect] = {}

    def causes(self, goals: Sequence[Goal], hunks: Hunks) -> Iterator[tuple[Goal, Hunks]]:
        """Give each goal with its hunks, as soon as they are confirmed. None are given for a goal that
        undoing all of `hunks` does not reach."""
        plans = {goal: self._plan(hunks) for goal in goals}
        asked = {goal: next(plan) for goal, plan in plans.items()}
        while asked:
            undone, served = _next_trial(asked)
            for goal, effect in self._effects(undone, served).items():
                question = asked[goal]
                if effect is Effect.BROKEN and undone != question.undone:
                    # Another goal's hunks may be what broke it.
                    asked[goal] = replace(question, among=None)
                    continue
                try:
                    asked[goal] = plans[goal].send(effect)
                except StopIteration as done:
                    del asked[goal]
                    yield goal, done.value

    def _effects(self, undone: Hunks, goals: Sequence[Goal]) -> dict[Goal, Effect]:
        if new := [goal for goal in goals if (undone, goal) not in self._known]:
            effects = self._trial(undone, new) if undone else dict.fromkeys(new, Effect.MISSED)
            self._known.update({(undone, goal): effect for goal, effect in effects.items()})
        return {goal: self._known[undone, goal] for goal in goals}

    def _plan(self, hunks: Hunks) -> _Plan:
        if (yield _Question(hunks)) is not Effect.REACHED:
            return frozenset()
        kept = yield from self._halve(hunks, hunks, shared=True)
        if (yield _Question(kept)) is not Effect.REACHED:
            kept = yield from self._halve(hunks, hunks, shared=False)
        while (fewer := (yield from _spare_some(kept))) != kept:
            kept = fewer
        return kept

    def _halve(self, kept: Hunks, needed: Hunks, *, shared: bool) -> _Plan:
        """Remove from `kept` each part of `needed` that can be spared. Not all of it can be."""
        if len(needed) == 1:
            return kept
        halves = self._halves(needed)
        for half, other in (halves, halves[::-1]):
            if (yield _Question(kept - half, kept if shared else None)) is Effect.REACHED:
                return (yield from self._halve(kept - half, other, shared=shared))
        for half in halves:
            kept = yield from self._halve(kept, half, shared=shared)
        return kept

    def _halves(self, hunks: Hunks) -> tuple[Hunks, Hunks]:
        """A file's hunks stay together for as long as they can, since they often work only together."""
        order = sorted(hunks)
        cuts = [at for at in range(1, len(order)) if self._files[order[at]] != self._files[order[at - 1]]]
        cut = cuts[len(cuts) // 2] if cuts else len(order) // 2
        return frozenset(order[:cut]), frozenset(order[cut:])


def _spare_some(kept: Hunks) -> _Plan:
    """Return fewer hunks that still reach the goal, or the same ones."""
    tied = []
    for hunk in sorted(kept):
        effect = yield _Question(kept - {hunk})
        if effect is Effect.REACHED:
            return kept - {hunk}
        if effect is Effect.BROKEN:
            tied.append(hunk)
    # These break the program when they go one at a time, but some may be able to go together.
    sizes = sorted(range(2, len(tied) + 1), key=lambda size: (min(size, len(tied) - size + 1), -size))
    for group in islice(chain.from_iterable(combinations(tied, size) for size in sizes), _MOST_REGROUPINGS):
        if (yield _Question(kept.difference(group))) is Effect.REACHED:
            return kept.difference(group)
    return kept


def _next_trial(asked: Mapping[Goal, _Question]) -> tuple[Hunks, list[Goal]]:
    """Return the hunks to undo, and the goals whose questions that answers. Confirmations go first."""
    questions = list(dict.fromkeys(asked.values()))
    served = {question for question in questions if question.among is None}
    if served:
        undone = next(question for question in questions if question in served).undone
        return undone, [goal for goal, question in asked.items() if question.undone == undone]
    undone, decided = frozenset[int](), frozenset[int]()
    for question in questions:
        assert question.among
        if question.undone & decided == undone & question.among:
            undone, decided = undone | question.undone, decided | question.among
            served.add(question)
    return undone, [goal for goal, question in asked.items() if question in served]
