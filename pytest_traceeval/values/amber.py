"""The text of a snapshot in syrupy's Amber format as a JSON value, and back again.

Nothing is lost, so two values are the same only if their texts are. A container that is no dict or list
names its class under "<class>", and what JSON has no form for is kept as its text, between backticks.
"""

import ast
import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from .canonical import Json

_CLASS = "<class>"
_OPENING = re.compile(r"[\w.]+\([\[{]?")
_MEMBER = re.compile(r"((?:.*\n)*?\S.*),\n")
_KEY = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d+): |([^\W\d]\w*)=""")
_QUOTES = "'''"
_INDENT = "  "
_UNREADABLE = (ValueError, SyntaxError, TypeError, AttributeError, MemoryError, RecursionError)
_literal = lru_cache(maxsize=1024)(ast.literal_eval)


# Each text is read twice in a row: as today's output, and as the approved one.
@lru_cache(maxsize=2)
def read_amber(text: str) -> Json:
    """Parse a snapshot's text. `write_amber` turns the result back into exactly this text."""
    value = _read(text, "", careful=False)
    with suppress(*_UNREADABLE):
        if write_amber(value) == text:
            return value
    return _read(text, "", careful=True)


def write_amber(value: Json, margin: str = "") -> str:
    """Return the text that `read_amber` made the value from.

    `margin` indents each line of a multi-line string. It is empty except within a container.
    """
    if isinstance(value, str) and value.startswith("`"):
        return value[1:-1]
    if isinstance(value, str) and "\n" in value:
        return "\n".join([_QUOTES, re.sub(r"(?m)^(?!\Z)", margin, value), _QUOTES])
    if isinstance(value, dict):
        name = value.get(_CLASS, "dict({})")
        keys = sorted(value.keys() - {_CLASS}, key=_rank)
        members = [
            (f"{write_amber(k)}: " if "{" in name else f"{k}=") + write_amber(value[k], _INDENT) for k in keys
        ]
    elif isinstance(value, list):
        is_marked = bool(value) and isinstance(value[-1], dict) and value[-1].keys() == {_CLASS}
        name = value[-1][_CLASS] if is_marked else "list([])"
        members = [write_amber(one, _INDENT) for one in (value[:-1] if is_marked else value)]
    else:
        return repr(value)
    opening = name.rstrip("]})")
    lines = (line and _INDENT + line for member in members for line in f"{member},".split("\n"))
    return "\n".join([opening, *lines, name.removeprefix(opening)])


def _read(text: str, margin: str, *, careful: bool) -> Json:
    """Parse one value. With `careful`, a part that `write_amber` would not reproduce is kept as text."""
    with suppress(*_UNREADABLE):
        value = _parse(text, margin, partial(_read, margin=_INDENT, careful=careful))
        if not careful or write_amber(value, margin) == text:
            return value
    return f"`{text}`"


def _parse(text: str, margin: str, read: Callable[[str], Json]) -> Json:
    opening, *lines = text.split("\n")
    if not lines:
        value = int(text) if text.isdecimal() else _literal(text)
        if value is None or isinstance(value, str | int) or (type(value) is float and math.isfinite(value)):
            return value
    if opening == _QUOTES:
        return "\n".join(line.removeprefix(margin) for line in lines[:-1])
    body = "".join(f"{line.removeprefix(_INDENT)}\n" for line in lines[:-1])
    if not _OPENING.fullmatch(opening) or not re.search(r"^$|(^|\n)\S.*,\n\Z", body):
        raise ValueError(text)
    name, members = opening + "".join(lines[-1:]), _MEMBER.findall(body)
    mark = {} if name == "dict({})" else {_CLASS: name}
    keys = list(filter(None, map(_KEY.match, members)))
    if len(keys) == len(members) and (members or not mark):
        return mark | {key[2] or _key(key[1]): read(key.string[key.end() :]) for key in keys}
    return [*map(read, members), *([] if name == "list([])" else [mark])]


def _key(text: str) -> str:
    return key if isinstance(key := _literal(text), str) else f"`{text}`"


def _rank(key: str) -> tuple[int, str]:
    return (int(key[1:-1]), key) if key[:1] == "`" and key[1:-1].lstrip("-").isdecimal() else (0, key)
