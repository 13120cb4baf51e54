"""Narrows many differing calls down to one for each cause and sort of difference.

A call's cause is first guessed, from the changed lines that it ran. As time allows it is then shown, by
`why`'s search: with those hunks undone, the call gives its old output again.
"""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from ...versions.changes.hunks import Hunk
from ...why.search import Effect, Lines, OutOfTrials, by_line, cause_of, limited
from ..checkouts import Checkouts
from ..programs import RESULT, Program, parsed
from ..replay.views import RAISES, TYPE
from ..replay.workers import DEEP, QUICK, THOROUGH, Limits, Output, Worker, outputs_of
from .differences import Difference, Sort, difference
from .search import Differing, Search
from .shrinking import size, smaller_programs

VARIES = "vary from run to run"
_ONE_VIEW = Limits(1, 2)
_SMALL_CAUSE = 12
"""A cause of more lines than this, such as a rewritten function, may hold several faults."""
_MOST_GROUPS, _MOST_TRIALS, _MOST_MISSES, _ATTEMPTS = 50, 40, 4, 3


@dataclass(eq=False)
class Suspect:
    """A differing call, as a program whose last line shows the difference."""

    code: str
    origin: Differing
    difference: Difference
    guess: int | None
    """The target that is its likeliest cause: the one most typical of calls that differ in this way."""
    cause: Lines | None = None
    """The lines that were shown to cause it. None before the search, and empty if that failed."""
    is_example: bool = False
    """Whether it is a shrunk copy, which has differed when run alone."""
    is_unsteady: bool = False
    """Whether the old version gave another output when the call was made again."""
    attempts: int = 0

    @cached_property
    def words(self) -> frozenset[str]:
        """The words that its output has gained or lost, apart from those that the call gave it."""
        texts = self.origin.call.code, self.origin.difference.old, self.origin.difference.new
        given, before, after = (set(re.findall(r"\w+", text)) for text in texts)
        is_edit = before & after or self.difference.sort is Sort.TYPE
        return frozenset(filter(str.isidentifier, (before ^ after) - given if is_edit else ()))

    @cached_property
    def echoes(self) -> tuple[bool, ...]:
        """For each version, whether it returns an argument unchanged. That sets a fault apart."""
        first, code = self.origin.difference, self.origin.call.code
        return tuple(len(text) > 5 and text in code for text in (first.old, first.new))


def _must_be_tried(one: Suspect) -> bool:
    """Whether a call must be tried as an example, however many others of its group have varied."""
    return one.is_example or (one.origin.call.is_recorded and not one.is_unsteady)


def _is_small(cause: Lines) -> bool:
    return sum(max(len(line.added), len(line.removed)) for line in cause) <= _SMALL_CAUSE


def _precedence(one: Suspect, is_spent: bool, has_room: bool) -> tuple[bool, ...]:
    """Sort key for which call stands for its group: the lowest does.

    `is_spent` says that the group has had too many failed attempts, and `has_room` that it may get another
    example.
    """
    # That a cause turns True into False tells more than any other change of a value.
    is_telling = one.difference.truth < 0 and not (one.is_unsteady or one.origin.call.is_odd)
    is_ready = one.is_example or (has_room and one.cause and not one.attempts)
    return is_spent and not _must_be_tried(one), not is_telling, not is_ready, not one.cause


def _awkwardness(one: Suspect) -> tuple[object, ...]:
    """Sort key for how well a call reads as an example: the lowest is steady, ordinary and short."""
    origin = one.origin
    flaws = one.is_unsteady, origin.call.is_odd, not origin.is_in_result, origin.is_inner
    return flaws, size(one.code), not one.is_example


class Narrowing:
    """Shrinks calls and looks for their causes, the highest ranked first. It can be stopped at any time."""

    def __init__(
        self, search: Search, checkouts: Checkouts, rank: Callable[[list[list[Suspect]]], list[list[Suspect]]]
    ) -> None:
        """`rank` puts groups in order."""
        self._search = search
        self._checkouts = checkouts
        self._rank = rank
        self._varied = 0
        self._misses: Counter[Hashable] = Counter()
        self.suspects = list(self._suspects())
        # Calls that vary must not use up the attempts of a group that has a real difference too.
        again = outputs_of(search.workers[:1], [one.code for one in self.suspects[::-1]], _ONE_VIEW)
        for one, (output,) in zip(self.suspects[::-1], again, strict=True):
            one.is_unsteady = self._effect(one.difference, output) is not Effect.REACHED

    def _suspects(self) -> Iterator[Suspect]:
        search = self._search
        # The likeliest line is one that many calls run, and few of them without differing in this way.
        scores = {
            sort: {at: (bool(search.hunks[at]), n / (search.ran[at] + 10), at) for at, n in counts.items()}
            for sort, counts in search.differed.items()
        }
        for one in search.differing:
            guess = max(one.targets, key=scores[one.difference.symptom].__getitem__, default=None)
            code = parsed(one.call.code).showing(one.difference.view, one.difference.step)
            yield Suspect(code, one, one.difference, guess)

    def groups(self) -> list[list[Suspect]]:
        """Return the calls by cause and sort of difference, ranked, each with its best example first."""
        groups: dict[Hashable, list[Suspect]] = defaultdict(list)
        for one in self.suspects:
            groups[self._key(one)].append(one)
        kept = {
            key: group
            for key, group in groups.items()
            if self._misses[key] < _MOST_MISSES or any(map(_must_be_tried, group))
        }
        for key, group in kept.items():
            is_spent = self._misses[key] >= _MOST_MISSES
            # When a cause merges groups, one of their calls may make a simpler example.
            has_room = sum(one.is_example for one in group) < 2
            group.sort(key=lambda one: (_precedence(one, is_spent, has_room), _awkwardness(one)))
        return self._rank(list(kept.values()))

    @property
    def varying(self) -> int:
        """How many calls were given up because they, or several like them, vary."""
        return self._varied + len(self.suspects) - sum(map(len, self.groups()))

    def drop(self, example: Suspect) -> None:
        """Drop an example that fresh processes did not confirm, so that its group gets another."""
        self.suspects = [one for one in self.suspects if one.origin is not example.origin]
        self._misses[self._key(example)] += 1
        # Shrinking may have turned a steady call into one that varies. The last attempt does not shrink.
        if example.attempts < _ATTEMPTS:
            self.suspects.append(replace(example, cause=None, is_example=False, attempts=_ATTEMPTS - 1))

    def _key(self, one: Suspect) -> Hashable:
        """Return what the calls of one group share."""
        sort, detail = one.difference[:2]
        if sort is Sort.REMOVED:
            return sort, detail
        if one.cause and _is_small(one.cause):
            return sort, one.cause
        # Where a true value became a false one of another type, its words tell the reasons apart.
        words = one.words if sort is Sort.TYPE and one.difference.truth < 0 else None
        return one.difference.symptom, one.origin.name if one.guess is None else one.guess, one.echoes, words

    def guessed(self, one: Suspect) -> Lines:
        """Return the lines that probably cause a call's difference."""
        return frozenset() if one.guess is None else self._search.hunks[one.guess]

    def run(self, deadline: float, progress: Callable[[str], None]) -> None:
        """Give each group an example and a cause. After the deadline, an example is not shrunk."""
        # A cause can merge several groups. So causes are sought first, for as long as they are found quickly.
        early = time.monotonic() + (deadline - time.monotonic()) / 4
        while groups := self.groups()[:_MOST_GROUPS]:
            without_example = [group[0] for group in groups if not group[0].is_example]
            unexplained = [group[0] for group in groups if group[0].is_example and group[0].cause is None]
            now = time.monotonic()
            done = len(groups) - len(without_example) - len(unexplained)
            progress(f"narrowing down: {done} of {len(groups)} finds")
            if unexplained and now < (early if without_example else deadline):
                self._explain(unexplained[0], deadline)
                early = early if unexplained[0].cause else now
            elif without_example:
                self._make_example(
                    without_example[0], now + (deadline - now) / max(min(len(without_example), 25), 2)
                )
            else:
                return

    def _make_example(self, one: Suspect, deadline: float) -> None:
        """Add a shrunk copy of a call as an example. Drop the call if it does not differ when run alone."""
        one.attempts += 1
        code = one.origin.call.code
        # A function that keeps state between calls may differ only in its second call.
        alone = self._alone(code) or self._alone(f"{code}\n{code}") or self._alone(code, DEEP)
        is_other = alone is None or alone[1].symptom != one.difference.symptom
        if is_other or one.attempts == _ATTEMPTS:
            self.suspects.remove(one)
            self._misses[self._key(one)] += 1
        if alone is None:
            self._varied += 1
            return
        one = replace(one, cause=None) if is_other else one
        # If the first copy turned out to have another cause, the second must keep the outputs as they are.
        is_strict = one.attempts > 1
        example = replace(one, code=alone[0], difference=alone[1], is_example=True)
        if one.attempts < _ATTEMPTS and example.difference.sort is not Sort.HANGS:
            self._shrink(example, is_strict, deadline)
        if not is_strict and example.code != one.code and (not one.cause or _is_small(one.cause)):
            example.cause = None
        self.suspects.append(example)

    def _alone(self, code: str, limits: Limits = THOROUGH) -> tuple[str, Difference] | None:
        """Run a call alone. If it differs steadily, return a program whose last line shows that."""
        first = None
        for _ in range(4):
            once, again = outputs_of(self._search.workers, [code, code], limits, alone=True)
            found = difference(once[0], once[1], self._search.renamed)
            if not found or found != difference(again[0], again[1], self._search.renamed):
                return None
            first = first or found
            if found.view == RESULT:
                return code, first._replace(view=RESULT, old=found.old, new=found.new)
            code, limits = Program(code).showing(found.view, found.step), QUICK._replace(seconds=1)
        return None

    def _shrink(self, one: Suspect, is_strict: bool, deadline: float) -> None:
        def keys(codes: Sequence[str], alone: bool) -> list[tuple[Hashable, Difference | None]]:
            limits = Limits(QUICK.seconds, 2, math.inf if alone else deadline + 1)
            return [
                self._fault_key(one, old, new, is_strict)
                for old, new in outputs_of(self._search.workers, codes, limits, alone=alone)
            ]

        wanted, tried = keys([one.code], True)[0][0], {one.code}
        while wanted and time.monotonic() < deadline:
            smaller = (code for code in smaller_programs(Program(one.code)) if code not in tried)
            codes = list(dict.fromkeys(islice((c for c in smaller if size(c) < size(one.code)), 60)))
            if not codes:
                return
            tried.update(codes)
            passed = [code for code, (key, _) in zip(codes, keys(codes, False), strict=True) if key == wanted]
            for code in sorted(passed, key=size):
                key, found = keys([code], True)[0]
                if found and key == wanted:
                    one.code, one.difference = code, one.difference._replace(old=found.old, new=found.new)
                    break

    def _fault_key(
        self, one: Suspect, old: Output, new: Output, is_strict: bool
    ) -> tuple[Hashable, Difference | None]:
        """Return a key that a smaller program must keep, so that shrinking stays with one cause."""
        if not (found := difference(old, new, self._search.renamed)) or found.view != RESULT:
            return None, None
        runs_guess = one.guess in self._search.targets(old, new)
        kind = old.views.get(TYPE.format(RESULT))
        return (found if is_strict else found.symptom, kind, old.blame, runs_guess), found

    def _explain(self, one: Suspect, deadline: float) -> None:
        """Find a call's cause, and give it to each other call that gets its old output back by it."""
        diff = self._checkouts.diff
        reached = frozenset[Hunk]().union(*(self._search.hunks[target] for target in one.origin.targets))
        guesses = [diff.around(self.guessed(one)), diff.around(reached)]
        one.cause = cause_of(diff, one, limited(self._effects, _MOST_TRIALS, deadline), guesses)
        if one.cause:
            with suppress(OutOfTrials):
                self._share(one.cause, one.difference.sort)

    def _share(self, cause: Lines, sort: Sort) -> None:
        others = [
            one for one in self.suspects if one.difference.sort is sort and not (one.cause or one.is_unsteady)
        ]
        trial = limited(self._effects, _MOST_TRIALS)
        effects = trial(cause, others[: 5 if sort is Sort.HANGS else None]) if others else {}
        mended = {one: cause for one, effect in effects.items() if effect is Effect.REACHED}
        # Some may need only a part of the cause.
        for one, own in by_line(self._checkouts.diff, mended, trial) if len(cause) <= 4 else mended.items():
            one.cause = own

    def _effects(self, undone: Lines, suspects: Sequence[Suspect]) -> Mapping[Suspect, Effect]:
        """Make the calls with these lines undone, and return whether each has its old output back."""
        codes = [one.code for one in suspects]
        imports = sorted(name for name in self._search.modules if any(f"{name}." in code for code in codes))
        with (
            self._checkouts.undone(undone) as package,
            closing(Worker(package, self._checkouts.home, imports)) as worker,
        ):
            outputs = outputs_of([worker], codes, _ONE_VIEW, alone=len(codes) < 50)
        return {one: self._effect(one.difference, own) for one, (own,) in zip(suspects, outputs, strict=True)}

    def _effect(self, found: Difference, output: Output) -> Effect:
        text = output.views.get(RESULT, output.left_out)
        old, new, now = (self._search.renamed.sub("_", one) for one in (found.old, found.new, text))
        if now == old:
            return Effect.REACHED
        return Effect.BROKEN if now != new and (output.left_out or now.startswith(RAISES)) else Effect.MISSED
