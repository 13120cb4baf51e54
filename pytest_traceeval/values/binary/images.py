"""Where two raster images differ."""

import io
import math
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

from ..paths import path_of
from .blobs import Blob, blobs_in
from .containers import besides_pixels
from .pixels import INSTALL, Raster, count_pixels, has_pillow, read_raster

_BROWSERS_SHOW = ("image/png", "image/apng", "image/jpeg", "image/gif", "image/webp")
_SQUARES = 24


@dataclass(frozen=True)
class PixelDifference:
    """How two images differ. In images of two sizes, a pixel that only one of them has is changed."""

    changed: int
    """How many pixels differ in some channel by `noise` or more, in any frame."""
    box: tuple[int, int, int, int] | None
    """Left, top, right and bottom of those pixels. Right and bottom lie just outside."""
    gap: float
    """The largest difference in one channel. Infinite if anything besides the pixels differs."""
    _besides_pixels: str = ""
    _mask: Any = field(default=None, repr=False, compare=False)

    def describe(self) -> str:
        """Return it in words, such as "1 of 600 pixels changed, in the box (3, 4, 4, 5), by at most 9"."""
        parts = [self._besides_pixels] if self._besides_pixels else []
        if self.box:
            total = self._mask.width * self._mask.height
            pixels = "1 pixel" if self.changed == 1 else f"{self.changed:,} pixels"
            by = f", by at most {self.gap:g} in a channel" if math.isfinite(self.gap) else ""
            parts.append(f"{pixels} of {total:,} changed, in the box {self.box}{by}")
        return "; ".join(parts) or f"no channel differs by more than {self.gap:g}"

    def spots(self) -> list[tuple[int, int, int, int]]:
        """Return the box of the changed pixels in each square of a grid, so that none is overlooked."""
        width, height = self._mask.size
        side = max(width, height, _SQUARES**2) // _SQUARES
        return [
            (x + box[0], y + box[1], x + box[2], y + box[3])
            for y in range(0, height, side)
            for x in range(0, width, side)
            if (box := self._mask.crop((x, y, x + side, y + side)).getbbox())
        ]

    def mask_png(self) -> bytes:
        """Return a PNG in which the changed pixels are magenta, and the rest transparent."""
        from PIL import Image

        marked = Image.new("RGBA", self._mask.size, (255, 0, 255, 0))
        marked.putalpha(self._mask)
        return _png(marked)


@lru_cache(maxsize=16)
def compare(before: Blob, after: Blob, noise: float = 0) -> PixelDifference | None:
    """Compare two images pixel by pixel. None unless both can be read."""
    old, new = read_raster(before.data), read_raster(after.data)
    if old is None or new is None:
        return None
    from PIL import Image, ImageChops

    sizes = old.frames[0].size, new.frames[0].size
    mask, gap = Image.new("L", (max(sizes[0][0], sizes[1][0]), max(sizes[0][1], sizes[1][1]))), 0.0
    for one, other in zip(old.frames, new.frames, strict=False):
        marks = Image.new("L", mask.size, 255)
        if one.mode == other.mode:
            shared = (0, 0, min(one.width, other.width), min(one.height, other.height))
            changed, largest = _changed(one.crop(shared), other.crop(shared), noise)
            marks.paste(changed)
            gap = max(gap, largest)
        mask = ImageChops.lighter(mask, marks)
    other_change = _change_in_shape(old, new) or _change_in_file(before, after, gap)
    return PixelDifference(
        mask.histogram()[255], mask.getbbox(), math.inf if other_change else gap, other_change, mask
    )


def describe_change(before: Blob, after: Blob, noise: float = 0) -> str:
    """Say how two blobs differ: by their pixels if they are images, else by their sizes and hashes."""
    if pixels := compare(before, after, noise):
        return pixels.describe()
    hint = ""
    if before.media_type.startswith("image/") and not has_pillow():
        hint = f"; to compare images by their pixels: {INSTALL}"
    return f"{before!r} -> {after!r}{hint}"


def hash_change(before: Blob, after: Blob, noise: float = 0) -> str:
    """Return a hash that two changes share only if the same pixels went from and to the same colours.

    Where more than pixels changed, or a blob is no image, it is a hash of both blobs whole.
    """
    import hashlib

    pixels = compare(before, after, noise)
    if pixels is None or not math.isfinite(pixels.gap):
        return hashlib.sha256(f"{before.fingerprint} {after.fingerprint}".encode()).hexdigest()
    from PIL import Image

    mask = pixels._mask.crop(pixels.box)
    hashed = hashlib.sha256(mask.tobytes())
    for raster in filter(None, (read_raster(before.data), read_raster(after.data))):
        for frame in raster.frames:
            changed = Image.new(frame.mode, mask.size)
            changed.paste(frame.crop(pixels.box), mask=mask)
            hashed.update(changed.tobytes())
    return hashed.hexdigest()


def viewable(blob: Blob) -> tuple[str, bytes]:
    """Return a media type and bytes for a browser. An image that browsers cannot show is turned to PNG."""
    if blob.media_type not in _BROWSERS_SHOW and (raster := read_raster(blob.data)):
        return "image/png", _png(raster.frames[0].convert("RGBA"))
    return blob.media_type, blob.data


def oversized(output: Any, limit: int) -> tuple[str, str] | None:
    """Return the path of an image in the output that has over `limit` pixels, and the cause in words."""
    for place, blob in blobs_in(output):
        if (pixels := count_pixels(blob.data, limit)) > limit:
            cause = (
                f"the image has {pixels:,} pixels, over the limit of {limit:,}; see image_pixels in [limits]"
            )
            return path_of(place), cause
    return None


def _changed(one: Any, other: Any, noise: float) -> tuple[Any, float]:
    """Return a mask of the pixels that count as changed, and the largest difference in a channel."""
    from PIL import Image, ImageChops

    if one.mode in ("I", "F"):
        left, right = (
            memoryview(image.tobytes()).cast("i" if one.mode == "I" else "f") for image in (one, other)
        )
        gaps = [0 if a == b or (a != a and b != b) else abs(a - b) for a, b in zip(left, right, strict=True)]
        gaps = [math.inf if math.isnan(gap) else gap for gap in gaps]
        marks = bytes(255 if gap and gap >= noise else 0 for gap in gaps)
        return Image.frombytes("L", one.size, marks), max(gaps, default=0)
    widest = reduce(ImageChops.lighter, ImageChops.difference(one, other).split())
    extrema: Any = widest.getextrema()
    return widest.point(lambda gap: 255 if gap and gap >= noise else 0), extrema[1]


def _change_in_shape(old: Raster, new: Raster) -> str:
    if old.shape == new.shape:
        return ""
    one, other = old.frames[0], new.frames[0]
    if one.size != other.size:
        return f"size {one.width}x{one.height} -> {other.width}x{other.height}"
    if len(old.frames) != len(new.frames):
        return f"frames {len(old.frames)} -> {len(new.frames)}"
    if one.mode != other.mode:
        return f"mode {one.mode} -> {other.mode}"
    return "the frames' times, sizes or looping differ"


def _change_in_file(before: Blob, after: Blob, gap: float) -> str:
    """Name what differs in two files besides the colours of their pixels."""
    if before == after:
        return ""
    old, new = besides_pixels(before.data), besides_pixels(after.data)
    if old and new and old[0] != new[0]:
        return f"format {old[0][1].decode()} -> {new[0][1].decode()}"
    if not (old and new) or any(one.fingerprint.startswith("bytes:") for one in (before, after)):
        return f"{before!r} -> {after!r}, compared by its bytes"
    if old == new:
        return "" if gap else "the same colours are held as other numbers"
    names = sorted({name for name, _ in set(old) ^ set(new)})
    return f"changed: {', '.join(names) or 'the order of its parts'}"


def _png(image: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
