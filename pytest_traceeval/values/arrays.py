"""How an output holds a numpy array, and how to compare one with plain lists."""

from .canonical import Json

ARRAY = "<array>"
"""An array is `{"<array>": [members], "dtype": "float32", "shape": "(0, 3)"}`."""


def bare(value: Json) -> Json:
    """Return a copy in which each array is replaced by the list of its members."""
    value = value[ARRAY] if _is_array(value) else value
    if not isinstance(value, dict | list):
        return value
    copy: Json = dict(value) if isinstance(value, dict) else list(value)
    for key in copy if isinstance(copy, dict) else range(len(copy)):
        copy[key] = bare(copy[key])
    return copy


def through_arrays(value: Json, place: tuple[str | int, ...]) -> tuple[str | int, ...]:
    """Translate a location in `bare(value)` to the same part's location in `value`."""
    way: list[str | int] = []
    for key in place:
        way += (ARRAY, key) if _is_array(value) else (key,)
        value = (value[ARRAY] if _is_array(value) else value)[key]
    return tuple(way)


def typed_like(value: Json, other: Json) -> Json:
    """Return `value` with the dtype and shape of `other` wherever only `other` has an array."""
    if _is_array(other) and not _is_array(value):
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


def _is_array(value: Json) -> bool:
    return isinstance(value, dict) and ARRAY in value
