"""Checking that a variant of a case's input gives the same answer."""

from collections.abc import Iterator

from ..findings import Finding
from ..subjects.answer import Answer
from .determinism import agree, explain_answers


def check_variant(label: str, original: Answer, variant: Answer) -> Iterator[Finding]:
    """Report a variant whose answer is not the case's own."""
    if not agree(original, variant):
        change = explain_answers(original, variant)
        message = f"The answer to the variant {label!r} differs from the case's own {change.extent}:"
        remedy = "Fix the subject, or drop the variant if the difference matters."
        yield Finding("variant-mismatch", message, change.details, remedy, change.paths)
