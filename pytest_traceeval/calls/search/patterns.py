"""Texts that a regular expression in the source would match, which no blind edit is likely to hit upon."""

import re
import warnings
from functools import lru_cache
from importlib import import_module
from random import Random
from typing import Any

_LOOKS_LIKE_ONE = re.compile(r"\[.+\]|\\[dwsb]|\(.*\|.*\)|\(\?", re.DOTALL)
_OF_CATEGORY = {"DIGIT": "017", "SPACE": " \t\n", "WORD": "aZ0_", "NOT_WORD": " -"}


@lru_cache(maxsize=4096)
def matches_of(text: str) -> list[str]:
    """Return a few texts that match, or nearly, if this looks like a regular expression."""
    if not _LOOKS_LIKE_ONE.search(text):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = import_module("re._parser").parse(text, re.VERBOSE if "\n " in text else 0)
        return list({_drawn(tree, Random(seed))[:60]: None for seed in range(8)})
    except Exception:
        return []


def _drawn(tree: Any, random: Random) -> str:
    parts = []
    for operator, detail in tree:
        match str(operator):
            case "LITERAL":
                parts.append(chr(detail))
            case "RANGE":
                parts.append(chr(random.choice((*detail, random.randint(*detail)))))
            case "CATEGORY":
                parts.append(random.choice(_OF_CATEGORY.get(str(detail).removeprefix("CATEGORY_"), "a")))
            case "IN" if str(detail[0][0]) != "NEGATE":
                parts.append(_drawn([random.choice(detail)], random))
            case "IN" | "ANY" | "NOT_LITERAL":
                parts.append("a")
            case "BRANCH":
                parts.append(_drawn(random.choice(detail[1]), random))
            case "SUBPATTERN":
                parts.append(_drawn(detail[-1], random))
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                times = min(detail[0] + random.randrange(3), detail[1], 40)
                parts += [_drawn(detail[2], random) for _ in range(times)]
    return "".join(parts)
