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
from .differences import Difference, expand_resized, location_of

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
    """The tokens that precede a text's edit in every place where it was made. Grouping ignores them."""
    right: str = ""
    unchanged: str = ""
    """A copy of `before` if the text still has it in some other place, and otherwise empty."""
    file: str = ""
    """The name of a command's file, where `path` has `*` for it."""

    def joined(self, other: "Edit") -> "Edit":
        """Merge two occurrences of one edit, keeping only the neighbouring tokens that both have."""
        if self[4:7] == other[4:7]:
            return self
        left = _common_prefix(tokens(self.left)[::-1], tokens(other.left)[::-1])[::-1]
        right = _common_prefix(tokens(self.right), tokens(other.right))
        unchanged = self.unchanged or other.unchanged
        return self._replace(left="".join(left), right="".join(right), unchanged=unchanged)

    @property
    def brings_bytes(self) -> bool:
        """Whether the new value is an image or other bytes. `after` is then a hash between `<` and `>`."""
        return bool(self.path) and self.sort != TEXT and self.after.startswith("<")


def edits_of(differences: Iterable[Difference]) -> tuple[Edit, ...]:
    """Returns each edit that the differences hold, once for each file, however often it was made."""
    found: dict[tuple[str, ...], Edit] = {}
    for difference in expand_resized(differences):
        location = location_of(difference)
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
    return Edit("", "of several forms", "", _shortened(words))


def _outline_of(value: Json) -> str:
    return canonical(value) if value in ([], {}) else _type_in_words(value)


def is_cut(side: str) -> bool:
    """Whether the `before` or `after` of an edit was too long to be kept whole."""
    return len(side) > _LONGEST


def _edits(difference: Difference, location: Location) -> Iterator[Edit]:
    before, after = difference.before, difference.after
    if difference.change == "added":
        # One edit for each leaf of what was added, so that an odd value deep within it is seen.
        for place, leaf in leaves(after, location):
            yield Edit(
                _wildcard_path(place),
                f"gained {{}} as {_type_in_words(leaf)}",
                "",
                _shortened(canonical(leaf)),
            )
    elif difference.change == "removed":
        yield Edit(_wildcard_path(location), "lost {}", _shortened(canonical(before)), "")
    elif difference.change == "reordered":
        old, new = (_shortened(canonical([member["id"] for member in side])) for side in (before, after))
        yield Edit(_wildcard_path(location), "reordered {}", old, new)
    elif isinstance(before, Blob) and isinstance(after, Blob):
        how = describe_change(before, after, difference.noise)
        change = hash_change(before, after, difference.noise)
        yield Edit(_wildcard_path(location, of_text=True), f"changed {{}}: {how}", "", f"<{change}>")
    elif _is_text(before, after, location):
        path = _wildcard_path(location, of_text=True)
        blocks = dict.fromkeys(changed_blocks(before, after))
        edits = [edit for old, new in blocks for edit in _of_block(path, old, new)]
        olds = {edit.before for edit in edits}
        staying = {old for old in olds if len(olds) <= MOST_OFFERED and _has_as_words(after, old)}
        yield from (one._replace(unchanged=one.before) if one.before in staying else one for one in edits)
    else:
        how = ""
        if difference.is_tiny:
            how = " by a tiny amount"
        elif _type_in_words(before) != _type_in_words(after):
            how = f" to {_type_in_words(after)}"
        new = f"<{digest(after)}>" if blobs_in(after) else _shortened(canonical(after))
        yield Edit(_wildcard_path(location), "changed {}" + how, _shortened(canonical(before)), new)


def _of_block(path: str, old: str, new: str) -> Iterator[Edit]:
    """Yields the edits of a changed block of lines, each with its neighbouring tokens.

    The tokens between two edits are divided between them, since a scope's replacements must not overlap.
    """
    stretches = changed_words(old, new)
    starts, ends = [0, *(one.old_end for one in stretches)], [*(one.old_start for one in stretches), len(old)]
    ends[-1] = len(old.rstrip("\r\n"))
    gaps = [tokens(old[start:end]) for start, end in zip(starts, ends, strict=True)]
    for index, stretch in enumerate(stretches):
        left, right = gaps[index], gaps[index + 1]
        left = left[len(left) // 2 :] if index else left
        right = right[: len(right) // 2] if index + 1 < len(stretches) else right
        beside = ("".join(side) for side in (left[-_TOKENS_BESIDE:], right[:_TOKENS_BESIDE]))
        sides = _shortened(old[stretch.old]), _shortened(new[stretch.new])
        yield Edit(path, TEXT, *sides, *("" if is_cut(side) else side for side in beside))


def _has_as_words(text: str, part: str) -> bool:
    return any(stands_at(text, found.start(), part) for found in re.finditer(re.escape(part), text))


def _common_prefix(one: list[str], other: list[str]) -> list[str]:
    return [token for token, _ in takewhile(lambda two: two[0] == two[1], zip(one, other, strict=False))]


def _is_text(before: Json, after: Json, location: Location) -> bool:
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    return not (location and all(len(one) <= _LONGEST and _VALUE.fullmatch(one) for one in (before, after)))


def _type_in_words(value: Json) -> str:
    if is_number(value):
        return "a negative number" if value < 0 else "a number"
    if value == "":
        return "empty text"
    names = {bool: "a boolean", str: "text", list: "a list", dict: "an object", Blob: "bytes"}
    return next((name for sort, name in names.items() if isinstance(value, sort)), "null")


def _wildcard_path(location: Location, *, of_text: bool = False) -> str:
    path = "$"
    for depth, key in enumerate(location, 1):
        is_id = (
            isinstance(key, int) or _ID.fullmatch(key) or (depth < len(location) and _NUMBERED.fullmatch(key))
        )
        # Each case may name its files in its own way, so `Edit.file` is compared apart from the path.
        is_file = of_text and depth == 2 and location[0] == "files"
        path += "[*]" if is_id or is_file else step(key)
    return path


def _shortened(text: str) -> str:
    return f"{text[:_LONGEST]}... {digest(text)}" if is_cut(text) else text
