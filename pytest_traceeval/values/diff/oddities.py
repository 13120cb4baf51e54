"""Finding outliers among cases that changed at the same path in the same way."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from decimal import Decimal
from string import ascii_lowercase, ascii_uppercase, digits
from typing import TypeAlias

from .edits import Edit

_Cases: TypeAlias = Sequence[Sequence[Edit]]
"""For each case, its edits of one path and sort."""
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[+-]\d{1,3})?")
_LEADING_NUMBER = re.compile(r'"[$ ]?(-?\d{1,15}(?:\.\d+)?)(?![A-Za-z\d])')
_HASH = re.compile(r"(?<![A-Za-z\d])(?:[\da-f]{4}(?=-[\da-f]{4})|[\da-f]{7,})(?![A-Za-z\d])")
# A year is a word, but a month or an hour is too likely to be the same by chance.
_WORD = re.compile(r"[A-Za-z]{2,}|\d{4,}")
_CLASSES = str.maketrans(digits + ascii_lowercase + ascii_uppercase, "9" * 10 + "a" * 26 + "A" * 26)
# What programs write where a value is missing.
_NO_VALUE = re.compile(r"(?i)\b(?:none|null|nil|nan|undefined|unknown|invalid|object|\w*error)\b")
IN_TEXT = "changed a number in {}"
"""The sort of an edit whose values are a number within a text."""
FILE_NAME = "edited the file"
"""The sort of a made-up edit that holds the name of an edited file, so that an odd name is noticed."""
# What comparing values would miss: a number's decimal point or leading zeros, and a file's extension.
_SPELLINGS = {IN_TEXT: re.compile(r"\.|^-?0(?=\d)"), FILE_NAME: re.compile(r'\.[A-Za-z]\w*"$')}
NEARLY_ALL = 0.9
SEVERAL = 5
_MANY_TIMES = 3
_FAR = 5
"""A number is far from the others if the gap to them is this many times their whole range."""


def oddities(cases: _Cases) -> list[Hashable]:
    """Returns a mark for each case. Cases with different marks belong in different groups."""
    return list(zip(_by_values(cases), _many_members(cases), _rare_spellings(cases), strict=True))


def _rare_spellings(cases: _Cases) -> list[frozenset[str]]:
    """Marks the few cases with `7.0` or `007` among whole numbers, or a `.sql` file among `.html` files."""
    pattern = next((one for sort, one in _SPELLINGS.items() if cases[0][0].sort.startswith(sort)), None)
    if pattern is None or len(cases) < SEVERAL:
        return [frozenset()] * len(cases)
    held = [frozenset(found for edit in edits for found in pattern.findall(edit.after)) for edits in cases]
    times = Counter(one for some in held for one in some)
    return [frozenset(one for one in some if times[one] <= len(cases) // 10 + 1) for some in held]


def _many_members(cases: _Cases) -> list[bool]:
    """Marks the few lists that lost or gained far more members, and cases with an extra number or file."""
    first = cases[0][0]
    if first.sort.startswith((IN_TEXT, FILE_NAME)) and _share(sizes := list(map(len, cases))) >= NEARLY_ALL:
        usual = Counter(sizes).most_common(1)[0][0]
        return [size > usual for size in sizes]
    if len(cases) < SEVERAL or (first.before and first.after) or not first.path.endswith("[*]"):
        return [False] * len(cases)
    usual = sorted(map(len, cases), reverse=True)[len(cases) // 10 + 1]
    return [len(edits) >= _MANY_TIMES * usual for edits in cases]


def _by_values(cases: _Cases) -> list[Hashable]:
    values = _per_case(cases, _value)
    befores = _per_case(cases, lambda edit: edit.before)
    if len(cases) == 2 and befores[0] == befores[1]:
        # Two cases started from the same value. Neither new value is the usual one.
        return list(values)
    if len(set(values)) == 1:
        return list(befores if _share(befores) > 0.5 or _are_few(befores) else values)
    numeric = all(is_numeric(edit.before) and is_numeric(edit.after) for edits in cases for edit in edits)
    rules = [_per_case(cases, step_of), _per_case(cases, factor_of)] if numeric else []
    # Where cases follow a rule, it explains their values, and only a case that breaks it is odd.
    for rule in sorted(rules, key=_share, reverse=True):
        if _share(rule) >= 0.75 and _share(rule) > _share(values) and None not in _usual(rule):
            return _with_exceptions(cases, rule)
    if _are_few(values):
        return list(values)
    if _share(values) > 0.5:
        return _with_exceptions(cases, values)
    directions = _per_case(cases, _direction) if numeric else values
    if _share(directions) < NEARLY_ALL:
        directions = [frozenset()] * len(cases)
    marks = directions, _rare(values), _missing_usual(values), _outliers(cases, numeric), _odd_strings(cases)
    return list(zip(*marks, strict=True))


def is_numeric(side: str) -> bool:
    """Whether the `before` or `after` of an edit is a number."""
    return _NUMBER.fullmatch(side) is not None


def step_of(edit: Edit) -> float:
    """Returns what was added to a number, to nine digits."""
    return float(f"{Decimal(edit.after) - Decimal(edit.before):.9g}")


def factor_of(edit: Edit) -> float | None:
    """Returns what a number was multiplied by, to nine digits. None if it was zero, or hardly moved."""
    before = Decimal(edit.before)
    factor = float(f"{Decimal(edit.after) / before:.9g}") if before else None
    return None if factor == 1 else factor


def _value(edit: Edit) -> str:
    return edit.after or edit.before


def _per_case(cases: _Cases, feature: Callable[[Edit], Hashable]) -> list[frozenset[Hashable]]:
    return [frozenset(map(feature, edits)) for edits in cases]


def _usual(values: Sequence[frozenset[Hashable]]) -> frozenset[Hashable]:
    return Counter(values).most_common(1)[0][0]


def _share(values: Sequence[Hashable]) -> float:
    """The share of the cases that have the commonest value."""
    return max(Counter(values).values()) / len(values)


def _are_few(values: Sequence[Hashable]) -> bool:
    """Whether three values cover nearly all cases, which suggests categories and not quantities."""
    common = sum(times for _, times in Counter(values).most_common(3) if times > 1)
    return common >= NEARLY_ALL * len(values)


def _with_exceptions(cases: _Cases, values: Sequence[frozenset[Hashable]]) -> list[Hashable]:
    """Marks each case by its value. If many lack the usual value, those are grouped again separately."""
    usual = _usual(values)
    others = [index for index, value in enumerate(values) if value != usual]
    marks: list[Hashable] = list(values)
    if len(others) >= SEVERAL:
        for index, mark in zip(others, _by_values([cases[index] for index in others]), strict=True):
            marks[index] = "other", mark
    return marks


def _rare(values: Sequence[Hashable]) -> list[Hashable]:
    """Marks the one or two rare values where every other is common."""
    rare = {value for value, times in Counter(values).items() if times < SEVERAL}
    counts = len(rare) <= 2 and len(values) >= 4 * SEVERAL
    return [value if counts and value in rare else None for value in values]


def _missing_usual(values: Sequence[frozenset[Hashable]]) -> list[Hashable]:
    """Marks a case without a value that nearly all have, as when one member of a list is always 7."""
    held = Counter(value for some in values for value in some)
    usual = frozenset(value for value, times in held.items() if times >= NEARLY_ALL * len(values))
    return [usual - some for some in values]


def _outliers(cases: _Cases, numeric: bool) -> list[bool]:
    """Marks the few cases whose new value, step, factor or length lies far from those of all the others."""
    measures: list[Callable[[Edit], float | None]] = []
    if len(cases) >= SEVERAL and all(is_numeric(edit.after) for edits in cases for edit in edits):
        measures = [lambda edit: float(edit.after), *((step_of, factor_of) if numeric else ())]
    elif _are_strings(cases):
        measures = [lambda edit: len(_value(edit)), _first_number]
    far: set[int] = set()
    for measure in measures:
        points = sorted(
            (value, index)
            for index, edits in enumerate(cases)
            for value in map(measure, edits)
            if value is not None
        )
        for ordered in (points, points[::-1]):
            for few in range(1, min(len(points), len(cases)) // 10 + 2) if len(points) >= SEVERAL else ():
                edge, other_edge = ordered[few][0], ordered[-1][0]
                if abs(ordered[few - 1][0] - edge) > _FAR * abs(edge - other_edge) > 0:
                    far.update(index for _, index in ordered[:few])
    return [index in far for index in range(len(cases))]


def _are_strings(cases: _Cases) -> bool:
    """Whether all values are strings, and there are enough cases to tell what is usual."""
    return len(cases) >= SEVERAL and all(e.path and _value(e)[0] == '"' for edits in cases for e in edits)


def _first_number(edit: Edit) -> float | None:
    """Returns the number that a string starts with, such as the year of a date or a price."""
    found = _LEADING_NUMBER.match(_value(edit))
    return float(found[1]) if found else None


def _odd_strings(cases: _Cases) -> list[Hashable]:
    """Marks the few strings that lack a word or a feature which all others have, or have a rare feature."""
    if not _are_strings(cases):
        return [None] * len(cases)
    few = min(len(cases) // 10 + 1, SEVERAL - 1)
    texts = [[_value(edit)[1:-1] for edit in edits] for edits in cases]
    features = [frozenset(feature for text in some for feature in _features(text)) for some in texts]
    words = [frozenset(word for text in some for word in _WORD.findall(text)) for some in texts]
    marks = []
    for held in (features, words):
        times = Counter(one for some in held for one in some)
        usual = frozenset(one for one in times if times[one] >= len(cases) - few)
        marks.append([usual - some for some in held])
    # If many strings have rare features, as prose does, one more is not unusual.
    times = Counter(feature for some in features for feature in some)
    rare = frozenset(feature for feature in times if times[feature] <= few)
    if sum(not rare.isdisjoint(some) for some in features) > few:
        rare &= {_NO_VALUE.pattern}
    return list(zip(*marks, (rare & some for some in features), strict=True))


def _features(text: str) -> Iterator[str]:
    """Yields a string's features: digits, upper and lower case, hashes by length, and each symbol."""
    yield from (f"hash of {len(found)}" for found in _HASH.findall(text))
    yield from _HASH.sub("", text).translate(_CLASSES)
    if _NO_VALUE.search(text):
        yield _NO_VALUE.pattern


def _direction(edit: Edit) -> str:
    return "to 0" if not float(edit.after) else "up" if step_of(edit) > 0 else "down"
