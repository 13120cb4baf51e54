"""Lists whose order means nothing: putting them in a fixed order, and pairing the members that changed."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ..arrays import ARRAY
from ..binary.blobs import join
from ..canonical import Json, canonical, dumps, rank, same
from ..paths import Location, locate, part_at, step

# DeepDiff takes about a millisecond for a pair of small members, and seconds a megabyte.
_DEEPDIFF_PAIRS = 400
_DEEPDIFF_CHARACTERS = 40_000
_UNRELATED = 0.6


class Unordered(list[Json]):
    """A list in the fixed order. `diff` compares it as a multiset."""


def lists_at(paths: Iterable[str], value: Json) -> list[Location]:
    """Return where the paths select a list, the deepest first."""
    parts = ((place, part_at(value, place)) for place in locate(paths, value))
    places = {(*place, ARRAY) if isinstance(one, dict) and ARRAY in one else place for place, one in parts}
    found = (place for place in places if isinstance(part_at(value, place), list))
    return sorted(found, key=len, reverse=True)


def in_fixed_order(paths: Iterable[str], value: Json) -> Json:
    """Return a copy of `value` in which each list that the paths select is sorted, and is an Unordered."""
    places = lists_at(paths, value)
    # Putting each list back in its own place copies the containers on the way to it.
    holder = [join(value, [(place, list(part_at(value, place))) for place in reversed(places)])]
    for place in places:
        *way, last = (0, *place)
        parent = part_at(holder, way)
        parent[last] = Unordered(sorted(parent[last], key=rank))
    return holder[0]


def pair_members(old: Sequence[Json], new: Sequence[Json]) -> list[tuple[int | None, int | None]]:
    """Return the old and new index of each member that changed, with None if it was added or removed."""
    unmatched: dict[str, deque[int]] = defaultdict(deque)
    for index, member in enumerate(new):
        unmatched[canonical(member)].append(index)
    removed = {}
    for index, member in enumerate(old):
        if twins := unmatched.get(canonical(member)):
            twins.popleft()
        else:
            removed[index] = member
    added = {index: new[index] for index in sorted(index for left in unmatched.values() for index in left)}
    pairs: list[tuple[int | None, int | None]] = []
    for pairing in (partial(_pair_by_field, "id"), _by_likeness, _by_best_field, _in_order):
        for i, j in list(pairing(removed, added)) if removed and added else ():
            del removed[i], added[j]
            pairs.append((i, j))
    return sorted([*pairs, *((i, None) for i in removed)]) + [(None, j) for j in added]


def _by_likeness(removed: dict[int, Json], added: dict[int, Json]) -> Iterator[tuple[int, int]]:
    """Pair members by DeepDiff's distance, the closest first."""
    old, new = (
        {i: dumps(one) for i, one in side.items() if isinstance(one, dict | list)}
        for side in (removed, added)
    )
    size = sum(map(len, old.values())) * len(new) + sum(map(len, new.values())) * len(old)
    deep = any(text.count("[") + text.count("{") > 100 for side in (old, new) for text in side.values())
    if not 1 < len(old) * len(new) <= _DEEPDIFF_PAIRS or size > _DEEPDIFF_CHARACTERS or deep:
        return
    from deepdiff import DeepDiff

    def distance(i: int, j: int) -> float:
        # Left to itself, DeepDiff gives up on two objects that share few keys, and skips keys like `__a`.
        found = DeepDiff(
            json.loads(old[i]),
            json.loads(new[j]),
            get_deep_distance=True,
            ignore_private_variables=False,
            threshold_to_diff_deeper=0,
        )
        return float(found.get("deep_distance", 0))

    for far, i, j in sorted((distance(i, j), i, j) for i in old for j in new):
        if far < _UNRELATED and i in old and j in new:
            del old[i], new[j]
            yield i, j


def _by_best_field(removed: dict[int, Json], added: dict[int, Json]) -> list[tuple[int, int]]:
    """Pair members by the field that works best as an id, for lists too large for DeepDiff."""
    first = next(iter(removed.values()))
    names = sorted(first) if isinstance(first, dict) else []
    return max((_pair_by_field(name, removed, added) for name in names), key=len, default=[])


def _in_order(removed: dict[int, Json], added: dict[int, Json]) -> Iterable[tuple[int, int]]:
    """Pair what is left in order, so that `noise` and `tolerance` apply. Strings are never paired."""
    old, new = ([i for i, one in side.items() if not isinstance(one, str)] for side in (removed, added))
    return zip(old, new, strict=True) if len(old) == len(new) else ()


def _pair_by_field(name: str, removed: dict[int, Json], added: dict[int, Json]) -> list[tuple[int, int]]:
    """Pair the members whose value of this field is equal, and unique on each side."""

    def unique(side: dict[int, Json]) -> dict[str, int]:
        texts = {i: canonical(one[name]) for i, one in side.items() if isinstance(one, dict) and name in one}
        counts = Counter(texts.values())
        return {text: i for i, text in texts.items() if counts[text] == 1}

    old, new = unique(removed), unique(added)
    return [(i, new[text]) for text, i in old.items() if text in new]


def shuffled_lists(left: Json, right: Json) -> list[str]:
    """Return the paths for `unordered` that would make two values the same. Empty if no paths would."""
    everywhere = ("$", "$..*")
    if not same(in_fixed_order(everywhere, left), in_fixed_order(everywhere, right)):
        return []

    def content(member: Json) -> tuple[object, ...]:
        return rank(in_fixed_order(everywhere, member))

    paths, waiting = set(), [("$", left, right)]
    while waiting:
        path, one, other = waiting.pop()
        if same(one, other):
            continue
        if isinstance(one, dict):
            waiting += ((path + step(key), one[key], other[key]) for key in one)
            continue
        if list(map(content, one)) != list(map(content, other)):
            paths.add(path)
            one, other = sorted(one, key=content), sorted(other, key=content)
        waiting += ((f"{path}[*]", *pair) for pair in zip(one, other, strict=True))
    return sorted(paths)
