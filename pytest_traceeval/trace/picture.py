"""An instance's image, with the stored annotation and the one that its scene gives."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..findings import Rejected
from ..suites.picture import Picture, Shape, Style
from ..suites.suite import Evidence
from ..values.canonical import Json
from ..values.paths import step
from ..values.text.one_line import brief
from .contracts.letters import BADGES
from .observation import Observation
from .value_types import ANNOTATION_TYPES, annotation_faults, is_numbers

_VALUE = "$.annotation_gt.value"


def picture(evidence: Evidence) -> Picture:
    """Return the image with its marks, and a caption that gives the question and the answer."""
    seen: Observation = evidence.observed
    output = evidence.output
    # A stored run may come from a build with another image, and that one is not here to draw on.
    current = _hashes(output) == _hashes(seen.instance.row)
    answer = f"answer: stored {brief(output['answer_gt']['value'])}"
    if current and seen.solution:
        answer += f", recomputed {brief(seen.solution.answer)}"
    lines = [f"image:  {image['path']}" for image in output["images"][:1]]
    lines += [f"prompt: {line}" for line in output["prompt"].splitlines()[:1]]
    return Picture("\n".join([*lines, answer]), partial(_shapes, output, seen if current else None))


def _hashes(row: Json) -> list[Json]:
    return [image["image_hash"] for image in row["images"]]


def _shapes(output: Json, seen: Observation | None) -> Iterator[Shape]:
    for image in seen.images[:1] if seen else ():
        if image.path and image.size:
            yield Shape("image", [(0, 0), image.size], image=image.path.read_bytes())
    stored = output["annotation_gt"]
    if layers := ANNOTATION_TYPES.get(stored["type"]):
        yield from _marks(layers, stored["value"], _VALUE, "stored", "notice")
    if seen and seen.contract and seen.solution:
        layers = ANNOTATION_TYPES[seen.contract.annotation_type]
        yield from _marks(layers, seen.solution.annotation, _VALUE, "recomputed", "guide")
    if seen and seen.contract and seen.contract.marks:
        # A record too malformed to be marked has a finding that says so, and its image is still shown.
        with suppress(Rejected):
            yield from seen.contract.marks(seen.instance)
    for image in seen.images[:1] if seen else ():
        if seen and image.path and image.size and isinstance(badges := seen.instance.get(BADGES), dict):
            with suppress(OSError):
                yield from _letters(image.path, [box for box in badges.values() if is_numbers(box, 4)])


def _letters(file: Path, badges: list[Json]) -> Iterator[Shape]:
    """Yield the middle of each badge again, so that its letter lies above the marks."""
    from PIL import Image

    with Image.open(file) as whole:
        for x, y, right, bottom in badges:
            dx, dy = (right - x) / 4, (bottom - y) / 6
            box = round(x + dx), round(y + dy), round(right - dx), round(bottom - dy)
            if 0 <= box[0] < box[2] <= whole.width and 0 <= box[1] < box[3] <= whole.height:
                whole.crop(box).convert("RGBA").save(data := io.BytesIO(), "PNG")
                yield Shape("image", [box[:2], box[2:]], image=data.getvalue())


def _marks(layers: tuple[str, ...], value: Json, path: str, whose: str, style: Style) -> Iterator[Shape]:
    """Yield a shape for each well-formed part of an annotation. A malformed part has a finding instead.

    The shapes have no labels, which could cover a badge.
    """
    layer, inner = layers[0], layers[1:]
    if inner and isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _marks(inner, member, path + step(key), whose, style)
    elif not inner and not any(annotation_faults(layers, value, None, path)):
        place = path.removeprefix(_VALUE).removeprefix(".")
        title = f"{whose} {place}".rstrip() + f": {brief(value)}"
        mark = partial(Shape, title=title, path=path, style=style, legend=whose)
        if layer == "bbox":
            yield mark("box", [value[:2], value[2:]])
        else:
            yield mark("point", [value]) if layer == "point" else mark("line", value)
