"""What one exploration has learnt: each input's verdict, the smallest find of each name, and the counts."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from ..values.text import count
from .probe import Probe
from .specimen import Specimen
from .verdict import Verdict

Reductions: TypeAlias = Callable[[Specimen], Iterable[Specimen]]


@dataclass
class Tally:
    """Of the distinct inputs that were generated. The steps of shrinking do not count."""

    tried: int = 0
    usable: int = 0
    outside: int = 0
    compared: int = 0
    """The usable ones on which the two subjects were held to each other."""
    answered: int = 0
    """The usable ones to which the other subject gave an answer to go by."""
    gaps: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def add(self, verdict: Verdict) -> None:
        self.tried += 1
        if verdict.usable:
            self.usable += 1
            self.outside += verdict.outside
            self.answered += verdict.reference is not None
            self.compared += verdict.reference is not None and verdict.bound is not None
        if verdict.gap:
            self.gaps[verdict.gap.cause] += 1
            self.examples.setdefault(verdict.gap.cause, verdict.gap.example)


@dataclass
class Find:
    name: str
    verdict: Verdict
    """Of the smallest input so far."""
    shrunk: bool = False
    """Whether shrinking ran to its end."""


class Hunt:
    def __init__(self, probe: Probe, progress: Callable[[str], None] = lambda _: None) -> None:
        self.probe = probe
        self.tally = Tally()
        self.finds: dict[str, Find] = {}
        self.calls = 0
        self._progress = progress
        # No input is judged twice, so hypothesis sees a steady test even where the subject is not steady.
        self._generated: dict[str, Mapping[str, Hashable]] = {}
        self._steps: dict[tuple[str, str], bool] = {}

    def has_tried(self, specimen: Specimen) -> bool:
        return specimen.identity in self._generated

    def names_of(self, specimen: Specimen) -> Iterable[str]:
        """Try a generated input, and give the names of the finds that it is an example of."""
        identity = specimen.identity
        if identity not in self._generated:
            verdict = self._examine(specimen, self.probe.gate.repeat)
            self.tally.add(verdict)
            self._generated[identity] = verdict.marks
            for name in verdict.marks:
                self.finds.setdefault(name, Find(name, verdict))
            self._progress(f"{count(self.tally.tried, 'input')} tried, {count(len(self.finds), 'find')}")
        marks = self._generated[identity]
        return [name for name, mark in marks.items() if mark == self.finds[name].verdict.marks[name]]

    def accept(self, find: Find, specimen: Specimen) -> None:
        """Note that a generated input has the find's fault, so that shrinking does not ask again."""
        self._steps[find.name, specimen.identity] = True

    def shows(self, find: Find, specimen: Specimen) -> bool:
        """Whether the specimen has the find's fault. If it is also smaller, it becomes the find."""
        step = find.name, specimen.identity
        if step not in self._steps:
            repeat = self.probe.gate.repeat
            # Most steps lose the fault, and one call is enough to see that.
            repeats = (repeat,) if find.name == "nondeterminism" else sorted({1, repeat})
            self._steps[step] = False
            for times in repeats:
                verdict = self._examine(specimen, times)
                if (find.name, find.verdict.marks[find.name]) not in verdict.marks.items():
                    break
            else:
                self._steps[step] = True
                if specimen.size < find.verdict.specimen.size:
                    find.verdict = verdict
                for name in verdict.marks:
                    self.finds.setdefault(name, Find(name, verdict))
            self._progress(f"shrinking {find.name}: {count(find.verdict.specimen.size[0], 'character')}")
        return self._steps[step]

    def reduce(
        self,
        find: Find,
        reductions: Reductions,
        deadline: float,
        is_fair: Callable[[Specimen], bool] = lambda _: True,
    ) -> None:
        """Take smaller inputs that have the fault and are fair, until there is none."""
        passed = 0
        while True:
            current = find.verdict.specimen
            # Those that failed before the last success will most likely fail again, so they wait a round.
            for index, smaller in enumerate(islice(reductions(current), passed, None), passed):
                if time.monotonic() >= deadline:
                    return
                if smaller.size < current.size and is_fair(smaller):
                    self.shows(find, smaller)
                if find.verdict.specimen is not current:
                    passed = index
                    break
            else:
                if not passed:
                    find.shrunk = True
                    return
                passed = 0

    def _examine(self, specimen: Specimen, repeat: int) -> Verdict:
        verdict = self.probe.examine(specimen, repeat)
        self.calls += sum(map(len, verdict.trial.calls.processes)) if verdict.trial else 0
        return verdict
