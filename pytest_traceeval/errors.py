"""The public exceptions, and a hint for misspelt names."""

from collections.abc import Iterable


class Unsupported(Exception):
    """Raised by a subject to say that it does not handle this input. It is never a pass."""


class TraceevalError(Exception):
    """A mistake in a suite's settings or on the command line. The message names the place and the remedy."""


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the known word nearest to `word`, or else lists them all."""
    from difflib import get_close_matches

    choices = sorted(known)
    if nearest := get_close_matches(word, choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Known: {', '.join(choices)}." if choices else "None is defined."
