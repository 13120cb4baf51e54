"""Inputs made from a suite's own cases, by changes that keep their structure.

A value keeps its type, or takes one that some case has in the same place. A key goes or comes only where
the cases show that it is optional.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

from hypothesis import strategies as st

from ...suites.case import Case
from ...values.canonical import Json, compact
from ...values.paths import Location
from .candidate import Candidate
from .places import places, replaced

_Place: TypeAlias = tuple[str | None, ...]
"""A location with its indexes left out: the same for all the members of a list."""
_T = TypeVar("_T")

_MOST_CHANGES = 5
_KEPT = 40
# A number may be a size, and a huge one would only show that the subject can run out of memory.
_LARGEST = 1000
# By code point, since `st.text` first spends a second on tables of Unicode. The gap is the surrogates.
_LETTER = st.one_of(st.integers(32, 126), st.integers(0, 0xD7FF), st.integers(0xE000, 0x10FFFF)).map(chr)
_AWKWARD = (" ", "\n", "\t", "0", "a", "Z", "é", "ß", "\uff5e", "\U0001f600", '"', "\\", ",", "-")


def mutations(cases: Sequence[Case]) -> st.SearchStrategy[Candidate]:
    """Return a strategy that picks one of the cases and changes its input in up to five places."""
    stock = _Stock(cases)
    by_size = sorted(cases, key=lambda case: len(compact(case.input)))

    @st.composite
    def mutant(draw: st.DrawFn) -> Candidate:
        origin = _pick(draw, by_size)
        value = origin.input
        for _ in range(_MOST_CHANGES):
            value = _mutated(draw, stock, value)
            if not draw(st.booleans()):
                break
        return Candidate(value, origin)

    return mutant()


class _Stock:
    """What the cases hold in each place."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.values: dict[_Place, list[Json]] = defaultdict(list)
        self.keys: dict[_Place, dict[str, None]] = defaultdict(dict)
        self.required: dict[_Place, set[str]] = {}
        for case in cases:
            for location, part in places(case.input):
                place = _place(location)
                kept = self.values[place]
                if len(kept) < _KEPT and not any(type(one) is type(part) and one == part for one in kept):
                    kept.append(part)
                if isinstance(part, dict):
                    self.keys[place].update(dict.fromkeys(part))
                    self.required[place] = self.required.get(place, set(part)) & part.keys()


def _place(location: Location) -> _Place:
    return tuple(key if isinstance(key, str) else None for key in location)


def _pick(draw: st.DrawFn, choices: Sequence[_T]) -> _T:
    return choices[draw(st.integers(0, len(choices) - 1))]


def _mutated(draw: st.DrawFn, stock: _Stock, value: Json) -> Json:
    # A place first, and then one of its parts, so that one long list does not take every turn.
    parts: dict[_Place, list[tuple[Location, Json]]] = defaultdict(list)
    for location, part in places(value):
        parts[_place(location)].append((location, part))
    place = _pick(draw, list(parts))
    location, part = _pick(draw, parts[place])
    if isinstance(part, list):
        choices = _lists(draw, part, stock.values[(*place, None)])
    elif isinstance(part, dict):
        choices = _objects(draw, part, stock, place)
    elif isinstance(part, str):
        choices = _strings(draw, part)
    elif isinstance(part, bool):
        choices = [not part]
    else:
        choices = [] if part is None else _numbers(draw, part)
    choices.append(_pick(draw, [*stock.values[place], *(part for _, part in parts[place])]))
    return replaced(value, location, _pick(draw, choices))


def _lists(draw: st.DrawFn, part: list[Json], known: Sequence[Json]) -> list[Json]:
    at = draw(st.integers(0, len(part)))
    choices: list[Json] = [[*part[:at], _pick(draw, known), *part[at:]]] if known else []
    if part:
        one = draw(st.integers(0, len(part) - 1))
        rest = part[:one] + part[one + 1 :]
        choices += [[], rest, [part[one]], part[::-1]]
        choices += [[*members[:at], part[one], *members[at:]] for members in (part, rest)]
        choices += [part * 2] if len(part) < _LARGEST else []
    return choices


def _objects(draw: st.DrawFn, part: dict[str, Json], stock: _Stock, place: _Place) -> list[Json]:
    optional = [key for key in stock.keys[place] if key not in stock.required[place]]
    choices: list[Json] = [dict(reversed(part.items()))]
    if optional:
        key = _pick(draw, optional)
        without = {name: member for name, member in part.items() if name != key}
        choices.append(without if key in part else {**part, key: _pick(draw, stock.values[(*place, key)])})
    return choices


def _strings(draw: st.DrawFn, part: str) -> list[Json]:
    pieces = part.splitlines(keepends=True) if "\n" in part and draw(st.booleans()) else list(part)
    at = draw(st.integers(0, len(pieces)))
    head, one, tail = "".join(pieces[:at]), "".join(pieces[at : at + 1]), "".join(pieces[at + 1 :])
    new = draw(st.sampled_from(_AWKWARD) | _LETTER)
    return ["", head, head + tail, head + one * 2 + tail, head + new + one + tail, new, part.swapcase()]


def _numbers(draw: st.DrawFn, part: float) -> list[Json]:
    other = draw(st.integers(-_LARGEST, _LARGEST))
    choices = [0, 1, -1, -part, part + 1, part - 1, other, other % 10]
    if isinstance(part, int):
        return choices
    return [*map(float, choices), part / 2, part / 3, other / 8, -0.0]
