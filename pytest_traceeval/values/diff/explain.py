"""Describing differences in full. Each report shortens the description itself, and says what it cut."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..binary.blobs import Blob, svg_as_text
from ..binary.images import describe_change
from ..canonical import Json
from ..parsing.formats import read_as, settings_that_equate
from ..text.line_diff import arrow, code_points, line_diff, text_diff
from ..text.one_line import count, printable, whole
from ..unreadable import Unreadable
from .differences import Difference, diff, expand_resized, location_of
from .edits import Edit, edits_of

_MOST_PATHS = 1000
_MOST_PARSED = 10


class Explanation(NamedTuple):
    """The description of some differences, for use in a finding."""

    extent: str
    """Such as "in 3 places"."""
    details: tuple[str, ...]
    paths: tuple[str, ...]
    differences: Sequence[Difference] = ()

    @property
    def edits(self) -> tuple[Edit, ...]:
        """The differences without their exact positions, by which cases are grouped."""
        return edits_of(self.differences)


def explain(differences: Sequence[Difference]) -> Explanation:
    """Describes every difference, with the tiny ones last."""
    extent = f"in {count(len(differences), 'place')}"
    real, tiny = list[Difference](), list[Difference]()
    for difference in differences:
        (tiny if difference.is_tiny else real).append(difference)
    if tiny and not real:
        gap = max(difference.gap for difference in tiny)
        how = f"by at most {gap:.2g}" if gap else "only in how they are written"
        extent += f"; the difference is tiny (numbers that agree in nine digits, and differ {how})"
    elif 0 < len(real) <= _MOST_PARSED and (
        setting := settings_that_equate((one.path, one.before, one.after) for one in real)
    ):
        extent += f" (they would be equal under {printable(setting)})"
    ordered = real + tiny
    paths = tuple(difference.path for difference in ordered[:_MOST_PATHS])
    return Explanation(extent, tuple(_details(ordered)), paths, differences)


def _details(differences: Sequence[Difference], within: str = "") -> Iterator[str]:
    paths = [printable(difference.path.removeprefix(within)) for difference in differences]
    width = min(max(map(len, paths), default=0), 60)
    removed = {
        key: one.path for one in differences if one.change == "removed" for key in _look_alike_keys(one)
    }
    for path, difference in zip(paths, differences, strict=True):
        for line in _describe(difference):
            yield line if line.startswith("  ") else f"{path:<{width}}   {line}"
        if difference.remark:
            yield f"  {difference.remark}"
        if difference.change == "added" and removed:
            twin = next((removed[key] for key in _look_alike_keys(difference) if key in removed), None)
            yield from code_points(twin, difference.path) if twin else ()


def _look_alike_keys(difference: Difference) -> tuple[object, object]:
    """Returns two keys for matching a removed path to an added look-alike, the more reliable first."""
    location = location_of(difference)
    return unicodedata.normalize("NFKC", difference.path), (location[:-1], len(str(location[-1])))


def _describe(difference: Difference) -> Iterator[str]:
    before, after = difference.before, difference.after
    if type(before) is type(after):
        before, after = svg_as_text(before), svg_as_text(after)
    if difference.change == "added":
        assert difference.after_at
        index = difference.after_at[-1]
        # A path that names a member by its id does not say where in the list it stands.
        by_id = isinstance(index, int) and not difference.path.endswith(f"[{index}]")
        if _has_lines(after):
            yield from line_diff("", after, "added these lines")
        else:
            yield f"added {whole(after)}{f' at index {index}' if by_id else ''}"
    elif difference.change == "removed":
        if _has_lines(before):
            yield from line_diff(before, "", "removed these lines")
        else:
            yield f"removed {whole(before)}"
    elif difference.change == "reordered":
        old, new = _moved_ids(before, after)
        yield from arrow(whole(old), whole(new), "reordered ")
    elif difference.change == "resized":
        yield f"{count(len(before), 'item')} -> {count(len(after), 'item')}"
        yield from (f"  {line}" for line in _details(list(expand_resized([difference])), difference.path))
    elif isinstance(before, str) and isinstance(after, str):
        yield from text_diff(before, after)
    elif isinstance(before, Blob) and isinstance(after, Blob):
        yield describe_change(before, after, difference.noise)
        with suppress(Unreadable):
            members = diff(read_as("archive", before), read_as("archive", after))
            yield from (f"  {line}" for line in _details(members, "$"))
    else:
        yield from arrow(whole(before), whole(after))


def _has_lines(value: Json) -> bool:
    return isinstance(value, str) and "\n" in value


def _moved_ids(before: list[Json], after: list[Json]) -> tuple[list[Json], list[Json]]:
    """Returns the shared ids in their old and new order, from the first that moved to the last."""
    old, new = ([member["id"] for member in side] for side in (before, after))
    kept = set(old) & set(new)
    old, new = ([one for one in side if one in kept] for side in (old, new))
    moved = [index for index, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1]]
    return old[moved[0] : moved[-1] + 1], new[moved[0] : moved[-1] + 1]
