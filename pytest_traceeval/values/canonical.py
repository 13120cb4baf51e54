"""The one text of a JSON value. Two values are the same exactly when their texts are."""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

Json: TypeAlias = Any
"""None, bool, int, finite float, str, or lists and string-keyed dicts of them."""


def _encoder(*, sort_keys: bool) -> Callable[[Json], str]:
    usual = json.JSONEncoder(
        sort_keys=sort_keys, separators=(",", ":"), allow_nan=False, check_circular=False
    )
    # `encode` builds this anew for each value, which is most of the cost of a small one.
    try:
        make = vars(json.encoder)["c_make_encoder"]
        encode = make(
            None, usual.default, json.encoder.encode_basestring_ascii, None, ":", ",", sort_keys, False, False
        )
    except (KeyError, TypeError):
        return usual.encode
    return lambda value: "".join(encode(value, 0))


canonical = _encoder(sort_keys=True)
"""ASCII text that tells `1`, `1.0` and `true` apart, and `0.0` from `-0.0`, and ignores key order."""

compact = _encoder(sort_keys=False)
"""One ASCII line with the keys in the order given, as a subject is sent it."""


def same(left: Json, right: Json) -> bool:
    # Python's `==` is quick to say no, but says yes to 1, 1.0 and True.
    return bool(left == right) and (isinstance(left, str) or canonical(left) == canonical(right))


def digest(value: Json) -> str:
    import hashlib  # Helper processes load this module too, and hash nothing.

    return "sha256:" + hashlib.sha256(canonical(value).encode("ascii")).hexdigest()


def indented(value: Json) -> bytes:
    """The form on disk: key-sorted, readable UTF-8, with a lone surrogate as its JSON escape."""
    text = json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False, allow_nan=False)
    return text.encode("utf-8", "backslashreplace") + b"\n"
