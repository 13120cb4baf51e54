"""A suite and its kind. They share a file because each refers to the other."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ..findings import Finding
from ..subjects.python.importing import ImportPath
from ..subjects.spec import SubjectSpec
from ..values.canonical import Json
from ..values.cleaning.scrub import Rule
from ..values.limits import Limits
from .case import Case, Settle
from .picture import Picture
from .project import Project
from .settings.tables import Declaration, Explained, Exploration, Noise, Parse, Scope


@dataclass(frozen=True, eq=False)
class Suite:
    """The settings of one `traceeval.toml`.

    It is hashed by identity, so a kind can keep what it has read in a `functools.cache`.
    """

    name: str
    path: Path
    """Its settings file."""
    project: Project
    kind: "Kind"
    root: Path
    imports: ImportPath
    """`imports.load("module:name")` finds the user's code as a subject's is found."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The values of the kind's own keys, as the kind's `settings` parsed them. Unset keys are absent."""
    files: tuple[str, ...] | None = None
    fields: Mapping[str, str | tuple[str, ...]] | None = None
    subjects: Mapping[str, SubjectSpec] = field(default_factory=dict)
    subject: str | None = None
    repeat: int = 10
    timeout: float = 60
    ignore: tuple[str, ...] = ()
    scrub: tuple[Rule, ...] = ()
    errors: str = "fail"
    store: str = "json"
    limits: Limits = field(default_factory=Limits)
    tolerance: Noise = 0
    noise: Noise = 0
    preserve: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    scope: Scope | None = None
    explained: tuple[Explained, ...] = ()
    snapshot: bool | None = None
    settle: Settle | None = None
    variants: tuple[str, ...] = ()
    order_check: bool = False
    strategy: str | None = None
    schema: str | Mapping[str, Json] | None = None
    """A path from the suite's folder, or the schema itself."""
    explore: Exploration | None = None
    declaration: Declaration = field(default_factory=Declaration)
    written: Mapping[str, Json] = field(default_factory=dict)
    """The settings as the file gives them."""
    golden: str | None = None
    """The template that names each case's golden file. Without one, approved outputs are in the store."""
    called: str | None = None
    """The subject that this session calls in place of `subject`, if any."""
    unordered: tuple[str, ...] = ()
    pattern: str | None = None
    """The regular expression that cuts each of `files` into cases."""
    between: str | None = None
    parse: tuple[Parse, ...] = ()
    marks_sets: ClassVar[bool] = False
    """Whether outputs are converted from Python values, so that a set is written as `{"<set>": [...]}`."""
    takes_root: ClassVar[bool] = True
    """Whether `--traceeval-root` can stand in for its root."""

    @property
    def pytest_paths(self) -> tuple[str, ...]:
        """The path arguments with which pytest, started in the rootdir, runs this suite and little else."""
        return (self.project.show(self.folder),)

    @property
    def own_folders(self) -> set[Path]:
        """The folders that a sparse checkout must have in full, since the suite may need any file in them."""
        return {self.folder} if self.root in self.folder.parents else {self.folder, self.root}

    @property
    def old_names(self) -> list[str]:
        """The other names under which the project has a store for it."""
        stores = self.project.stores.get(self.project.show(self.folder), ())
        return [name for name in stores if name != self.name]

    def is_stored_by(self, rootdir: Path, owner: str) -> bool:
        """Whether a store of this name in another `rootdir`, made for the folder `owner`, is its own."""
        return rootdir / owner == self.folder

    @property
    def runs_code(self) -> bool:
        """Whether its outputs come from running the project, and not from recorded files or from its kind."""
        return bool(self.subject and not self.subjects[self.subject].outputs)

    @cached_property
    def folder(self) -> Path:
        """The folder that holds its settings."""
        return self.path.parent

    @cached_property
    def kind_state(self) -> dict[str, Any]:
        """A cache for this suite: what a built-in kind has read, and the user's parsers and extensions."""
        return {}

    @cached_property
    def input_form(self) -> str:
        """The `input` of `[fields]` if it is "$", "$text", "$file" or "$dir", and otherwise ""."""
        given = "$text" if self.pattern else (self.fields or {}).get("input")
        return given if isinstance(given, str) and given in ("$", "$text", "$file", "$dir") else ""

    @cached_property
    def io(self) -> str:
        """The `io` of the suite's own subject, which decides the shape of approved outputs."""
        spec = self.subjects.get(self.subject or "")
        return spec.io if spec else "json"

    @cached_property
    def shown(self) -> str:
        """The path of its settings, as messages give it."""
        return self.project.show(self.path)


class PytestSuite(Suite):
    """The suite of a project's ordinary tests. They lie anywhere in the rootdir, and need no settings."""

    marks_sets = True
    runs_code = True
    takes_root = False
    pytest_paths = ()

    @property
    def own_folders(self) -> set[Path]:
        """None, since its tests share their folders with the rest of the project."""
        return set()

    @property
    def old_names(self) -> list[str]:
        """None, since its name is fixed."""
        return []

    def is_stored_by(self, rootdir: Path, owner: str) -> bool:
        """Any store of tests counts, unless it lies above our rootdir and is for another folder."""
        return rootdir not in self.project.rootdir.parents or super().is_stored_by(rootdir, owner)


@dataclass(frozen=True)
class Metric:
    """A number that a kind measures of an output."""

    value: float
    places: Sequence[Json] = ()
    """What was counted, for the JSON report."""


@dataclass(frozen=True)
class Control:
    """What a stored run holds for the current case's input."""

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
    own: "Evidence | None" = None
    """Set for the output of an extra call, which has no baseline or controls: the case's main evidence."""
    source: str = ""
    """The extra call that gave the output: "repeat", "settle", "variant", or the name of a kind's variant."""


@dataclass(frozen=True)
class Variant:
    """A change to an input that should not matter."""

    inputs: Callable[[Suite, Case], Iterable[tuple[str, Json]]]
    """Each changed input, with a label."""
    compare: Callable[[Evidence, Evidence, str], Iterable[Finding]] | None = None
    """Given the case's evidence, the variant's and the label. By default the outputs must be the same."""


@dataclass(frozen=True)
class Kind:
    """What a suite knows of its domain. Every part is optional.

    A module, or any object with some of these attributes, serves as well. A part raises `Rejected` to end a
    case with a finding. Any other exception is `kind-error`.
    """

    settings: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Its own keys of `traceeval.toml`, each with a parser that raises ValueError with the cause."""
    case_fields: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Its own fields of a case, likewise. The results are in `Case.extra`."""
    is_input: Callable[[Json], bool] | None = None
    """Whether a case file's whole value is a bare input."""
    read_cases: Callable[[Suite], Iterable[Case]] | None = None
    """Returns the cases, in place of case files. Keys must be unique."""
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
    readers: Mapping[str, Callable[[Suite, str], Json]] = field(default_factory=dict)
    """For an extension such as ".dot", turns a case file's text into one bare input, or raises ValueError."""
