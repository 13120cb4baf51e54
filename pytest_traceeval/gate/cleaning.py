"""Taking what a suite ignores out of outputs, before any comparing or storing."""

from dataclasses import replace

from ..runs.stored import Stored
from ..subjects.answer import Answer
from ..suites.suite import Suite
from ..values.canonical import Json
from ..values.paths import by_position, without


def clean(suite: Suite, output: Json) -> Json:
    return without(suite.ignore, output) if suite.ignore else output


def clean_answer(suite: Suite, answer: Answer) -> Answer:
    return replace(answer, output=clean(suite, answer.output)) if suite.ignore else answer


def clean_stored(suite: Suite, stored: Stored) -> Stored:
    """A stored output under today's `ignore`, which may have grown since it was written."""
    if stored.raw:
        return replace(stored, output=clean(suite, stored.raw.output))
    if not suite.ignore:
        return stored
    # It has lost its `$.a[0]` already; taking that again would hide the next member.
    return replace(stored, output=without([p for p in suite.ignore if not by_position(p)], stored.output))
