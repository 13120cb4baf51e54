"""Fits each remedy to the session: its flags, an approval that would be refused, and `traceeval why`."""

from collections.abc import Sequence
from dataclasses import replace

from ...findings import LEAK, UNUSED, Finding
from ...values.text.one_line import command_line
from ..state import OpenSuite

_UPDATE = "pytest --snapshot-update"
_CHANGES = ("unapproved-change", "changed")


def with_session_advice(opened: OpenSuite, findings: Sequence[Finding]) -> Sequence[Finding]:
    """Return the findings with their advice to approve fitted to this session's flags.

    The with_session_advice command repeats the scope, since an update without it would approve a leak too.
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


def with_next_step(opened: OpenSuite, findings: Sequence[Finding]) -> list[Finding]:
    """Add `traceeval why`, with this session's scope and commit, to the remedy of each changed output."""
    against = opened.baselines.against
    if not opened.can_call or opened.options.subject or (against.is_live and not against.commit):
        return list(findings)

    def with_step(finding: Finding) -> Finding:
        words = ["traceeval", "why", opened.suite.name]
        words += ["--since", against.commit[:12]] if against.commit else []
        words += [word for scope in opened.options.scope for word in ("--scope", scope)]
        step = f"To find the lines that cause it: {command_line(words)}"
        lines = finding.remedy.split("\n")
        # It cannot go last: a remedy ends with the command that approves, or with a block to paste.
        lines.insert(1 if finding.name == LEAK else 0, step)
        return replace(finding, remedy="\n".join(lines))

    return [with_step(one) if _is_a_change(one) else one for one in findings]


def _is_a_change(finding: Finding) -> bool:
    """Whether the finding is about a changed output, and not about a stored file edited by hand."""
    return finding.fails and (finding.name == LEAK or (finding.name in _CHANGES and bool(finding.details)))
