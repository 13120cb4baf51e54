"""Aligning two sequences, such as the lines or the words of two texts, in linear time.

The shortest alignment costs the length times the number of changes. So long sequences with many changes are
cut into pieces, which are aligned one by one. A poor cut makes a diff longer, and never hides a change.
"""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

_LETTER = r"[\w\u0300-\u036f]"
# A word with its accents and decimal points, an operator, a run of blanks, or any other character.
_TOKEN = re.compile(rf"{_LETTER}+(?:(?<=\d)\.(?=\d){_LETTER}+)*|[-+*/%=<>!&|^~:]+|[ \t]+|.", re.DOTALL)
_IN_A_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}|(?<=\d)\.\d|(?<=\d\.)\d")
_FEW_CHANGES = 2000
"""Up to this many changes, the alignment is always a shortest one."""
_ANCHOR_STEP = 251
"""The distance between candidate anchors. A prime, so that changes at regular steps do not hit them all."""
_UNANCHORED_PIECE = 8000
"""The length of a piece where there is no anchor to cut at."""


class Stretch(NamedTuple):
    """`old[old_start:old_end]` was replaced with `new[new_start:new_end]`. Either may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    @property
    def old(self) -> slice:
        """The part of the old sequence that was taken out."""
        return slice(self.old_start, self.old_end)

    @property
    def new(self) -> slice:
        """The part of the new sequence that was put in."""
        return slice(self.new_start, self.new_end)

    @property
    def even(self) -> bool:
        """Whether as many members were put in as were taken out."""
        return self.old_end - self.old_start == self.new_end - self.new_start

    def through(self, later: "Stretch") -> "Stretch":
        """Returns one stretch that holds this one, a later one and all between them."""
        return Stretch(self.old_start, later.old_end, self.new_start, later.new_end)


def align(old: Sequence[Hashable], new: Sequence[Hashable], gap: int = 0) -> list[Stretch]:
    """Returns the stretches that differ, in order. Those at most `gap` members apart are joined."""
    widths: tuple[int, ...] = (8, 32)
    if not (isinstance(old, str) and isinstance(new, str)):
        # The library compares members by their hashes, which two different lines may share.
        numbers: dict[Hashable, int] = {}
        old, new = (tuple([numbers.setdefault(one, len(numbers)) for one in side]) for side in (old, new))
        widths = (1, 4, 32)
    found: list[Stretch] = []
    for stretch in _stretches(old, new, 0, 0, widths):
        if found and stretch.old_start - found[-1].old_end <= gap:
            stretch = found.pop().through(stretch)
        found.append(stretch)
    return found


def _stretches(
    old: Sequence[Hashable], new: Sequence[Hashable], i: int, j: int, widths: Sequence[int] | None
) -> Iterator[Stretch]:
    """Aligns the pieces that start at `i` and `j`. `widths` are those of the anchors still to try."""
    from rapidfuzz.distance import Levenshtein, Postfix, Prefix

    if (
        widths is None
        or min(len(old), len(new)) <= _FEW_CHANGES
        or Levenshtein.distance(old, new, score_cutoff=_FEW_CHANGES, score_hint=64) <= _FEW_CHANGES
    ):
        for tag, a, b, c, d in Levenshtein.opcodes(old, new, score_hint=64).as_list():
            if tag != "equal":
                yield Stretch(i + a, i + b, j + c, j + d)
        return
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if widths:
        cuts = _anchors(old, new, widths[0])
    else:
        pieces = min(len(old), len(new)) // _UNANCHORED_PIECE + 1
        cuts = [(len(old) * n // pieces, len(new) * n // pieces) for n in range(1, pieces)]
    for (a, c), (b, d) in pairwise([(0, 0), *cuts, (len(old), len(new))]):
        yield from _stretches(
            old[a:b], new[c:d], i + start + a, j + start + c, widths[1:] if widths else None
        )


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable], width: int) -> list[tuple[int, int]]:
    """Returns the old and new positions of runs of `width` members that occur once on each side, in order."""
    places: dict[Hashable, tuple[list[int], list[int]]] = {
        old[at : at + width]: ([], []) for at in range(0, len(old), _ANCHOR_STEP)
    }
    for index, side in enumerate((old, new)):
        for at in [at for at in range(len(side)) if side[at : at + width] in places]:
            places[side[at : at + width]][index].append(at)
    chain = _longest_rising([(was[0], now[0]) for was, now in places.values() if len(was) == len(now) == 1])
    # A few anchors may be text that moved, and a cut there would misalign all the rest.
    return chain if 8 * _ANCHOR_STEP * len(chain) >= min(len(old), len(new)) else []


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Returns a longest subsequence of `pairs` in which the second numbers rise, by patience sorting."""
    ends: list[tuple[int, int]] = []
    previous = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        if length:
            previous[pair] = ends[length - 1]
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return chain[::-1]


def split_lines(text: str) -> list[str]:
    """Returns the lines of `text`, each with its newline. Nothing but a newline ends a line."""
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])


def stands_at(text: str, place: int, part: str) -> bool:
    """Whether `part` is at this position of the text, and neither starts nor ends in the middle of a word."""
    ends = ((part[:1], place), (part[-1:], place + len(part)))
    return text.startswith(part, place) and not any(
        end.isalnum() and _IN_A_WORD.match(text, at) for end, at in ends
    )


def tokens(text: str) -> list[str]:
    """Splits a text into words, operators, runs of blanks and single other characters."""
    return _TOKEN.findall(text)


def changed_words(before: str, after: str) -> list[Stretch]:
    """Returns the stretches of whole tokens that differ between two texts, as positions of characters."""
    old, new = tokens(before), tokens(after)
    phrases: list[Stretch] = []
    for stretch in align(old, new):
        # A blank between two changes matches only by chance, so the two count as one change.
        if phrases and not "".join(old[phrases[-1].old_end : stretch.old_start]).strip(" \t"):
            last = phrases[-1]
            if not (last.even and stretch.even):
                stretch = phrases.pop().through(stretch)
        phrases.append(stretch)
    old_at, new_at = ([0, *accumulate(map(len, side))] for side in (old, new))
    return [Stretch(old_at[a], old_at[b], new_at[c], new_at[d]) for a, b, c, d in phrases]


def changed_blocks(before: str, after: str) -> list[tuple[str, str]]:
    """Returns (old, new) for each changed line, or for a whole block if its number of lines changed."""
    old, new = split_lines(before), split_lines(after)
    blocks: list[tuple[str, str]] = []
    for stretch in align(old, new):
        if stretch.even:
            blocks += zip(old[stretch.old], new[stretch.new], strict=True)
        else:
            blocks.append(("".join(old[stretch.old]), "".join(new[stretch.new])))
    return blocks
