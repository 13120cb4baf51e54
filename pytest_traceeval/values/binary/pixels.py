"""Reading the pixels of a raster image, with Pillow if the extra `images` is installed."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

MAX_PIXELS = 50_000_000
INSTALL = "pip install 'pytest-traceeval[images]'"

# Formats that Pillow decodes completely. Of an icon file, for example, it reads only one size.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "QOI")
_FITS_RGBA = ("1", "L", "LA", "P", "PA", "RGB", "RGBA")


class Raster(NamedTuple):
    """A decoded image."""

    frames: tuple[Any, ...]
    """Pillow images: RGBA, unless that would lose something."""
    shape: tuple[Any, ...]
    """What is compared besides pixels: each frame's size, mode and duration, and the number of loops."""
    indexes: bytes
    """Each pixel's index in the palette, which may hold one colour twice. Empty without a palette."""
    has_all_bands: bool
    """False if the file has bands that Pillow has no mode for."""


def has_pillow() -> bool:
    """Whether images can be read."""
    try:
        import PIL.Image  # noqa: F401
    except ImportError:
        return False
    return True


def count_pixels(data: bytes, limit: int) -> int:
    """Count an image's pixels from its headers, stopping once past `limit`. Zero for anything else."""
    try:
        with _opened(data) as image:
            total = int(image.width * image.height)
            return total if total > limit else total * getattr(image, "n_frames", 1)
    except Exception:
        return 0


def read_raster(data: bytes, most_pixels: int = MAX_PIXELS) -> Raster | None:
    """Decode an image. None for one that is damaged or too large, which is then compared by its bytes."""
    try:
        with _opened(data) as image:
            # Decoding a PNG ignores a wrong checksum or a missing end, which other readers refuse.
            image.verify()
        with _opened(data) as image:
            return _decoded(image, most_pixels)
    except Exception:
        # Pillow may be missing, and may raise any exception for a damaged file.
        return None


def hash_pixels(raster: Raster) -> str:
    """Return a hash of the colours alone. Stores of format 2 record it, so it must never change."""
    import hashlib

    hashed = hashlib.sha256(repr(raster.shape).encode())
    for frame in raster.frames:
        hashed.update(frame.tobytes())
    return hashed.hexdigest()


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    from PIL import Image

    Image.init()
    # The `image_pixels` limit replaces Pillow's own.
    theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        with warnings.catch_warnings(action="ignore"):
            formats = [name for name in _FORMATS if name in Image.OPEN]
            with Image.open(io.BytesIO(data), formats=formats) as image:
                yield image
    finally:
        Image.MAX_IMAGE_PIXELS = theirs


def _decoded(image: Any, most_pixels: int) -> Raster | None:
    from PIL import ImageOps, ImageSequence

    frames, times, total = [], [], 0
    indexes, has_all_bands = [], True
    loops = image.info.get("loop")
    for frame in ImageSequence.Iterator(image):
        total += frame.width * frame.height
        if total > most_pixels or _loses_bits(frame):
            return None
        has_all_bands &= getattr(frame, "tag_v2", {}).get(277, 1) <= len(frame.getbands())
        indexes.append(frame.tobytes() if frame.mode in ("P", "PA") else b"")
        upright: Any = ImageOps.exif_transpose(frame)
        if upright.mode in _FITS_RGBA:
            upright = upright.convert("RGBA")
        elif upright.mode.startswith("I"):
            upright = upright.convert("I")
        frames.append(upright)
        times.append(float(frame.info.get("duration", 0)))
    timing = (tuple(times), loops) if len(frames) > 1 else ()
    shape = (tuple((*frame.size, frame.mode) for frame in frames), *timing)
    return Raster(tuple(frames), shape, b"".join(indexes), has_all_bands)


def _loses_bits(frame: Any) -> bool:
    """Whether Pillow would hide changes: it reads 16-bit colour as 8-bit, and drops some alpha channels.

    Those are the transparency of 16-bit grey, and the fourth byte of a 32-bit BMP.
    """
    if frame.mode.startswith(("I", "F")):
        return "transparency" in frame.info
    for decoder, _, _, arguments in frame.tile or ():
        if ";16" in str(arguments) and frame.format != "BMP":
            return True
        if frame.format == "BMP" and "X" in str(arguments):
            return True
        if decoder.startswith("ppm") and isinstance(arguments, tuple) and (arguments[-1] or 0) > 255:
            return True
    return False
