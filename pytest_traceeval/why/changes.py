"""Which cases changed, which of those leak, and what undoing some hunks does to a case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..checks.bound import Bound
from ..checks.leakage import check_leakage, forbidden
from ..findings import Rejected
from ..gate.judge.called_case import CalledCase
from ..gate.judge.live import changes
from ..gate.state import OpenSuite
from ..runs.stored import Stored
from ..suites.case import Case
from ..values.canonical import Json, same
from ..values.diff.differences import diff
from ..versions.outputs import Outputs
from .search import Effect, Lines


@dataclass(frozen=True)
class Reply:
    """What one version gave for one case."""

    stored: Stored
    ending: tuple[object, ...] = ()
    """How the call ended: enough to tell one failure from another. It is empty for plain success."""
    is_stable: bool = True


def reply_of(called: CalledCase) -> Reply:
    """Return what the calls of one case gave."""
    answer, stored = called.answer, called.stored(raw=False)
    ending: tuple[object, ...] = ()
    if answer.status != "output":
        ending = (answer.status, answer.classes, *answer.stderr.strip().splitlines()[-1:])
    elif isinstance(answer.output, dict) and answer.output.get("exit"):
        ending = ("exit", answer.output["exit"])
    return Reply(stored, ending, all(finding.name != "nondeterminism" for finding in called.findings))


def call(opened: OpenSuite, case: Case, outputs: Outputs | Rejected, repeat: int = 1) -> Reply:
    """Return a version's reply to a case. If the version could not be built, `outputs` is that error."""
    if isinstance(outputs, Outputs):
        try:
            return reply_of(CalledCase(opened, case, outputs, repeat))
        except Rejected as rejected:
            outputs = rejected
    name = outputs.finding.name
    return Reply(Stored(case.key, case.input_hash, None, name), (name,))


def differ(opened: OpenSuite, one: Stored, other: Stored) -> bool:
    """Whether two outputs differ by more than the suite's `noise`."""
    return any(finding.fails for finding in changes("", one, other, opened.suite.noise))


def is_same_reply(opened: OpenSuite, one: Reply, other: Reply) -> bool:
    """Whether two replies have the same output, or else the same sort of failure."""
    return one.ending == other.ending and not differ(opened, one.stored, other.stored)


@dataclass(eq=False)
class DifferingCase:
    """A case whose output differs between the commit and the working tree, or may."""

    opened: OpenSuite
    case: Case
    old: Reply
    today: Reply
    unexplained: str = ""
    """Why it has no cause, if it has none."""
    causes: dict[bool, Lines] = field(default_factory=dict)
    """The lines behind its leak, under True, and those behind its change in scope, under False."""

    @cached_property
    def leaks(self) -> bool:
        """Whether the scope or `preserve` forbids some of the change."""
        return self.is_leak(self.today.stored) and not self.is_leak(self.old.stored)

    @cached_property
    def is_mixed(self) -> bool:
        """Whether it leaks, and also changes in a part that the scope allows."""
        return self.leaks and bool(self._allowed(self.today.stored))

    def is_leak(self, stored: Stored) -> bool:
        """Whether the gate would call this output of the case a leak."""
        rules, noise = self.opened.rules, self.opened.suite.noise
        held = list(rules.preserving(self.case))
        if self._bound:
            held.append((self._bound, self.old.stored))
        return any(found.fails for bound, kept in held for found in check_leakage(bound, kept, stored, noise))

    def is_mended(self, reply: Reply) -> bool:
        """Whether a reply has no leak, and all of today's change that is in scope."""
        if not self.leaks:
            return is_same_reply(self.opened, self.today, reply)
        kept = same(self._allowed(reply.stored), self._allowed(self.today.stored))
        return kept and not self.is_leak(reply.stored)

    def paths(self, leaks: bool) -> Sequence[str]:
        """Return the paths that leak, or else those that change in scope."""
        if self.old.stored.failure or self.today.stored.failure:
            return ()
        before, after = self.old.stored.output, self.today.stored.output
        if not self.is_mixed or self._bound is None:
            return [difference.path for difference in diff(before, after)]
        if leaks:
            return [difference.path for difference in forbidden(before, after, self._bound)]
        return [path for path, _ in self._allowed(self.today.stored)]

    @cached_property
    def _bound(self) -> Bound | None:
        return self.opened.rules.bound(self.case, "")

    def _allowed(self, stored: Stored) -> list[Json]:
        """The path and new value of each difference that the scope allows, in whole or in part."""
        bound, before = self._bound, self.old.stored.output
        if (
            bound is None
            or not (bound.in_scope or bound.new_fields)
            or stored.failure
            or self.old.stored.failure
        ):
            return []
        refused = [(one.path, one.before, one.after) for one in forbidden(before, stored.output, bound)]
        allowed = [
            one for one in diff(before, stored.output) if (one.path, one.before, one.after) not in refused
        ]
        # A text may hold both an allowed edit and a leak, so only its path is compared.
        return [[one.path, None if bound.edits else one.after] for one in allowed]


@dataclass(frozen=True)
class Goal:
    """What undoing hunks should do to a changed case: give its old output back, or only end its leak."""

    change: DifferingCase
    only_the_leak: bool = False

    def effect(self, reply: Reply) -> Effect:
        """Return what a trial's reply means for this goal."""
        change = self.change
        if reply.ending and reply.ending not in (change.old.ending, change.today.ending):
            return Effect.BROKEN
        if self.only_the_leak:
            return Effect.MISSED if change.is_leak(reply.stored) else Effect.REACHED
        return Effect.REACHED if is_same_reply(change.opened, change.old, reply) else Effect.MISSED
