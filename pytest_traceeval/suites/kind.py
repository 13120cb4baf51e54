"""The interface of a kind: what a suite knows of its domain."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..findings import Finding
from ..values.canonical import Json
from .case import Case
from .picture import Picture
from .suite import Suite


@dataclass(frozen=True)
class Metric:
    value: float
    places: Sequence[Json] = ()
    """What was counted, for the JSON report."""


@dataclass(frozen=True)
class Control:
    """What a stored run holds for the very input of the case in hand."""

    run: str
    output: Json
    observed: Any = None
    metrics: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Evidence:
    """All that a kind's check may look at."""

    suite: Suite
    case: Case
    output: Json
    observed: Any = None
    """What the kind's `observe` made of the output."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    baseline: Control | None = None
    """From the scope's run, or else the approved one."""
    controls: Sequence[Control] = ()
    """From each frozen run."""


@dataclass(frozen=True)
class Variant:
    """A change to an input that should not matter."""

    inputs: Callable[[Suite, Case], Iterable[tuple[str, Json]]]
    """Each changed input, with a label."""
    compare: Callable[[Evidence, Evidence, str], Iterable[Finding]] | None = None
    """Given the case's evidence, the variant's and the label. By default the outputs must be the same."""


@dataclass(frozen=True)
class Kind:
    """Every part is optional. A module, or any object with some of these attributes, serves as well.

    A part raises `Rejected` to end a case with a finding. Any other exception is `kind-error`.
    """

    settings: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Its own keys of `traceeval.toml`, each with a parser that raises ValueError with the cause."""
    case_fields: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Its own fields of a case, likewise. The results are in `Case.extra`."""
    is_input: Callable[[Json], bool] | None = None
    """Whether a case file's whole value is a bare input."""
    read_cases: Callable[[Suite], Iterable[Case]] | None = None
    """Stands in for case files. Keys must be unique."""
    subjects: Mapping[str, Callable[[Mapping[str, Any]], Mapping[str, Any]]] = field(default_factory=dict)
    """Its own sorts of subject: a `[subjects.x]` table with this key is rewritten to a built-in sort."""
    output: Callable[[Suite, Case], Json] | None = None
    """The output of a case, for a kind whose suites have no subject."""
    check_input: Callable[[Suite, Case], Iterable[Finding]] | None = None
    """Runs first. After a failing finding the subject is not called."""
    observe: Callable[[Suite, Case, Json], Any] | None = None
    """Reads what the checks need: once for the output, and once for each stored output that differs."""
    metrics: Callable[[Any], Mapping[str, float | Metric]] | None = None
    """Numbers by name, from what `observe` returned, or else from the output."""
    checks: Sequence[Callable[[Evidence], Iterable[Finding]]] = ()
    suite_checks: Sequence[Callable[[Suite, Sequence[Case]], Iterable[Finding]]] = ()
    """Findings of the suite. The controller runs them once, with every case."""
    summary: Callable[[Suite, Sequence[Case]], Iterable[str]] | None = None
    """Lines for the closing summary."""
    snapshot: bool | None = None
    """The default of the suite's `snapshot` key."""
    scope_tests: Mapping[str, Callable[[Suite, Json], bool]] = field(default_factory=dict)
    """Tests of an input, for the scope's `when`."""
    variants: Mapping[str, Variant] = field(default_factory=dict)
    picture: Callable[[Evidence], Picture | None] | None = None
    strategy: Callable[[Suite], Any] | None = None
    """A hypothesis strategy of inputs, or None where it has none for this suite."""
    reductions: Callable[[Suite, Json], Iterable[Json] | None] | None = None
    """Valid inputs that are smaller than the one given, for reducing a failing case."""
