"""Names of items, such that each node id is unique and selects its own case and no other."""

import os
import re
from collections.abc import Sequence
from urllib.parse import quote

_SPECIAL = re.compile(r"::+|#(?=#\[)|%(?=[0-9A-F]{2})")


def item_names(ids: Sequence[str]) -> list[str]:
    """Return an item's name for each of a file's ids."""
    names = [_escaped(id) for id in ids]
    plain = {"", *names}
    used: set[str] = set()
    unique = []
    for name in names:
        # pytest reads "[" as the start of parameters, so asking for `a` would select `a[1]` too.
        if "[" in name and name.partition("[")[0].rstrip(":") in plain:
            name = name.replace("[", "%5B")
        while name in used:
            name += "~"
        used.add(name)
        unique.append(name)
    return unique


def _escaped(id: str) -> str:
    name = _SPECIAL.sub(lambda match: quote(match[0]), id)
    if _fits_node_id(name):
        return name
    return "".join(c if _fits_node_id(c) else quote(c, errors="surrogatepass") for c in name)


def _fits_node_id(text: str) -> bool:
    """pytest puts each node id into an environment variable, which under LC_ALL=C may hold only ASCII."""
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        return False
    return text.isprintable()
