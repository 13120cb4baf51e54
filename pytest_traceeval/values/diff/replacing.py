"""Checking whether the replacements of `edit:OLD=>NEW` scopes fully explain a changed text."""

import heapq
import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from ..text.alignment import align, split_lines, stands_at
from .edits import MOST_OFFERED, TEXT, Edit, is_cut

_ARROW = re.compile(r"(?<!\\)=>")
_VAGUE = re.compile(r"[\d.\s]*")
"""Matches an OLD that is empty, blank or a number, and so could be replaced almost anywhere."""
_LONGEST_SEARCHED = 2000
_MOST_STEPS = 200_000
"""The search's budget, on top of four steps a character. If it runs out, the case fails."""


class Replacement(NamedTuple):
    """Text that may be taken out, and what is then put in. Either may be empty."""

    old: str
    new: str

    @classmethod
    def parse(cls, text: str) -> "Replacement":
        r"""Reads `OLD=>NEW`, where `\=>` is an arrow within either. Raises ValueError for anything else."""
        # A single arrow is the separator even after a backslash, so that OLD can end in one.
        parts = text.split("=>") if text.count("=>") == 1 else _ARROW.split(text)
        sides = [side.replace("\\=>", "=>") for side in parts]
        if len(sides) != 2:
            raise ValueError(f"{text!r} must be OLD=>NEW, with one =>. Write \\=> for one within either.")
        if sides[0] == sides[1]:
            raise ValueError(f"{text!r} replaces a text with itself, and so allows no change.")
        return cls(*sides)

    def __str__(self) -> str:
        return "=>".join(side.replace("=>", "\\=>") for side in self)


def can_become(before: str, after: str, replacements: Sequence[Replacement]) -> bool:
    """Whether applying the replacements at some non-overlapping places of `before` gives exactly `after`.

    Neither side of a replacement may start or end in the middle of a word.
    """
    if before == after:
        return True
    # A state says that before[:i] can become after[:j]. The flag stops two insertions at one place.
    waiting = [(0, 0, False)]
    seen = set(waiting)
    olds = _places([old for old, _ in replacements if old], before)
    insertions = _places([new for old, new in replacements if not old], after)
    for _ in range(4 * (len(before) + len(after)) + _MOST_STEPS):
        if not waiting:
            break
        i, j, inserted = heapq.heappop(waiting)
        if i == len(before) and j == len(after):
            return True
        moves = [
            (i + len(old), j + len(new), not old)
            for old, new in replacements
            if (old or not inserted) and stands_at(before, i, old) and stands_at(after, j, new)
        ]
        # Up to the next place where a replacement could start, the two must be the same.
        rest = len(before) - i
        same = min(rest, _to_next(olds, i, rest), _to_next(insertions, j, rest))
        if same and after.startswith(before[i : i + same], j):
            moves.append((i + same, j + same, False))
        for move in moves:
            if move not in seen:
                seen.add(move)
                heapq.heappush(waiting, move)
    return False


def partly_replaced(before: str, after: str, replacements: Sequence[Replacement]) -> str:
    """Applies to `before` the replacements that bring it closer to `after`. What still differs is a leak."""
    old, new = split_lines(before), split_lines(after)
    parts, reached = [], 0
    for stretch in align(old, new):
        was, now = old[stretch.old], new[stretch.new]
        pairs = zip(was, now, strict=True) if stretch.even else [("".join(was), "".join(now))]
        parts += old[reached : stretch.old_start] + [_replace_towards(*pair, replacements) for pair in pairs]
        reached = stretch.old_end
    return "".join(parts + old[reached:])


def compose(earlier: Sequence[Replacement], later: Sequence[Replacement]) -> list[Replacement]:
    """Returns both lists and their compositions: a=>b followed by b=>c also gives a=>c."""
    joined = [*earlier, *later]
    for first, second in product(earlier, later):
        if second.old and second.old in first.new:
            joined.append(Replacement(first.old, _replaced(first.new, *second)))
        elif first.new and first.new in second.old:
            joined.append(Replacement(_replaced(second.old, first.new, first.old), second.new))
    return list(dict.fromkeys(one for one in joined if one.old != one.new))


def _replaced(text: str, old: str, new: str) -> str:
    return re.sub(re.escape(old), lambda found: new if stands_at(text, found.start(), old) else old, text)


def _replace_towards(before: str, after: str, replacements: Sequence[Replacement]) -> str:
    from rapidfuzz.distance import Levenshtein

    if can_become(before, after, replacements):
        return after
    if len(before) > _LONGEST_SEARCHED:
        return before
    done, rest = "", len(before)
    for start in reversed(_places([old for old, _ in replacements if old], before)):
        for old, new in replacements:
            if old and start + len(old) <= rest and stands_at(before, start, old):
                tried = new + before[start + len(old) : rest] + done
                kept = before[:rest] + done
                if Levenshtein.distance(before[:start] + tried, after) < Levenshtein.distance(kept, after):
                    done, rest = tried, start
    return before[:rest] + done


def scopes_for(cases: Sequence[Sequence[Edit]]) -> tuple[str, ...]:
    """Returns the scopes that allow all the edits of these cases, or none if it takes too many.

    An edit that could apply in other places too is narrowed by its neighbouring tokens and the group's paths.
    """
    needed: dict[tuple[str, str], Edit] = {}
    paths: dict[str, None] = {}
    for edit in (edit for edits in cases for edit in edits):
        if is_cut(edit.before) or is_cut(edit.after):
            return ()
        if edit.sort == TEXT:
            sides = edit.before, edit.after
        elif edit.before.startswith('"') and edit.after.startswith('"'):
            sides = json.loads(edit.before), json.loads(edit.after)
        else:
            return ()
        needed[sides] = needed.get(sides, edit).joined(edit)
        paths[edit.path] = None
    vague = {sides for sides, edit in needed.items() if edit.unchanged or _VAGUE.fullmatch(sides[0])}
    offered = dict.fromkeys(
        Replacement(*(edit.left + side + edit.right if sides in vague else side for side in sides))
        for sides, edit in needed.items()
    )
    if len(offered) > MOST_OFFERED or not all(map(_can_be_written, offered)):
        return ()
    narrow = vague and "$" not in paths and len(paths) <= MOST_OFFERED
    return (*(f"edit:{one}" for one in offered), *(f"path:{path}" for path in paths if narrow))


def _can_be_written(replacement: Replacement) -> bool:
    text = str(replacement)
    try:
        # No argument of a command can hold a zero byte or a lone surrogate.
        return b"\0" not in text.encode() and Replacement.parse(text) == replacement
    except ValueError:
        return False


def _places(texts: Sequence[str], within: str) -> list[int]:
    """Returns each position where one of the texts starts, overlaps included."""
    pattern = f"(?={'|'.join(map(re.escape, texts))})"
    return [match.start() for match in re.finditer(pattern, within)] if texts else []


def _to_next(places: Sequence[int], index: int, otherwise: int) -> int:
    """Returns the distance from `index` to the next of the places, or `otherwise` if there is none."""
    found = bisect_right(places, index)
    return places[found] - index if found < len(places) else otherwise
