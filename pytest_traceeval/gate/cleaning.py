"""From what a subject gave to what is compared and stored: stored errors, `ignore`, `scrub`, `unordered`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..runs.stored import WHOLE, Stored
from ..subjects.answer import Answer
from ..suites.suite import Suite
from ..values.canonical import Json
from ..values.cleaning.ignoring import repeatable
from ..values.cleaning.scrub import scrub
from ..values.cleaning.unordered import in_fixed_order
from ..values.convert import SET, as_plain_data
from ..values.file_modes import without_ignored_bits
from ..values.paths import without


def cleans(suite: Suite) -> bool:
    """Whether the suite changes an answer in any way before it is compared."""
    return bool(suite.ignore or suite.scrub or suite.unordered or suite.errors == "snapshot")


def has_output(suite: Suite, answer: Answer) -> bool:
    """Whether the answer can be stored: an output, or an error in a suite that stores errors."""
    return answer.status == "output" or (
        answer.status == "error" and suite.errors == "snapshot" and not answer.broken
    )


def raw_output(suite: Suite, answer: Answer) -> Json:
    """Return the value that stands for an answer, before `ignore` and `scrub`."""
    if answer.status == "output":
        return as_returned(suite, answer.output)
    if not has_output(suite, answer):
        return None
    facts = {"type": answer.classes[0].rpartition(".")[2]} if answer.classes else {}
    return {
        "raised": facts | {"message": answer.message} | ({"stderr": answer.stderr} if answer.stderr else {})
    }


def as_returned(suite: Suite, output: Json) -> Json:
    """Wrap an output that looks like a stored error, so that the one never passes for the other."""
    lookalike = (
        suite.errors == "snapshot" and isinstance(output, dict) and list(output) in (["raised"], ["returned"])
    )
    return {"returned": output} if lookalike else output


def clean(suite: Suite, output: Json) -> Json:
    """Apply the suite's `ignore`, then its `scrub`, then its `unordered`."""
    output = _without(suite, suite.ignore, output) if suite.ignore else output
    unordered = suite.unordered
    if suite.scrub:
        # A test's sets were sorted by the very values that are scrubbed.
        unordered += (f"$..['{SET}']",) if suite.marks_sets else ()
        output = scrub(suite.scrub, output, unordered)
    return in_fixed_order(unordered, output) if unordered else output


def clean_answer(suite: Suite, answer: Answer) -> Answer:
    """Return the answer with the output that is compared and stored."""
    return replace(answer, output=clean(suite, raw_output(suite, answer))) if cleans(suite) else answer


def in_todays_terms(suite: Suite, stored: Stored) -> Stored:
    """Return an output of an earlier format with what only its suite can tell of it."""
    if stored.format == 1 and suite.marks_sets:
        raw = stored.raw and replace(stored.raw, output=as_plain_data(stored.raw.output))
        return replace(stored, output=as_plain_data(stored.output), raw=raw, format=2)
    return replace(stored, lacks_modes=True) if stored.format < WHOLE and suite.io == "cli" else stored


def _without(suite: Suite, paths: Sequence[str], output: Json) -> Json:
    left = without(paths, output)
    return without_ignored_bits(left, output) if suite.io == "cli" else left


def clean_stored(suite: Suite, stored: Stored) -> Stored:
    """Return a stored output under today's `ignore` and `unordered`, which may have grown since."""
    stored = in_todays_terms(suite, stored)
    if stored.raw:
        return replace(stored, output=clean(suite, stored.raw.output))
    if not suite.ignore and not suite.unordered:
        return stored
    # It is not scrubbed again, which could give two values one number.
    safe = partial(repeatable, ignore=suite.ignore, unordered=suite.unordered, scrubbed=bool(suite.scrub))
    output = _without(suite, safe(suite.ignore), stored.output)
    return replace(stored, output=in_fixed_order(safe(suite.unordered), output))
