"""Chooses which hunks to undo in the next trial. This file runs nothing itself.

A goal, such as "this case has its old output back", starts from hunks whose undoing reaches it. The search
halves them: first by files, then within a file. Goals that are narrowing down different hunks share a trial,
on the guess that one's hunks do not matter to the other. The result is then confirmed: its hunks are undone
with no others, and so is each smaller set that could do. `by_line` does the same within those hunks.

In a large diff the smaller sets share trials too. A cause is still confirmed, but may not be the smallest.
"""

import time
from collections.abc import Callable, Collection, Generator, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from itertools import chain, combinations, count, islice
from math import inf
from typing import Generic, TypeAlias, TypeVar

from ..versions.changes.hunks import Diff, Hunk

Hunks: TypeAlias = frozenset[int]
"""Hunks, by their indexes in the diff."""
Goal = TypeVar("Goal", bound=Hashable)

Lines: TypeAlias = frozenset[Hunk]
"""Some of the `lines` of hunks."""

_MOST_REGROUPINGS = 64
_LARGE = 100
_MOST_FORKS = 3
_FEW_LINES = 8


class Effect(Enum):
    """What undoing some hunks did for a goal."""

    REACHED = auto()
    MISSED = auto()
    BROKEN = auto()
    """With those hunks undone, the code does not build or run. That proves nothing."""


Trial: TypeAlias = Callable[[Lines, Sequence[Goal]], Mapping[Goal, Effect]]
"""Undoes some lines, and returns the effect on each of some goals."""


class OutOfTrials(Exception):
    """A search has used up the trials or the time that `limited` gave it."""


@dataclass(frozen=True)
class _Question:
    """What a goal wants to know next: the effect of undoing these hunks."""

    undone: Hunks
    among: Hunks | None = None
    """The hunks that may matter. A trial may undo any others as well. None if it must undo no other."""


_Plan: TypeAlias = Generator[_Question, Effect, Hunks]


class HunkSearch(Generic[Goal]):
    """Finds for each goal a minimal set of hunks whose undoing reaches it."""

    def __init__(
        self,
        files: Sequence[str],
        trial: Callable[[Hunks, Sequence[Goal]], Mapping[Goal, Effect]],
        is_broken: Callable[[Hunks], bool] = lambda _: False,
    ) -> None:
        """`files` has the file of each hunk. `trial` undoes hunks, and runs the cases of some goals.

        `is_broken` says that the code cannot run with some hunks undone, which saves that trial.
        """
        self._files = files
        self._is_large = len(files) > _LARGE
        self._trial = trial
        self._is_broken = cache(is_broken)
        self._known: dict[tuple[Hunks, Goal], Effect] = {}

    def causes(self, goals: Sequence[Goal], hunks: Hunks) -> Iterator[tuple[Goal, Hunks]]:
        """Yield each goal with its hunks once they are confirmed, or with none if `hunks` do not reach it."""
        return self._follow({goal: self._plan(hunks) for goal in goals})

    def narrowed(self, causes: Mapping[Goal, Hunks]) -> Iterator[tuple[Goal, Hunks]]:
        """Yield each goal with a part of the hunks that are known to reach it. It spends few trials."""
        self._known |= {(hunks, goal): Effect.REACHED for goal, hunks in causes.items()}
        return self._follow(
            {goal: self._narrow(hunks, _MOST_FORKS, _FEW_LINES) for goal, hunks in causes.items()}
        )

    def _follow(self, plans: Mapping[Goal, _Plan]) -> Iterator[tuple[Goal, Hunks]]:
        """Run trials until each plan has its answer. A plan is a generator that yields questions."""
        asked = {goal: next(plan) for goal, plan in plans.items()}
        while asked:
            free = {goal: one for goal, one in asked.items() if self._is_free(one.undone, goal)}
            undone, served = _next_trial(
                {goal: replace(one, among=None) for goal, one in free.items()} or asked
            )
            effects = self._effects(undone, served)
            is_local = self._is_large and set(effects.values()) != {Effect.BROKEN}
            for goal, effect in effects.items():
                question = asked[goal]
                if effect is Effect.BROKEN and undone != question.undone and not is_local:
                    # Another goal's hunks may be what broke it.
                    asked[goal] = replace(question, among=None)
                    continue
                try:
                    asked[goal] = plans[goal].send(effect)
                except StopIteration as done:
                    del asked[goal]
                    yield goal, done.value

    def _is_free(self, undone: Hunks, goal: Goal) -> bool:
        """Whether the effect of undoing these hunks is known without a trial."""
        return not undone or (undone, goal) in self._known or self._is_broken(undone)

    def _effects(self, undone: Hunks, goals: Sequence[Goal]) -> dict[Goal, Effect]:
        if new := [goal for goal in goals if (undone, goal) not in self._known]:
            effects: Mapping[Goal, Effect] = dict.fromkeys(new, Effect.BROKEN if undone else Effect.MISSED)
            if undone and not self._is_broken(undone):
                effects = self._trial(undone, new)
            self._known.update({(undone, goal): effect for goal, effect in effects.items()})
        return {goal: self._known[undone, goal] for goal in goals}

    def _plan(self, hunks: Hunks) -> _Plan:
        if (yield _Question(hunks)) is not Effect.REACHED:
            return frozenset()
        return (yield from self._narrow(hunks))

    def _narrow(self, hunks: Hunks, forks: float = inf, few: float = inf) -> _Plan:
        """Return a smaller set of hunks that still reaches the goal.

        Hunks are dropped one by one only once a `few` are left: the lines of a new function are not worth a
        trial each.
        """
        for shared in (True, False):
            kept = yield from self._halve(hunks, hunks, shared=shared, forks=forks)
            while len(kept) <= few and (fewer := (yield from self._spare_some(kept, shared))) != kept:
                kept = fewer
            if (yield _Question(kept)) is Effect.REACHED:
                return kept
        return hunks

    def _spare_some(self, kept: Hunks, shared: bool) -> _Plan:
        """Return fewer hunks that still reach the goal, or the same ones."""
        among, tied = kept if shared and self._is_large else None, []
        for hunk in sorted(kept):
            effect = yield _Question(kept - {hunk}, among)
            if effect is Effect.REACHED:
                return kept - {hunk}
            if effect is Effect.BROKEN:
                tied.append(hunk)
        # Dropping one of these alone breaks the program, but dropping several together may not.
        sizes = sorted(range(2, len(tied) + 1), key=lambda size: (min(size, len(tied) - size + 1), -size))
        groups = chain.from_iterable(combinations(tied, size) for size in sizes)
        for group in islice(groups, _MOST_REGROUPINGS // 4 if self._is_large else _MOST_REGROUPINGS):
            if (yield _Question(kept.difference(group), among)) is Effect.REACHED:
                return kept.difference(group)
        return kept

    def _halve(self, kept: Hunks, needed: Hunks, *, shared: bool, forks: float) -> _Plan:
        """Remove from `kept` each part of `needed` that can be spared. Some of `needed` is known to matter.

        `forks` limits how many levels deep it searches both halves.
        """
        if len(needed) == 1:
            return kept
        halves = self._halves(needed)
        for half, other in (halves, halves[::-1]):
            if (yield _Question(kept - half, kept if shared else None)) is Effect.REACHED:
                return (yield from self._halve(kept - half, other, shared=shared, forks=forks))
        for half in halves if forks else ():
            kept = yield from self._halve(kept, half, shared=shared, forks=forks - 1)
        return kept

    def _halves(self, hunks: Hunks) -> tuple[Hunks, Hunks]:
        """Split hunks in two, between files if possible, since a file's hunks often work only together."""
        order = sorted(hunks)
        cuts = [at for at in range(1, len(order)) if self._files[order[at]] != self._files[order[at - 1]]]
        cut = cuts[len(cuts) // 2] if cuts else len(order) // 2
        return frozenset(order[:cut]), frozenset(order[cut:])


def limited(trial: Trial[Goal], most: int, deadline: float = inf) -> Trial[Goal]:
    """Return `trial` changed to raise OutOfTrials after `most` runs, or after the deadline."""
    runs = count(1)

    def counted(undone: Lines, goals: Sequence[Goal]) -> Mapping[Goal, Effect]:
        if next(runs) > most or time.monotonic() > deadline:
            raise OutOfTrials
        return trial(undone, goals)

    return counted


def cause_of(diff: Diff, goal: Goal, trial: Trial[Goal], guesses: Sequence[Sequence[Hunk]] = ()) -> Lines:
    """Return the lines whose undoing reaches one goal, or none if they are not found.

    It looks among the hunks of each guess before it looks among all. If the trials run out after the hunks
    are found, it returns all their lines.
    """
    places = {hunk: at for at, hunk in enumerate(diff.hunks)}

    def lines(undone: Hunks) -> Lines:
        return lines_of([diff.hunks[at] for at in undone])

    search = HunkSearch[Goal]([hunk.file for hunk in places], lambda at, goals: trial(lines(at), goals))
    cause: Lines = frozenset()
    with suppress(OutOfTrials):
        for hunks in filter(None, (*guesses, diff.hunks)):
            if cause := lines(next(search.causes([goal], frozenset(places[hunk] for hunk in hunks)))[1]):
                return next(by_line(diff, {goal: cause}, trial))[1]
    return cause


def by_line(diff: Diff, causes: Mapping[Goal, Lines], trial: Trial[Goal]) -> Iterator[tuple[Goal, Lines]]:
    """Yield each goal with only the lines of its cause that it needs, confirmed by a trial."""
    lines = sorted(frozenset().union(*causes.values()), key=lambda line: line.order)
    places = {line: at for at, line in enumerate(lines)}

    def at(some: Hunks) -> Lines:
        return frozenset(lines[place] for place in some)

    bodies = {line: body for hunk in diff.around(places) for line, body in _bodies(hunk)}

    def is_broken(some: Hunks) -> bool:
        undone = at(some)
        is_torn = any(one in places and one not in undone for line in undone for one in bodies.get(line, ()))
        return is_torn or diff.breaks_syntax(undone)

    files = [line.file for line in lines]
    search = HunkSearch[Goal](files, lambda undone, goals: trial(at(undone), goals), is_broken)
    known = {goal: frozenset(places[line] for line in cause) for goal, cause in causes.items()}
    for goal, kept in search.narrowed(known):
        yield goal, at(kept)


def _bodies(hunk: Hunk) -> Iterator[tuple[Hunk, list[Hunk]]]:
    """Yield each added or removed line with the lines indented under it.

    Undoing the line without them would move them into another block.
    """
    for side in ("added", "removed"):
        texts = [(line, text) for line in hunk.lines for text in getattr(line, side)[:1] if text.strip()]
        depths = [len(text) - len(text.lstrip()) for _, text in texts]
        for at, (line, _) in enumerate(texts):
            if not (line.added and line.removed):
                end = next((to for to in range(at + 1, len(texts)) if depths[to] <= depths[at]), len(texts))
                yield line, [one for one, _ in texts[at + 1 : end]]


def lines_of(hunks: Collection[Hunk]) -> Lines:
    """Return all the lines of these hunks."""
    return frozenset(line for hunk in hunks for line in hunk.lines)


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
