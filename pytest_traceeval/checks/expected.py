"""Comparing an answer with the expectation that its case states."""

import operator
import re
from collections.abc import Iterator, Sequence

from ..findings import Finding
from ..subjects.answer import Answer
from ..subjects.broken import sign_of_breakage
from ..suites.case import Raises
from ..suites.settings.tables import Noise
from ..values.canonical import Json
from ..values.diff.differences import diff
from ..values.diff.explain import explain
from ..values.text.one_line import brief
from .answers import describe
from .noise import margins


def check_expected(
    output: Json, values: Sequence[Json], tolerance: Noise, place: str, *, exact: bool = False
) -> Iterator[Finding]:
    """Report an output that is none of the expected `values`.

    Numbers compare by value, so 1 equals 1.0, and `true` is no number. With `exact`, a difference counts
    unless it is smaller than `tolerance`, as it does against a run.
    """
    counts = operator.ge if exact else operator.gt
    allowed, misses = margins(tolerance, output), []
    for value in values:
        misses.append([one for one in diff(value, output) if counts(one.gap, allowed(one))])
        if not misses[-1]:
            return
    change = explain(min(misses, key=len))
    what = (
        "the expected one"
        if len(values) == 1
        else f"all {len(values)} that are allowed, and from the nearest"
    )
    message = f"The output differs from {what} {change.extent} (expected -> actual):"
    yield Finding(
        "expected-mismatch", message, change.details, _remedy(place), change.paths, edits=change.edits
    )


def missing_error(output: Json, place: str) -> Finding:
    """Return the finding for an output where the case expects an error."""
    message = f"The case expects an error, but the subject gave {brief(output)}"
    return Finding("expected-mismatch", message, remedy=_remedy(place), paths=("$",))


def check_error(answer: Answer, expected: Raises, place: str) -> Iterator[Finding]:
    """Report an error that lacks the class or the message that the case asks for."""
    if expected.type and not any(f".{name}".endswith(f".{expected.type}") for name in answer.classes):
        unknown = "" if answer.classes else " (only a Python subject's errors have a type)"
        message = f"The case expects {expected.type}{unknown}, but the subject {describe(answer)}"
        yield Finding("expected-mismatch", message, remedy=_remedy(place))
    elif expected.match and not any(
        re.search(expected.match, text) for text in (answer.message, answer.stderr)
    ):
        message = (
            f"The case expects an error that matches {expected.match!r}, but the subject {describe(answer)}"
        )
        yield Finding("expected-mismatch", message, remedy=_remedy(place))


def breakage(answer: Answer, expected: object) -> str:
    """Return the sign that an error comes from a broken subject, or "" if the case expects that error."""
    sign = sign_of_breakage(answer)
    if not sign or not isinstance(expected, Raises):
        return sign
    if answer.classes:
        is_named = expected.type in answer.classes and expected.type not in ("Exception", "BaseException")
        return "" if is_named else sign
    return "" if expected.match and re.search(expected.match, sign) else sign


def _remedy(place: str) -> str:
    return f"Fix the subject, or correct the expectation at {place}."
