"""What one exploration has learnt so far."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...findings import LEAK
from ...values.text.one_line import count
from ..inputs.candidate import Candidate, Reductions
from .causes import Causes
from .examination import Examination
from .examiner import Examiner

_MOST_OF_A_NAME = 10


@dataclass
class Counts:
    """How many distinct inputs were generated, and what became of them. Shrinking does not count."""

    tried: int = 0
    usable: int = 0
    outside: int = 0
    compared: int = 0
    """The usable inputs on which the two subjects were compared."""
    answered: int = 0
    """The usable inputs to which the other subject gave a usable answer."""
    gaps: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def add(self, examined: Examination) -> None:
        """Count one more input."""
        self.tried += 1
        if examined.usable:
            self.usable += 1
            self.outside += examined.outside
            self.answered += examined.reference is not None
            self.compared += examined.reference is not None and examined.bound is not None
        if examined.gap:
            self.gaps[examined.gap.cause] += 1
            self.examples.setdefault(examined.gap.cause, examined.gap.example)


@dataclass(eq=False)
class Find:
    """One cause of a finding, with the smallest input that is known to show it."""

    name: str
    examined: Examination
    """The result of the smallest input so far."""
    shrunk: bool = False
    """Whether shrinking ran to its end."""
    earlier: Sequence["Find"] = ()
    """The earlier finds with the same name and mark, whose causes do not explain this one."""
    places: Sequence[str] = ()
    """The lines that cause it, where they are known."""


class SearchState:
    """The finds and counts of one exploration. It remembers each input, so none is tried twice."""

    def __init__(self, examiner: Examiner, progress: Callable[[str], None] = lambda _: None) -> None:
        self.examiner = examiner
        self.counts = Counts()
        self.finds: list[Find] = []
        self.causes = Causes(examiner)
        self.calls = 0
        self._progress = progress
        # No input is judged twice, so hypothesis sees a steady test even where the subject is not steady.
        self._generated: dict[str, list[Find]] = {}
        self._steps: dict[tuple[Find, str], bool] = {}

    def has_tried(self, candidate: Candidate) -> bool:
        """Whether this input has been generated before."""
        return candidate.identity in self._generated

    def finds_of(self, candidate: Candidate) -> list[Find]:
        """Try a generated input, and return the finds that it is an example of."""
        identity = candidate.identity
        if identity not in self._generated:
            examined = self._examine(candidate, self.examiner.runner.opened.repeat)
            self.counts.add(examined)
            self._generated[identity] = [
                find for name in examined.marks for find in self._add_find(name, examined)
            ]
            self._progress(f"{count(self.counts.tried, 'input')} tried, {count(len(self.finds), 'find')}")
        return self._generated[identity]

    def _add_find(self, name: str, examined: Examination) -> list[Find]:
        """Add a find if an input's fault has a new cause. Return the find that it belongs to, if known."""
        named = [find for find in self.finds if find.name == name]
        alike = [find for find in named if find.examined.marks[name] == examined.marks[name]]
        if len(named) >= _MOST_OF_A_NAME or self._is_explained(alike, examined):
            return alike if len(alike) == 1 else []
        self.finds.append(Find(name, examined, earlier=alike))
        return self.finds[-1:]

    def _is_explained(self, finds: Sequence[Find], examined: Examination) -> bool:
        """Whether these finds already cover an input's fault.

        Only leaks with one mark can differ in cause.
        """
        if not finds or finds[0].name != LEAK:
            return bool(finds)
        return self.causes.account_for([find.examined for find in finds], examined)

    def accept(self, find: Find, candidate: Candidate) -> None:
        """Note that a generated input has the find's fault, so that shrinking does not ask again."""
        self._steps[find, candidate.identity] = True

    def shows(self, find: Find, candidate: Candidate) -> bool:
        """Whether the candidate has the find's fault. If it is also smaller, it becomes the find."""
        step = find, candidate.identity
        if step not in self._steps:
            repeat = self.examiner.runner.opened.repeat
            # Most steps lose the fault, and one call is enough to see that.
            repeats = (repeat,) if find.name == "nondeterminism" else sorted({1, repeat})
            self._steps[step] = False
            for times in repeats:
                examined = self._examine(candidate, times)
                if (find.name, find.examined.marks[find.name]) not in examined.marks.items():
                    break
                if self._is_explained(find.earlier, examined):
                    break
            else:
                self._steps[step] = True
                if candidate.size < find.examined.candidate.size:
                    find.examined = examined
                known = {one.name for one in self.finds}
                self.finds += [Find(name, examined) for name in examined.marks if name not in known]
            self._progress(f"shrinking {find.name}: {count(find.examined.candidate.size[0], 'character')}")
        return self._steps[step]

    def reduce(
        self,
        find: Find,
        reductions: Reductions,
        deadline: float,
        is_fair: Callable[[Candidate], bool] = lambda _: True,
    ) -> None:
        """Shrink a find by `reductions` that keep its fault and pass `is_fair`, until there is none."""
        passed = 0
        while True:
            current = find.examined.candidate
            # Reductions before the last successful one will most likely fail again, so they wait a round.
            for index, smaller in enumerate(islice(reductions(current), passed, None), passed):
                if time.monotonic() >= deadline:
                    return
                if smaller.size < current.size and is_fair(smaller):
                    self.shows(find, smaller)
                if find.examined.candidate is not current:
                    passed = index
                    break
            else:
                if not passed:
                    find.shrunk = True
                    return
                passed = 0

    def _examine(self, candidate: Candidate, repeat: int) -> Examination:
        examined = self.examiner.examine(candidate, repeat)
        self.calls += sum(map(len, examined.called.calls.processes)) if examined.called else 0
        return examined
