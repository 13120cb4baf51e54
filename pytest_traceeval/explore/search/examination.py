"""The result of trying one input."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...checks.bound import Bound
from ...findings import Finding
from ...gate.judge.called_case import CalledCase
from ..inputs.candidate import Candidate


class Gap(NamedTuple):
    """Why an input was of no use, or could not be compared."""

    cause: str
    """Words that follow a count of inputs, as in "3 refused by old"."""
    example: str


@dataclass(frozen=True)
class Examination:
    """The findings for one input, and the answers that they rest on."""

    candidate: Candidate
    findings: tuple[Finding, ...] = ()
    """The findings that fail."""
    marks: Mapping[str, Hashable] = field(default_factory=dict)
    """For each finding's name, what a smaller input must share to count as the same fault."""
    usable: bool = False
    outside: bool = False
    """Whether it lies outside the scope."""
    gap: Gap | None = None
    called: CalledCase | None = None
    reference: CalledCase | None = None
    """The other subject's calls, if they gave a deterministic output or refusal."""
    bound: Bound | None = None
    """How far the two may differ. None if they may differ in any way."""
