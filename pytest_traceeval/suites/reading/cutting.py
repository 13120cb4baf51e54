"""Cutting cases out of a text file by a suite's `pattern`, and putting new expected outputs into it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...values.canonical import Json
from ...values.reading import decode
from ...values.text.one_line import brief
from ..case import Span
from .documents import LineCounter

_CODECS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


class Piece(NamedTuple):
    """One match of the pattern. If `cause` is set, it is instead some text that no match covers."""

    line: int
    id: str = ""
    input: Json = None
    span: Span | None = None
    cause: str | None = None


def cut(text: str, pattern: str, between: str | None) -> Iterator[Piece]:
    """Yield the pieces of a file's text, in which the pattern sees each CRLF as LF."""
    text = text.replace("\r\n", "\n")
    lines = LineCounter(text)

    def line_of(start: int, part: str) -> int:
        return lines.at(start + len(part) - len(part.lstrip()))

    def gap(start: int, part: str) -> Iterator[Piece]:
        if part.strip() and not (between and any(re.fullmatch(between, one) for one in (part, part.strip()))):
            number = line_of(start, part)
            cause = f"this text matches neither `pattern` nor `between`: {brief(part.strip())}"
            yield Piece(number, f"line-{number}", cause=cause)

    end = 0
    for match in re.finditer(pattern, text):
        groups = match.groupdict()
        if not match[0] or groups["input"] is None:
            continue
        yield from gap(end, text[end : match.start()])
        id, expected, end = groups.pop("id", None) or "", groups.pop("expected", None), match.end()
        span = None if expected is None else Span(*match.span("expected"), expected)
        given = groups if len(groups) > 1 else groups["input"]
        yield Piece(line_of(match.start(), match[0]), id.strip(), given, span)
    yield from gap(end, text[end:])
    if not end and (between or not text.strip()):
        yield Piece(1, "empty", cause="`pattern` matches nothing in it")


def spliced(data: bytes, changes: Iterable[tuple[Span, str]]) -> bytes:
    """Return a file with new text in some of its spans, in the file's own encoding and line ends.

    The spans come in the file's order. Raises UnicodeEncodeError for text that the file cannot hold.
    """
    text = decode(data)
    codec = next(one for one in _CODECS if data.endswith(text.encode(one)))
    # Where each CRLF stands in the text that the pattern saw.
    shortened = [found.start() - number for number, found in enumerate(re.finditer("\r\n", text))]
    line_end = "\r\n" if 2 * len(shortened) > text.count("\n") else "\n"
    parts, done = list[str](), 0
    for span, new in changes:
        parts += text[done : span.start + bisect_left(shortened, span.start)], new.replace("\n", line_end)
        done = span.end + bisect_left(shortened, span.end)
    return data.removesuffix(text.encode(codec)) + "".join([*parts, text[done:]]).encode(codec)
