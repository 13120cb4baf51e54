"""Orders finds so that likely mistakes come before deliberate changes."""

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
    """Whether the tests have noticed a changed call, with how much that lowers its rank."""

    NONE = "which no test asserts on", 0.0
    FAILING = "and a test that makes one fails or is gone", 2.5
    EDITED = "and a new or edited test makes one", 5.0

    def __init__(self, words: str, penalty: float) -> None:
        self.words, self.penalty = words, penalty


def notices(old: Recording, new: Recording) -> dict[str, Notice]:
    """Return a notice for each program whose test has broken, gone, been added or been edited."""
    found: dict[str, Notice] = {}
    for name, test in old.tests.items():
        if test.has_passed and not (name in new.tests and new.tests[name].has_passed):
            found |= dict.fromkeys((old.programs[at] for at in test.calls), Notice.FAILING)
    for name, test in new.tests.items():
        if test.has_passed and (name not in old.tests or old.tests[name].code_hash != test.code_hash):
            found |= dict.fromkeys((new.programs[at] for at in test.calls), Notice.EDITED)
    return found


def notice_of(group: Sequence[Suspect], noticed: Mapping[str, Notice]) -> Notice:
    """Return the strongest notice of any call in a group."""
    return max((noticed.get(one.origin.call.code, Notice.NONE) for one in group), key=lambda one: one.penalty)


def ranked(groups: Sequence[list[Suspect]], noticed: Mapping[str, Notice]) -> list[list[Suspect]]:
    """Return the groups with the likeliest mistake first. Each loses rank for similar ones above it."""
    urgencies = [_urgency(group, noticed) for group in groups]
    waiting = sorted((-urgency, at) for at, urgency in enumerate(urgencies))
    shown: Counter[Hashable] = Counter()
    order: list[list[Suspect]] = []
    while waiting and len(order) < _RANKED:
        # A score only ever falls, so it needs to be recomputed only when it comes to the top.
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
    urgency = group[0].difference.sort.weight - notice_of(group, noticed).penalty
    urgency += 0.7 * any(call.is_recorded for call in calls) + 0.5 * group[0].origin.is_slip
    urgency -= 1.2 * (not any(one.origin.is_in_result for one in group))
    urgency -= 1.0 * all(one.origin.is_inner for one in group)
    # A change from false to true is usually deliberate, and one from true to false is not.
    urgency -= 1.2 * group[0].difference.truth
    is_constant = group[0].difference.sort is Sort.VALUE and all("(" not in call.code for call in calls)
    urgency -= 1.5 * is_constant
    # A difference that many inputs show matters more than one that only an odd input shows.
    return urgency + min(len(group), 30) / 40 - 4.5 * all(call.is_odd for call in calls)


def _likeness(one: Suspect) -> list[tuple[Hashable, float]]:
    """Return a find's features, each with the rank that it loses for each find above that shares it."""
    sort, detail = one.difference[:2]
    kind = one.origin.call.kind
    # The same edit in many outputs is most likely deliberate.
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
