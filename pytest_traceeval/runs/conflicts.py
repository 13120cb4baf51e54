"""Recognising the markers that git leaves in a file which it could not merge."""

import re

CONFLICT = "merge-conflict"
"""The finding, and what stands for the output of a JSON file that has the markers."""

_MARKED = re.compile(
    rb"^<{7,}(?: [^\n]*)?\r?\n(?P<ours>.*?)"
    rb"^(?:\|{7,}(?: [^\n]*)?|={7,})\r?\n.*?^>{7,}(?: [^\n]*)?\r?(?:\n|\Z)",
    re.MULTILINE | re.DOTALL,
)


def our_side(data: bytes) -> bytes | None:
    """Return the file with the first side of each conflict kept, or None if it has no conflict."""
    # The test for the last marker keeps a file with many first markers from being searched once for each.
    if b"\n>>>>>>>" not in data:
        return None
    kept, conflicts = _MARKED.subn(rb"\g<ours>", data)
    return kept if conflicts else None
