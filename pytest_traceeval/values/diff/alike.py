"""Grouping cases by their edits, so that a reviewer reads a common change once and sees an unusual one."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeAlias

from ..paths import step
from ..text.line_diff import code_points
from ..text.one_line import brief, printable
from .edits import TEXT, Edit
from .oddities import FILE_NAME, IN_TEXT, NEARLY_ALL, SEVERAL, factor_of, is_numeric, oddities, step_of

_Slot: TypeAlias = tuple[str, ...]
"""A path and a sort of change, or one edit that is made in several files. Values may vary within a slot."""
_Counts: TypeAlias = Mapping[tuple[str, ...], int]
NAMED = 3
"""How many edits a title names."""
_WIDTH = 40
_NUMBER_WITHIN = re.compile(r'("?[^\W\d]*+)(-?[0-9]+(?:\.[0-9]+)?)([^\W\d]*+"?)')


def group_by_edits(cases: Mapping[str, Sequence[Edit]]) -> list[dict[str, list[Edit]]]:
    """Splits `cases` into groups. Two cases share one only if all their edits are alike.

    Edits of text or of images must be identical, since a title cannot summarise several. Other edits
    must have the same path and sort, and their values may vary, unless most cases agree on them.
    Each case's edits come back with the rarest first, so that a title starts with what sets its group apart.
    """
    cases = _numbers_as_values(cases)
    times = Counter(similar for edits in cases.values() for similar in set(map(_similarity_key, edits)))
    shapes: dict[frozenset[Hashable], list[str]] = defaultdict(list)
    slots: dict[str, dict[_Slot, list[Edit]]] = {}
    for key, edits in cases.items():
        slots[key] = _by_slot(edits)
        for edit in (edit for edit in edits if edit.file):
            name, slot = json.dumps(edit.file), (edit.path, *_similarity_key(edit))
            if (named := Edit(edit.path, FILE_NAME, name, name)) not in slots[key].setdefault(slot, [])[-1:]:
                slots[key][slot].append(named)
        exact = (edit[:4] for edit in edits if edit.sort == TEXT or edit.brings_bytes)
        shapes[frozenset([*slots[key], *exact])].append(key)
    groups: list[dict[str, list[Edit]]] = []
    for keys in shapes.values():
        marks: dict[str, list[Hashable]] = {key: [] for key in keys}
        same_value: dict[str, dict[tuple[str, ...], int]] = {key: {} for key in keys}
        for slot in slots[keys[0]] if len(keys) > 1 else ():
            found = oddities([slots[key][slot] for key in keys])
            sharing = Counter(found)
            for key, mark in zip(keys, found, strict=True):
                marks[key].append(mark)
                if len(sharing) > 1:
                    same_value[key][slot if len(slot) == 2 else slot[1:]] = sharing[mark]
        parts: dict[tuple[Hashable, ...], dict[str, list[Edit]]] = defaultdict(dict)
        for key in keys:
            parts[tuple(marks[key])][key] = _rarest_first(cases[key], same_value[key], times)
        groups += parts.values()
    return groups


def _numbers_as_values(cases: Mapping[str, Sequence[Edit]]) -> Mapping[str, Sequence[Edit]]:
    """Turns edits of numbers within texts into edits of values, if there are too many to read one by one.

    The words next to a number distinguish it from the text's other numbers, if nearly all cases have them.
    """
    times = Counter(one for edits in cases.values() for one in {edit[:4] for edit in edits})
    numbers = {one: both for one, n in times.items() if 2 * n <= len(cases) and (both := _numbers_of(*one))}
    ways = Counter(path for path, *_ in numbers)
    contexts = Counter(
        one for edits in cases.values() for one in {_context(e) for e in edits if e[:4] in numbers}
    )

    def as_value(edit: Edit) -> Edit:
        if edit[:4] not in numbers or ways[edit.path] < SEVERAL:
            return edit
        known = _context(edit) if contexts[_context(edit)] >= NEARLY_ALL * len(cases) else ""
        return Edit(edit.path, IN_TEXT + known, *numbers[edit[:4]], file=edit.file)

    return {key: list(map(as_value, edits)) for key, edits in cases.items()} if numbers else cases


def _numbers_of(path: str, sort: str, before: str, after: str) -> tuple[str, str] | None:
    """Returns the old and new number of an edit that changes one within a text, such as 12ms to 13ms."""
    is_text = sort == TEXT or (path and before.startswith('"'))
    old, new = (_NUMBER_WITHIN.fullmatch(side) if is_text else None for side in (before, after))
    return (old[2], new[2]) if old and new and old.group(1, 3) == new.group(1, 3) else None


def _context(edit: Edit) -> str:
    around = re.sub(r"-?\d+(?:\.\d+)?", "#", edit.left + edit.before + edit.right).strip('" ')
    return f" at {brief(around, _WIDTH)}" if around != "#" else ""


def _rarest_first(edits: Sequence[Edit], same_value: _Counts, times: _Counts) -> list[Edit]:
    """Sorts edits by how many cases have the same value, where that is known, or else a similar edit."""
    return sorted(edits, key=lambda edit: same_value.get(similar := _similarity_key(edit)) or times[similar])


def each_in_words(cases: Sequence[Sequence[Edit]]) -> list[tuple[str, str]]:
    """Describes each edit that a group shares, as (what, where). Only an edit of text has a `where`."""
    by_key: dict[tuple[str, ...], list[Edit]] = defaultdict(list)
    for edit in (edit for edits in cases for edit in edits):
        by_key[_similarity_key(edit)].append(edit)
    return [
        (_describe_text(edits[0].before, edits[0].after), _where(_places(edits)))
        if edits[0].sort == TEXT
        else (_describe_values(edits), "")
        for edits in by_key.values()
    ]


def in_words(cases: Sequence[Sequence[Edit]]) -> str:
    """Names the first few edits of one group, such as "changed `$.unit` from 5 to 7", and counts the rest."""
    described = each_in_words(cases)
    named, more = described[:NAMED], len(described) - NAMED
    # Consecutive edits with the same paths name those paths once, after the last edit.
    following = [*(where for _, where in named[1:]), ""]
    words = [
        what + (where if where != after else "")
        for (what, where), after in zip(named, following, strict=False)
    ]
    return ", ".join(words) + (f" and {more:,} more" if more > 0 else "")


def _similarity_key(edit: Edit) -> tuple[str, ...]:
    return (TEXT, edit.before, edit.after) if edit.sort == TEXT else (edit.path, edit.sort)


def _by_slot(edits: Sequence[Edit]) -> dict[_Slot, list[Edit]]:
    slots: dict[_Slot, list[Edit]] = defaultdict(list)
    for edit in edits:
        if edit.sort != TEXT:
            slots[edit.path, edit.sort].append(edit)
    return slots


def _describe_text(before: str, after: str) -> str:
    old, new = _quote_both(before, after)
    return f"replaced {old} with {new}" if before and after else f"lost {old}" if before else f"gained {new}"


def _places(edits: Sequence[Edit]) -> list[str]:
    """Returns the edits' paths, with the names of files unless there are many."""
    named = list(dict.fromkeys(f"$.files{step(edit.file)}" if edit.file else edit.path for edit in edits))
    return named if len(named) <= NAMED else list(dict.fromkeys(edit.path for edit in edits))


def _where(paths: Sequence[str]) -> str:
    named = ", ".join(f"`{printable(path)}`" for path in paths[:NAMED] if path != "$")
    return (f" in {named}" if named else "") + (" and elsewhere" if len(paths) > NAMED else "")


def _quote_both(before: str, after: str) -> tuple[str, str]:
    """Returns both texts as JSON, escaped to ASCII if they may look alike."""
    if code_points(before, after):
        return printable(json.dumps(before[:_WIDTH])), printable(json.dumps(after[:_WIDTH]))
    return brief(before, _WIDTH), brief(after, _WIDTH)


def _describe_values(edits: Sequence[Edit]) -> str:
    path, sort = "`, `".join(_places(edits)), edits[0].sort
    befores, afters = ({getattr(edit, side) for edit in edits} for side in ("before", "after"))
    if not path:
        return edits[0].after if len(afters) == 1 else sort
    verb, _, how = sort.partition("{}")
    start = f"{verb}`{printable(path)}`"
    if sort.startswith(IN_TEXT):
        start, how = start + how, ""
    before, after = (_short(side) for side in (edits[0].before, edits[0].after))
    is_bytes = (after or before or "<").startswith("<")
    if verb == "reordered " or "tiny" in how or is_bytes:
        return start + how
    if not after:
        return f"{start}, which was {before}" if len(befores) == 1 else start
    if len(afters) == 1:
        was = f" from {before}" if before and len(befores) == 1 else ""
        return f"{start}{was} {'to' if before else 'as'} {after}"
    if all(one.startswith('"') for one in afters):
        return f"{start} {'to' if before else 'as'} text from {_short(min(afters))} to {_short(max(afters))}"
    if not all(map(is_numeric, afters)):
        return start + how
    return f"{start} {next(_describe_numbers(edits))}"


def _describe_numbers(edits: Sequence[Edit]) -> Iterator[str]:
    """Yields descriptions of how the numbers changed, the most exact first."""
    if all(is_numeric(edit.before) for edit in edits):
        if len(set(map(step_of, edits))) == 1:
            yield f"by {step_of(edits[0]):+.9g}"
        if len(set(map(factor_of, edits))) == 1 and factor_of(edits[0]) is not None:
            yield f"by a factor of {factor_of(edits[0]):.9g}"
    afters = sorted((edit.after for edit in edits), key=float)
    yield f"{'to' if edits[0].before else 'as'} values from {_short(afters[0])} to {_short(afters[-1])}"


def _short(side: str) -> str:
    return printable(side if len(side) <= _WIDTH else f"{side[:_WIDTH]}...")
