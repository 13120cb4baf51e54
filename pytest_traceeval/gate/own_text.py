"""Makes the text for a golden file or a span: the program's own, without ignored or scrubbed values."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal

from ..runs.stored import Stored
from ..subjects.answer import Answer
from ..suites.suite import Suite
from ..values.binary.blobs import Blob
from ..values.canonical import Json, canonical, same
from ..values.cleaning.scrub import scrub
from ..values.numbers import is_number
from ..values.paths import select, without
from .cleaning import SHORTEST_SECRET, clean_parsed, clean_stored, raw_output
from .parsing import parsed

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,4})?(?!\d)")


def own_text(suite: Suite, answer: Answer, cleaned: Json) -> Json:
    """Return the unparsed output with a placeholder for each hidden value. It reads back as `cleaned`.

    Returns None if no such text can be made, as for an archive with an ignored member.
    """
    raw = raw_output(suite, answer)
    if not (suite.ignore or suite.scrub):
        return raw
    value = parsed(suite, raw)[0]
    hidden = _hidden(suite, value, cleaned)
    for text in (clean_parsed(suite, raw, suite.ignore, ()), without(suite.ignore, raw)):
        text = _replaced(text, hidden)
        reads_back = same(clean_stored(suite, Stored("", "", text)).output, cleaned)
        if reads_back and hidden.keys().isdisjoint(_leaves(parsed(suite, text)[0])):
            return text
    return None


def _hidden(suite: Suite, value: Json, cleaned: Json) -> dict[Json, str]:
    """Map each part of the parsed value that `cleaned` does not show to its placeholder."""
    hidden: dict[Json, str] = {}
    for leaf in (leaf for path in suite.ignore for part in select(path, value) for leaf in _leaves(part)):
        if isinstance(leaf, Blob) or len(str(leaf)) >= SHORTEST_SECRET:
            hidden[leaf] = "0" if is_number(leaf) else "<ignored>"
    left = without(suite.ignore, value)
    for old, new in zip(_leaves(left), _leaves(scrub(suite.scrub, left)), strict=False):
        hidden |= {old: new} if isinstance(old, str) and isinstance(new, str) and old != new else {}
    shown = canonical(cleaned)
    return {
        leaf: new
        for leaf, new in hidden.items()
        if isinstance(leaf, Blob) or canonical(leaf).strip('"') not in shown
    }


def _leaves(value: Json) -> Iterator[Json]:
    parts = (value, *select("$..*", value))
    return (one for one in parts if isinstance(one, str | Blob) or is_number(one))


def _replaced(text: Json, hidden: dict[Json, str]) -> Json:
    if isinstance(text, dict):
        return {key: _replaced(one, hidden) for key, one in text.items()}
    if isinstance(text, list):
        return [_replaced(one, hidden) for one in text]
    if not isinstance(text, str):
        return text
    for old in sorted((one for one in hidden if isinstance(one, str)), key=len, reverse=True):
        for was, now in zip(_spellings(old), _spellings(hidden[old]), strict=True):
            text = text.replace(was, now)
    numbers = {Decimal(str(one)) for one in hidden if is_number(one)}
    return _NUMBER.sub(lambda found: "0" if Decimal(found[0]) in numbers else found[0], text)


def _spellings(text: str) -> list[str]:
    """Return the text as it is, as a JSON string spells it, and as a CSV field does."""
    in_json = (json.dumps(text, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
    return [text, *in_json, text.replace('"', '""')]
