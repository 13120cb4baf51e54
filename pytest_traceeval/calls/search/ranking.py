"""Orders finds so that deliberate changes do not drown a slip."""

import builtins
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from heapq import heappop, heappush

from ..recording.session import Recording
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
    urgencies = [_urgency(group, noticed) for group in groups]
    waiting = sorted((-urgency, at) for at, urgency in enumerate(urgencies))
    shown: Counter[Hashable] = Counter()
    order: list[list[Suspect]] = []
    while waiting and len(order) < _RANKED:
        # A score only ever falls, so it need be worked out again only when it comes to the top.
        last, at = heappop(waiting)
        likeness = _likeness(groups[at][0])
        if (now := sum(cost * shown[key] for key, cost in likeness) - urgencies[at]) > last:
            heappush(waiting, (now, at))
        else:
            shown.update(key for key, _ in likeness)
            order.append(groups[at])
    return order + [groups[at] for _, at in sorted(waiting)]


def _urgency(group: Sequence[Suspect], noticed: Mapping[str, Notice]) -> float:
    calls = [one.origin.call for one in group]
    urgency = group[0].difference.sort.weight - notice_of(group, noticed).relief
    urgency += 0.7 * any(call.is_recorded for call in calls) + 0.5 * group[0].origin.is_slip
    urgency -= 1.2 * (not any(one.origin.is_in_result for one in group))
    urgency -= 1.0 * all(one.origin.is_inner for one in group)
    # To accept or to find more is usually meant, and to refuse or to miss is not.
    urgency -= 1.2 * group[0].difference.truth
    is_a_table = group[0].difference.sort is Sort.VALUE and all("(" not in call.code for call in calls)
    urgency -= 1.5 * is_a_table
    # A difference that many inputs show matters more than one that a single freak does.
    return urgency + min(len(group), 30) / 40 - 4.5 * all(call.is_odd for call in calls)


def _likeness(one: Suspect) -> list[tuple[Hashable, float]]:
    sort, detail = one.difference[:2]
    kind = one.origin.call.kind
    # One edit to many outputs is most likely meant.
    words = one.words if sort in (Sort.VALUE, Sort.TYPE) else ()
    return [
        (sort, 0.7 if sort is Sort.REMOVED else 0.05),
        ((sort, detail), 0.05 if sort in (Sort.VALUE, Sort.TYPE) else 3),
        ("constant", 0.4) if "(" not in one.origin.call.code else (one, 0),
        ((sort, detail, one.origin.name), 0.3),
        (one.origin.name, 0.05),
        ((sort, "at", one.guess), 0.3 * (one.guess is not None)),
        *((part, 0.6 / len(one.difference.shape)) for part in one.difference.shape),
        (one.difference.symptom, 0.7 * (sort is Sort.VALUE)),
        # A change to how one class looks shows in every function that returns it.
        ((sort, "of", kind), 0.5 * (sort is Sort.VALUE and not hasattr(builtins, kind))),
        *((word, 0.9 / len(words)) for word in words),
    ]
