"""The canonical text of a JSON value. Two values are the same exactly when their texts are."""

import json
import os
from collections.abc import Callable
from typing import Any, TypeAlias

from .binary.blobs import Blob, join, split
from .builtin import is_builtin
from .numbers import LongNumber, is_number

Json: TypeAlias = Any
"""None, bool, int, finite float (perhaps a LongNumber), str, or lists and string-keyed dicts of them.

An output may also hold a Blob wherever it could hold a string.
"""

# `json` cannot be handed text to write as it is. So such text goes in as a string between two copies of
# this, which no data holds, and the quotes are taken off afterwards.
_BARE = os.urandom(16).hex()
_FEW = 64
_SCALARS = frozenset({str, int, float, bool, type(None)})


def _writer(blob_text: Callable[[Blob], str] | None, **options: Any) -> Callable[[Json], str]:
    """Return a `json.dumps` that keeps every digit of a number, and writes a blob with `blob_text`."""

    def default(value: object) -> str:
        if blob_text is None or not isinstance(value, Blob):
            raise TypeError(f"JSON has no {type(value).__name__}")
        return f"{_BARE}{blob_text(value)}{_BARE}"

    encode = json.JSONEncoder(default=default, check_circular=False, **{"allow_nan": False, **options}).encode

    def write(value: Json) -> str:
        text = encode(value if is_builtin(value) else _with_bare_numbers(value))
        return text.replace(f'"{_BARE}', "").replace(f'{_BARE}"', "") if _BARE in text else text

    return write


def _with_bare_numbers(value: Json) -> Json:
    if type(value) is LongNumber:
        return f"{_BARE}{value!r}{_BARE}"
    if not isinstance(value, dict | list | tuple):
        return value
    copy: Json = dict(value) if isinstance(value, dict) else list(value)
    for key, member in copy.items() if isinstance(copy, dict) else enumerate(copy):
        if type(member) is not str:
            copy[key] = _with_bare_numbers(member)
    return copy


canonical = _writer(lambda blob: f"<{blob.fingerprint}>", sort_keys=True, separators=(",", ":"))
"""ASCII text that tells `1`, `1.0` and `true` apart, and `0.0` from `-0.0`, and ignores key order.

A blob is written `<bytes:…>` or `<pixels:…>`, without quotes, which is the text of no JSON value.
"""

compact = _writer(None, separators=(",", ":"))
"""One ASCII line of JSON with the keys in the order given, as a subject is sent it. It refuses a blob."""

_hashed = _writer(lambda blob: f"<{blob.hash}>", sort_keys=True, separators=(",", ":"))
_indented = _writer(None, indent=2, sort_keys=True, ensure_ascii=False)


def dumps(value: Json, **options: Any) -> str:
    """`json.dumps` for reports: numbers keep every digit, and a blob is a string that describes it."""
    write = _writer(None, **{"allow_nan": True, **options})
    try:
        return write(value)
    except TypeError:
        plain, blobs = split(value)
        return write(join(plain, [(place, repr(blob)) for place, blob in blobs]))


def same(left: Json, right: Json) -> bool:
    """Whether two values have the same canonical text."""
    # Python's `==` is quick to say no, but says yes to 1, 1.0 and True.
    return bool(left == right) and (isinstance(left, str | Blob) or canonical(left) == canonical(right))


def plainly_same(left: Json, right: Json) -> bool:
    """A quicker `same` for small values. It returns False for a blob, a LongNumber or a large container."""
    pairs = [(left, right)]
    while pairs:
        one, other = pairs.pop()
        if (sort := type(one)) is not type(other):
            return False
        if sort is dict and len(one) <= _FEW and one.keys() == other.keys():
            pairs += zip(one.values(), map(other.get, one), strict=True)
        elif sort is list and len(one) == len(other) <= _FEW:
            pairs += zip(one, other, strict=True)
        elif sort not in _SCALARS or one != other or (sort is float and not one and str(one) != str(other)):
            return False
    return True


def equal(left: Json, right: Json) -> bool:
    """Whether two values are equal as JavaScript would read them: `1` is `1.0`, but is not `true`."""
    if left != right:
        return False
    pairs = [(left, right)]
    for one, other in pairs:
        if isinstance(one, dict):
            pairs += [(value, other[key]) for key, value in one.items() if type(value) is not str]
        elif isinstance(one, list):
            pairs += zip(one, other, strict=True)
        elif isinstance(one, bool) != isinstance(other, bool):
            return False
    return True


def digest(value: Json) -> str:
    """Return the hash that identifies a value in the ledger and the store."""
    import hashlib  # Helper processes load this module too, and hash nothing.

    return "sha256:" + hashlib.sha256(_hashed(value).encode("ascii")).hexdigest()


def indented(value: Json) -> bytes:
    """Return the form on disk: key-sorted, readable UTF-8, with a lone surrogate as its JSON escape."""
    return _indented(value).encode("utf-8", "backslashreplace") + b"\n"


def rank(value: Json) -> tuple[Any, ...]:
    """Return a sort key for any value: numbers first, by size, and then all else by canonical text."""
    return (0, value, canonical(value)) if is_number(value) else (1, canonical(value))
