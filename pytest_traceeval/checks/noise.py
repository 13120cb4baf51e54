"""Differences between numbers that are too small to count."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..findings import Finding, note
from ..suites.settings.tables import Margin, Noise
from ..values.canonical import Json
from ..values.diff.differences import Difference
from ..values.diff.explain import explain
from ..values.numbers import distance, is_number
from ..values.paths import locate


def margins(noise: Noise, output: Json) -> Callable[[Difference], float]:
    """Return a function from a difference in `output` to the gap that `noise` or `tolerance` allows it.

    A command's exit code must match exactly, so that a margin of 2 for its images does not excuse exit code
    1.
    """
    last_first = noise[::-1] if isinstance(noise, tuple) else (Margin(absolute=noise),)
    places = [(one, {()} if one.path == "$" else locate([one.path], output)) for one in last_first]
    exact = ("exit",) if isinstance(output, dict) and output.keys() >= {"exit", "stdout"} else None

    def allowed(difference: Difference) -> float:
        if (at := difference.after_at) in (None, exact):
            return 0
        around = {at[:depth] for depth in range(len(at) + 1)}
        margin = next((one for one, chosen in places if not around.isdisjoint(chosen)), Margin())
        numbers = difference.before, difference.after
        if not (margin.relative and all(map(is_number, numbers))):
            return margin.absolute
        size = min(max(distance(number, 0) for number in numbers), sys.float_info.max)
        return max(margin.absolute, margin.relative * size if size else math.ulp(0))

    return allowed


def sift(
    differences: Sequence[Difference], noise: Noise, run: str, output: Json = None
) -> tuple[list[Difference], list[Finding]]:
    """Return the differences of `output` that count, and a note for those that are smaller than `noise`."""
    if not noise or not differences:
        return list(differences), []
    allowed = margins(noise, output)
    real, small = list[Difference](), list[Difference]()
    for difference in differences:
        if difference.gap < (margin := allowed(difference)):
            small.append(difference)
        else:
            real.append(replace(difference, noise=margin))
    if not small:
        return real, []
    change = explain(small)
    setting = "`noise`" if isinstance(noise, tuple) else f"noise = {noise:g}"
    message = f"The output differs from {run} by less than {setting} {change.extent}:"
    return real, [note("numeric-noise", message, change.details, change.paths)]
