"""Serialising values without loss, to send them between our own processes or to cache them."""

import json
from binascii import a2b_base64, b2a_base64

from .binary.blobs import Blob, join, split
from .canonical import Json, compact
from .numbers import read_number

_DECODER = json.JSONDecoder(parse_float=read_number)


def pack(value: Json) -> str:
    """Return one ASCII line: the value as JSON and, if it holds blobs, a tab and the list of those."""
    try:
        return compact(value)
    except TypeError:
        plain, blobs = split(value)
    listed = [[place, b2a_base64(blob.data, newline=False).decode(), *blob.given] for place, blob in blobs]
    return f"{compact(plain)}\t{compact(listed)}"


def unpack(line: str | bytes) -> Json:
    """Return the value that `pack` wrote. Raises ValueError for other text."""
    text, _, listed = (line if isinstance(line, str) else line.decode()).partition("\t")
    value = _DECODER.decode(text)
    if not listed:
        return value
    return join(
        value, [(place, Blob(a2b_base64(data), *given)) for place, data, *given in json.loads(listed)]
    )


def copied(value: Json) -> Json:
    """Return a deep copy."""
    return unpack(pack(value))
