"""What came of one specimen."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..checks.leakage import Bound
from ..findings import Finding
from ..gate.trial import Trial
from .specimen import Specimen


class Gap(NamedTuple):
    """Why an input was of no use, or could not be compared."""

    cause: str
    """To follow a count of inputs."""
    example: str


@dataclass(frozen=True)
class Verdict:
    specimen: Specimen
    findings: tuple[Finding, ...] = ()
    """Those that fail."""
    marks: Mapping[str, Hashable] = field(default_factory=dict)
    """For each finding's name, what a smaller input must share to count as the same fault."""
    usable: bool = False
    outside: bool = False
    """Whether it lies outside the scope."""
    gap: Gap | None = None
    trial: Trial | None = None
    reference: Trial | None = None
    """The other subject's, where it gave a steady output or refusal."""
    bound: Bound | None = None
    """How far the two may differ. None if they may differ in any way."""
