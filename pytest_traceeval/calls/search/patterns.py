"""Makes texts that match a regular expression of the source, which random edits would seldom hit."""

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
    """If the text looks like a regular expression, return a few texts that match it, or nearly do."""
    if not _LOOKS_LIKE_ONE.search(text):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = import_module("re._parser").parse(text, re.VERBOSE if "\n " in text else 0)
        return list({_example(tree, Random(seed))[:60]: None for seed in range(8)})
    except Exception:
        return []


def _example(tree: Any, random: Random) -> str:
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
                parts.append(_example([random.choice(detail)], random))
            case "IN" | "ANY" | "NOT_LITERAL":
                parts.append("a")
            case "BRANCH":
                parts.append(_example(random.choice(detail[1]), random))
            case "SUBPATTERN":
                parts.append(_example(detail[-1], random))
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                times = min(detail[0] + random.randrange(3), detail[1], 40)
                parts += [_example(detail[2], random) for _ in range(times)]
    return "".join(parts)
