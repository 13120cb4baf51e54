"""Trace's hashes: BLAKE3 of the RFC 8785 form of a value."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import orjson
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
_ASTRAL = re.compile(b"[\xf0-\xf4]")


class _Extreme(float):
    """A float so small or large that encoders differ on its form. orjson refuses a subclass."""


@dataclass(frozen=True)
class Record:
    """An instance's trace record, with its hashes."""

    value: dict[str, Json]
    hash: str
    """What the row's `trace_record_hash` should be."""
    lasting_hash: str
    """The hash of the record without its `PER_BUILD` fields."""


def hash_bytes(data: bytes) -> str:
    """Return the BLAKE3 hash of the bytes, as Trace writes it."""
    return "blake3:" + blake3(data).hexdigest()


def instance_id(row: Mapping[str, Json]) -> str:
    """Compute the `instance_id` that a row should have. Raises ValueError if it has no RFC 8785 form."""
    images = [{key: image[key] for key in ("image_id", "format", "image_hash")} for image in row["images"]]
    text = json.dumps({**{key: row[key] for key in _IDENTITY}, "images": images})
    return hash_bytes(_canonical(_decode(text)))


def read_record(line: bytes) -> Record:
    """Parse and hash one line of a shard. Raises Unreadable."""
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
    """Parse JSON with whole floats as integers, which is how RFC 8785 writes them."""
    return json.loads(text, parse_float=_number, parse_constant=_number)


@lru_cache(maxsize=4096)
def _number(token: str) -> float:
    """Parse a float. It is cached, since a scene repeats its coordinates."""
    number = float(token)
    if not math.isfinite(number):
        raise ValueError(token)
    if number and not 1e-4 <= abs(number) < 2**53:
        return _Extreme(number)
    return int(number) if number.is_integer() else number


def _canonical(value: Json) -> bytes:
    """Return the RFC 8785 form of a value from `_decode`.

    orjson is far quicker than rfc8785, and differs only on extreme floats and on keys outside the BMP.
    """
    with suppress(orjson.JSONEncodeError):
        text = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
        if text.isascii() or not _ASTRAL.search(text):
            return text
    return rfc8785.dumps(value)
