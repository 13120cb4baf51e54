"""How the outputs of one program differ between two versions, and of what sort that is."""

import re
from collections import Counter
from collections.abc import Hashable
from enum import Enum
from typing import NamedTuple

from ..programs import CAUGHT, RESULT
from ..replay.views import ATTRIBUTES, ITEMS, MISUSED, RAISES, TYPE
from ..replay.worker import OVER_THE_LIMIT
from ..replay.workers import QUICK, Output

_PARTICULARS = re.compile(r"""\d+|"[^"]*"|'[^']*'|[:\n].*""", re.DOTALL)
_CHARACTER = re.compile(r"\\x..|\\u....|\\U.{8}|\\?.", re.DOTALL)
_SORTS = re.compile(
    r"(?P<letter>[A-Za-z])|(?P<digit>[0-9])|(?P<space> |\\[nrt])|(?P<sign>\\?[ -~]$)|(?P<other>)"
)
_FALSE = frozenset(map(repr, (None, False, 0, 0.0, "", b"", [], (), {}, set())))
_LAST_NAME = re.compile(r"^\w+(?=\()|(?<=\.)\w+$")
_NAMES_OF = ATTRIBUTES.partition("{")[0]


class Sort(Enum):
    """The sorts of difference, each with its words in reports and a weight for how likely it is a bug."""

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
    step: str = RESULT
    """What was done with the result before the view was read: see `Program.showing`."""
    shape: frozenset[str] = frozenset()
    """The sorts of character that a value has gained and lost, as in `+digit` and `-space`."""
    truth: int = 0
    """-1 if a true value became a false one, such as None or an empty list, and 1 for the reverse."""

    @property
    def symptom(self) -> Hashable:
        """A key that tends to be the same for all the differences that one fault causes."""
        return self.sort, self.detail, self.shape, self.truth


def difference(old: Output, new: Output, renamed: re.Pattern[str]) -> Difference | None:
    """Return how a program's outputs differ, or None. Private names that `renamed` matches are ignored."""
    # A name or a parameter that is new today breaks nothing.
    if old.left_out or old.blame == MISUSED or old.views == new.views:
        return None
    # The body of a generator runs only when it is consumed.
    drawn = ITEMS.format(RESULT if old.views[RESULT] == "<iterator>" else f"{RESULT}.gen")
    used = drawn if drawn in old.views else RESULT
    if new.left_out:
        is_quick = old.seconds < max(new.seconds, QUICK.seconds) / 10
        # A mutant that the old version refused may simply be too large.
        hangs = new.left_out == OVER_THE_LIMIT and is_quick and (not old.blame or new.seconds > QUICK.seconds)
        return Difference(Sort.HANGS, "", used, old.views[used], OVER_THE_LIMIT) if hangs else None
    found = _first(old, new, renamed)
    return found and found._replace(step=CAUGHT * old.views[used].startswith(RAISES) + used)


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
        after, truth = new.views[view], _is_true(new, view) - _is_true(old, view)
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
            return Difference(Sort.TYPE, " ".join(types), view, before, after, truth=truth)
        else:
            # When a value becomes empty, or stops being so, its characters do not matter.
            detail, shape = "".join(_LAST_NAME.findall(view)), frozenset() if truth else _shape(before, after)
            return Difference(Sort.VALUE, detail, view, before, after, RESULT, shape, truth)
    return None


def _is_true(output: Output, view: str) -> bool:
    return output.views.get(f"bool({view})", output.views[view]) not in _FALSE


def _shape(before: str, after: str) -> frozenset[str]:
    old, new = (Counter(_CHARACTER.findall(text)) for text in (before, after))
    edits = [(sign, _SORTS.match(one)) for sign, side in (("+", new - old), ("-", old - new)) for one in side]
    return frozenset(f"{sign}{match.lastgroup}" for sign, match in edits if match)


def _of_exceptions(before: str, after: str, blame: str) -> tuple[Sort, str]:
    if blame == MISUSED and re.search("no attribute|unexpected keyword|No module", after):
        return Sort.REMOVED, "".join(re.findall(r"(\w+)'", after)[-1:])
    # An enum's AttributeError has only the name as its message, as does that of many a `__getattr__`.
    if name := re.fullmatch(rf"{RAISES}AttributeError: (\w+)", after):
        return Sort.REMOVED, name[1]
    forms = list(map(_form, (before, after)))
    if not all(forms):
        return Sort.RAISES if forms[1] else Sort.ANSWERS, "".join(forms)
    types = [text.partition(":")[0] for text in (before, after)]
    return (Sort.MESSAGE, types[0]) if types[0] == types[1] else (Sort.ERROR, " ".join(types))


def _form(text: str) -> str:
    """An exception's type, and the fixed words with which its message begins. Empty for a value."""
    name, _, message = text.partition(": ")
    return f"{name}: {_PARTICULARS.sub('', message)[:80]}" if text.startswith(RAISES) else ""
