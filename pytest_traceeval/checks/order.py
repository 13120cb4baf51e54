"""A suite run forwards against the same suite run backwards."""

from collections.abc import Iterator, Mapping

from ..findings import Finding
from ..subjects.answer import Answer
from ..values.text import count
from .determinism import agree, contrast


def check_order(forwards: Mapping[str, Answer], backwards: Mapping[str, Answer]) -> Iterator[Finding]:
    moved = [key for key, answer in forwards.items() if not agree(answer, backwards[key])]
    if moved:
        details = tuple(
            f"{key}   {'; '.join(contrast(forwards[key], backwards[key]).details[:2])}" for key in moved
        )
        message = (
            f"Run forwards and then backwards, the suite gives other answers in {count(len(moved), 'case')}:"
        )
        remedy = "Look for state that one call leaves for the next, such as a cache with too coarse a key."
        yield Finding("order-dependence", message, details, remedy)
