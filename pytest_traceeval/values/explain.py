"""Differences in words."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .canonical import Json, canonical
from .diff import Difference
from .paths import step
from .text import brief, count, printable

TINY = 1e-6
_MOST = 1000
# DeepDiff takes seconds a megabyte, and difflib is quadratic at worst.
_DEEPDIFF_CHARACTERS = 2000
_DIFFLIB_LINES = 3000


@dataclass(frozen=True)
class Explanation:
    extent: str
    """Such as "in 3 places"."""
    details: tuple[str, ...]
    paths: tuple[str, ...]


def explain(differences: Sequence[Difference]) -> Explanation:
    extent = f"in {count(len(differences), 'place')}"
    real = [difference for difference in differences if difference.gap >= TINY]
    tiny = [difference for difference in differences if difference.gap < TINY]
    if tiny and not real:
        gap = max(difference.gap for difference in tiny)
        how = f"by at most {gap:.2g}" if gap else "only in how they are written"
        extent += f"; the difference is tiny (numbers closer than 1e-6, which differ {how})"
    shown = (real + tiny)[:_MOST]
    width = min(max((len(difference.path) for difference in shown), default=0), 60)
    details = []
    for difference in shown:
        first, *rest = _describe(difference)
        details += [f"{difference.path:<{width}}   {first}", *(f"  {line}" for line in rest)]
    if len(differences) > len(shown):
        details.append(f"and {count(len(differences) - len(shown), 'more place')}")
    return Explanation(extent, tuple(details), tuple(difference.path for difference in shown))


def _describe(difference: Difference) -> Iterator[str]:
    before, after = difference.before, difference.after
    if difference.change == "added":
        yield f"added {brief(after)}"
    elif difference.change == "removed":
        yield f"removed {brief(before)}"
    elif difference.change == "reordered":
        old, new = ([member["id"] for member in side] for side in (before, after))
        start = _shared(old, new) if len(old) > 8 else 0
        yield (
            f"reordered {f'from member {start}: ' if start else ''}{brief(old[start:])} -> "
            f"{brief(new[start:])}"
        )
    elif difference.change == "resized":
        yield f"{count(len(before), 'item')} -> {count(len(after), 'item')}"
        yield from _member_changes(before, after)
    elif not (isinstance(before, str) and isinstance(after, str)):
        yield f"{brief(before)} -> {brief(after)}"
    elif "\n" in before or "\n" in after:
        yield "lines differ (- before, + after)"
        yield from line_diff(before, after)
    elif (start := _shared(before, after) - 20) > 20:
        yield f"from character {start:,}: {brief(before[start:])} -> {brief(after[start:])}"
    else:
        yield f"{brief(before)} -> {brief(after)}"


def _member_changes(before: list[Json], after: list[Json]) -> Iterator[str]:
    """What came, went and changed in a small list whose members have no ids to align it by."""
    text = canonical([before, after])
    if len(text) > _DEEPDIFF_CHARACTERS or text.count("[") + text.count("{") > 100:
        return
    from deepdiff import DeepDiff

    tree = DeepDiff(before, after, view="tree", ignore_private_variables=False)
    lines = []
    for change, levels in tree.items():
        for level in levels:
            path = "".join(map(step, level.path(output_format="list")))
            if change.endswith("_added"):
                lines.append(f"{path}   added {brief(level.t2)}")
            elif change.endswith("_removed"):
                lines.append(f"{path}   removed {brief(level.t1)}")
            else:
                lines.append(f"{path}   {brief(level.t1)} -> {brief(level.t2)}")
    yield from sorted(lines)


def line_diff(before: str, after: str) -> Iterator[str]:
    old, new = _lines(before), _lines(after)
    start = max(_shared(old, new) - 1, 0)
    old, new = old[start:], new[start:]
    matcher = difflib.SequenceMatcher(None, old[:_DIFFLIB_LINES], new[:_DIFFLIB_LINES])
    for group in matcher.get_grouped_opcodes(1):
        yield f"@@ line {start + group[0][1] + 1}"
        for tag, old_start, old_end, new_start, new_end in group:
            yield from (_marked(" " if tag == "equal" else "-", line) for line in old[old_start:old_end])
            if tag != "equal":
                yield from (_marked("+", line) for line in new[new_start:new_end])
    if max(len(old), len(new)) > _DIFFLIB_LINES:
        yield f"lines after {start + _DIFFLIB_LINES:,} are compared but not shown"


def _lines(text: str) -> list[str]:
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])


def _marked(mark: str, line: str) -> str:
    body = line.removesuffix("\n")
    if body == line:
        remark = "   (no newline at the end)"
    else:
        remark = "   (ends in a space)" if body.endswith(" ") and mark != " " else ""
    return f"{mark}{printable(body)}{remark}"


def _shared(old: Sequence[Json], new: Sequence[Json]) -> int:
    """How many characters, lines or ids the two have in common at the start."""
    unequal = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(unequal, min(len(old), len(new)))
