"""Where two JSON values differ, with lists aligned by their members' ids."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from ..binary.blobs import Blob
from ..binary.images import compare
from ..canonical import Json, canonical, same
from ..cleaning.unordered import Unordered, pair_members
from ..numbers import distance, is_number
from ..paths import Location, step, step_by_id
from ..text.alignment import align

_Pair: TypeAlias = tuple[str, Json, Json, Location, Location]
# DeepDiff takes seconds a megabyte, so it only pairs up a few small members.
_PAIRING_CHARACTERS = 2000
_MOST_PAIRINGS = 12
COMMAND_PARTS = {"exit", "stdout", "stderr", "files"}


@dataclass(frozen=True, slots=True)
class Difference:
    """One place where two values differ, with what each has there."""

    path: str
    """An RFC 9535 path, which names a list's member by its id where it has one."""
    change: Literal["changed", "added", "removed", "reordered", "resized"]
    before: Json
    after: Json
    before_at: Location | None
    """Keys and indexes from the root. None for what was added."""
    after_at: Location | None
    noise: float = field(default=0, repr=False, compare=False)
    """In images, a pixel counts as changed only if a channel differs by this much."""
    remark: str = field(default="", repr=False, compare=False)
    """An explanation for the reader, where the two values alone would mislead."""

    @property
    def gap(self) -> float:
        """How far apart two numbers are, or two images in any channel. Infinite for any other difference."""
        before, after = self.before, self.after
        if is_number(before) and is_number(after):
            return distance(before, after)
        pixels = compare(before, after, self.noise) if type(before) is type(after) is Blob else None
        return pixels.gap if pixels else math.inf

    @property
    def is_tiny(self) -> bool:
        """Whether two numbers agree in about nine digits, as after rounding. Integers are never rounded."""
        sides = self.before, self.after
        if not all(map(is_number, sides)) or all(type(one) is int for one in sides):
            return False
        return not self.gap or self.gap * 1e9 < max(abs(self.before), abs(self.after))


def diff(before: Json, after: Json) -> list[Difference]:
    """Returns every difference, the shallowest first: none if and only if the canonical texts are equal."""
    if same(before, after):
        return []
    found: list[Difference] = []
    unequal: deque[_Pair] = deque([("$", before, after, (), ())])
    while unequal:
        path, old, new, old_at, new_at = pair = unequal.popleft()
        if isinstance(old, dict) and isinstance(new, dict):
            parts = _objects(*pair)
        elif isinstance(old, list) and isinstance(new, list):
            parts = _multisets(*pair) if Unordered in (type(old), type(new)) else _lists(*pair)
        else:
            found.append(Difference(path, "changed", old, new, old_at, new_at))
            continue
        for part in parts:
            if isinstance(part, Difference):
                found.append(part)
            elif not same(part[1], part[2]):
                unequal.append(part)
    return [_remark_on_deletion(one) for one in found] if is_cli_output(after) else found


def is_cli_output(output: Json) -> bool:
    """Whether the output has the keys that `io = "cli"` produces."""
    return isinstance(output, dict) and output.keys() >= COMMAND_PARTS


def location_of(difference: Difference) -> Location:
    """Returns where a difference is in the old value, or for something added, in the new one."""
    return difference.before_at or difference.after_at or ()


def _remark_on_deletion(difference: Difference) -> Difference:
    """Adds a remark where a command's file is null, which means that the call deleted it."""
    if location_of(difference)[:-1] == ("files",):
        if difference.after_at and difference.after is None:
            return replace(difference, remark="the call now deletes this file")
        if difference.before_at and difference.before is None:
            return replace(difference, remark="the call no longer deletes this file")
    return difference


def expand_resized(differences: Iterable[Difference]) -> Iterator[Difference]:
    """Yields the differences, with each resized list expanded into its added, removed and changed members."""
    waiting = list(differences)[::-1]
    while waiting:
        difference = waiting.pop()
        if difference.change == "resized":
            waiting += list(member_changes(difference))[::-1]
        else:
            yield difference


def member_changes(resized: Difference) -> Iterator[Difference]:
    """Yields what differs within a resized list. An added member has its new index, any other its old."""
    old, new, old_at, new_at = resized.before, resized.after, resized.before_at, resized.after_at
    assert old_at is not None and new_at is not None
    for stretch in align(list(map(canonical, old)), list(map(canonical, new))):
        removed, added = list(range(len(old))[stretch.old]), list(range(len(new))[stretch.new])
        paired = min(len(removed), len(added))
        offset = _likeliest_offset(old[stretch.old], new[stretch.new])
        was, now = (offset if len(side) > paired else 0 for side in (removed, added))
        for i, j in zip(removed[was : was + paired], added[now : now + paired], strict=True):
            for one in diff(old[i], new[j]):
                yield replace(
                    one,
                    path=resized.path + step(i) + one.path[1:],
                    before_at=None if one.before_at is None else (*old_at, i, *one.before_at),
                    after_at=None if one.after_at is None else (*new_at, j, *one.after_at),
                )
        for i in removed[:was] + removed[was + paired :]:
            yield Difference(resized.path + step(i), "removed", old[i], None, (*old_at, i), None)
        for j in added[:now] + added[now + paired :]:
            yield Difference(resized.path + step(j), "added", None, new[j], None, (*new_at, j))


def _likeliest_offset(old: list[Json], new: list[Json]) -> int:
    """Returns the offset in the longer list at which the shorter list matches best."""
    short, long = sorted((old, new), key=len)
    offsets = range(len(long) - len(short) + 1)
    if len(offsets) == 1 or len(offsets) * len(short) > _MOST_PAIRINGS:
        return 0
    if not any(isinstance(member, dict | list) for member in short):
        return 0
    text = canonical([old, new])
    if len(text) > _PAIRING_CHARACTERS or text.count("[") + text.count("{") > 30:
        return 0
    from deepdiff import DeepDiff

    def changes(offset: int) -> int:
        trees = (
            DeepDiff(*pair, view="tree", ignore_private_variables=False)
            for pair in zip(short, long[offset:], strict=False)
        )
        # A member that is replaced whole counts for more than any change within one.
        return sum(1 if level.up else 100 for tree in trees for levels in tree.values() for level in levels)

    return min(offsets, key=changes)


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
    if _have_unique_ids(old) and _have_unique_ids(new):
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


def _multisets(
    path: str, old: Json, new: Json, old_at: Location, new_at: Location
) -> Iterator[Difference | _Pair]:
    by_id = _have_unique_ids(old) and _have_unique_ids(new)

    def path_to(members: Json, index: int) -> str:
        return path + (step_by_id(members[index]["id"]) if by_id else step(index))

    for i, j in pair_members(old, new):
        if i is not None and j is not None and (not by_id or old[i]["id"] == new[j]["id"]):
            yield path_to(old, i), old[i], new[j], (*old_at, i), (*new_at, j)
            continue
        if i is not None:
            yield Difference(path_to(old, i), "removed", old[i], None, (*old_at, i), None)
        if j is not None:
            yield Difference(path_to(new, j), "added", None, new[j], None, (*new_at, j))


def _have_unique_ids(members: list[Json]) -> bool:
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
    """Returns how many members two lists have in common at the start, and how many more at the end."""
    start = _shared_start(old, new)
    return start, _shared_start(old[start:][::-1], new[start:][::-1])


def _shared_start(old: list[Json], new: list[Json]) -> int:
    # Comparing a slice at a time keeps a list of a million members at the speed of the C encoder.
    limit, index = min(len(old), len(new)), 0
    for size in (4096, 64, 1):
        while index + size <= limit and same(old[index : index + size], new[index : index + size]):
            index += size
    return index
