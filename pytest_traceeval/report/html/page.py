"""What a page shows, as plain data. The package `gather` fills it in, and `render` writes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...findings import Finding
from ...gate.declaration.verdict import Viability
from ...suites.picture import Shape
from ...suites.settings.tables import Noise
from ...values.canonical import Json
from ...values.diff.differences import Difference
from ..groups import Group

Standing = Literal["passes", "fails", "unproven"]


@dataclass(frozen=True)
class Side:
    """One output of a case, with what the suite's kind measured and drew of it."""

    name: str
    output: Json
    metrics: Mapping[str, float] = field(default_factory=dict)
    text: str = ""
    """The picture as text."""
    shapes: Sequence[Shape] | None = None
    trouble: str = ""
    """Why the picture could not be drawn."""


@dataclass(frozen=True)
class Outputs:
    """A case's input and outputs, which may be large and so are read on demand."""

    sides: Sequence[Side]
    """The outputs to compare, with the one under review last."""
    input: Json = None
    input_title: str = ""
    """Empty where the input is not known."""
    noise: Noise = 0
    """How far a pixel's channel may move without being marked as changed."""
    beyond_edits: Mapping[str, Sequence[Difference]] = field(default_factory=dict)
    """Under an `edit:` scope, what still differs from the side of this name once its edits are made."""
    further: Sequence[Side] = ()
    """The other outputs that findings are about, such as a variant's. Each is named by its label."""


@dataclass(frozen=True, slots=True)
class Card:
    """One line of the page's list: a case, or a suite's own findings."""

    suite: str
    key: str | None
    """None for the suite's own findings."""
    outcome: str
    findings: Sequence[Finding] = ()
    tags: Sequence[str] = ()
    place: str = ""
    """The case's file and line."""
    gist: str = ""
    """What the list says of a case that has no finding."""
    reason: str = ""
    """Why the case was skipped, or is expected to fail."""
    printed: str = ""
    metrics: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """The metrics of each run, with the one under review last."""
    command: str = ""
    """The command line that runs the case again."""
    approval: str | None = None
    """The argument of `traceeval review` that approves this output. None where it cannot be approved."""
    needs_reason: bool = True
    outputs: Callable[[], Outputs] | None = None
    """Called once, and only if the page has room, so that one case's outputs are in memory at a time."""


@dataclass(frozen=True)
class ShownCause:
    """Lines of the subject that change some cases, as undoing them has shown."""

    place: str
    """Such as "prices.py:14"."""
    summary: str
    """Such as "leaks into 212 cases"."""
    patch: str
    """The hunks, as a unified diff."""
    cases: Sequence[tuple[str, str]]
    """The suite and key of each case that it changes."""
    leaks: bool


@dataclass(frozen=True)
class SuiteOverview:
    """What the overview says of one suite."""

    name: str
    scopes: Sequence[str] = ()
    writes: Sequence[tuple[bool, str]] = ()
    """For each update or freeze: whether it was refused, and its message."""
    lines: Sequence[str] = ()
    declared: Viability | None = None
    """None where the suite has no declaration."""
    obstacle: str = ""
    """Why none of the suite's cases can be approved yet."""


@dataclass(frozen=True)
class Page:
    """Everything on one page."""

    standing: Standing
    verdict: str
    tally: str
    cards: Sequence[Card]
    groups: Sequence[Group] = ()
    causes: Sequence[ShownCause] = ()
    suites: Sequence[SuiteOverview] = ()
    notes: Sequence[str] = ()
    """What the reader must know first, such as why no case ran."""
    next_steps: Sequence[str] = ()
    review_command: str = "traceeval review"
    """The start of the command that approves the ticked cases."""
