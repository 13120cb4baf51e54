"""Orders finds so that deliberate changes do not drown a slip."""

import builtins
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from functools import lru_cache

from ..programs import RESULT
from ..recording.session import Recording
from ..replay.views import TYPE
from .differences import Sort
from .narrowing import Suspect

_RANKED = 100


class Notice(Enum):
    """What the tests make of a changed call, with how much less urgent that makes it."""

    NONE = "which no test asserts on", 0.0
    FAILING = "and a test that makes one fails or is gone", 2.5
    EDITED = "and a new or edited test makes one", 5.0

    def __init__(self, words: str, relief: float) -> None:
        self.words, self.relief = words, relief


def notices(old: Recording, new: Recording) -> dict[str, Notice]:
    """Return each program that is made by a test which does not pass, unedited, on both versions."""
    found: dict[str, Notice] = {}
    for name, test in old.tests.items():
        if test.has_passed and not (name in new.tests and new.tests[name].has_passed):
            found |= dict.fromkeys((old.programs[at] for at in test.calls), Notice.FAILING)
    for name, test in new.tests.items():
        if test.has_passed and (name not in old.tests or old.tests[name].mark != test.mark):
            found |= dict.fromkeys((new.programs[at] for at in test.calls), Notice.EDITED)
    return found


def notice_of(group: Sequence[Suspect], noticed: Mapping[str, Notice]) -> Notice:
    """Return the most that the tests make of any call of a group."""
    return max((noticed.get(one.origin.call.code, Notice.NONE) for one in group), key=lambda one: one.relief)


def ranked(groups: Sequence[list[Suspect]], noticed: Mapping[str, Notice]) -> list[list[Suspect]]:
    """Return the groups with what looks unmeant first. Each is marked down for those like it above it."""
    scored = sorted(((_urgency(group, noticed), group) for group in groups), key=lambda one: -one[0])
    waiting = [(urgency, _likeness(group[0]), group) for urgency, group in scored]
    shown: Counter[Hashable] = Counter()
    order: list[list[Suspect]] = []
    while waiting and len(order) < _RANKED:
        scores = [urgency - sum(cost * shown[key] for key, cost in like) for urgency, like, _ in waiting]
        _, like, group = waiting.pop(scores.index(max(scores)))
        shown.update(key for key, _ in like)
        order.append(group)
    return order + [group for _, _, group in waiting]


def _urgency(group: Sequence[Suspect], noticed: Mapping[str, Notice]) -> float:
    calls = [one.origin.call for one in group]
    urgency = group[0].difference.sort.weight - notice_of(group, noticed).relief
    urgency += 0.7 * any(call.is_recorded for call in calls) + 0.5 * group[0].origin.is_slip
    # Callers rely on what a call gives more than on an attribute of that.
    urgency -= 1.2 * all(one.origin.difference.view not in (RESULT, TYPE.format(RESULT)) for one in group)
    is_a_table = group[0].difference.sort is Sort.VALUE and all("(" not in call.code for call in calls)
    urgency -= 1.5 * is_a_table
    # A difference that many inputs show matters more than one that a single freak does.
    return urgency + min(len(group), 30) / 40 - 4.5 * all(call.is_odd for call in calls)


def _likeness(one: Suspect) -> list[tuple[Hashable, float]]:
    sort, detail = one.difference[:2]
    kind = one.origin.call.kind
    words = _edit(one.code, one.difference.old, one.difference.new) if sort is Sort.VALUE else ()
    return [
        (sort, 0.7 if sort is Sort.REMOVED else 0.05),
        ((sort, detail), 0.05 if sort in (Sort.VALUE, Sort.TYPE) else 0.5),
        ("constant", 0.4) if "(" not in one.origin.call.code else (one, 0),
        ((sort, detail, one.origin.name), 0.3),
        (one.origin.name, 0.05),
        # A change to how one class looks shows in every function that returns it.
        ((sort, "of", kind), 0.5 * (sort is Sort.VALUE and not hasattr(builtins, kind))),
        *((word, 0.9 / len(words)) for word in words),
    ]


@lru_cache(maxsize=4096)
def _edit(code: str, old: str, new: str) -> frozenset[str]:
    """The words that an output has gained or lost. One edit to many outputs is most likely meant."""
    given, before, after = (set(re.findall(r"\w+", text)) for text in (code, old, new))
    words = frozenset(word for word in (before ^ after) - given if word.isidentifier())
    return words if before & after else frozenset()
