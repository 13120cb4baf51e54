"""Lining up two sequences, such as the lines or the words of two texts."""

import re
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import NamedTuple

# A number, a word with its accents, an operator, a run of blanks, or any other character.
_TOKEN = re.compile(r"\d+(?:\.\d+)+|[\w\u0300-\u036f]+|[-+*/%=<>!&|^~:]+|[ \t]+|.", re.DOTALL)
# Lining up costs the length times the number of changes. Past this product, it is not worth the wait.
_MOST_WORK = 10**10


class Stretch(NamedTuple):
    """Says that `old[old_start:old_end]` gave way to `new[new_start:new_end]`. Either may be empty."""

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
    from rapidfuzz.distance import Levenshtein

    if not (isinstance(old, str) and isinstance(new, str)):
        # The library compares members by their hashes, which two different lines may share.
        numbers: dict[Hashable, int] = {}
        old, new = ([numbers.setdefault(one, len(numbers)) for one in side] for side in (old, new))
    longest = max(len(old), len(new), 1)
    most = _MOST_WORK // longest
    if longest > most and Levenshtein.distance(old, new, score_cutoff=most, score_hint=64) > most:
        return [Stretch(0, len(old), 0, len(new))]
    found: list[Stretch] = []
    for tag, *ends in Levenshtein.opcodes(old, new, score_hint=64).as_list():
        if tag != "equal":
            stretch = Stretch(*ends)
            if found and stretch.old_start - found[-1].old_end <= gap:
                stretch = found.pop().through(stretch)
            found.append(stretch)
    return found


def split_lines(text: str) -> list[str]:
    """Returns the lines of `text`, each with its newline. Nothing but a newline ends a line."""
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])


def changed_words(before: str, after: str) -> list[Stretch]:
    """Returns the stretches of whole tokens that differ between two texts, as positions of characters."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    phrases: list[Stretch] = []
    for stretch in align(old, new):
        # Two phrases have their blanks in common by chance, so a blank does not part them.
        if phrases and not "".join(old[phrases[-1].old_end : stretch.old_start]).strip(" \t"):
            last = phrases[-1]
            if not (last.even and stretch.even):
                stretch = phrases.pop().through(stretch)
        phrases.append(stretch)
    old_at, new_at = ([0, *accumulate(map(len, side))] for side in (old, new))
    return [Stretch(old_at[a], old_at[b], new_at[c], new_at[d]) for a, b, c, d in phrases]


def changed_blocks(before: str, after: str) -> list[tuple[str, str]]:
    """Returns each changed line beside what it became, or a block of them where their number changed."""
    old, new = split_lines(before), split_lines(after)
    blocks: list[tuple[str, str]] = []
    for stretch in align(old, new):
        if stretch.even:
            blocks += zip(old[stretch.old], new[stretch.new], strict=True)
        else:
            blocks.append(("".join(old[stretch.old]), "".join(new[stretch.new])))
    return blocks
