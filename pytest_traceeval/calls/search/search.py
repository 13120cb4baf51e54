"""Makes the recorded calls on both versions, and then mutants of them, aimed at the changed lines."""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from ...values.text.one_line import count
from ...versions.changes.hunks import Hunk
from ..programs import RESULT, Program, callee, parsed
from ..replay.views import ITEMS, MISUSED, RAISED, RAISES, SLIPPED, TYPE
from ..replay.worker import PUT_OFF, UNRUN
from ..replay.workers import DEEP, QUICK, THOROUGH, Limits, Output, Worker, outputs_of
from .changes import ChangedCode, renamed
from .differences import Difference, Sort, difference
from .mutations import Mutator
from .stock import Stock

_ROUND_SECONDS = 0.4
_MISTYPED = (f"{RAISES}TypeError", f"{RAISES}AttributeError")
_MUTANTS = 10
_MOST_ALIKE, _MOST_RECORDED_ALIKE, _MOST_DIFFERING, _MOST_SEEN = 12, 300, 6000, 2_000_000


class Call(NamedTuple):
    """A program, and where it came from."""

    code: str
    is_recorded: bool = False
    is_odd: bool = False
    """Whether it passes a value of a type that no caller is known to pass."""
    kind: str = ""
    """The name of its result's type, once that is known. Empty for an exception."""
    differs: bool = False


@dataclass(eq=False)
class Differing:
    """A call whose outputs differed when it was made among others."""

    call: Call
    name: str
    """The name of the function or method that it ends in."""
    difference: Difference
    targets: frozenset[int]
    """The probes in changed code that it ran. Those of the old version are inverted, and so negative."""
    is_slip: bool
    """Whether today's exception comes from a bug inside the package, and not from a `raise`."""
    is_inner: bool = False
    """Whether it uses only names of submodules, and none of the package's top level."""

    @property
    def is_in_result(self) -> bool:
        """Whether the result itself differs. Callers rely on that more than on its attributes."""
        return self.difference.view in (RESULT, TYPE.format(RESULT), ITEMS.format(RESULT))


class Search:
    """Replays and mutates calls. Its results are kept up to date, so that it can be stopped at any time."""

    def __init__(
        self, workers: Sequence[Worker], changed: Sequence[ChangedCode], progress: Callable[[str], None]
    ) -> None:
        """Each sequence has the old version and then today's."""
        self.workers = workers
        self.modules = {name for worker in workers for name in worker.greeting["modules"]}
        self._first_names = re.compile(rf"(?<![\w.]){re.escape(workers[0].package.name)}\.\w+")
        self.renamed = renamed(*changed)
        old, new = self._changed = changed
        self.hunks = new.targets | {~probe: hunks for probe, hunks in old.targets.items()}
        """The changed lines of each target. A target is a probe in changed code: see `ChangedCode`."""
        self._constants = new.constants | {~probe: known for probe, known in old.constants.items()}
        self.reached: list[set[int]] = [set(worker.greeting.get("probes", ())) for worker in workers]
        self.ran: Counter[int] = Counter()
        """How many calls ran each target."""
        self.differed: dict[Hashable, Counter[int]] = defaultdict(Counter)
        """For each symptom, how many calls with that symptom ran each target."""
        self.left_out: Counter[str] = Counter()
        self.generated = self._replayed = 0
        self.waiting: list[Call] = []
        """The recorded calls that have not been made yet."""
        self.unchanged = 0
        """How many recorded calls gave the same on both versions."""
        self._progress = progress
        self._random = Random(0)
        self._stock = Stock(workers[0].greeting["names"], self._random)
        self._mutator = Mutator(self._stock, self._random)
        self._by_target: dict[int, list[Call]] = defaultdict(list)
        self._by_callee: dict[str, list[Call]] = defaultdict(list)
        self._alike: dict[Hashable, list[Differing]] = defaultdict(list)
        self._targets_of: dict[Hashable, set[int]] = defaultdict(set)
        self._noted: set[Hashable] = set()
        self._seen: set[int] = set()
        self._spent: Counter[Hashable] = Counter()
        self._found: set[Hunk] = set()
        """The changed lines that probably have a find already."""
        self._kept = 0
        self._shortened: list[Call] = []
        """Mutants that have been cut off after the step that raised, and are yet to be made."""
        self._longer: dict[int, Differing | None] = {}
        """The whole mutant, by the hash of its shortened form. It is reported unless that differs too."""

    @property
    def differing(self) -> list[Differing]:
        """A sample of the calls that differed, with some of each sort and for each changed line."""
        return [one for alike in self._alike.values() for one in alike]

    def compare_names(self) -> None:
        """Compare the public names that are gone, the constants, and the bases that classes have lost."""
        old, new = (worker.greeting for worker in self.workers)
        gone = {*old["names"], *old["modules"]} - {*new["names"], *new["modules"]}
        constants = [name for name, facts in old["names"].items() if facts["is_constant"]]
        names = [name for name in sorted(gone) if name.rpartition(".")[0] not in gone and "._" not in name]
        # The `repr` of a module or a function shows a path or an address.
        names = [
            name + ".__name__" * (name in old["modules"] or name in self._stock.signatures) for name in names
        ]
        # An `except ValueError` no longer catches a class that has lost that base.
        names += [
            f"issubclass({name}, {base})"
            for name, facts in new["names"].items()
            for base in old["names"].get(name, {}).get("bases", ())
            if base not in facts.get("bases", [base])
        ]
        self._make([Call(name) for name in dict.fromkeys(names + constants)], THOROUGH, may_mutate=False)

    def queue(self, programs: Iterable[str]) -> None:
        """Queue the recorded calls, interleaved by function, so that each function gets an early turn."""
        by_name: dict[str, list[Call]] = defaultdict(list)
        for code in programs:
            by_name[" ".join(re.findall(r"\w+(?=\()", code.rpartition("\n")[2])[:3])].append(Call(code, True))
        for calls in by_name.values():
            self._random.shuffle(calls)
        self.waiting += [call for turn in zip_longest(*by_name.values()) for call in turn if call]

    def replay(self, deadline: float) -> None:
        """Make the recorded calls that are waiting, until the deadline."""
        while self.waiting and time.monotonic() < deadline:
            self._progress(f"replaying: {count(len(self.waiting), 'call')} to go")
            self._make(self.waiting[:250], THOROUGH._replace(deadline=deadline))
            del self.waiting[:250]

    def replay_alone(self, programs: Iterable[str], deadline: float) -> bool:
        """Make recorded calls again, each in a fresh process, and return whether any differs.

        In a shared process, a call that switches something off can hide the differences of later calls.
        """
        codes, differs = list(programs), False
        self._random.shuffle(codes)
        while codes and time.monotonic() < deadline:
            self._progress(f"replaying one by one: {count(len(codes), 'call')} to go")
            some, codes = codes[:20], codes[20:]
            for code, (old, new) in zip(some, outputs_of(self.workers, some, DEEP, alone=True), strict=True):
                if difference(old, new, self.renamed):
                    differs = True
                    self._note(Call(code, True), old, new, may_mutate=False)
        return differs

    def run(self, deadline: float) -> None:
        """Make mutants until the deadline, or until there are no new ones."""
        parents, empty_rounds, limits = 4, 0, QUICK._replace(deadline=deadline + 1)
        while (started := time.monotonic()) < deadline and empty_rounds < 50:
            self._progress(f"searching: {count(self.generated, 'new call')}, {self._kept:,} that differ")
            aims = dict(self._mutants(parents))
            self.generated += len(aims)
            empty_rounds = 0 if aims else empty_rounds + 1
            for call, seconds in zip(aims, self._make(list(aims), limits), strict=True):
                self._spent[aims[call]] += 1 + int(seconds * 1000)
            is_quick = time.monotonic() - started < _ROUND_SECONDS
            parents = min(parents + 4, 80) if is_quick else max(parents * 3 // 4, 6)
        self._make(list(self._shortened), limits)
        for one in filter(None, self._longer.values()):
            self._keep(one)

    def _mutants(self, parents: int) -> Iterable[tuple[Call, Hashable]]:
        """Yield new calls, each with the target or the function that is charged for its time."""
        random, stock = self._random, self._stock
        targets, names = list(self._by_target), list(self._by_callee)
        aims: list[tuple[Hashable, Call, Sequence[object]]] = []
        if targets:
            for target in random.choices(targets, list(map(self._weight, targets)), k=parents * 2 // 3):
                aims.append((target, self._parent(self._by_target[target]), self._constants[target]))
        known = self._constants[random.choice(targets or list(self._constants))] if self._constants else ()
        weights = [1 / (100 + self._spent[name]) for name in names]
        for name in random.choices(names, weights, k=parents - len(aims)) if names else ():
            aims.append((name, self._parent(self._by_callee[name]), known))
        made: list[tuple[tuple[str, bool], bool, Hashable]] = [
            ((call.code, False), call.is_odd, None) for call in self._shortened
        ]
        self._shortened = []
        made += [
            (self._mutator.mutant(call.code, call.kind, constants), call.is_odd, aim)
            for aim, call, constants in aims
            for _ in range(_MUTANTS)
        ]
        for name in random.sample(list(stock.signatures), min(len(stock.signatures), parents // 2)):
            constants = self._constants[random.choice(list(self._constants))] if self._constants else ()
            with suppress(ValueError, OverflowError):
                made.append((self._mutator.first_call(name, constants), False, None))
        if len(self._seen) > _MOST_SEEN:
            self._seen.clear()
        for (code, is_odd), was_odd, aim in made:
            # A call that was first made in an odd way is made again if an ordinary way leads to it.
            key = hash(code) + (is_odd or was_odd)
            if hash(code) not in self._seen and key not in self._seen:
                self._seen.add(key)
                yield Call(code, is_odd=is_odd or was_odd), aim

    def _parent(self, calls: Sequence[Call]) -> Call:
        """Pick a few calls and return the most ordinary: it gives a value, does not differ, and is short.

        The mutants of a call that differs mostly differ for the same reason, which hides any other.
        """
        some = self._random.choices(calls, k=self._random.choice((1, 2, 3)))
        return min(some, key=lambda call: (call.is_odd, not call.kind, call.differs, len(call.code)))

    def _weight(self, target: int) -> float:
        """Return a target's share of the time: more if it is seldom run, has had little, and has no find."""
        hunks = self.hunks[target]
        worth = 0.3 if not hunks else 0.15 if hunks <= self._found else 1
        return worth / (100 + self._spent[target]) / math.log(3 + self.ran[target])

    def _make(self, calls: Sequence[Call], limits: Limits, *, may_mutate: bool = True) -> list[float]:
        """Make the calls on both versions, and return the seconds that each took."""
        outputs = outputs_of(self.workers, [call.code for call in calls], limits)
        for call, (old, new) in zip(calls, outputs, strict=True):
            reason = old.left_out or new.left_out
            if PUT_OFF in (old.left_out, new.left_out):
                self.waiting += [call] * call.is_recorded
            elif reason and (call.is_recorded or reason != UNRUN):
                self.left_out[reason] += 1
            with suppress(SyntaxError, RecursionError):
                self._note(call, old, new, may_mutate=may_mutate)
        return [old.seconds + new.seconds for old, new in outputs]

    def targets(self, old: Output, new: Output) -> frozenset[int]:
        """Return the probes in changed code that a call ran."""
        before, after = (
            one.targets.keys() & output.probes for one, output in zip(self._changed, (old, new), strict=True)
        )
        return frozenset(chain(after, (~probe for probe in before)))

    def _note(self, call: Call, old: Output, new: Output, *, may_mutate: bool) -> None:
        """Take in a call's two outputs. With `may_mutate`, the call may become a parent of mutants."""
        is_novel = self._note_probes(old, new)
        if old.left_out or old.blame == MISUSED:
            return
        targets = self.targets(old, new)
        self.ran.update(targets)
        found = difference(old, new, self.renamed)
        self._replayed += call.is_recorded
        self.unchanged += call.is_recorded and not found and not new.left_out
        name = callee(parsed(call.code).last)
        call = call._replace(kind=old.views.get(TYPE.format(RESULT), "").strip("'"), differs=bool(found))
        if found:
            self._longer[hash(call.code)], one = None, None
            if call.is_recorded or _was_promised(call, old, found):
                is_inner = self.modules.issuperset(self._first_names.findall(call.code))
                one = Differing(call, name, found, targets, new.blame == SLIPPED, is_inner)
            if not call.is_recorded and self._shorten(call, one, old, new):
                return
            # In the last replay before "No find", calls that vary must not crowd out one that does not.
            is_novel |= bool(one and self._keep(one, always=call.is_recorded and not may_mutate))
        if may_mutate and _is_fit_to_mutate(call, old, new):
            is_novel |= self._is_first((name, call.kind, call.is_odd, old.blame == RAISED))
            if is_novel or (call.is_recorded and (self._replayed < 3000 or self._random.random() < 0.1)):
                self._add_parent(call, name, targets)

    def _note_probes(self, old: Output, new: Output) -> bool:
        """Note the statements and branches that a call ran, and return whether it is the first to run any."""
        is_novel = False
        for reached, output in zip(self.reached, (old, new), strict=True):
            is_novel |= not reached.issuperset(output.probes)
            reached.update(output.probes)
        return is_novel

    def _shorten(self, call: Call, one: Differing | None, old: Output, new: Output) -> bool:
        """If a mutant raised before its last step, queue it without the later steps, and return True."""
        if shorter := min(filter(None, (old.raised_in, new.raised_in)), key=len, default=""):
            self._shortened.append(Call(shorter, is_odd=call.is_odd))
            self._longer.setdefault(hash(shorter), one)
        return bool(shorter)

    def _add_parent(self, call: Call, name: str, targets: frozenset[int]) -> None:
        """Keep a call to make mutants from, under its function's name and under the targets that it ran."""
        self._seen.add(hash(call.code) + call.is_odd)
        if call.is_recorded or (call.kind and not call.is_odd):
            self._stock.learn(Program(call.code), call.kind)
        self._shelve(self._by_callee[name], call, 300)
        # Where many lines changed, the common ones have calls enough.
        for target in sorted(targets, key=self.ran.__getitem__)[:40]:
            self._shelve(self._by_target[target], call, 30)

    def _shelve(self, shelf: list[Call], call: Call, room: int) -> None:
        if len(shelf) < room:
            shelf.append(call)
        elif call.is_recorded or self._random.random() < 0.3:
            shelf[self._random.randrange(room)] = call

    def _is_first(self, feature: Hashable) -> bool:
        is_first = feature not in self._noted
        self._noted.add(feature)
        return is_first

    def _keep(self, one: Differing, always: bool = False) -> bool:
        """Keep a differing call if there is room for it, and return whether it is unlike all before it."""
        sort = one.difference.sort, one.difference.detail, one.call.is_odd, one.name
        self.differed[one.difference.symptom].update(one.targets)
        alike = self._alike[one.difference.symptom, one.call.is_odd, one.name]
        is_novel = not (alike and one.targets <= self._targets_of[sort])
        self._targets_of[sort] |= one.targets
        room = _MOST_RECORDED_ALIKE if one.call.is_recorded else _MOST_ALIKE
        has_room = self._kept < _MOST_DIFFERING * (2 if is_novel else 1) and (is_novel or len(alike) < room)
        # Another cause may change the same lines' results, as two rows of one table do. So a few more stay.
        may_overflow = len(alike) < 8 * _MOST_ALIKE and self._kept < _MOST_DIFFERING
        if has_room or always or (may_overflow and self._random.random() < 0.05):
            alike.append(one)
            self._kept += 1
        if changed := [target for target in one.targets if self.hunks[target]]:
            self._found |= self.hunks[min(changed, key=self.ran.__getitem__)]
        return is_novel


def _was_promised(call: Call, old: Output, found: Difference) -> bool:
    """Whether callers may rely on what the old version gave for a mutant.

    They may not if Python raised inside the package, and either a type was wrong or only the message differs.
    """
    is_mistyped = call.is_odd or old.views[RESULT].startswith(_MISTYPED)
    return old.blame != SLIPPED or not (is_mistyped or found.sort is Sort.MESSAGE)


def _is_fit_to_mutate(call: Call, old: Output, new: Output) -> bool:
    # Steps that share no object would drift apart as mutants, and blur which lines matter.
    is_loose = "\n" in call.code and " = " not in call.code
    return not (is_loose or new.left_out or old.seconds > QUICK.seconds / 4)
