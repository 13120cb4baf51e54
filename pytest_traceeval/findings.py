"""A finding, and the one table of what each name means to the gate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

LEAK = "scope-leakage"
UNUSED = "unused-snapshot"
APPROVE = 'pytest --snapshot-update --traceeval-reason "why"'
NEVER = "--snapshot-update will not accept this."
TO_EXPLAIN = "To accept this one output for a known cause, add:"
"""In a leak's remedy, the line before the block to paste."""
WEAKENED = "checks-weakened"


class Traits(NamedTuple):
    """How the gate treats the findings of one name. The defaults are those of a kind's findings."""

    fails: bool = True
    """False for a name that is only ever a note."""
    excusable: bool = True
    """Whether an xfail may cover it."""
    approvable: bool = False
    """Whether approving the case's output resolves it."""
    blocks_update: bool = False
    """Whether one case that has it keeps the whole suite from being updated."""
    spoils_output: bool = False
    """Whether it makes the first call's output unreliable, even under an xfail."""
    skips_comparison: bool = False
    """Whether a case that has it was compared with nothing, which the ledger then records."""
    stops_suite: bool = False
    """Whether all the suite's cases share it. It is then shown once, and no run is frozen."""
    shown_whole: bool = False
    """Whether its details are never cut short, because their last lines matter most."""


_FAILS = Traits()
_NOTE = Traits(fails=False)
_APPROVABLE = Traits(approvable=True)
_INEXCUSABLE = Traits(excusable=False)

TRAITS = {
    # Outputs
    "expected-mismatch": _FAILS,
    "missing-snapshot": _APPROVABLE,
    "unapproved-change": _APPROVABLE,
    "input-changed": _APPROVABLE,
    "merge-conflict": Traits(excusable=False, approvable=True),
    WEAKENED: _INEXCUSABLE,
    LEAK: Traits(excusable=False, blocks_update=True),
    "unexpected-pass": _FAILS,
    "numeric-noise": _NOTE,
    "case-retagged": _NOTE,
    "case-moved": _NOTE,
    "partly-compared": _NOTE,
    "new-case": _NOTE,
    # Stability
    "nondeterminism": Traits(spoils_output=True),
    "order-dependence": Traits(blocks_update=True),
    "unsettled": _FAILS,
    "variant-mismatch": _FAILS,
    "input-mutation": _NOTE,
    "stderr-unchecked": _NOTE,
    "machine-specific": _NOTE,
    # Calls
    "subject-error": Traits(shown_whole=True),
    "subject-crash": Traits(spoils_output=True),
    "subject-timeout": Traits(spoils_output=True),
    "unsupported": _FAILS,
    "invalid-output": _INEXCUSABLE,
    "build-failed": Traits(excusable=False, blocks_update=True, stops_suite=True, shown_whole=True),
    "case-aborted": _INEXCUSABLE,
    "kind-error": _INEXCUSABLE,
    # Files and suites
    "invalid-case": Traits(excusable=False, skips_comparison=True),
    "invalid-snapshot": Traits(excusable=False, skips_comparison=True),
    "empty-suite": _FAILS,
    UNUSED: _FAILS,
    "declaration-changed": _FAILS,
    "suite-not-run": _FAILS,
    "stale-scope": _NOTE,
    "settings-changed": _NOTE,
    "base-is-head": _NOTE,
    "approval-undone": _NOTE,
    "retired": _NOTE,
    "ignored-by-git": _FAILS,
    # Against another version of the subject
    "baseline-refused": Traits(excusable=False, shown_whole=True),
    "baseline-failed": _INEXCUSABLE,
    "baseline-unstable": _FAILS,
    "unexplained": _FAILS,
    # Between two runs
    "changed": _INEXCUSABLE,
    "added": _FAILS,
    "removed": _FAILS,
}


@dataclass(frozen=True)
class Finding:
    """A named result that fails a case or a suite, or is a note."""

    name: str
    message: str
    """One sentence. It ends in a colon where `details` follow."""
    details: tuple[str, ...] = ()
    """One line for each place concerned, most telling first. The terminal shows the first few."""
    remedy: str = ""
    """The command or the edit that comes next."""
    paths: tuple[str, ...] = ()
    """RFC 9535 paths into the output."""
    fails: bool = True
    edits: Sequence[Sequence[str]] = field(default=(), compare=False, repr=False)
    """Its differences as `values.diff.edits.Edit`s. Cases with similar edits are shown together."""
    known_as: tuple[str, ...] = ()
    """A stable name for each fault in it, if the first approval of a case may accept them as known."""
    further: Sequence[Any] = field(default=(), compare=False, repr=False)
    """For the page: the label, input and output of the extra call, such as a variant's, that it is about."""

    def as_note(self) -> "Finding":
        """Return the same finding as a note, which fails nothing and needs no remedy."""
        return replace(self, fails=False, remedy="")

    @property
    def traits(self) -> Traits:
        """How the gate treats this name. A kind's own may be excused, unless it starts with `invalid-`."""
        return TRAITS.get(self.name) or (_INEXCUSABLE if self.name.startswith("invalid-") else _FAILS)

    @property
    def excusable(self) -> bool:
        """Whether `xfail` may cover it."""
        return self.traits.excusable


def note(name: str, message: str, details: tuple[str, ...] = (), paths: tuple[str, ...] = ()) -> Finding:
    """Make a note, which is a finding that fails nothing. The name must be in TRAITS."""
    return Finding(name, message, details, paths=paths, fails=TRAITS[name].fails)


def has_leak(findings: Iterable[Finding]) -> bool:
    """Whether one of these is a leak that fails, and not only a note."""
    return any(finding.name == LEAK and finding.fails for finding in findings)


class Rejected(Exception):
    """Raised where a case or an output cannot be judged any further. Its finding is reported."""

    def __init__(self, finding: Finding, *also: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding
        self.also = also
        """Other findings about an output that a kind's `observe` rejects."""
