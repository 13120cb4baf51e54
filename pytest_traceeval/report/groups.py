"""Changes gathered by how they changed, so that the odd one stands out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..gate.review import Change
from ..values.canonical import digest
from ..values.diff import Difference, diff
from ..values.explain import TINY
from ..values.text import brief, count

# A quoted name is passed over whole, since it may hold what looks like an index.
_MEMBER = re.compile(r"(\['(?:[^'\\]|\\.)*'\])|\[\d+\]|\[\?@\.id==(?:'(?:[^'\\]|\\.)*'|-?\d+)\]")
_VERBS = {
    "added": "gained",
    "removed": "lost",
    "changed": "changed",
    "reordered": "reordered",
    "resized": "resized",
}
_WHOLE = {
    "new": "with a first output",
    "replaced": "whose approved output was deleted by hand, and was not this one",
    "moved": "with the same output under a new key or in a new form",
    "removed": "gone, whose output would be removed",
}


@dataclass(frozen=True)
class Group:
    title: str
    changes: list[Change]


def differences(change: Change) -> list[Difference]:
    return diff(change.before.output, change.after.output) if change.before and change.after else []


def group(changes: Iterable[Change]) -> list[Group]:
    """The smallest group first."""
    shapes: dict[tuple[str, ...], list[tuple[Change, list[Difference]]]] = defaultdict(list)
    for change in changes:
        found = differences(change)
        shapes[_shape(change, found)].append((change, found))
    groups = [one for shape, members in shapes.items() for one in _split(shape, members)]
    return sorted(groups, key=lambda one: (len(one.changes), one.changes[0].key))


def _shape(change: Change, found: list[Difference]) -> tuple[str, ...]:
    if change.how in _WHOLE:
        return (_WHOLE[change.how],)
    words = sorted({_words(difference) for difference in found})
    if change.before and change.after and change.before.failure != change.after.failure:
        words = ["now ending in an error" if change.after.failure else "no longer ending in an error"]
    return ("got a new input", *words) if change.how == "input-changed" else tuple(words)


def _words(difference: Difference) -> str:
    path = _MEMBER.sub(lambda match: match[1] or "[*]", difference.path)
    how = ""
    if difference.gap < TINY:
        how = " by a tiny amount"
    elif difference.change == "changed" and _type(difference.before) != _type(difference.after):
        how = f" to {_type(difference.after)}"
    return f"{_VERBS[difference.change]} `{path}`{how}"


def _type(value: object) -> str:
    names = {
        bool: "a boolean",
        int: "a number",
        float: "a number",
        str: "text",
        list: "a list",
        dict: "an object",
    }
    return names.get(type(value), "null")


def _split(shape: tuple[str, ...], members: list[tuple[Change, list[Difference]]]) -> Iterator[Group]:
    """Where most changed to the very same values, those that did not are a group of their own."""
    words = ", ".join(shape[:4]) + (f" and {len(shape) - 4} more" if len(shape) > 4 else "")
    parts = {"": [change for change, _ in members]}
    for sides in (("after",), ("before", "after")):
        values = [digest([[getattr(one, side) for side in sides] for one in found]) for _, found in members]
        usual, times = Counter(values).most_common(1)[0]
        if len(members) / 2 < times < len(members):
            found = members[values.index(usual)][1]
            shown = len(found) == 1 and found[0].after_at is not None
            remarks = {
                True: f" (now {brief(found[0].after, 30)})" if shown else "",
                False: f", with values unlike those of {times:,} others",
            }
            parts = defaultdict(list)
            for (change, _), value in zip(members, values, strict=True):
                parts[remarks[value == usual]].append(change)
            break
    for remark, part in parts.items():
        yield Group(f"{count(len(part), 'case')} {words}{remark}", part)
