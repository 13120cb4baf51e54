"""Small random changes to texts and numbers."""

import math
import re
from collections.abc import Callable, Sequence
from random import Random

from .stock import TOKEN

_AWKWARD = (
    *" \n\t\0.,:;-_/\\*?+=!#%&@'\"()[]{}<>|~^$01aZéßİ\uff15\u4e2d\U0001f600",
    "\r\n",
    "  ",
    "..",
    "00",
)
_WHOLE = (0, 1, -1, 2, 3, 5, 7, 10, 11, 12, 16, 60, 99, 100, 101, 255, 256, 999, 1000, 1023, 1024, 10**6)
_REAL = (0.0, -0.0, 0.5, 1.0, 1.5, 2.5, -0.5, 0.1, 0.999, 1e-9, 1e16, 1e300, math.inf, -math.inf, math.nan)
_WORD = re.compile(r"[^\W\d_]{2,}|\d+")
_RUN = re.compile(r"\w[\w.!+-]*")
_LONGEST = 3000


def near_number(number: float, random: Random, known: Sequence[object]) -> float:
    """Return an edge value, a neighbour, one of the `known` constants, or a number of the other type."""
    choices: list[float] = [number + 1, number - 1, -number, number * 2, number * 10, random.choice(_WHOLE)]
    choices += [0, random.choice(_WHOLE), random.randint(-20, 200), random.choice(_REAL)]
    if abs(number) < 1e300:
        choices += [number + 0.5, float(number) if isinstance(number, int) else int(number)]
        choices += [number // 2 if isinstance(number, int) else number / 3]
    for one in random.sample(known, min(len(known), 6)):
        if isinstance(one, int | float):
            choices += [one, one + random.choice((-1, 1, 0.5, -0.01)), -one]
    return random.choice(choices)


def near_text(text: str, random: Random, known: Sequence[object], other: Callable[[], str]) -> str:
    """Return the text with one edit, which may bring in a `known` constant or a piece of an `other` text."""
    tokens = TOKEN.findall(text)
    start = random.choice((0, len(tokens), *random.choices(range(len(tokens) + 1), k=4)))
    end = start + random.choice((1, 1, 1, 2, 3, 6))
    head, part, tail = "".join(tokens[:start]), "".join(tokens[start:end]), "".join(tokens[end:])
    new = piece(random, known, other)
    roll = random.randrange(20)
    if roll < 3:
        return head + new + part + tail
    if roll < 5:
        return head + new + tail
    if roll < 7:
        return head + tail
    if roll < 9:
        return _swapped(text, _WORD, random, lambda word: _like(word, random, known, other))
    if roll < 11:
        return _swapped(text, _RUN, random, lambda _: random.choice(_RUN.findall(other()) or [new]))
    if roll < 13:
        return random.choice((head + _stretch(other(), random), _stretch(other(), random) + part + tail))
    if roll < 15:
        gap = random.choice((" ", " ", "", *re.findall(r"[^\w\s] ?|\n", text)[-3:]))
        added = random.choice((new, other(), text))
        return random.choice((text + gap + added, added + gap + text, f"{head}{added}{gap}{part}{tail}"))
    if roll < 16:
        return (head + (part or new) * random.choice((2, 2, 3, 20, 70, 300)) + tail)[:_LONGEST]
    if roll < 17:
        return random.choice((text.upper(), text.lower(), head + part.swapcase() + tail, f" {text} "))
    if roll < 18:
        at = random.randrange(len(text) + 1)
        return random.choice((text[:at], text[at:], text[:at] + text[at + 1 :], text[:at] + new + text[at:]))
    return random.choice(("", part, head, new, new, other()))


def piece(random: Random, known: Sequence[object], other: Callable[[], str]) -> str:
    """Return something to put into a text: an awkward character, a constant, or a stretch of another text."""
    roll = random.random()
    if roll < 0.35 and known:
        constant = random.choice(known)
        text = constant.decode("latin-1") if isinstance(constant, bytes) else str(constant)
        # A long constant is a pattern or a message, of which a word may be what the code looks for.
        return (
            text
            if len(text) < random.choice((4, 30, 30, 61))
            else random.choice(_WORD.findall(text) or [text[:9]])
        )
    return random.choice(_AWKWARD) if roll < 0.65 else _stretch(other(), random)


def _stretch(text: str, random: Random) -> str:
    tokens = TOKEN.findall(text)
    start = random.choice((0, random.randrange(len(tokens) + 1), random.randrange(len(tokens) + 1)))
    return "".join(tokens[start : start + random.choice((1, 2, 2, 3, 5, 100))])


def _swapped(text: str, pattern: re.Pattern[str], random: Random, swap: Callable[[str], str]) -> str:
    if not (matches := list(pattern.finditer(text))):
        return text + swap("a")
    match = random.choice(matches)
    return text[: match.start()] + swap(match[0]) + text[match.end() :]


def _like(word: str, random: Random, known: Sequence[object], other: Callable[[], str]) -> str:
    if word.isdecimal():
        return str(near_number(int(word[:18]), random, known))
    return str(random.choice(_WORD.findall(piece(random, known, other)) or _WORD.findall(other()) or ["a"]))
