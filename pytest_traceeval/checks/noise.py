"""Differences from a run that are too small to count."""

from collections.abc import Sequence

from ..findings import Finding
from ..values.diff import Difference
from ..values.explain import explain


def sift(differences: Sequence[Difference], noise: float, run: str) -> tuple[list[Difference], list[Finding]]:
    """The differences that count, and a note for the rest."""
    small = [difference for difference in differences if difference.gap < noise]
    if not small:
        return list(differences), []
    told = explain(small)
    message = f"The output differs from {run} by less than noise = {noise:g} {told.extent}:"
    note = Finding("numeric-noise", message, told.details, paths=told.paths, fails=False)
    return [difference for difference in differences if difference.gap >= noise], [note]
