"""Users' text and values, made fit for one line of a message."""

import shlex
from collections.abc import Iterable
from functools import partial

from ..canonical import Json, dumps

_json = partial(dumps, ensure_ascii=False)


def printable(text: str) -> str:
    """`text` on one line, with control characters and lone surrogates as escapes."""
    # GitHub Actions obeys `##[` anywhere in a line of a job's log.
    text = text.replace("##[", "##\\x5b")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode("ascii") for c in text)


def command_line(words: Iterable[str]) -> str:
    """The words as one printable line, which a shell reads back as just those words."""
    return " ".join(shlex.quote(word) if printable(word) == word else _with_escapes(word) for word in words)


def _with_escapes(word: str) -> str:
    """The word within `$'...'`, where a shell undoes escapes."""
    text = word.encode("utf-8", "surrogatepass").decode("latin-1").encode("unicode_escape").decode("ascii")
    return "$'" + printable(text.replace("'", "\\'")) + "'"


def cut(text: str, width: int, advice: str) -> str:
    """`text`, or if it is much wider than `width`, its ends with what is hidden and `advice` to see it."""
    if len(text) <= width + 60:
        return text
    # After a long path, it is the end that holds the values.
    end = width // 4
    return f"{text[: width - end]}... ({len(text) - width:,} more characters; {advice}) ...{text[-end:]}"


def count(number: int, noun: str) -> str:
    """The number with its noun, such as "1 case" or "1,200 cases"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def whole(value: Json) -> str:
    """All of `value`, as JSON on one line."""
    return printable(_json(value))


def brief(value: Json, width: int = 60) -> str:
    """`value` as JSON, or where that is wider than `width`, its start and its size."""
    text = _json(value)
    if len(text) <= width:
        return printable(text)
    if isinstance(value, list | dict):
        size = count(len(value), "item" if isinstance(value, list) else "key")
    else:
        size = count(len(value if isinstance(value, str) else text), "character")
    return f"{printable(text[:width])}... ({size})"
