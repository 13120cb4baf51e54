"""Pointing from a changed output to the command that finds its cause."""

from collections.abc import Sequence
from dataclasses import replace

from ...findings import LEAK, Finding
from ...values.text.one_line import command_line
from ..state import OpenSuite

_CHANGES = ("unapproved-change", "changed")


def with_next_step(opened: OpenSuite, findings: Sequence[Finding]) -> list[Finding]:
    """Add `traceeval why`, with this session's scope and commit, to the remedy of each changed output."""
    against = opened.baselines.against
    if not opened.can_call or opened.options.subject or (against.is_live and not against.commit):
        return list(findings)

    def advised(finding: Finding) -> Finding:
        words = ["traceeval", "why", opened.suite.name]
        words += ["--since", against.commit[:12]] if against.commit else []
        words += [word for scope in opened.options.scope for word in ("--scope", scope)]
        step = f"To find the lines that cause it: {command_line(words)}"
        lines = finding.remedy.split("\n")
        # A remedy ends in the command that approves, or for a leak in a block to paste.
        lines.insert(1 if finding.name == LEAK else 0, step)
        return replace(finding, remedy="\n".join(lines))

    return [advised(one) if _is_a_change(one) else one for one in findings]


def _is_a_change(finding: Finding) -> bool:
    """Whether the finding is about a changed output, and not about a stored file edited by hand."""
    return finding.fails and (finding.name == LEAK or (finding.name in _CHANGES and bool(finding.details)))
