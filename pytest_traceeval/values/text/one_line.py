"""Formatting users' text and values for one line of a message."""

from collections.abc import Iterable
from functools import partial

from ...subjects.process.shell import shell
from ..canonical import Json, dumps

_json = partial(dumps, ensure_ascii=False)


def printable(text: str) -> str:
    """Returns `text` on one line, with control characters and lone surrogates as escapes."""
    # GitHub Actions obeys `##[` anywhere in a line of a job's log.
    text = text.replace("##[", "##\\x5b")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode("ascii") for c in text)


def command_line(words: Iterable[str]) -> str:
    """Quotes the words as one printable line that the user's shell splits into the same words."""
    return " ".join(map(shell.quote, words))


def cut(text: str, width: int, advice: str) -> str:
    """Shortens a text much wider than `width`. Its middle becomes a count, and `advice` on how to see it."""
    if len(text) <= width + 60:
        return text
    # After a long path, it is the end that holds the values.
    end = width // 4
    return f"{text[: width - end]}... ({len(text) - width:,} more characters; {advice}) ...{text[-end:]}"


def count(number: int, noun: str) -> str:
    """Returns the number with its noun, such as "1 case" or "1,200 cases"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def whole(value: Json) -> str:
    """Returns all of `value` as JSON on one line."""
    return printable(_json(value))


def brief(value: Json, width: int = 60) -> str:
    """Returns `value` as JSON. If that is wider than `width`, returns its start and its size."""
    text = _json(value)
    if len(text) <= width:
        return printable(text)
    if isinstance(value, list | dict):
        size = count(len(value), "item" if isinstance(value, list) else "key")
    else:
        size = count(len(value if isinstance(value, str) else text), "character")
    return f"{printable(text[:width])}... ({size})"
