"""The text of a snapshot in syrupy's Amber format, read back as a JSON value.

It serves to explain a difference, never to judge one: what it cannot read is shown as a line diff.
"""

import ast
import math
import re
from collections.abc import Iterator

from .canonical import Json

_OPENING = re.compile(r"[\w.]+\([\[{]?")
_CLOSING = re.compile(r"[\]}]?\),?")
_MEMBER = re.compile(r"""(?:('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d+): |([^\W\d]\w*)=)?(.*)""")
_QUOTES = "'''"


def read_amber(text: str) -> tuple[Json, set[str]]:
    """The value, and the classes of container in it. Raises ValueError where it is laid out otherwise."""
    lines, classes = iter(text.split("\n")), set[str]()
    try:
        value = _value(next(lines), lines, "", classes)
    except StopIteration:
        raise ValueError("it ends early") from None
    if next(lines, None) is not None:
        raise ValueError("it goes on after its value")
    return value, classes


def _value(start: str, lines: Iterator[str], indent: str, classes: set[str]) -> Json:
    if start == _QUOTES:
        parts = []
        while (line := next(lines)).removesuffix(",") != indent + _QUOTES:
            parts.append(line.removeprefix(indent + "  "))
        return "\n".join(parts)
    if not _OPENING.fullmatch(start):
        if indent and not start.endswith(","):
            raise ValueError("a repr spans lines")
        return _scalar(start.removesuffix(",") if indent else start)
    classes.add(start)
    named, listed = {}, []
    while not _CLOSING.fullmatch((line := next(lines)).removeprefix(indent)):
        member = _MEMBER.fullmatch(line.removeprefix(indent + "  "))
        if not member or not line.startswith(indent + "  "):
            raise ValueError("a member is not indented")
        value = _value(member[3], lines, indent + "  ", classes)
        if member[1] or member[2]:
            named[member[2] or str(_scalar(member[1]))] = value
        else:
            listed.append(value)
    if named and listed:
        raise ValueError("a key is neither text nor an integer")
    return named if named or start == "dict({" else listed


def _scalar(text: str) -> Json:
    """Anything but a JSON scalar stays as its repr."""
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError):
        return text
    plain = value is None or isinstance(value, str | int) or (type(value) is float and math.isfinite(value))
    return value if plain else text
