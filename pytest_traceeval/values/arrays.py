"""A numpy array in an output, and the plain lists that may stand for it."""

from .canonical import Json

ARRAY = "<array>"
"""An array is `{"<array>": [members], "dtype": "float32", "shape": "(0, 3)"}`."""


def bare(value: Json) -> Json:
    """Return a copy in which each array is only its members."""
    value = value[ARRAY] if _is_typed(value) else value
    if not isinstance(value, dict | list):
        return value
    copy: Json = dict(value) if isinstance(value, dict) else list(value)
    for key in copy if isinstance(copy, dict) else range(len(copy)):
        copy[key] = bare(copy[key])
    return copy


def through_arrays(value: Json, place: tuple[str | int, ...]) -> tuple[str | int, ...]:
    """Return where a place in `bare(value)` lies in `value`."""
    way: list[str | int] = []
    for key in place:
        way += (ARRAY, key) if _is_typed(value) else (key,)
        value = (value[ARRAY] if _is_typed(value) else value)[key]
    return tuple(way)


def typed_like(value: Json, other: Json) -> Json:
    """Return `value` with the element type and shape of `other`'s arrays, wherever it states none."""
    if _is_typed(other) and not _is_typed(value):
        return other | {ARRAY: typed_like(value, other[ARRAY])}
    if not isinstance(value, dict | list) or value == other:
        return value
    if isinstance(value, dict):
        keys: Json = value.keys() & other.keys() if isinstance(other, dict) else ()
    else:
        keys = range(min(len(value), len(other))) if isinstance(other, list) else ()
    copy: Json = type(value)(value)
    for key in keys:
        copy[key] = typed_like(value[key], other[key])
    return copy


def _is_typed(value: Json) -> bool:
    return isinstance(value, dict) and ARRAY in value
