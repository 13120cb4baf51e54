"""Names of items, such that each node id is unique and selects its own case and no other."""

import re
from collections.abc import Sequence
from urllib.parse import quote

_SPECIAL = re.compile(r"::+|#(?=#\[)|%(?=[0-9A-F]{2})")


def item_names(ids: Sequence[str]) -> list[str]:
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
    if name.isprintable():
        return name
    return "".join(c if c.isprintable() else quote(c, errors="surrogatepass") for c in name)
