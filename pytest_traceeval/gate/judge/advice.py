"""Corrects each remedy that recommends an approval which would be refused."""

from collections.abc import Sequence
from dataclasses import replace

from ...findings import UNUSED, Finding
from ...values.text.one_line import command_line
from ..state import OpenSuite

_UPDATE = "pytest --snapshot-update"


def advised(opened: OpenSuite, findings: Sequence[Finding]) -> Sequence[Finding]:
    """Return the findings with the advice that this session's flags allow.

    The command keeps the scope, since without it an update would take a leak too.
    """
    options = opened.options
    if options.subject is not None:
        return refused(findings, "only the suite's own subject is approved. Run without --traceeval-subject.")
    if opened.repeat < opened.suite.repeat:
        return refused(findings, "it was called too few times. Run without --traceeval-repeat.")
    flags = [f"--traceeval-scope={value}" for value in options.scope]
    flags += [] if options.against is None else [f"--traceeval-against={options.against}"]
    return reworded(findings, _UPDATE, f"{_UPDATE} {command_line(flags)}") if flags else findings


def advises(finding: Finding) -> bool:
    """Whether the finding tells its reader to approve."""
    is_approvable = finding.traits.approvable or finding.name == UNUSED
    return finding.fails and is_approvable and _UPDATE in finding.remedy


def refused(findings: Sequence[Finding], why: str) -> list[Finding]:
    """Return the findings with `why` in place of any advice to approve. The rest of a remedy still holds."""

    def without(remedy: str) -> str:
        lines = remedy.split("\n")
        return "\n".join(f"It cannot be approved yet: {why}" if _UPDATE in line else line for line in lines)

    return [replace(f, remedy=without(f.remedy)) if advises(f) else f for f in findings]


def reworded(findings: Sequence[Finding], old: str, new: str) -> list[Finding]:
    """Return the findings with `old` replaced by `new` in any advice to approve."""
    return [replace(f, remedy=f.remedy.replace(old, new)) if advises(f) else f for f in findings]
