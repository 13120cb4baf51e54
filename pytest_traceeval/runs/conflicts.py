"""Recognising the markers that git leaves in a file which it could not merge."""

import re

CONFLICT = "merge-conflict"
"""The finding, and what stands for the output of a JSON file that has the markers."""

_MARKER = re.compile(rb"^(?:([<|>])\1{6,}+(?: [^\n]*+)?|={7,}+)\r?(?:\n|\Z)", re.MULTILINE)


def our_side(data: bytes) -> bytes | None:
    """Return the file with the first side of each conflict kept, or None if it has no conflict."""
    if b"\n>>>>>>>" not in data:
        return None
    kept, done = list[bytes](), 0
    opening = middle = None
    for marker in _MARKER.finditer(data):
        if opening is None:
            opening = marker if marker[1] == b"<" else None
        elif middle is None:
            middle = marker if marker[1] in (b"|", None) else None
        elif marker[1] == b">":
            kept += data[done : opening.start()], data[opening.end() : middle.start()]
            done, opening, middle = marker.end(), None, None
    return b"".join([*kept, data[done:]]) if kept else None
