"""A suite: the settings of one `traceeval.toml`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..subjects.importing import ImportPath
from ..subjects.spec import SubjectSpec
from ..values.canonical import Json
from ..values.limits import Limits
from ..values.scrub import Rule
from .case import Settle

if TYPE_CHECKING:
    from .kind import Kind

APPROVED = "approved"


@dataclass(frozen=True)
class Project:
    """What a suite takes from pytest's own configuration."""

    rootdir: Path
    snapshots: Path
    pythonpath: tuple[Path, ...] = ()
    cache: Path | None = None

    def show(self, path: Path) -> str:
        """`path` as messages and stored files give it: from the rootdir, with forward slashes."""
        return _relative(path, self.rootdir)


@lru_cache(maxsize=256)
def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


@dataclass(frozen=True)
class Explained:
    case: str
    output: str
    cause: str


@dataclass(frozen=True)
class Scope:
    against: str = APPROVED
    cases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    new_fields: tuple[str, ...] = ()
    explained: tuple[Explained, ...] = ()
    from_flags: bool = False


@dataclass(frozen=True)
class Condition:
    """It holds when every case that its globs match has run and passed."""

    name: str
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Declaration:
    candidate: str | None = None
    policy: str = ""
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Exploration:
    seed: int = 0
    examples: int = 100
    seconds: float | None = None
    against_subject: str | None = None


@dataclass(frozen=True, eq=False)
class Suite:
    """Hashed by identity, so a kind can keep what it has read in a `functools.cache`."""

    name: str
    path: Path
    """Of its `traceeval.toml`."""
    project: Project
    kind: "Kind"
    root: Path
    imports: ImportPath
    """`imports.load("module:name")` finds the user's code as a subject's is found."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of the kind's own keys that are set, as its `settings` parsed them."""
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
    tolerance: float = 0
    noise: float = 0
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

    @cached_property
    def folder(self) -> Path:
        return self.path.parent

    @cached_property
    def shown(self) -> str:
        return self.project.show(self.path)
