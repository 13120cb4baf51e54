"""Values as text that a person can read, and the changed lines and words between two such texts."""

import json
import re
from collections import defaultdict
from itertools import accumulate

from ...values.canonical import Json, dumps
from ...values.text.alignment import Stretch, align, changed_words, split_lines
from ...values.text.line_diff import code_points

MOST_CHARACTERS = 5_000_000
"""The most that the page shows of one input or output."""

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_ESCAPED_MEMBER = re.compile(rf"^(?=.*\\)( *)((?:{_STRING}: )?)({_STRING})(,?)$", re.MULTILINE)


class Texts:
    """The texts of one case. Each is kept once, however many views show it."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def add(self, text: str) -> int:
        """Return the number by which the page's scripts find this text."""
        return self._numbers.setdefault(text, len(self._numbers))

    def all(self) -> list[str]:
        """Return the texts in the order of their numbers."""
        return list(self._numbers)


def readable(value: Json) -> str:
    """Return a string as it is, and any other value as indented JSON whose strings need no escapes."""
    if isinstance(value, str):
        return value
    flat = dumps(value, sort_keys=True, ensure_ascii=False)
    if len(flat) > MOST_CHARACTERS:
        # Indenting it would take many seconds, and the page would cut it anyway.
        return flat
    indented = dumps(value, indent=2, sort_keys=True, ensure_ascii=False)
    return _ESCAPED_MEMBER.sub(_unescaped, indented) if "\\" in indented else indented


def text_diff(before: str | None, after: str | None, texts: Texts) -> dict[str, Json]:
    """Return the changed blocks of lines, and the changed words in each line. None is an absent text."""
    old, new = split_lines(before or ""), split_lines(after or "")
    blocks = align(old, new)
    marks: tuple[dict[int, list[Json]], ...] = (defaultdict(list), defaultdict(list))
    remarks = {}
    for block in blocks:
        for pair in _pairs(block):
            was, now = "".join(old[pair.old]), "".join(new[pair.new])
            if not (was and now):
                continue
            words = changed_words(was, now)
            _mark(marks[0], old[pair.old], pair.old_start, [word.old for word in words])
            _mark(marks[1], new[pair.new], pair.new_start, [word.new for word in words])
            if remark := look_alike(was, now):
                remarks[pair.new_end - 1] = remark
    return {
        "before": None if before is None else texts.add(before),
        "after": None if after is None else texts.add(after),
        "blocks": blocks,
        "marks": marks,
        "remarks": remarks,
    }


def look_alike(before: str, after: str) -> str:
    """Name the code points that differ, where two texts look the same. Otherwise return an empty string."""
    return "; ".join(remark.lstrip(" \\") for remark in code_points(before, after))


def _unescaped(member: re.Match[str]) -> str:
    indent, key, string, comma = member.groups()
    if "\\" not in string:
        return member[0]
    text = json.loads(string)
    if "\n" in text:
        text = f"\n{text}".replace("\n", f"\n{indent}  ")
    return f'{indent}{key}"""{text}"""{comma}'


def _pairs(block: Stretch) -> list[Stretch]:
    """Pair each old line with its new line. A block whose number of lines changed stays whole."""
    if not block.even:
        return [block]
    starts = zip(range(block.old_start, block.old_end), range(block.new_start, block.new_end), strict=True)
    return [Stretch(old, old + 1, new, new + 1) for old, new in starts]


def _mark(marks: dict[int, list[Json]], lines: list[str], first: int, spans: list[slice]) -> None:
    """Add spans of the joined `lines` to `marks`, cut at the ends of lines and counted from their starts."""
    starts, index = [0, *accumulate(map(len, lines))], 0
    for span in spans:
        start = span.start
        while start < span.stop:
            while starts[index + 1] <= start:
                index += 1
            stop = min(span.stop, starts[index + 1])
            line = lines[index]
            # A line that is new from end to end has its colour already.
            if stop - start < len(line.removesuffix("\n")) or line.isspace():
                marks[first + index].append([start - starts[index], stop - starts[index]])
            start = stop
