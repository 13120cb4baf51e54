"""From a case's findings to its outcome."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ..findings import Finding
from ..suites.case import Xfail

Outcome: TypeAlias = Literal["passed", "failed", "skipped", "xfailed"]


def covers(xfail: Xfail | None, finding: Finding) -> bool:
    return xfail is not None and finding.excusable and (not xfail.findings or finding.name in xfail.findings)


def conclude(xfail: Xfail | None, findings: Sequence[Finding]) -> tuple[Outcome, tuple[Finding, ...]]:
    failing = [finding for finding in findings if finding.fails]
    if failing:
        return "xfailed" if all(covers(xfail, finding) for finding in failing) else "failed", tuple(findings)
    if xfail is None:
        return "passed", tuple(findings)
    message = f"The case is expected to fail ({xfail.reason}), but nothing fails."
    return "failed", (*findings, Finding("unexpected-pass", message, remedy='Remove its "xfail".'))
