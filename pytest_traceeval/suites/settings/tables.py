"""The parsed tables of a suite's settings."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

APPROVED = "approved"
CODE = "code:"
SUBJECT = "subject:"


def is_live(baseline: str | None) -> bool:
    """Whether a baseline's name asks for another version of the subject, and not for stored outputs."""
    return baseline is not None and baseline.startswith((CODE, SUBJECT))


class Parse(NamedTuple):
    """One table of `parse`: a format or a "module:function", and the parts of an output that it reads."""

    format: str
    path: str = "$"

    def __str__(self) -> str:
        return f"{self.path} as {self.format}"


class Margin(NamedTuple):
    """One table of `noise` or `tolerance`, for the numbers at or within `path`. The wider bound applies."""

    path: str = "$"
    absolute: float = 0
    relative: float = 0
    """A fraction of the larger of the two numbers."""


Noise: TypeAlias = float | tuple[Margin, ...]


@dataclass(frozen=True)
class Explained:
    """One output outside the scope that is accepted, for a stated cause."""

    case: str
    output: str
    cause: str


@dataclass(frozen=True)
class Scope:
    """The cases, and the parts of their outputs, that the current change may alter."""

    against: str = APPROVED
    cases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    new_fields: tuple[str, ...] = ()
    explained: tuple[Explained, ...] = ()
    from_flags: bool = False
    inputs: tuple[str, ...] = ()
    """Regular expressions."""
    edits: tuple[str, ...] = ()
    """Each is `OLD=>NEW`."""


@dataclass(frozen=True)
class Condition:
    """A named condition of a declaration. It holds when every case that its globs match has passed."""

    name: str
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Declaration:
    """The `[declaration]` table: the candidate, and what it must meet."""

    candidate: str | None = None
    policy: str = ""
    comparisons: int | None = None
    """How many runs may be frozen under one declaration."""
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Exploration:
    """The `[explore]` table: the seed and limits of the search for failing inputs."""

    seed: int = 0
    examples: int = 100
    seconds: float | None = None
    against_subject: str | None = None
