"""The formats that `parse` knows by name."""

import io
import json
import math
import re
from collections.abc import Callable, Iterable

from ..binary.blobs import Blob
from ..canonical import Json, same
from ..limits import DEFAULTS, Limits
from ..numbers import distance, is_number, read_number
from ..reading import Unreadable, parse

# The first alternative keeps 1.10.0 and 1.1.0 apart. Zeros that pad a number stay text, so 007 is not 7.
_NUMBER = re.compile(r"(\d++(?:\.\d++){2,}|-?(?!0\d)(?:\d*+\.)?\d++(?:[eE][-+]?\d++)?)", re.ASCII)
_LONGEST_TO_GUESS = 10**6


def read_as(name: str, part: Json, limits: Limits = DEFAULTS) -> Json:
    """Return the value that text or bytes hold in the named format. Raises Unreadable."""
    if not isinstance(part, str | Blob):
        raise Unreadable("it is neither text nor bytes")
    try:
        if name == "archive":
            from .archives import read_archive

            return read_archive(
                part.data if isinstance(part, Blob) else part.encode(errors="surrogateescape"), limits
            )
        return _OF_TEXT[name](part.data.decode("utf-8") if isinstance(part, Blob) else part, limits)
    except UnicodeError:
        raise Unreadable("it is not valid UTF-8") from None


def settings_that_equate(places: Iterable[tuple[str, Json, Json]]) -> str:
    """Suggest settings, as TOML, that make each (path, before, after) equal. Return "" if there are none."""
    names = {}
    for path, before, after in places:
        if not (name := _format_that_equates(before, after)):
            return ""
        names[json.dumps(path, ensure_ascii=False)] = name
    tables = (f'{{ path = {path}, as = "{name}" }}' for path, name in names.items())
    settings = [f"parse = [{', '.join(tables)}]"]
    if unordered := [path for path, name in names.items() if name == "lines"]:
        settings.append(f"unordered = [{', '.join(unordered)}]")
    return " and ".join(settings + ["noise = [{ relative = 1e-9 }]"] * ("numbers" in names.values()))


def _format_that_equates(before: Json, after: Json) -> str:
    if not (isinstance(before, str | Blob) and isinstance(after, str | Blob)):
        return ""
    is_text = isinstance(before, str) and isinstance(after, str)
    if is_text and len(str(before)) + len(str(after)) > _LONGEST_TO_GUESS:
        return ""
    for name in _OF_TEXT if is_text and "\0" not in str(before) else ("archive",):
        try:
            old, new = read_as(name, before), read_as(name, after)
        except Unreadable:
            continue
        # Any text reads as CSV and as lines, so a changed line end alone is no sign of either.
        if name == "lines":
            is_equal = old != new and sorted(old) == sorted(new)
        elif name == "numbers":
            is_equal = len(old) == len(new) and all(map(_is_near, old, new))
        else:
            is_equal = same(old, new) and (name != "csv" or any(row[1:] for row in old))
        if is_equal:
            return name
    return ""


def _is_near(one: Json, other: Json) -> bool:
    if float in (type(one), type(other)) and is_number(one) and is_number(other):
        return distance(one, other) < 1e-9 * distance(one, 0) < math.inf or one == other
    return bool(one == other)


def _lines(text: str, _: Limits) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _json_lines(text: str, limits: Limits) -> Json:
    values = []
    for number, line in enumerate(_lines(text, limits), 1):
        try:
            values += [parse(line, max_nesting=limits.nesting)] if line.strip() else []
        except Unreadable as error:
            raise Unreadable(error.cause, number) from None
    return values


def _csv(text: str, _: Limits) -> Json:
    import csv

    rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    try:
        return list(rows)
    except csv.Error as error:
        raise Unreadable(str(error), rows.line_num) from None


def _numbers(text: str, _: Limits) -> Json:
    parts = _NUMBER.split(text)
    return [_number(part) if index % 2 else part for index, part in enumerate(parts) if part]


def _number(token: str) -> Json:
    """Return the number, or the token itself if a float cannot hold it, such as 1e999 within a hash."""
    try:
        number = int(token) if token.lstrip("-").isdigit() else read_number(token)
    except ValueError:
        return token
    is_lost = number == 0 and token.lower().partition("e")[0].strip("-0.")
    return token if is_lost or abs(number) == math.inf else number


_OF_TEXT: dict[str, Callable[[str, Limits], Json]] = {
    "json": lambda text, limits: parse(text, max_nesting=limits.nesting),
    "jsonl": _json_lines,
    "csv": _csv,
    "lines": _lines,
    "numbers": _numbers,
}
FORMATS = (*_OF_TEXT, "archive")
