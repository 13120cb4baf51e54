"""How two texts differ, as lines for a reader. Nothing that differs is left out."""

import unicodedata
from collections.abc import Iterator

from .alignment import Stretch, align
from .one_line import printable, whole

_SHORT = 96
"""Two strings of up to this length are shown whole."""
_LONG_LINE = 240
_AROUND = 24
"""How many characters an excerpt shows on each side of a change."""
_CODE_POINTS = 8
_REMARKS = 3


def text_diff(before: str, after: str) -> Iterator[str]:
    """Yields a diff of the lines, or for one long line an excerpt around each change.

    A line that starts with two spaces continues the one before it.
    """
    if "\n" in before or "\n" in after:
        yield from line_diff(before, after, "lines differ (- before, + after)")
    elif max(len(before), len(after)) <= _SHORT:
        yield from arrow(whole(before), whole(after))
        yield from code_points(before, after)
    else:
        yield from _excerpts(before, after)


def arrow(before: str, after: str, lead: str = "") -> list[str]:
    """Returns "before -> after", on two lines if a view that cuts long lines would lose `after`."""
    if len(before) > 100:
        return [f"{lead}{before}", f"  -> {after}"]
    return [f"{lead}{before} -> {after}"]


def code_points(before: str, after: str) -> list[str]:
    """Returns remarks that name the characters which differ, where the two texts may look alike."""
    if before.isascii() and after.isascii():
        return []
    pairs = dict.fromkeys((before[one.old], after[one.new]) for one in align(before, after))
    alike = [(old, new) for old, new in pairs if _look_alike(old, new)]
    if not alike and _plain_form(before) == _plain_form(after):
        alike = list(pairs)
    return [f"  \\ code points: {_numbers(old)} -> {_numbers(new)}" for old, new in alike[:_REMARKS]]


def line_diff(before: str, after: str, heading: str) -> list[str]:
    """Returns `heading`, then each changed line with one unchanged line on either side."""
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    stretches = align(old, new)
    near = (line for one in stretches for line in old[max(one.old_start - 1, 0) : one.old_end + 1])
    added = (line for one in stretches for line in new[one.new])
    # Without doubling, a tab and the two characters \t would be written alike.
    escaping = any(_escaped(line) != line for lines in (near, added) for line in lines)

    def marked(mark: str, lines: list[str]) -> Iterator[str]:
        for line in lines:
            yield f"  {mark}{_escaped(line.replace(chr(92), chr(92) * 2)) if escaping else line}"
            if mark != " " and line.endswith(" "):
                yield "  \\ ends in a space"

    shown = [f"{heading}, with \\ escapes" if escaping else heading]
    reached = -1
    for index, stretch in enumerate(stretches):
        pairs = list(zip(old[stretch.old], new[stretch.new], strict=False))
        if stretch.even and any(len(line) > _LONG_LINE for pair in pairs for line in pair):
            for number, pair in enumerate(pairs, stretch.old_start + 1):
                shown += (f"  {line}" for line in _excerpts(*pair, f"@@ line {number}, "))
            continue
        start = max(stretch.old_start - 1, reached, 0)
        if start != reached:
            shown.append(f"  @@ line {start + 1}")
        following = stretches[index + 1].old_start if index + 1 < len(stretches) else len(old)
        reached = min(stretch.old_end + 1, following)
        shown += marked(" ", old[start : stretch.old_start])
        shown += marked("-", old[stretch.old])
        shown += marked("+", new[stretch.new])
        shown += list(dict.fromkeys(remark for pair in pairs for remark in code_points(*pair)))[:_REMARKS]
        shown += marked(" ", old[stretch.old_end : reached])
    was_unended, is_unended = (bool(text) and not text.endswith("\n") for text in (before, after))
    if was_unended != is_unended:
        shown.append(f"  \\ {'after' if is_unended else 'before'}: no newline at the end")
    return shown


def _escaped(line: str) -> str:
    """Makes a line printable, and escapes a leading `::`, which CI systems would obey as a command."""
    text = printable(line)
    return text.replace(":", "\\x3a", 1) if text.lstrip().startswith("::") else text


def _excerpts(before: str, after: str, lead: str = "") -> Iterator[str]:
    for one in align(before, after, gap=2 * _AROUND):
        back = min(one.old_start, _AROUND)
        wide = Stretch(
            one.old_start - back, one.old_end + _AROUND, one.new_start - back, one.new_end + _AROUND
        )
        old, new = before[wide.old], after[wide.new]
        is_whole = old == before and not lead
        yield from arrow(
            whole(old), whole(new), "" if is_whole else f"{lead}from character {wide.old_start:,}: "
        )
        yield from code_points(old, new)


def _look_alike(old: str, new: str) -> bool:
    """Whether two texts differ only in Unicode form, or may be look-alikes from different scripts."""
    if (old + new).isascii():
        return False
    if _plain_form(old) == _plain_form(new):
        return True
    scripts = [{unicodedata.name(c, "").partition(" ")[0] for c in text} for text in (old, new)]
    is_like_in_size = len(old) == len(new) or max(len(old), len(new)) <= _CODE_POINTS
    return is_like_in_size and scripts[0] != scripts[1]


def _plain_form(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _numbers(text: str) -> str:
    numbers = " ".join(f"U+{ord(c):04X}" for c in text[:_CODE_POINTS]) or "nothing"
    return f"{numbers} ..." if len(text) > _CODE_POINTS else numbers
