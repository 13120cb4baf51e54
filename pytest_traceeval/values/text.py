"""Users' text and values, made fit for one line of a message."""

import json

from .canonical import Json


def printable(text: str) -> str:
    """`text` on one line, with control characters and lone surrogates as escapes."""
    # GitHub Actions obeys `##[` anywhere in a line of a job's log.
    text = text.replace("##[", "##\\x5b")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode("ascii") for c in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def brief(value: Json, width: int = 60) -> str:
    """`value` as JSON, or where that is wider than `width`, its start and its size."""
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= width:
        return printable(text)
    if isinstance(value, list | dict):
        size = count(len(value), "item" if isinstance(value, list) else "key")
    else:
        size = count(len(value if isinstance(value, str) else text), "character")
    return f"{printable(text[:width])}... ({size})"
