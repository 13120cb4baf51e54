"""The outputs that a case shows side by side, each measured and drawn by the suite's kind."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...findings import Rejected
from ...gate.evidence import observe
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.guard import guarded
from ...suites.kind import Control, Evidence
from ...suites.picture import Shape
from ...suites.suite import Suite
from ...values.canonical import Json, same
from ...values.text import printable

_MOST_SHAPES = 50_000
_MOST_IMAGE_BYTES = 5_000_000
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"RIFF": "webp"}


@dataclass(frozen=True)
class Side:
    name: str
    output: Json
    suite: Suite
    case: Case | None
    """None where the input that the output was made from is not known."""
    stored: Stored | None = None


def stored_side(name: str, stored: Stored, suite: Suite, case: Case | None) -> Side:
    if case is None or case.input_hash != stored.input_hash:
        like = case or Case(stored.key, None, suite.path)
        case = replace(like, input=stored.raw.input) if stored.raw else None
    return Side(name, stored.output, suite, case, stored)


def portray(sides: Sequence[Side]) -> list[dict[str, Json]]:
    """For each: its name, metrics, shapes and text, or why there are none."""
    *others, last = [_observed(side) for side in sides]
    if isinstance(last, Evidence):
        runs = [
            (side, Control(side.name, seen.output, seen.observed, seen.metrics))
            for side, seen in zip(sides, others, strict=False)
            if isinstance(seen, Evidence) and side.stored and side.stored.input_hash == last.case.input_hash
        ]
        frozen = [control for side, control in runs if side.stored and side.stored.raw]
        last = replace(last, baseline=runs[0][1] if runs else None, controls=frozen)
    return [
        {"name": printable(side.name), "same": same(side.output, sides[-1].output), **_portrait(seen)}
        for side, seen in zip(sides, [*others, last], strict=True)
    ]


def _observed(side: Side) -> Evidence | str:
    kind = side.suite.kind
    if not kind.picture and not kind.metrics:
        return ""
    if side.case is None:
        return "The input that it was made from is no longer here."
    try:
        return observe(side.suite, side.case, side.output)[0]
    except Rejected as rejected:
        return _told(rejected)


def _portrait(seen: Evidence | str) -> dict[str, Json]:
    if isinstance(seen, str):
        return {"trouble": seen}
    portrait: dict[str, Json] = {"metrics": dict(seen.metrics)}
    draw = seen.suite.kind.picture
    try:
        with guarded("picture"):
            picture = draw(seen) if draw else None
            if picture and picture.text:
                portrait["text"] = list(map(printable, picture.text.split("\n")))
            if picture and picture.shapes:
                shapes: list[Json] = []
                for shape in picture.shapes():
                    if len(shapes) == _MOST_SHAPES:
                        return portrait | {"trouble": f"It has more than {_MOST_SHAPES:,} shapes."}
                    shapes.append(_shape(shape))
                portrait["shapes"] = shapes
    except Rejected as rejected:
        portrait["trouble"] = _told(rejected)
    return portrait


def _shape(shape: Shape) -> dict[str, Json]:
    if not isinstance(shape, Shape):
        raise TypeError(f"it gave {shape!r}, which is not a Shape")
    form, label = shape.form, shape.label
    drawn: dict[str, Json] = {"style": shape.style}
    if form == "image" and len(shape.image) > _MOST_IMAGE_BYTES:
        form, label = "box", f"an image of more than {_MOST_IMAGE_BYTES:,} bytes"
    elif form == "image":
        drawn["image"] = _data_url(shape.image)
    texts = {"label": label, "title": shape.title, "path": shape.path, "legend": shape.legend}
    drawn |= {name: printable(str(text)) for name, text in texts.items() if text != ""}
    return drawn | {"form": form, "points": [[round(float(n), 4) for n in point] for point in shape.points]}


def _data_url(data: bytes) -> str:
    for start, sort in _IMAGES.items():
        if data.startswith(start):
            return f"data:image/{sort};base64,{base64.b64encode(data).decode()}"
    raise ValueError("an image is not PNG, JPEG or WebP")


def _told(rejected: Rejected) -> str:
    return printable(" ".join([rejected.finding.message, *rejected.finding.details[-1:]]))
