"""Finding the answer and the annotation in a model's response."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .literals import parse_literal

_FENCE = "```"
_MARKS = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]', re.DOTALL)
_TAGS = re.compile("</?answer>", re.IGNORECASE)


@dataclass(frozen=True)
class Prediction:
    """The answer and the annotation that a model gave."""

    answer: Any
    annotation: Any
    keys: frozenset[Any]
    """The keys of the object that the response ends in."""


def read_response(response: str) -> Prediction:
    """Find the answer and the annotation in a response's text."""
    ending = _ending(response.rstrip())
    final = parse_literal(ending)
    keys = frozenset(final) if isinstance(final, dict) else frozenset()
    if not isinstance(final, dict):
        final = next(_objects(_candidates(ending)), {})
    if not _is_reply(final):
        final = next(filter(_is_reply, _objects(_candidates(response)[::-1])), {})
    # With no answer to be found, the whole response is taken for one: a bare "3" counts.
    answer = response if final.get("answer") is None else final["answer"]
    return Prediction(answer, final.get("annotation"), keys)


def _is_reply(value: dict[Any, Any]) -> bool:
    return "answer" in value or "annotation" in value


def _objects(texts: list[str]) -> Iterator[dict[Any, Any]]:
    return (value for value in map(parse_literal, texts) if isinstance(value, dict))


def _ending(text: str) -> str:
    """Return the fenced block or the braces that end the text. As in Trace, the first fence opens it."""
    if text.endswith(_FENCE) and (block := _unlabelled(text.removesuffix(_FENCE).partition(_FENCE)[2])):
        return block
    return next((text[start:end] for start, end in _braces(text) if end == len(text)), "")


def _candidates(text: str) -> list[str]:
    """Return the parts of the text that may hold the reply, from the least preferred to the most."""
    fenced = map(_unlabelled, text.split(_FENCE)[1:-1:2])
    found = (*_tagged(text), *fenced, *(text[start:end] for start, end in _braces(text)), text)
    return list(dict.fromkeys(filter(None, map(str.strip, found))))


def _unlabelled(block: str) -> str:
    return (block[4:] if block[:4].lower() == "json" else block).strip()


def _tagged(text: str) -> Iterator[str]:
    start = None
    for tag in _TAGS.finditer(text):
        if start is None and "/" not in tag[0]:
            start = tag.end()
        elif start is not None and "/" in tag[0]:
            yield text[start : tag.start()]
            start = None


def _braces(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the outermost brace pairs that are not inside double quotes."""
    opened: list[int] = []
    for mark in _MARKS.finditer(text):
        if mark[0] == "{":
            opened.append(mark.start())
        elif mark[0] == "}" and opened:
            start = opened.pop()
            if not opened:
                yield start, mark.end()
