"""The score of one annotation against the stored one, from 0 to 1."""

import math
from collections.abc import Sequence
from typing import Any

from ...errors import suggest
from ..value_types import ANNOTATION_TYPES
from .literals import parse_literal

# No image is this large, and the solver refuses an infinite cost.
_FAR = 1e9


class _Malformed(Exception):
    """An item of an annotation is malformed, so the whole annotation scores 0."""


def score_annotation(
    annotation_type: str, gold: Any, predicted: Any, image_size: Sequence[float] | None = None
) -> float:
    """Score a predicted annotation against the `gold` one, from 0 to 1.

    `image_size`, a width and a height, sets how far off a point may be.
    """
    if annotation_type not in ANNOTATION_TYPES:
        raise ValueError(
            f"Unknown annotation type {annotation_type!r}. {suggest(annotation_type, ANNOTATION_TYPES)}"
        )
    layers = ANNOTATION_TYPES[annotation_type]
    half_life = min(max(0.035 * math.hypot(*image_size), 20), 80) if image_size else 32
    try:
        return _score(
            layers, _read(layers, parse_literal(gold)), _read(layers, parse_literal(predicted)), half_life
        )
    except _Malformed:
        return 0.0


def _read(layers: tuple[str, ...], value: Any) -> Any:
    layer, inner = layers[0], layers[1:]
    if not inner:
        return _item(layer, value)
    if layer == "map":
        if not isinstance(value, dict):
            raise _Malformed
        members = {str(key).strip(): _read(inner, member) for key, member in value.items()}
        if "" in members or len(members) < len(value):
            raise _Malformed
        return members
    value = parse_literal(value)
    if inner == ("bbox",) and isinstance(value, dict):
        value = value.get("bboxes")
    elif (
        inner != ("segment",) and isinstance(value, list | tuple) and value and type(value[0]) in (int, float)
    ):
        value = [value]
    if not isinstance(value, list | tuple):
        raise _Malformed
    return [_item(inner[0], member) for member in value]


def _item(item: str, value: Any) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple) or len(value) != (4 if item == "bbox" else 2):
        raise _Malformed
    if item == "segment":
        return tuple(_item("point", end) for end in value)
    # The comparison also refuses NaN, and integers that no float can hold.
    if not all(type(number) in (int, float) and abs(number) < 1e308 for number in value):
        raise _Malformed
    if item == "point":
        return tuple(map(float, value))
    (x0, x1), (y0, y1) = sorted(map(float, value[::2])), sorted(map(float, value[1::2]))
    if x0 == x1 or y0 == y1:
        raise _Malformed
    return x0, y0, x1, y1


def _score(layers: tuple[str, ...], gold: Any, predicted: Any, half_life: float) -> float:
    layer, inner = layers[0], layers[1:]
    if layer == "bbox":
        return _overlap(gold, predicted)
    if not inner:
        return float(0.5 ** ((_distance(layer, gold, predicted) / half_life) ** 2))
    if not gold or not predicted:
        return float(not gold and not predicted)
    size = max(len(gold), len(predicted))
    if layer == "map":
        pairs, size = (
            [(gold[key], predicted[key]) for key in gold if key in predicted],
            len({*gold, *predicted}),
        )
    elif layer == "sequence":
        pairs = list(zip(gold, predicted, strict=False))
    else:
        pairs = _matched(inner[0], gold, predicted)
    return math.fsum(_score(inner, ours, theirs, half_life) for ours, theirs in pairs) / size


def _matched(item: str, gold: list[Any], predicted: list[Any]) -> list[tuple[Any, Any]]:
    """Pair the items of two sets. Points pair by least total distance, which may not score best."""
    from scipy.optimize import linear_sum_assignment

    costs = [[-_overlap(g, p) if item == "bbox" else _distance(item, g, p) for g in gold] for p in predicted]
    return [(gold[g], predicted[p]) for p, g in zip(*linear_sum_assignment(costs), strict=True)]


def _overlap(a: Sequence[float], b: Sequence[float]) -> float:
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (_area(a) + _area(b) - shared) if shared > 0 else 0.0


def _area(box: Sequence[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _distance(item: str, a: Any, b: Any) -> float:
    if item == "point":
        return min(math.dist(a, b), _FAR)
    return min(
        max(_distance("point", a[0], start), _distance("point", a[1], end)) for start, end in (b, b[::-1])
    )
