"""Edits: differences without their exact positions, by which cases that changed alike are grouped."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from ..binary.blobs import Blob, blobs_in
from ..binary.images import describe_change, hash_change
from ..canonical import Json, canonical, digest
from ..numbers import is_number
from ..paths import Location, leaves, step
from ..text.alignment import changed_blocks, changed_words, stands_at, tokens
from .differences import Difference, opened

TEXT = "text"
"""The sort of an edit that takes tokens out of a text and puts others in."""
FILES = "$.files[*]"
MOST_OFFERED = 3
"""How many `edit:` scopes a review offers for one group."""
_TOKENS_BESIDE = 2
_LONGEST = 200
_FIELDS = 20
# An id, a date or a hash is a value that may vary from case to case. Any other string is text.
_VALUE = re.compile(r"(?=.*\d)[\w.:+-]+")
_ID = re.compile(r"-?\d+|(?=.*\d)[0-9a-fA-F-]{8,}")
_NUMBERED = re.compile(r"[A-Za-z_-]+\d+")


class Edit(NamedTuple):
    """What was removed and what was added. All fields are strings, so xdist can send it unchanged."""

    path: str
    """The path with `*` for ids and indexes, such as `$.items[*].total`. Empty for a message."""
    sort: str
    """TEXT, or words for the change with `{}` for the path, such as "changed {} to null"."""
    before: str
    """The tokens of a text, or else a value as JSON. A long one is its start and its hash."""
    after: str
    left: str = ""
    """The tokens that stand before a text's edit wherever it was made. Edits are grouped without them."""
    right: str = ""
    unchanged: str = ""
    """`before` again, if the text also has it in a place that was not edited."""
    file: str = ""
    """The name of a command's file, where `path` has `*` for it."""

    def joined(self, other: "Edit") -> "Edit":
        """Return this edit with only the neighbours that it has in the `other` place too."""
        if self[4:7] == other[4:7]:
            return self
        left = _shared(tokens(self.left)[::-1], tokens(other.left)[::-1])[::-1]
        right = _shared(tokens(self.right), tokens(other.right))
        unchanged = self.unchanged or other.unchanged
        return self._replace(left="".join(left), right="".join(right), unchanged=unchanged)

    @property
    def brings_bytes(self) -> bool:
        """Whether a picture or other bytes came in. `after` is then a hash between `<` and `>`."""
        return bool(self.path) and self.sort != TEXT and self.after.startswith("<")


def edits_of(differences: Iterable[Difference]) -> tuple[Edit, ...]:
    """Returns each edit that the differences hold, once for each file, however often it was made."""
    found: dict[tuple[str, ...], Edit] = {}
    for difference in opened(differences):
        location = difference.before_at or difference.after_at or ()
        for edit in _edits(difference, location):
            file = location[1] if edit.path == FILES and isinstance(location[1], str) else ""
            key = (*edit[:4], file)
            found[key] = found.get(key, edit._replace(file=file)).joined(edit)
    return tuple(found.values())


def outline(output: Json) -> Edit:
    """Returns an edit that describes a first output by its type, or by the types of its fields."""
    words = _outline_of(output)
    if isinstance(output, dict) and 0 < len(output) <= _FIELDS:
        # A command's exit code is kept, since it says whether the command worked.
        fields = (
            f"{key}: {value if key == 'exit' and is_number(value) else _outline_of(value)}"
            for key, value in sorted(output.items())
        )
        words = f"{{{', '.join(fields)}}}"
    return Edit("", "of several forms", "", _kept(words))


def _outline_of(value: Json) -> str:
    return canonical(value) if value in ([], {}) else _sort(value)


def is_cut(side: str) -> bool:
    """Whether the `before` or `after` of an edit was too long to be kept whole."""
    return len(side) > _LONGEST


def _edits(difference: Difference, location: Location) -> Iterator[Edit]:
    before, after = difference.before, difference.after
    if difference.change == "added":
        # One edit for each leaf of what was added, so that an odd value deep within it is seen.
        for place, leaf in leaves(after, location):
            yield Edit(_open_path(place), f"gained {{}} as {_sort(leaf)}", "", _kept(canonical(leaf)))
    elif difference.change == "removed":
        yield Edit(_open_path(location), "lost {}", _kept(canonical(before)), "")
    elif difference.change == "reordered":
        old, new = (_kept(canonical([member["id"] for member in side])) for side in (before, after))
        yield Edit(_open_path(location), "reordered {}", old, new)
    elif isinstance(before, Blob) and isinstance(after, Blob):
        how = describe_change(before, after, difference.noise)
        change = hash_change(before, after, difference.noise)
        yield Edit(_open_path(location, of_text=True), f"changed {{}}: {how}", "", f"<{change}>")
    elif _is_text(before, after, location):
        path = _open_path(location, of_text=True)
        blocks = dict.fromkeys(changed_blocks(before, after))
        edits = [edit for old, new in blocks for edit in _of_block(path, old, new)]
        olds = {edit.before for edit in edits}
        staying = {old for old in olds if len(olds) <= MOST_OFFERED and _stands_in(after, old)}
        yield from (one._replace(unchanged=one.before) if one.before in staying else one for one in edits)
    else:
        how = ""
        if difference.is_tiny:
            how = " by a tiny amount"
        elif _sort(before) != _sort(after):
            how = f" to {_sort(after)}"
        new = f"<{digest(after)}>" if blobs_in(after) else _kept(canonical(after))
        yield Edit(_open_path(location), "changed {}" + how, _kept(canonical(before)), new)


def _of_block(path: str, old: str, new: str) -> Iterator[Edit]:
    """Two edits divide the tokens between them, since the replacements of a scope must not overlap."""
    stretches = changed_words(old, new)
    starts, ends = [0, *(one.old_end for one in stretches)], [*(one.old_start for one in stretches), len(old)]
    ends[-1] = len(old.rstrip("\r\n"))
    gaps = [tokens(old[start:end]) for start, end in zip(starts, ends, strict=True)]
    for index, stretch in enumerate(stretches):
        left, right = gaps[index], gaps[index + 1]
        left = left[len(left) // 2 :] if index else left
        right = right[: len(right) // 2] if index + 1 < len(stretches) else right
        beside = ("".join(side) for side in (left[-_TOKENS_BESIDE:], right[:_TOKENS_BESIDE]))
        sides = _kept(old[stretch.old]), _kept(new[stretch.new])
        yield Edit(path, TEXT, *sides, *("" if is_cut(side) else side for side in beside))


def _stands_in(text: str, part: str) -> bool:
    return any(stands_at(text, found.start(), part) for found in re.finditer(re.escape(part), text))


def _shared(one: list[str], other: list[str]) -> list[str]:
    return [token for token, _ in takewhile(lambda two: two[0] == two[1], zip(one, other, strict=False))]


def _is_text(before: Json, after: Json, location: Location) -> bool:
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    return not (location and all(len(one) <= _LONGEST and _VALUE.fullmatch(one) for one in (before, after)))


def _sort(value: Json) -> str:
    if is_number(value):
        return "a negative number" if value < 0 else "a number"
    if value == "":
        return "empty text"
    names = {bool: "a boolean", str: "text", list: "a list", dict: "an object", Blob: "bytes"}
    return names.get(type(value), "null")


def _open_path(location: Location, *, of_text: bool = False) -> str:
    path = "$"
    for depth, key in enumerate(location, 1):
        is_id = (
            isinstance(key, int) or _ID.fullmatch(key) or (depth < len(location) and _NUMBERED.fullmatch(key))
        )
        # Each case may name its files in its own way, so `Edit.file` is compared apart from the path.
        is_file = of_text and depth == 2 and location[0] == "files"
        path += "[*]" if is_id or is_file else step(key)
    return path


def _kept(text: str) -> str:
    return f"{text[:_LONGEST]}... {digest(text)}" if is_cut(text) else text
