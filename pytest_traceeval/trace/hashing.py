"""Trace's hashes: BLAKE3 of the RFC 8785 form of a value."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import rfc8785
from blake3 import blake3

from ..values.canonical import Json
from ..values.reading import Unreadable, decode, parse

PER_BUILD = ("instance_id", "versions", "trace_ref")
"""The fields that change with every build, whether or not the instance does."""

_IDENTITY = (
    *("instance_version", "instance_seed", "domain", "task", "prompt", "prompt_variants"),
    *("answer_gt", "annotation_gt", "reward_contract", "versions"),
)
# Each starts with a literal, which lets the search skip ahead.
_EXPONENT = re.compile(r"e(?<=\de)(?:-0|\+)")
_HUGE = re.compile(r"\.0(?<=\d{16}\.0)")
_encode = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False
).encode


@dataclass(frozen=True)
class Record:
    value: dict[str, Json]
    hash: str
    """What the row's `trace_record_hash` should be."""
    lasting_hash: str
    """Of the record less its `PER_BUILD` fields."""


def hash_bytes(data: bytes) -> str:
    return "blake3:" + blake3(data).hexdigest()


def instance_id(row: Mapping[str, Json]) -> str:
    """Raises ValueError for a row that has no RFC 8785 form."""
    images = [{key: image[key] for key in ("image_id", "format", "image_hash")} for image in row["images"]]
    text = _encode({**{key: row[key] for key in _IDENTITY}, "images": images})
    return hash_bytes(_canonical(_decode(text)))


def read_record(line: bytes) -> Record:
    """Raises Unreadable."""
    try:
        value = _decode(line)
    except (ValueError, RecursionError):
        # The strict reader is slower, and knows how to say what is wrong.
        parse(decode(line))
        raise Unreadable("it is not JSON") from None
    if not isinstance(value, dict):
        raise Unreadable("it is not a JSON object")
    try:
        # Each member is written once, for both hashes.
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        members = {key: _canonical(key) + b":" + _canonical(value[key]) for key in keys}
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it has no RFC 8785 form: {error}") from None
    lasting = (text for key, text in members.items() if key not in PER_BUILD)
    return Record(
        value, hash_bytes(b"{%b}" % b",".join(members.values())), hash_bytes(b"{%b}" % b",".join(lasting))
    )


def _decode(text: str | bytes) -> Json:
    """With whole floats as integers, which is how RFC 8785 writes them."""
    return json.loads(text, parse_float=_number, parse_constant=_number)


@lru_cache(maxsize=4096)
def _number(token: str) -> float:
    """A scene repeats its coordinates, so most calls end in the cache and run no Python."""
    number = float(token)
    if not math.isfinite(number):
        raise ValueError(token)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _canonical(value: Json) -> bytes:
    """Python's encoder is many times quicker, and differs only in exponents, huge floats and astral keys."""
    text = _encode(value)
    if _EXPONENT.search(text) or _HUGE.search(text) or (not text.isascii() and max(text) > "\uffff"):
        return rfc8785.dumps(value)
    return text.encode()
