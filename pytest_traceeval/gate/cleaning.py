"""From what a subject gave to what is compared and stored: stored errors, `ignore`, then `scrub`."""

from dataclasses import replace

from ..runs.stored import Stored
from ..subjects.answer import Answer
from ..suites.suite import Suite
from ..values.canonical import Json
from ..values.paths import by_position, without
from ..values.scrub import scrub


def cleans(suite: Suite) -> bool:
    return bool(suite.ignore or suite.scrub or suite.errors == "snapshot")


def has_output(suite: Suite, answer: Answer) -> bool:
    return answer.status == "output" or (answer.status == "error" and suite.errors == "snapshot")


def raw_output(suite: Suite, answer: Answer) -> Json:
    if answer.status == "output":
        return as_returned(suite, answer.output)
    if not has_output(suite, answer):
        return None
    facts = {"type": answer.classes[0].rpartition(".")[2]} if answer.classes else {}
    return {
        "raised": facts | {"message": answer.message} | ({"stderr": answer.stderr} if answer.stderr else {})
    }


def as_returned(suite: Suite, output: Json) -> Json:
    """An output that looks like a stored error is wrapped, so that the one never passes for the other."""
    lookalike = (
        suite.errors == "snapshot" and isinstance(output, dict) and list(output) in (["raised"], ["returned"])
    )
    return {"returned": output} if lookalike else output


def clean(suite: Suite, output: Json) -> Json:
    output = without(suite.ignore, output) if suite.ignore else output
    return scrub(suite.scrub, output) if suite.scrub else output


def clean_answer(suite: Suite, answer: Answer) -> Answer:
    return replace(answer, output=clean(suite, raw_output(suite, answer))) if cleans(suite) else answer


def clean_stored(suite: Suite, stored: Stored) -> Stored:
    """A stored output under today's `ignore`, which may have grown since it was written."""
    if stored.raw:
        return replace(stored, output=clean(suite, stored.raw.output))
    if not suite.ignore:
        return stored
    # It has lost its `$.a[0]` already; taking that again would hide the next member. Nor is it scrubbed
    # again, which could give two values one number.
    return replace(stored, output=without([p for p in suite.ignore if not by_position(p)], stored.output))
