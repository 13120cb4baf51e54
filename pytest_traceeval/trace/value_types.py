"""The types of answers and annotations, and what a stored value of each must look like."""

import re
from collections.abc import Callable, Iterator

from ..values.canonical import Json
from ..values.paths import step
from ..values.text.one_line import brief

Size = tuple[int, int]
_NUMBERS = frozenset({int, float})
TYPE_NAMES = {dict: "an object", list: "a list", str: "a string", int: "an integer"}


def _is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_numbers(value: Json, length: int) -> bool:
    """Whether the value is a list of exactly `length` numbers."""
    if not isinstance(value, list) or len(value) != length:
        return False
    return _NUMBERS.issuperset(map(type, value)) or all(map(_is_number, value))


def _is_text(value: Json) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_matrix(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(r, list) and len(r) == len(value[0]) for r in value)


ANSWER_TYPES: dict[str, Callable[[Json], bool]] = {
    "integer": lambda value: type(value) is int,
    "number": _is_number,
    "string": _is_text,
    "option_letter": lambda value: isinstance(value, str) and bool(re.fullmatch("[A-Z]", value)),
    "pi_expression": _is_text,
    "index_list": lambda value: isinstance(value, list) and all(type(n) is int for n in value),
    "matrix": _is_matrix,
}

ANNOTATION_TYPES: dict[str, tuple[str, ...]] = {
    name: tuple(reversed(name.split("_")))
    for name in (
        *("bbox", "bbox_set", "bbox_sequence", "bbox_map", "bbox_set_map"),
        *("point", "point_set", "point_sequence", "point_map", "point_set_map"),
        *("segment", "segment_set"),
    )
}
"""Each type's layers from the outside in: `bbox_set_map` is a map of sets of boxes."""


def annotation_faults(layers: tuple[str, ...], value: Json, size: Size | None, at: str) -> Iterator[str]:
    """One line for each part of `value` that has the wrong shape, or lies outside an image of `size`."""
    layer, inner = layers[0], layers[1:]
    if not inner:
        if fault := _item_fault(layer, value, size):
            yield f"{at}: {brief(value)} {fault}"
    elif layer == "map" and isinstance(value, dict):
        if len({key.strip() for key in value} - {""}) < len(value):
            yield f"{at}: a key is empty, or repeats another but for spaces"
        for key, member in value.items():
            yield from annotation_faults(inner, member, size, at + step(key))
    elif layer != "map" and isinstance(value, list):
        for index, member in enumerate(value):
            yield from annotation_faults(inner, member, size, at + step(index))
    else:
        yield f"{at}: {brief(value)} is not {'an object' if layer == 'map' else 'a list'}"


def _item_fault(item: str, value: Json, size: Size | None) -> str | None:
    if item == "bbox":
        if not is_numbers(value, 4):
            return "is not a box [x0, y0, x1, y1]"
        if value[0] >= value[2] or value[1] >= value[3]:
            return "has no area, or its corners are out of order"
        points = [value[:2], value[2:]]
    elif item == "point":
        if not is_numbers(value, 2):
            return "is not a point [x, y]"
        points = [value]
    else:
        if not (isinstance(value, list) and len(value) == 2 and all(is_numbers(end, 2) for end in value)):
            return "is not a segment [[x, y], [x, y]]"
        points = value
    if size and not all(0 <= x <= size[0] and 0 <= y <= size[1] for x, y in points):
        return f"is not inside the {size[0]} x {size[1]} image"
    return None


def same_annotation(layers: tuple[str, ...], left: Json, right: Json) -> bool:
    """Whether two well-formed annotations mark the same places. Sets and segments have no order."""
    return bool(_ordered(layers, left) == _ordered(layers, right))


def _ordered(layers: tuple[str, ...], value: Json) -> Json:
    if layers[0] == "map":
        return {key: _ordered(layers[1:], member) for key, member in value.items()}
    if layers[0] == "set":
        return sorted(_ordered(layers[1:], member) for member in value)
    return sorted(value) if layers[0] == "segment" else value
