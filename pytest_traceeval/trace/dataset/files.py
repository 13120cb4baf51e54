"""Finding the files that a row names within the dataset's folder, and hashing and measuring images."""

import io
import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from ...values.pointers import POINTER_CAUSE, is_pointer
from ...values.reading import MAX_BYTES, Unreadable, check_size
from ..hashing import hash_bytes
from ..value_types import Size


@dataclass(frozen=True)
class Image:
    """What was read of an image file, or why it cannot be used."""

    path: Path | None = None
    """None where there is no such file inside the dataset."""
    hash: str | None = None
    format: str | None = None
    size: Size | None = None
    fault: str | None = None


def locate(root: Path, relative: str) -> Path:
    """Return the regular file at `relative` under `root`, a resolved path. Raises Unreadable."""
    try:
        path = os.path.realpath(os.path.join(root, relative))
    except ValueError:
        raise Unreadable("it is not a file name") from None
    if os.path.isabs(relative) or not path.startswith(os.path.join(root, "")):
        raise Unreadable("it leaves the dataset's folder")
    if not os.path.isfile(path):
        raise Unreadable("it is not a regular file" if os.path.exists(path) else "it is missing")
    return Path(path)


def read_image(root: Path, relative: str, max_bytes: int = MAX_BYTES) -> Image:
    """Hash and measure an image inside the dataset. A fault is returned, and not raised."""
    try:
        path = locate(root, relative)
        check_size(path.stat().st_size, max_bytes)
        data = path.read_bytes()
    except Unreadable as error:
        return Image(fault=error.cause)
    except OSError as error:
        return Image(fault=f"it cannot be read: {error.strerror}")
    if is_pointer(data):
        return Image(path, fault=f"it {POINTER_CAUSE}")
    if header := _header(data):
        return Image(path, hash_bytes(data), *header)
    return Image(path, hash_bytes(data), fault="it is not a whole PNG, JPEG or WebP image")


def _header(data: bytes) -> tuple[str, Size] | None:
    from PIL import Image as pillow

    try:
        # No pixel is decoded, so Pillow's warning about large images does not apply.
        with warnings.catch_warnings(action="ignore"):
            image = pillow.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
            image.verify()
    except (OSError, SyntaxError, ValueError, IndexError, pillow.DecompressionBombError):
        return None
    return str(image.format).lower(), image.size
