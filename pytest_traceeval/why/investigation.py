"""One run of `traceeval why`: find the changed cases, then the hunks behind each, then check a patch."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby

from ..findings import Rejected
from ..gate.judge.requests import check_input
from ..gate.judge.runner import Runner
from ..gate.outputs import versions_of
from ..gate.state import OpenSuite
from ..runs.stored import Stored
from ..suites.case import Case
from ..values.text.one_line import count
from ..versions.changes.hunks import Hunk, joined
from ..versions.outputs import NEW_CASE, Outputs
from .changes import DifferingCase, Goal, Reply, call, differ, is_same_reply, reply_of
from .scratch import Scratch
from .search import Effect, Hunks, HunkSearch, Lines, by_line, lines_of

STOPPED = "the search was stopped first"  # A changed case has this reason until its cause is found.
_NOT_IN_THE_COPY = (
    "a copy of the working tree gives another output: {}, or the cause lies outside the repository, as an "
    "ignored file does (see `lend`)"
)
_NOT_RESTORED = (
    "undoing every hunk does not give the old output back: {}, or the cause lies outside the repository"
)


@dataclass(frozen=True)
class Cause:
    """Lines that must all be undone to give some cases their old outputs back."""

    hunks: Sequence[Hunk]
    leaking: Sequence[DifferingCase]
    in_scope: Sequence[DifferingCase]
    """The cases that it changes without leaking."""


class Investigation:
    """Runs the trials. Its results are kept up to date, so that it can be stopped at any time."""

    noun = "case"
    unstable = "the case is unstable"

    def __init__(
        self,
        cases: Mapping[OpenSuite, Sequence[Case]],
        scratch: Scratch,
        since: str,
        progress: Callable[[str], None],
    ) -> None:
        """Each suite is opened against the commit that `since` names."""
        self.cases = cases
        self.compared = sum(map(len, cases.values()))
        self.since = since
        self.diff = scratch.diff
        self.top = scratch.top
        self._scratch = scratch
        self._progress = progress
        self._all = frozenset(range(len(self.diff.hunks)))
        renaming = self.diff.renaming()
        self._edits = frozenset(place for place in self._all if self.diff.hunks[place] not in renaming)
        self._unchanged: dict[Case, str] = {}
        self.changes: list[DifferingCase] = []
        self.patch: list[Hunk] = []
        """What `check_patch` has undone."""
        self.reached: list[tuple[str, int, bool]] = []
        """Changed lines of Python, each with whether a case had run it."""
        self._slowest, self._has_short_timeout = 0.0, False
        self.trials = 0
        self.is_finished = False

    def run(self) -> None:
        """Find the changed cases, and the cause of each."""
        for opened, cases in self.cases.items():
            self._compare(opened, cases)
        self._scratch.builds_all = False
        waiting = [change for change in self.changes if change.unexplained == STOPPED]
        for change, reply in self._replies((), waiting):
            if not is_same_reply(change.opened, change.today, reply):
                change.unexplained = _NOT_IN_THE_COPY.format(self.unstable)
        waiting = [change for change in waiting if change.unexplained == STOPPED]
        self._search(waiting)
        self._scratch.builds_all = True
        # A build that overlooks a dependency misleads the trials. One full build shows whether it has.
        if self._scratch.was_built:
            effects = self._trial(
                self._lines_behind(True) | self._lines_behind(False), list(map(Goal, waiting))
            )
            if set(effects.values()) - {Effect.REACHED} or any(change.unexplained for change in waiting):
                self._search(waiting)
        self.is_finished = True

    @property
    def causes(self) -> list[Cause]:
        """The confirmed causes: those that leak first, and then those with the most cases."""
        cases: dict[Lines, dict[bool, list[DifferingCase]]] = {}
        for change in self.changes:
            for leaks, lines in change.causes.items():
                cases.setdefault(lines, {True: [], False: []})[leaks].append(change)
        causes = [Cause(joined(lines), own[True], own[False]) for lines, own in cases.items()]
        return sorted(
            causes, key=lambda one: (-len(one.leaking), -len(one.in_scope), [h.order for h in one.hunks])
        )

    @property
    def blamed(self) -> set[Hunk]:
        """The hunks that have a line in some cause."""
        return set(self.diff.around(self._lines_behind(True) | self._lines_behind(False)))

    @property
    def leaking_and_in_scope(self) -> list[Hunk]:
        """The lines that both leak and make a change in scope."""
        return joined(self._lines_behind(True) & self._lines_behind(False))

    def check_patch(self) -> list[str]:
        """Undo the leaks and run every case. Return those that still leak, or lose a change in scope."""
        leaking, spoiled = self._lines_behind(True), []
        # Other cases may need the rest of a hunk to go with its lines.
        for lines in dict.fromkeys(
            [leaking, lines_of(self.diff.around(leaking)) - self._lines_behind(False) | leaking]
        ):
            self.patch = joined(lines)
            if not (spoiled := self._spoiled() if lines else []):
                break
        return spoiled

    def _spoiled(self) -> list[str]:
        """Run every case with the patch applied, and return those that it leaves wrong."""
        self.trials += 1
        changes = {change.case: change for change in self.changes}
        spoiled = []
        for opened, cases in self.cases.items():
            with self._outputs(opened, self.patch, cases) as outputs:
                for number, case in enumerate(cases):
                    self._progress(f"checking the patch: {number:,} of {count(len(cases), 'case')}")
                    if change := changes.get(case):
                        is_sound = bool(change.unexplained) or change.is_mended(call(opened, case, outputs))
                    else:
                        is_sound = case not in self._unchanged or self._is_unchanged(opened, case, outputs)
                    spoiled += [] if is_sound else [f"{opened.suite.name}/{case.key}"]
        return spoiled

    def _is_unchanged(self, opened: OpenSuite, case: Case, outputs: Outputs | Rejected) -> bool:
        stored = call(opened, case, outputs).stored
        if stored.output_hash == self._unchanged[case]:
            return True
        with closing(Runner(opened)) as runner:
            assert runner.other
            return not differ(opened, runner.other.call(case, 1).stored(raw=False), stored)

    def _compare(self, opened: OpenSuite, cases: Sequence[Case]) -> None:
        with ExitStack() as stack:
            runner = stack.enter_context(closing(Runner(opened)))
            assert runner.other
            today: Outputs | Rejected
            if in_place := opened.versions.today:
                today = stack.enter_context(closing(in_place))
                today.prepare([case.key for case in cases])
            else:
                today = stack.enter_context(self._outputs(opened, (), cases))
            runner.other.outputs.prepare([case.key for case in cases])
            for number, case in enumerate(cases):
                self._progress(f"comparing {opened.suite.name}: {number:,} of {count(len(cases), 'case')}")
                started = time.monotonic()
                if change := self._change(runner, case, today):
                    self.changes.append(change)
                    self._slowest = max(self._slowest, time.monotonic() - started)
            self.reached += runner.other.outputs.reached()

    def _change(self, runner: Runner, case: Case, outputs: Outputs | Rejected) -> DifferingCase | None:
        opened = runner.opened
        assert runner.other
        faults = [case.problem] if case.problem else [one for one in check_input(opened, case) if one.fails]
        old = today = Reply(Stored(case.key, case.input_hash, None, "invalid-case"))
        if faults:
            return DifferingCase(opened, case, old, today, faults[0].message)
        # Most cases are the same after one call, and only the others are worth the suite's repeats.
        for repeat in sorted({1, opened.repeat}):
            today = call(opened, case, outputs, repeat)
            try:
                old = reply_of(runner.other.call(case, repeat))
            except Rejected as rejected:
                reason = rejected.finding.message.rstrip(".:")
                if rejected.finding.name == NEW_CASE:
                    return None if today.stored.failure else self._from_approved(opened, case, today, reason)
                return DifferingCase(opened, case, today, today, reason)
            if not today.is_stable:
                return DifferingCase(opened, case, old, today, "it is unstable: today's calls disagree")
            if not differ(opened, old.stored, today.stored):
                self._unchanged[case] = today.stored.output_hash
                reason = (
                    f"it differs from its approved output, and does so at {self.since} too: the cause is "
                    "older (see --since), or lies outside the repository"
                )
                return self._from_approved(opened, case, today, reason)
        return DifferingCase(opened, case, old, today, STOPPED)

    def _from_approved(
        self, opened: OpenSuite, case: Case, today: Reply, reason: str
    ) -> DifferingCase | None:
        """Return the case as unexplained if it differs from its approved output, as the gate would say."""
        try:
            approved = opened.baselines.approved.find(case)
        except Rejected:
            return None
        if (
            not approved
            or approved.input_hash != case.input_hash
            or not differ(opened, approved, today.stored)
        ):
            return None
        return DifferingCase(opened, case, Reply(approved), today, reason)

    def _search(self, changes: Sequence[DifferingCase]) -> None:
        """Find the hunks behind each change, and then the lines."""
        search = HunkSearch[Goal](
            [hunk.file for hunk in self.diff.hunks],
            lambda undone, goals: self._trial(self._hunks(undone), goals),
            lambda undone: self.diff.breaks_syntax(self._hunks(undone)),
        )
        for change in changes:
            change.causes, change.unexplained = {}, STOPPED
        goals = [Goal(change) for change in changes] + [Goal(one, True) for one in changes if one.is_mixed]
        found: dict[Goal, Lines] = {}
        # Undoing a rename undoes every edit of that file, and names no line. So it is tried last.
        for pool in dict.fromkeys([self._edits, self._all]):
            for goal, hunks in search.causes([goal for goal in goals if goal not in found], pool):
                if hunks or pool == self._all:
                    found[goal] = lines_of(self._hunks(hunks))
                    self._settle(goal.change, found)
        self._has_short_timeout = True
        for goal, lines in by_line(self.diff, {one: found[one] for one in goals if found[one]}, self._trial):
            found[goal] = lines
            self._settle(goal.change, found)
        self._has_short_timeout = False
        self._prefer_lines_out_of_scope(changes)

    def _prefer_lines_out_of_scope(self, changes: Sequence[DifferingCase]) -> None:
        """Where undoing either of two lines ends a leak, blame the one that changes nothing in scope."""
        meant = self._lines_behind(False)
        if not (
            goals := [Goal(one, one.is_mixed) for one in changes if one.causes.get(True, frozenset()) & meant]
        ):
            return
        others = [rest for hunk in self._hunks(self._edits) if (rest := lines_of([hunk]) - meant)]

        def lines_at(places: Hunks) -> Lines:
            return frozenset().union(*(others[at] for at in places))

        search = HunkSearch[Goal](
            [next(iter(rest)).file for rest in others],
            lambda undone, some: self._trial(lines_at(undone), some),
        )
        found = {goal: lines_at(at) for goal, at in search.causes(goals, frozenset(range(len(others)))) if at}
        for goal, lines in by_line(self.diff, found, self._trial):
            goal.change.causes[True] = lines

    def _trial(self, undone: Collection[Hunk], goals: Sequence[Goal]) -> dict[Goal, Effect]:
        replies = dict(self._replies(undone, list(dict.fromkeys(goal.change for goal in goals))))
        return {goal: goal.effect(replies[goal.change]) for goal in goals}

    def _replies(
        self, undone: Collection[Hunk], changes: Sequence[DifferingCase]
    ) -> Iterator[tuple[DifferingCase, Reply]]:
        self.trials += bool(changes)
        explained = sum(bool(change.causes) for change in self.changes)
        self._progress(
            f"trial {self.trials}: {explained:,} of {count(len(self.changes), self.noun)} explained"
        )
        for opened, group in groupby(changes, lambda change: change.opened):
            own = list(group)
            with self._outputs(opened, undone, [change.case for change in own]) as outputs:
                yield from [(change, call(opened, change.case, outputs)) for change in own]

    @contextmanager
    def _outputs(
        self, opened: OpenSuite, undone: Collection[Hunk], cases: Sequence[Case]
    ) -> Iterator[Outputs | Rejected]:
        versions, suite = opened.versions, opened.suite
        if self._has_short_timeout and opened.spec:
            # With half of a hunk undone, code often loops forever. A false timeout only makes a cause larger.
            timeout = min(suite.timeout, round(3 + 2 * self._slowest))
            versions = versions_of(replace(suite, timeout=timeout), opened.options)
        with self._scratch.outputs(versions, undone) as outputs:
            if isinstance(outputs, Outputs):
                outputs.prepare([case.key for case in cases])
            yield outputs

    def _lines_behind(self, leaks: bool) -> Lines:
        """Return all the lines that cause leaks, or with False all that cause changes in scope."""
        return frozenset(line for change in self.changes for line in change.causes.get(leaks, ()))

    def _hunks(self, places: Hunks) -> list[Hunk]:
        return [self.diff.hunks[place] for place in sorted(places)]

    def _settle(self, change: DifferingCase, found: Mapping[Goal, Lines]) -> None:
        """Give a case its causes, once each of its goals has its lines."""
        whole, leak = found.get(Goal(change)), found.get(Goal(change, change.is_mixed))
        if whole is None or leak is None:
            return
        if not whole or not leak:
            change.unexplained = _NOT_RESTORED.format(self.unstable)
            return
        causes = {True: leak, False: whole - leak} if change.leaks else {False: whole}
        change.causes = {leaks: lines for leaks, lines in causes.items() if lines}
        change.unexplained = ""
