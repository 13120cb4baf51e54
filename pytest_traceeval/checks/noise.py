"""Differences from a run that are too small to count."""

from collections.abc import Sequence
from dataclasses import replace

from ..findings import Finding, note
from ..values.canonical import Json
from ..values.diff.differences import Difference
from ..values.diff.explain import explain


def sift(
    differences: Sequence[Difference], noise: float, run: str, output: Json = None
) -> tuple[list[Difference], list[Finding]]:
    """Return the differences that count, and a note for those that are smaller than `noise`.

    If `output` is a command's, its exit code is exact: an allowance of 2 for its images must not excuse a 1.
    """
    if not noise:
        return list(differences), []
    exact = "$.exit" if isinstance(output, dict) and output.keys() >= {"exit", "stdout"} else None
    real, small = list[Difference](), list[Difference]()
    for difference in differences:
        if difference.gap < noise and difference.path != exact:
            small.append(difference)
        else:
            real.append(replace(difference, noise=noise))
    if not small:
        return real, []
    told = explain(small)
    message = f"The output differs from {run} by less than noise = {noise:g} {told.extent}:"
    return real, [note("numeric-noise", message, told.details, told.paths)]
