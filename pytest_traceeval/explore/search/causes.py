"""Tells whether a leak has the cause of one that was found before, or deserves a find of its own.

Against `code:REF`, a cause is the lines that `why` would name. Where there are none, two leaks are taken to
share a cause if their outputs differ in a common place.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property

from ...checks.leakage import forbidden
from ...findings import Rejected
from ...runs.git import commands as git
from ...runs.git.tree import Tree
from ...versions.changes.hunks import Hunk, joined
from ...versions.outputs import Outputs
from ...why.changes import DifferingCase, Goal, call, reply_of
from ...why.scratch import Scratch
from ...why.search import Effect, Lines, cause_of, limited
from .examination import Examination
from .examiner import Examiner

_MOST_TRIALS = 60


class Causes:
    """The causes of one exploration's leaks. It makes a checkout only when one is asked for."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner = examiner
        self._opened = examiner.runner.opened
        self._commit = examiner.other.commit if examiner.other else None
        self._known: dict[str, Lines] = {}
        self._mixture: tuple[Lines, Outputs | Rejected] | None = None
        self._running, self._checkout = ExitStack(), ExitStack()

    def close(self) -> None:
        """End the processes, and remove the checkout."""
        with self._checkout:
            self._running.close()

    def account_for(self, leaks: Sequence[Examination], examined: Examination) -> bool:
        """Whether the causes of these leaks also explain the leak of `examined`."""
        causes = list(map(self._cause, leaks))
        if all(causes):
            goal = self._goal(examined)
            return self._effects(frozenset().union(*causes), [goal])[goal] is not Effect.MISSED
        return any(not _places(examined).isdisjoint(_places(one)) for one in leaks)

    def hunks(self, leak: Examination) -> list[Hunk]:
        """Return the lines that cause a leak, or none if they are not known."""
        return joined(self._cause(leak))

    @cached_property
    def _scratch(self) -> Scratch:
        suite = self._examiner.suite
        scratch = Scratch(Tree(git.top(suite.folder), str(self._commit)), [suite])
        self._checkout.callback(scratch.close)
        return scratch

    def _cause(self, leak: Examination) -> Lines:
        known, identity = self._known, leak.candidate.identity
        if identity not in known and self._commit:
            trial = limited(self._effects, _MOST_TRIALS)
            known[identity] = cause_of(self._scratch.diff, self._goal(leak), trial)
        return known.get(identity, frozenset())

    def _goal(self, leak: Examination) -> Goal:
        assert leak.called and leak.reference
        case = leak.candidate.as_case(self._examiner.suite)
        change = DifferingCase(self._opened, case, reply_of(leak.reference), reply_of(leak.called))
        return Goal(change, change.is_mixed)

    def _effects(self, undone: Lines, goals: Sequence[Goal]) -> Mapping[Goal, Effect]:
        # Each later leak is tried with the known causes undone, so that version is kept running.
        if self._mixture is None or self._mixture[0] != undone:
            self._running.close()
            outputs = self._running.enter_context(self._scratch.outputs(self._opened.versions, undone))
            self._mixture = undone, outputs
        return {goal: goal.effect(call(self._opened, goal.change.case, self._mixture[1])) for goal in goals}


def _places(leak: Examination) -> set[tuple[str, ...]]:
    """The keys that lead to each difference, without the indexes of lists."""
    assert leak.called and leak.reference and leak.bound
    before, after = leak.reference.answer, leak.called.answer
    differences = (
        forbidden(before.output, after.output, leak.bound)
        if before.status == after.status == "output"
        else ()
    )
    ways = [one.before_at or one.after_at or () for one in differences] or [()]
    return {tuple(key for key in way if isinstance(key, str)) for way in ways}
