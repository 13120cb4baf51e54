"""Comparing a case with its earlier attempts, when another plugin reruns it."""

from collections.abc import Iterator, Sequence

from ..findings import Finding
from ..runs.stored import Stored
from ..values.diff.differences import diff
from ..values.diff.explain import explain


def check_attempts(findings: Sequence[Finding], before: Stored | None, now: Stored) -> Iterator[Finding]:
    """Report a case that has given two outputs. `findings` and `before` are those of an earlier attempt.

    An attempt that crashed or timed out gave no output, so a later one may make up for it.
    """
    spoilt = [finding for finding in findings if finding.traits.spoils_output]
    if [finding.name for finding in spoilt] == ["nondeterminism"]:
        yield spoilt[0]
    elif before and not (before.failure or now.failure) and (differences := diff(before.output, now.output)):
        change = explain(differences)
        message = f"Run again, the case gave another output. The two differ {change.extent}:"
        remedy = "Look for the clock, random numbers or leftover state. Running it again settles nothing."
        yield Finding("nondeterminism", message, change.details, remedy, change.paths)
