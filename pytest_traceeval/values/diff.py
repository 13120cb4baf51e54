"""Where two JSON values differ, with lists aligned by their members' ids."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from .canonical import Json, same
from .paths import Location, step, step_by_id

_Pair: TypeAlias = tuple[str, Json, Json, Location, Location]


@dataclass(frozen=True, slots=True)
class Difference:
    path: str
    """An RFC 9535 path, which names a list's member by its id where it has one."""
    change: Literal["changed", "added", "removed", "reordered", "resized"]
    before: Json
    after: Json
    before_at: Location | None
    """Keys and indexes from the root. None for what was added."""
    after_at: Location | None

    @property
    def gap(self) -> float:
        """How far apart two numbers are. Infinite for any other difference."""
        if self.change != "changed" or not {type(self.before), type(self.after)} <= {int, float}:
            return math.inf
        try:
            # Through floats, 2**53 and 2**53 + 1 would be no distance apart.
            return float(abs(Fraction(self.before) - Fraction(self.after)))
        except OverflowError:
            return math.inf


def diff(before: Json, after: Json) -> list[Difference]:
    """Every difference, the shallowest first. There is none exactly when the canonical texts are equal."""
    if same(before, after):
        return []
    found: list[Difference] = []
    unequal: deque[_Pair] = deque([("$", before, after, (), ())])
    while unequal:
        path, old, new, old_at, new_at = pair = unequal.popleft()
        if isinstance(old, dict) and isinstance(new, dict):
            parts = _objects(*pair)
        elif isinstance(old, list) and isinstance(new, list):
            parts = _lists(*pair)
        else:
            found.append(Difference(path, "changed", old, new, old_at, new_at))
            continue
        for part in parts:
            if isinstance(part, Difference):
                found.append(part)
            elif not same(part[1], part[2]):
                unequal.append(part)
    return found


def _objects(
    path: str, old: Json, new: Json, old_at: Location, new_at: Location
) -> Iterator[Difference | _Pair]:
    keys = sorted(old.keys() | new.keys())
    start, end = (0, 0)
    if old.keys() == new.keys():
        start, end = _shared_ends([old[key] for key in keys], [new[key] for key in keys])
    for key in keys[start : len(keys) - end]:
        if key not in new:
            yield Difference(path + step(key), "removed", old[key], None, (*old_at, key), None)
        elif key not in old:
            yield Difference(path + step(key), "added", None, new[key], None, (*new_at, key))
        else:
            yield path + step(key), old[key], new[key], (*old_at, key), (*new_at, key)


def _lists(
    path: str, old: Json, new: Json, old_at: Location, new_at: Location
) -> Iterator[Difference | _Pair]:
    start, end = _shared_ends(old, new)
    old_span, new_span = range(start, len(old) - end), range(start, len(new) - end)
    if _identified(old) and _identified(new):
        was = {step_by_id(old[index]["id"]): index for index in old_span}
        now = {step_by_id(new[index]["id"]): index for index in new_span}
        if [name for name in was if name in now] != [name for name in now if name in was]:
            yield Difference(path, "reordered", old, new, old_at, new_at)
    elif len(old) == len(new) or not old_span or not new_span:
        was = {step(index): index for index in old_span}
        now = {step(index): index for index in new_span}
    else:
        yield Difference(path, "resized", old, new, old_at, new_at)
        return
    for name, index in was.items():
        if name in now:
            yield path + name, old[index], new[now[name]], (*old_at, index), (*new_at, now[name])
        else:
            yield Difference(path + name, "removed", old[index], None, (*old_at, index), None)
    for name, index in now.items():
        if name not in was:
            yield Difference(path + name, "added", None, new[index], None, (*new_at, index))


def _identified(members: list[Json]) -> bool:
    try:
        ids = [member["id"] for member in members]
    except (TypeError, KeyError):
        return False
    types = set(map(type, ids))
    # A path cannot name an integer that a double does not hold.
    if not types <= {str, int} or (int in types and any(type(id) is int and abs(id) >= 2**53 for id in ids)):
        return False
    return len(set(ids)) == len(ids)


def _shared_ends(old: list[Json], new: list[Json]) -> tuple[int, int]:
    """How many members the two have in common at the start, and then at the end."""
    start = _shared_start(old, new)
    return start, _shared_start(old[start:][::-1], new[start:][::-1])


def _shared_start(old: list[Json], new: list[Json]) -> int:
    # Comparing a slice at a time keeps a list of a million members at the speed of the C encoder.
    limit, index = min(len(old), len(new)), 0
    for size in (4096, 64, 1):
        while index + size <= limit and same(old[index : index + size], new[index : index + size]):
            index += size
    return index
