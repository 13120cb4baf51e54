"""Reading strict JSON and TOML, with errors that name the line and the cause."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from .canonical import Json
from .numbers import read_number
from .pointers import POINTER_CAUSE, is_pointer
from .unreadable import Unreadable as Unreadable

MAX_BYTES = 256 * 2**20
MAX_NESTING = 500

_SPACE = re.compile(r"[ \t\r\n]*")
_SEPARATOR = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*+"|NaN|-?Infinity|-?\d[\d.eE+-]*')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


class Repeated(dict[str, Json]):
    """An object whose text has `key` twice. `parse` returns one only if it is given `repeats`."""

    key: str


class _BadNumber(ValueError):
    pass


def decode(data: bytes) -> str:
    """Return the text of bytes in UTF-8, UTF-16 or UTF-32, without its byte order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        cause = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding.upper()}"
        raise Unreadable(f"{cause}; save the file as UTF-8", data.count(b"\n", 0, error.start) + 1) from None


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """Return a file's text. Raises Unreadable if it is missing, too large or not text."""
    try:
        check_size(path.stat().st_size, max_bytes)
        return decode(path.read_bytes())
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None


def check_size(size: int, max_bytes: int) -> None:
    """Raise Unreadable for a file that is over the limit."""
    if size > max_bytes:
        raise Unreadable(f"its {size:,} bytes are over the limit of {max_bytes:,}; see [limits]")


def read_json(path: Path) -> Json:
    """Return the value in a JSON file. Raises Unreadable."""
    return parse(read_text(path))


def parse(text: str, *, max_nesting: int = MAX_NESTING, repeats: list[Repeated] | None = None) -> Json:
    """Parse JSON, or raise Unreadable. A repeated key is refused, unless `repeats` is there to collect it."""
    check_nesting(text, max_nesting)
    try:
        return _STRICT.decode(text)
    except ValueError:
        # It is read again, to find the place of the fault or to note each repeated key.
        found = [] if repeats is None else repeats

    def build(pairs: list[tuple[str, Json]]) -> Json:
        members = dict(pairs)
        if len(members) == len(pairs):
            return members
        repeated = Repeated(members)
        repeated.key = next(key for key, _ in pairs if members.pop(key, pairs) is pairs)
        found.append(repeated)
        return repeated

    try:
        value = json.loads(text, object_pairs_hook=build, parse_constant=_finite, parse_float=_finite)
    except json.JSONDecodeError as error:
        raise _explain(text, error) from None
    except _BadNumber as error:
        start = next(m.start() for m in _STRING_OR_NUMBER.finditer(text) if m[0].startswith(error.args[0]))
        cause = f"{error.args[0][:40]} is not a number that JSON can hold"
        raise Unreadable(cause, text.count("\n", 0, start) + 1) from None
    except ValueError:
        raise Unreadable("an integer has more digits than Python reads; write it as a string") from None
    if found and repeats is None:
        raise Unreadable(f"the key {found[0].key!r} appears twice in one object")
    return value


def odd_character(text: str, offset: int) -> str:
    """Return a suffix for an error message that names an invisible or look-alike character at `offset`."""
    character = text[offset : offset + 1]
    category = unicodedata.category(character) if character > "\x7f" else ""
    if category not in ("Zs", "Zl", "Zp", "Cf", "Cc", "Pi", "Pf", "Pd"):
        return ""
    plain = {"Zs": "a plain space", "Pi": "a straight quote", "Pf": "a straight quote", "Pd": "a hyphen"}
    remedy = f"replace it with {plain[category]}" if category in plain else "remove it"
    name = unicodedata.name(character, "control character").lower()
    return f"; that is U+{ord(character):04X}, a {name}, so {remedy}"


def refuse_pointer(text: str) -> None:
    """Raise Unreadable if the text is the stand-in that Git LFS leaves for a file."""
    if is_pointer(text):
        raise Unreadable(f"it {POINTER_CAUSE}", 1)


def check_nesting(text: str, limit: int) -> None:
    """Refuse text that nests deeper than `limit`, before a recursive parser meets it."""
    if len(text) <= limit or text.count("[") + text.count("{") <= limit:
        return
    data = text.encode("utf-8", "replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets = b"".join(data.translate(None, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')[::2])
    if max(accumulate(memoryview(brackets.translate(_STEPS)).cast("b")), default=0) > limit:
        raise Unreadable(f"it nests deeper than the limit of {limit} levels; see [limits]")


def members(text: str, start: int) -> Iterator[tuple[str | None, int]]:
    """Yield the key and offset of each member of the object or list at `start`. The text must be valid."""
    decode_at = json.JSONDecoder().raw_decode
    start = _skip(_SPACE, text, start)
    keyed = text[start] == "{"
    offset = _skip(_SPACE, text, start + 1)
    while text[offset] not in "]}":
        key = None
        if keyed:
            key, offset = decode_at(text, offset)
            offset = _skip(_SEPARATOR, text, offset)
        yield key, offset
        offset = _skip(_SEPARATOR, text, decode_at(text, offset)[1])


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset


def _finite(token: str) -> float:
    number = read_number(token)
    if math.isfinite(number):
        return number
    raise _BadNumber(token)


def _without_repeats(pairs: list[tuple[str, Json]]) -> Json:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return members


_STRICT = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_finite, parse_float=_finite)


def _explain(text: str, error: json.JSONDecodeError) -> Unreadable:
    if not text.strip():
        return Unreadable("it is empty", 1)
    refuse_pointer(text)
    if marker := re.search(r"^(<{7}|={7}|>{7})( |\r?$)", text, re.MULTILINE):
        return Unreadable("a merge conflict is not resolved", text.count("\n", 0, marker.start()) + 1)
    before, rest = text[: error.pos].rstrip(), text[error.pos : error.pos + 2]
    if rest.startswith(("//", "/*", "#")):
        return Unreadable("JSON has no comments; remove this one", error.lineno)
    if "trailing comma" in error.msg or (before.endswith(",") and rest.startswith(("]", "}"))):
        line = error.lineno if rest.startswith(",") else before.count("\n") + 1
        return Unreadable("JSON allows no trailing comma; remove it", line)
    if not rest:
        return Unreadable("it ends before the JSON value does", error.lineno)
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    cause = f"{cause[0].lower()}{cause[1:]} at column {error.colno}{odd_character(text, error.pos)}"
    return Unreadable(f"not valid JSON: {cause}", error.lineno)


def parse_toml(text: str) -> dict[str, Json]:
    """Return the tables of a TOML document. Raises Unreadable with the place and the cause."""
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        odd = ""
        if place := re.search(r"at line (\d+), column (\d+)\)$", str(error)):
            odd = odd_character(text.split("\n")[int(place[1]) - 1], int(place[2]) - 1)
        raise Unreadable(f"not valid TOML: {error}{odd}") from None
