"""Two outputs of one case, from two runs or two versions: how they differ, and their card on a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from ..checks.noise import sift
from ..findings import Finding
from ..report.groups import Group, Member, group
from ..report.html.page import Card, Outputs
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.suite import Suite
from ..values.diff.differences import diff
from ..values.diff.explain import explain
from ..values.text.one_line import brief
from .sides import outputs_of, place_of, shown_output


@dataclass(frozen=True)
class Pair:
    """One case's `old` output in the run named `before`, and its `new` one in `after`. One may be None."""

    suite: Suite
    key: str
    before: str
    old: Stored | None
    after: str
    new: Stored | None

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """A failing finding for each way in which the two differ, and notes on noise."""
        if self.old and self.new:
            return tuple(self._changes(self.old, self.new))
        if self.new:
            return (Finding("added", f"Only {self.after} holds it, with {_described(self.new)}"),)
        assert self.old
        return (Finding("removed", f"Only {self.before} holds it, with {_described(self.old)}"),)

    @property
    def differs(self) -> bool:
        """Whether the two differ by more than noise."""
        return any(finding.fails for finding in self.findings)

    def card(self, case: Case | None) -> Card:
        """Return the pair's card on the page. `case` is today's case, if it still exists."""
        return Card(
            self.suite.name,
            self.key,
            "differs" if self.differs else "same",
            self.findings,
            tags=case.tags if case else (),
            place=place_of(self.suite, case),
            outputs=partial(self._outputs, case) if self.findings else None,
        )

    def _changes(self, old: Stored, new: Stored) -> Iterator[Finding]:
        before, after = self.before, self.after
        if old.failure != new.failure:
            yield Finding("changed", f"{before} has {_described(old)}; {after} has {_described(new)}")
        elif not old.failure:
            was, now = old.facing(new).output, new.facing(old).output
            differences, notes = sift(diff(was, now), self.suite.noise, before, now)
            if differences:
                told = explain(differences)
                message = f"{after} differs from {before} {told.extent}:"
                yield Finding("changed", message, told.details, paths=told.paths, edits=told.edits)
            yield from notes
        if old.input_hash != new.input_hash:
            yield Finding("input-changed", "The two runs were made from different inputs.")
        if old.key != new.key:
            yield Finding("case-moved", f"It is {old.key} in {before}.")

    def _outputs(self, case: Case | None) -> Outputs:
        old, new = self.old, self.new
        if old and new:
            old, new = old.facing(new), new.facing(old)
        named = ((self.before, old), (self.after, new))
        shown = [shown_output(name, one, self.suite, case) for name, one in named if one and not one.failure]
        return outputs_of(self.suite, case, shown)


def groups_of(cards: Sequence[Card]) -> list[Group]:
    """Group the cases that have a failing finding."""
    members = (Member(card.suite, card.key or "", [f for f in card.findings if f.fails]) for card in cards)
    return group(member for member in members if member.findings)


def _described(stored: Stored) -> str:
    return stored.failure or f"the output {brief(stored.output)}"
