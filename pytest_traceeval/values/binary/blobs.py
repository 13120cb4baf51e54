"""Bytes inside an output.

A Blob is a leaf of a value, like a string. It is a Python type and not a marker in JSON, so no data of a
user's can be taken for one. Where a value is written down, its blobs are listed beside it: see `split`.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ..builtin import is_builtin
from ..unreadable import Unreadable
from .containers import besides_pixels
from .pixels import INSTALL, MAX_PIXELS, has_pillow, hash_pixels, read_raster
from .svg import is_svg

Place = tuple[str | int, ...]


class Blob:
    """Bytes that are stored as a file. Two are equal if their bytes are, or if they encode the same image."""

    def __init__(self, data: bytes, extension: str = "", hashed_by: str = "") -> None:
        """`extension` comes from a file's name. `hashed_by` is what the store recorded for it."""
        if hashed_by == "pixels" and not has_pillow():
            raise Unreadable(
                f"its image was approved by its pixels, and reading those needs Pillow: {INSTALL}"
            )
        self.data = data
        self.given = extension, hashed_by

    @cached_property
    def extension(self) -> str:
        """A safe file extension, such as "png": the given one, else a guess by content, else "bin"."""
        import filetype

        given = self.given[0]
        if given.isascii() and given.isalnum() and len(given) <= 16:
            return given.lower()
        return str(filetype.guess_extension(self.data) or ("svg" if svg_as_text(self) is not self else "bin"))

    @cached_property
    def media_type(self) -> str:
        """Such as "image/png", by the content alone."""
        import filetype

        return str(filetype.guess_mime(self.data) or "application/octet-stream")

    @cached_property
    def fingerprint(self) -> str:
        """The hash for comparing, never stored: of an image's pixels and metadata, or else of the bytes."""
        import hashlib

        raster = read_raster(self.data)
        if not (raster and raster.has_all_bands and (parts := besides_pixels(self.data))):
            return self._bytes_hash
        whole = f"{hash_pixels(raster)} {parts}".encode() + raster.indexes
        return f"pixels:{hashlib.sha256(whole).hexdigest()}"

    @property
    def hashed_by(self) -> str:
        """What `hash` covers: "bytes", so that it depends on no decoder, or "pixels" in a format 2 store."""
        return self.given[1] or "bytes"

    @cached_property
    def hash(self) -> str:
        """The text that represents this blob when an output is hashed."""
        # Its suite may have had a higher `image_pixels` than the default.
        raster = read_raster(self.data, 20 * MAX_PIXELS) if self.hashed_by == "pixels" else None
        return f"pixels:{hash_pixels(raster)}" if raster else self._bytes_hash

    @property
    def _bytes_hash(self) -> str:
        import hashlib

        return "bytes:" + hashlib.sha256(self.data).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and (self.data == other.data or self.fingerprint == other.fingerprint)

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        size = "1 byte" if len(self.data) == 1 else f"{len(self.data):,} bytes"
        return f"<{self.extension}, {size}, {self._bytes_hash[6:14]}>"


def text_or_blob(data: bytes, name: str = "") -> str | Blob:
    """Return the data as a string if it is UTF-8 with no zero byte, else a Blob."""
    try:
        if b"\0" not in data:
            return data.decode("utf-8")
    except UnicodeDecodeError:
        pass
    return Blob(data, name.rpartition(".")[2] if "." in name else "")


def svg_as_text(value: Any) -> Any:
    """Return the text of a blob that holds an SVG file, which is read as a diff. Any other value is kept."""
    text = text_or_blob(value.data) if isinstance(value, Blob) else None
    return text if isinstance(text, str) and is_svg(text) else value


def blobs_in(value: Any) -> list[tuple[Place, Blob]]:
    """Return each blob in `value` with its place (keys and indexes from the root), sorted by place."""
    if is_builtin(value):
        return []
    found: list[tuple[Place, Blob]] = []
    waiting: list[tuple[Place, Any]] = [((), value)]
    while waiting:
        place, part = waiting.pop()
        if isinstance(part, Blob):
            found.append((place, part))
        elif isinstance(part, dict | list | tuple):
            members = part.items() if isinstance(part, dict) else enumerate(part)
            waiting += (
                ((*place, key), one) for key, one in members if isinstance(one, Blob | dict | list | tuple)
            )
    return sorted(found, key=lambda pair: pair[0])


def with_bytes_of(new: Any, old: Any) -> Any:
    """Return `new` with the bytes from `old` of each unchanged image, so that its file is not rewritten."""
    before = dict(blobs_in(old))
    same = [(at, before[at]) for at, blob in blobs_in(new) if before.get(at) == blob]
    return join(new, [(at, Blob(blob.data, blob.given[0])) for at, blob in same])


def split(value: Any) -> tuple[Any, list[tuple[Place, Blob]]]:
    """Return `value` with null for each blob, and the blobs with their places. `join` undoes it."""
    found = blobs_in(value)
    return join(value, [(place, None) for place, _ in found]), found


def join(value: Any, parts: Iterable[tuple[Iterable[str | int], Any]]) -> Any:
    """Return a copy of `value` with each part put in its place. Raises LookupError for a missing place."""
    holder = [value]
    copied: set[int] = set()
    for place, part in parts:
        parent: Any = holder
        *way, last = (0, *place)
        try:
            for key in way:
                if not isinstance(parent[key], dict | list | tuple):
                    raise LookupError(key)
                if id(parent[key]) not in copied:
                    parent[key] = (dict if isinstance(parent[key], dict) else list)(parent[key])
                    copied.add(id(parent[key]))
                parent = parent[key]
            parent[last]
        except TypeError:
            raise LookupError(last) from None
        parent[last] = part
    return holder[0]
