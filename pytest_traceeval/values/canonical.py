"""The one text of a JSON value. Two values are the same exactly when their texts are."""

import hashlib
import json
from typing import Any, TypeAlias

Json: TypeAlias = Any
"""None, bool, int, finite float, str, or lists and string-keyed dicts of them."""

canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), allow_nan=False, check_circular=False
).encode
"""ASCII text that tells `1`, `1.0` and `true` apart, and `0.0` from `-0.0`, and ignores key order."""

compact = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode
"""One ASCII line with the keys in the order given, as a subject is sent it."""


def same(left: Json, right: Json) -> bool:
    # Python's `==` is quick to say no, but says yes to 1, 1.0 and True.
    return bool(left == right) and (isinstance(left, str) or canonical(left) == canonical(right))


def digest(value: Json) -> str:
    return "sha256:" + hashlib.sha256(canonical(value).encode("ascii")).hexdigest()


def indented(value: Json) -> bytes:
    """The form on disk: key-sorted, readable UTF-8, with a lone surrogate as its JSON escape."""
    text = json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False, allow_nan=False)
    return text.encode("utf-8", "backslashreplace") + b"\n"
