"""Turns a subject's answer into what is compared and stored, by `parse`, `ignore`, `scrub` and so on."""

from collections.abc import Sequence
from dataclasses import replace

from ..runs.stored import WHOLE, Raw, Stored
from ..subjects.answer import Answer
from ..suites.case import Case
from ..suites.suite import Suite
from ..values.canonical import Json, digest, same
from ..values.cleaning.ignoring import repeatable
from ..values.cleaning.scrub import Rule, scrub
from ..values.cleaning.unordered import in_fixed_order
from ..values.convert import SET, as_plain_data
from ..values.file_modes import without_ignored_bits
from ..values.numbers import is_number
from ..values.paths import locate, path_of, select, without
from .parsing import Unparsed, parsed

SHORTEST_SECRET = 4
"""A shorter value is not masked: it is no secret, and would match inside other words."""


def cleans(suite: Suite) -> bool:
    """Whether the suite changes an answer in any way before it is compared."""
    return bool(suite.parse or suite.ignore or suite.scrub or suite.unordered or suite.errors == "snapshot")


def without_cleaning(suite: Suite) -> Suite:
    """Return the suite with none of the settings that change an answer."""
    return replace(suite, parse=(), ignore=(), scrub=(), unordered=(), errors="fail")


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
    """Apply the suite's `parse`, then its `ignore`, its `scrub` and its `unordered`."""
    return clean_parsed(suite, parsed(suite, output)[0], suite.ignore, suite.unordered)


def clean_parsed(suite: Suite, output: Json, ignore: tuple[str, ...], unordered: tuple[str, ...]) -> Json:
    """Apply `ignore`, the suite's `scrub` and `unordered` to an output that is parsed already."""
    output = _without_ignored(suite, ignore, output) if ignore else output
    if suite.scrub:
        # A test's sets were sorted by the very values that are scrubbed.
        unordered += (f"$..['{SET}']",) if suite.marks_sets else ()
        output = scrub(suite.scrub, output, unordered)
    return in_fixed_order(unordered, output) if unordered else output


def clean_answer(suite: Suite, answer: Answer) -> Answer:
    """Return the answer with the output that is compared and stored."""
    if not cleans(suite):
        return answer
    output = raw_output(suite, answer)
    try:
        output = parsed(suite, output, strict=True)[0] if answer.status == "output" else output
    except Unparsed as error:
        return Answer("invalid", path=error.args[0], message=error.args[1])
    return replace(answer, output=clean_parsed(suite, output, suite.ignore, suite.unordered))


def for_frozen_run(suite: Suite, case: Case, answer: Answer, cleaned: Json) -> Raw:
    """Return what a frozen run keeps beside `cleaned`. That is never a value that is ignored or scrubbed."""
    raw, given = raw_output(suite, answer), case.input if case.stores_input else []
    if suite.parse or not same(clean_parsed(suite, raw, suite.ignore, ()), raw):
        return Raw(given, cleaned, case.tags, list(map(_hash_of, suite.scrub)))
    return Raw(given, raw, case.tags)


def masked(suite: Suite, answer: Answer, text: str) -> str:
    """Return a log or an error's text without what `scrub` matches, or what `ignore` selects in `answer`."""
    if not (text and (suite.ignore or suite.scrub)):
        return text
    output = parsed(suite, raw_output(suite, answer))[0]
    hidden = {one for path in suite.ignore for one in _strings(path, output)}
    for rule in suite.scrub:
        if rule.path != "$":
            hidden |= {
                found[0] for one in _strings(rule.path, output) for found in rule.pattern.finditer(one)
            }
        elif rule.label != "project-path":
            text = scrub([replace(rule, numbered=False)], text)
    for one in sorted((one for one in hidden if len(one) >= SHORTEST_SECRET), key=len, reverse=True):
        text = text.replace(one, "<hidden>")
    return text


def _strings(path: str, output: Json) -> list[str]:
    found = (one for part in (path, f"{path}..*") for one in select(part, output))
    return [str(one) for one in found if isinstance(one, str) or is_number(one)]


def _hash_of(rule: Rule) -> str:
    return digest([rule.path, rule.pattern.pattern if rule.label == "match" else rule.label])


def in_todays_format(suite: Suite, stored: Stored) -> Stored:
    """Upgrade an output that was stored in an earlier format, where that depends on the suite's settings."""
    if stored.format == 1 and suite.marks_sets:
        raw = stored.raw and replace(stored.raw, output=as_plain_data(stored.raw.output))
        return replace(stored, output=as_plain_data(stored.output), raw=raw, format=2)
    return replace(stored, lacks_modes=True) if stored.format < WHOLE and suite.io == "cli" else stored


def _without_ignored(suite: Suite, paths: Sequence[str], output: Json) -> Json:
    left = without(paths, output)
    return without_ignored_bits(left, output) if suite.io == "cli" else left


def clean_stored(suite: Suite, stored: Stored) -> Stored:
    """Return a stored output under today's `parse`, `ignore` and `unordered`, which may be newer."""
    if stored.unparsed is not None:
        stored = replace(stored, output=stored.unparsed, parsed=(), unparsed=None)
    stored = in_todays_format(suite, stored)
    if stored.raw and stored.raw.scrubs is not None:
        if added := [rule for rule in suite.scrub if _hash_of(rule) not in stored.raw.scrubs]:
            stored = replace(stored, output=scrub(added, stored.output, suite.unordered))
    elif stored.raw and not stored.parsed:
        return replace(stored, output=clean(suite, stored.raw.output))
    if stored.failure or not (suite.parse or suite.ignore or suite.unordered):
        return stored
    output = stored.output
    if stored.verbatim and not isinstance(output, str) and any(one.path == "$" for one in suite.parse):
        output = stored.verbatim
    output, places = parsed(suite, output, done=stored.parsed)

    def reapplicable(paths: tuple[str, ...], output: Json) -> tuple[str, ...]:
        """Return the paths that are safe to apply twice, and what the others select in newly parsed parts."""
        again = repeatable(paths, ignore=suite.ignore, unordered=suite.unordered, scrubbed=bool(suite.scrub))
        found = locate(set(paths).difference(again), output) if places else ()
        return (*again, *(path_of(at) for at in found if any(at[:n] in places for n in range(len(at) + 1))))

    output = _without_ignored(suite, reapplicable(suite.ignore, output), output)
    if places:
        return replace(
            stored,
            output=clean_parsed(suite, output, (), reapplicable(suite.unordered, output)),
            verbatim=None,
        )
    # It is not scrubbed again, which could give two values one number.
    return replace(stored, output=in_fixed_order(reapplicable(suite.unordered, output), output))
