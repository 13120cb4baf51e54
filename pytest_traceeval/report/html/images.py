"""The images within an output, and a kind's shapes, in the form that the page draws."""

import base64
import math

from ...suites.picture import Shape
from ...values.binary import images
from ...values.binary.blobs import Blob
from ...values.binary.pixels import read_raster
from ...values.binary.svg import is_svg
from ...values.canonical import Json
from ...values.text.one_line import printable

MOST_IMAGE_BYTES = 5_000_000


def is_image(value: Json) -> bool:
    """Whether the value is the text of an SVG file, or the bytes of a raster image."""
    if isinstance(value, str):
        return is_svg(value)
    return isinstance(value, Blob) and bool(value.media_type.startswith("image/") or read_raster(value.data))


def image_change(before: Json, after: Json, noise: float = 0) -> dict[str, Json]:
    """Return whichever of the two values are images, and for two rasters the pixels that changed."""
    drawn: dict[str, Json] = {}
    for name, value in (("before", before), ("after", after)):
        if not is_image(value):
            continue
        if isinstance(value, str):
            media_type, data, size = "image/svg+xml", value.encode("utf-8", "replace"), None
        else:
            media_type, data = images.viewable(value)
            # Without Pillow the size is not known, and the browser fits the image into a frame.
            raster = read_raster(value.data)
            size = raster.frames[0].size if raster else None
        if len(data) > MOST_IMAGE_BYTES:
            drawn["trouble"] = f"An image of more than {MOST_IMAGE_BYTES:,} bytes is not drawn."
        else:
            drawn[name] = {"url": _data_url(media_type, data), "size": size}
    if isinstance(before, Blob) and isinstance(after, Blob) and "trouble" not in drawn:
        pixels = images.compare(before, after, noise)
        if pixels and math.isinf(pixels.gap):
            # The size, the mode or the frames differ, which the marked pixels may not show.
            drawn["trouble"] = pixels.describe()
        if pixels and pixels.changed:
            mask = _data_url("image/png", pixels.mask_png())
            drawn["changed"] = {
                "count": pixels.changed,
                "box": pixels.box,
                "spots": pixels.spots(),
                "url": mask,
            }
    return drawn


def shape_data(shape: Shape) -> dict[str, Json]:
    """Return a kind's shape with its texts made printable, and its image as a URL."""
    form, label = shape.form, shape.label
    drawn: dict[str, Json] = {"style": shape.style}
    if form == "image" and len(shape.image) > MOST_IMAGE_BYTES:
        form, label = "box", f"an image of more than {MOST_IMAGE_BYTES:,} bytes"
    elif form == "image":
        drawn["image"] = _data_url(Blob(shape.image).media_type, shape.image)
    texts = {"label": label, "title": shape.title, "path": shape.path, "legend": shape.legend}
    drawn |= {name: printable(str(text)) for name, text in texts.items() if text != ""}
    return drawn | {"form": form, "points": [[round(float(n), 4) for n in point] for point in shape.points]}


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
