"""Whether one case's output may become its approved output."""

from collections.abc import Sequence
from dataclasses import replace

from ..checks.xfail import covers
from ..findings import APPROVABLE, Finding
from ..suites.case import Xfail
from .options import Options
from .result import Proposal

# With one of these, the first call's output is not the subject's answer in any useful sense.
_UNRELIABLE = frozenset({"nondeterminism", "subject-crash", "subject-timeout"})


def is_eligible(proposal: Proposal, findings: Sequence[Finding], xfail: Xfail | None) -> bool:
    """An xfail may record a first output, known faults and all, but never replaces one."""
    if xfail and not proposal.first:
        return False
    others = [finding for finding in findings if finding.fails and finding.name not in APPROVABLE]
    return all(covers(xfail, finding) and finding.name not in _UNRELIABLE for finding in others)


def is_wanted(proposal: Proposal, options: Options) -> bool:
    """Whether this session's update takes it."""
    return options.update == "all" or (options.update == "new" and proposal.first and proposal.before is None)


def as_approved(findings: Sequence[Finding]) -> list[Finding]:
    return [finding.as_note() if finding.name in APPROVABLE else finding for finding in findings]


def as_withheld(findings: Sequence[Finding]) -> list[Finding]:
    remedy = "It cannot be approved while the case has another failing finding, or an xfail."
    return [replace(f, remedy=remedy) if f.fails and f.name in APPROVABLE else f for f in findings]
