"""How the outputs of one program differ between two versions, and of what sort that is."""

import re
from enum import Enum
from typing import NamedTuple

from ..programs import RESULT
from ..replay.views import ATTRIBUTES, MISUSED, RAISES, TYPE
from ..replay.worker import OVER_THE_LIMIT
from ..replay.workers import QUICK, Output

_PARTICULARS = re.compile(r"""\d+|"[^"]*"|'[^']*'|(?<=\w: ).*?:.*""", re.DOTALL)
_LAST_NAME = re.compile(r"^\w+(?=\()|(?<=\.)\w+$")
_NAMES_OF = ATTRIBUTES.partition("{")[0]


class Sort(Enum):
    """The sorts of difference, each with how it is told, and how unmeant it looks."""

    RAISES = "a value became an exception", 6.0
    HANGS = "a value became a hang or a crash", 6.0
    TYPE = "the type changed", 5.0
    REMOVED = "a name is gone", 4.5
    VALUE = "the value changed", 4.0
    ANSWERS = "an exception became a value", 2.5
    ERROR = "the exception's type changed", 2.0
    MESSAGE = "the exception's message changed", 0.5

    def __init__(self, words: str, weight: float) -> None:
        self.words, self.weight = words, weight


class Difference(NamedTuple):
    """The first view in which two outputs differ."""

    sort: Sort
    detail: str
    """Tells differences of one sort apart: two types, or the form of a message, or an attribute."""
    view: str
    old: str
    new: str
    raises: bool = False
    """Whether the program raises on both versions."""


def difference(old: Output, new: Output, renamed: re.Pattern[str]) -> Difference | None:
    """Return how a program's outputs differ, if they do. What `renamed` matches does not count."""
    # A name or a parameter that is new today breaks nothing.
    if old.left_out or old.blame == MISUSED or old.views == new.views:
        return None
    if new.left_out:
        is_quick = old.seconds < max(new.seconds, QUICK.seconds) / 10
        # A mutant that the old version refused may simply be too large.
        hangs = new.left_out == OVER_THE_LIMIT and is_quick and (not old.blame or new.seconds > QUICK.seconds)
        return Difference(Sort.HANGS, "", RESULT, old.views[RESULT], OVER_THE_LIMIT) if hangs else None
    found = _first(old, new, renamed)
    return found and found._replace(raises=bool(old.blame and new.blame))


def _first(old: Output, new: Output, renamed: re.Pattern[str]) -> Difference | None:
    def differ(view: str) -> bool:
        before, after = old.views.get(view), new.views.get(view)
        if before == after or before is None or after is None:
            return False
        return renamed.sub("_", before) != renamed.sub("_", after)

    for view, before in old.views.items():
        kind = TYPE.format(view)
        if not differ(view) and not differ(kind):
            continue
        after = new.views[view]
        if view.startswith(_NAMES_OF):
            for name in sorted({*before.split()} - {*after.split()}):
                gone = f"{view[len(_NAMES_OF) : -1]}.{name}"
                return Difference(Sort.REMOVED, name, gone, old.views.get(gone, ""), "")
        elif before.startswith(RAISES) or after.startswith(RAISES):
            return Difference(*_of_exceptions(before, after, new.blame), view, before, after)
        elif differ(kind):
            types = old.views[kind], new.views[kind]
            # The `repr` of an iterator shows nothing.
            if not differ(view) or "<iterator>" in (before, after):
                view, (before, after) = kind, types
            return Difference(Sort.TYPE, " ".join(types), view, before, after)
        else:
            return Difference(Sort.VALUE, "".join(_LAST_NAME.findall(view)), view, before, after)
    return None


def _of_exceptions(before: str, after: str, blame: str) -> tuple[Sort, str]:
    if blame == MISUSED and re.search("no attribute|unexpected keyword|No module", after):
        return Sort.REMOVED, "".join(re.findall(r"(\w+)'", after)[-1:])
    forms = [_PARTICULARS.sub("", text)[:60] if text.startswith(RAISES) else "" for text in (before, after)]
    if not all(forms):
        return Sort.RAISES if forms[1] else Sort.ANSWERS, "".join(forms)
    types = [text.partition(":")[0] for text in (before, after)]
    return (Sort.MESSAGE, types[0]) if types[0] == types[1] else (Sort.ERROR, " ".join(types))
