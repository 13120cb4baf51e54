"""Python values as JSON values, refusing what JSON would silently change."""

import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

from .arrays import ARRAY
from .binary.blobs import Blob
from .canonical import Json, dumps, rank
from .frames import describe_cell, describe_frame, is_a
from .numbers import LongNumber

Encode = Callable[[Any], Any]

_PLAIN = frozenset({str, int, bool, type(None), LongNumber, Blob})
_BYTES = (bytes, bytearray, memoryview)
_AS_TEXT = (("decimal", "Decimal"), ("fractions", "Fraction"), ("uuid", "UUID"))
_WORTH_SHARING = 256
"""A part that occurs twice is converted once, if its JSON has at least this many bytes."""

SET, MAPPING = "<set>", "<mapping>"
"""The one key of an object that stands for a set, or for a mapping whose keys are not all strings."""


class NotJson(ValueError):
    """A value that JSON cannot hold, with the keys and indexes that lead to it."""

    def __init__(self, cause: str) -> None:
        cause += "" if "`encode`" in cause else "; convert it, or set `encode`"
        super().__init__(cause)
        self.cause = cause
        self.location: list[str | int] = []

    @property
    def without_encode(self) -> str:
        """The cause, for a value that the `encode` setting does not apply to."""
        return self.cause.replace(", or set `encode`", "")


class TooLarge(Exception):
    """A value whose JSON would be over the limit."""


def to_json(
    value: Any, levels: int, encode: Encode | None = None, *, blobs: bool = False, tags: bool = False
) -> Json:
    """Return a plain copy of `value`, which may nest `levels` deep. Raises NotJson.

    `encode` is called for each part that JSON cannot hold. If it does not convert the part, `blobs` turns
    bytes into a Blob, and `tags` writes sets and other mappings under the keys SET and MAPPING. With `blobs`,
    which every output uses, an array also keeps its dtype and shape, and data frames are accepted.
    """
    return _Converter(encode, blobs, tags).convert(value, levels)


def to_reply(value: Any, levels: int, encode: Encode | None, limit: int, *, tags: bool) -> dict[str, Json]:
    """Convert an output as `to_json` does, to `{"output": ...}`, with `"arrays": true` if it held any.

    Raises TooLarge as soon as it is known to need over `limit` bytes. Parts that were shared stay shared.
    """
    converter = _Converter(encode, True, tags, limit)
    reply = {"output": converter.convert(value, levels)}
    return reply | {"arrays": True} if converter.met_arrays else reply


def has_tags(value: Json) -> bool:
    """Whether a JSON value holds an object whose only key is SET or MAPPING."""
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if type(part) is dict and _needs_a_tag(part):
            return True
        waiting += part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return False


def as_plain_data(value: Json) -> Json:
    """Return JSON as a test's check would store it: an object whose only key is SET or MAPPING is wrapped."""
    return to_json(value, sys.maxsize, tags=True) if has_tags(value) else value


class _Described(dict[str, Any]):
    """The description of an array or a frame. Only within one are cells such as NaN accepted."""


class _Converter:
    def __init__(self, encode: Encode | None, blobs: bool, tags: bool, limit: int | None = None) -> None:
        self.met_arrays = False
        self._types_arrays = blobs
        self._in_array = False
        self._shares_parts = limit is not None
        self._room = sys.maxsize if limit is None else limit
        self._done: dict[tuple[int, int], tuple[Any, Json, int]] = {}
        self._encode = encode
        self._tags = tags
        self._kept: tuple[type, ...] = (
            *(_BYTES if blobs else ()),
            *((set, frozenset, Mapping) if tags else ()),
        )

    def convert(self, value: Any, levels: int) -> Json:
        if self._done and (done := self._done.get((id(value), levels))):
            self._spend(done[2])
            return done[1]
        given, room = value, self._room
        if type(value) not in (list, tuple) and not _is_object(value):
            value = self._simplified(value)
            if type(value) in _PLAIN or type(value) is float:
                self._spend(len(value) if type(value) is str else 0)
                return value
            if isinstance(value, _BYTES):
                self._spend(len(value))
                return Blob(bytes(value))
        tagged = self._tags and type(value) not in (list, tuple) and _needs_a_tag(value)
        if levels <= tagged:
            cause = "it holds itself, or nests deeper than the limit; see [limits]"
            raise NotJson(f"{cause}, or convert it yourself (`encode` is not asked about a container)")
        was_in_array, self._in_array = self._in_array, self._in_array or type(value) is _Described
        if tagged:
            copy: Any = self._tagged(value, levels - 1)
        else:
            key: Any = None
            copy = dict(value) if isinstance(value, dict) else list(value)
            size = sum(map(len, copy)) if type(copy) is dict else 0
            try:
                for key, member in copy.items() if type(copy) is dict else enumerate(copy):
                    if type(member) is str:
                        size += len(member)
                    elif type(member) not in _PLAIN:
                        copy[key] = self.convert(member, levels - 1)
            except NotJson as error:
                error.location.insert(0, key)
                raise
            self._spend(size + 2 * len(copy))
        self._in_array = was_in_array
        if room - self._room >= _WORTH_SHARING and self._shares_parts:
            # Holding on to the value keeps another from getting its id.
            self._done[id(given), levels] = given, copy, room - self._room
        return copy

    def _spend(self, size: int) -> None:
        """Count `size` bytes, a lower bound of some part's JSON, towards the limit. Raises TooLarge."""
        self._room -= size
        if self._room < 0:
            raise TooLarge

    def _simplified(self, value: Any) -> Any:
        """Convert the top level of a value to a JSON scalar, a plain container, or one of the kept types."""
        # An enum may hold a date, and `encode` may give a dataclass; but a chain of them must end.
        for _ in range(20):
            kind = type(value)
            if kind in _PLAIN or kind in (list, tuple) or (kind is float and math.isfinite(value)):
                return value
            if _is_object(value):
                return value
            try:
                is_array = self._types_arrays and is_a(value, "numpy", "ndarray")
                value = self._array(value, _from_numpy) if is_array else _from_known_type(value)
            except NotJson as refusal:
                try:
                    encoded = self._encoded(value, refusal)
                except NotJson:
                    if isinstance(value, self._kept):
                        return value
                    if described := self._types_arrays and self._described(value):
                        return described
                    raise
                if type(encoded) is kind and kind in _BYTES and kind in self._kept:
                    return encoded
                value = encoded
        raise NotJson(f"converting a {type(value).__name__} does not end")

    def _array(self, array: Any, members: Callable[[Any], Any]) -> _Described:
        if array.size > self._room:
            raise TooLarge
        self.met_arrays = True
        # The shape is text, so that no `noise` excuses a change of it.
        typed = _Described({ARRAY: members(array), "dtype": str(array.dtype), "shape": str(array.shape)})
        if type(array).__name__ != "ndarray":
            typed["class"] = type(array).__name__
        if is_a(array, "numpy.ma", "MaskedArray"):
            typed["fill_value"] = str(getattr(array, "fill_value", ""))
            # A masked member is null, as an object's None is.
            typed |= {"mask": sys.modules["numpy.ma"].getmaskarray(array)} if array.dtype.hasobject else {}
        return typed

    def _described(self, value: Any) -> dict[str, Any] | None:
        """Describe a complex array, a frame, or a cell of either. Return None for any other value."""
        if is_a(value, "numpy", "ndarray"):
            return self._array(value, lambda array: array.tolist())
        if frame := describe_frame(value):
            return _Described(frame)
        return describe_cell(value) if self._in_array else None

    def _encoded(self, value: Any, refusal: NotJson) -> Any:
        if self._encode is None:
            raise refusal
        try:
            encoded = self._encode(value)
        except Exception as error:
            raise NotJson(
                f"`encode` refused a {type(value).__name__}: {type(error).__name__}: {error}"
            ) from None
        # A function that falls off its end must not turn every unknown value into the same null.
        if encoded is value or (encoded is None and type(value) is not float):
            raise refusal
        return encoded

    def _tagged(self, value: Any, levels: int) -> Json:
        if isinstance(value, set | frozenset):
            return {SET: sorted(self.convert(list(value), levels), key=rank)}
        members = {}
        for key, member in _pairs(value):
            name = (
                repr(key)
                if type(key) is bytes
                else dumps(self.convert(key, levels), ensure_ascii=False, sort_keys=True)
            )
            if name in members:
                raise NotJson(f"two of its keys are both written {name}")
            try:
                members[name] = self.convert(member, levels - 1)
            except NotJson as error:
                error.location[:0] = [MAPPING, name]
                raise
        return {MAPPING: members}


def _is_object(value: Any) -> bool:
    return type(value) in (dict, _Described) and all(type(key) is str for key in value)


def _needs_a_tag(value: Any) -> bool:
    """Whether to wrap a set or mapping. A dict that looks wrapped is wrapped too, to keep the two apart."""
    return not _is_object(value) or (len(value) == 1 and (SET in value or MAPPING in value))


def _pairs(mapping: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    # A multidict's `items` gives only one value of each key.
    return list(getattr(mapping, "multi_items", mapping.items)())


def members_of(value: Any) -> Any:
    """Return the fields of a record or the members of an array, unconverted, or else the value itself."""
    kind = type(value)
    if is_a(value, "numpy", "ndarray", "generic"):
        return _from_numpy(value)
    if is_a(value, "pydantic.main", "BaseModel") or is_a(value, "pydantic.v1.main", "BaseModel"):
        return _from_pydantic(value)
    if hasattr(kind, "__dataclass_fields__"):
        fields = sys.modules["dataclasses"].fields(value)
    elif hasattr(kind, "__attrs_attrs__"):
        fields = kind.__attrs_attrs__
    else:
        return value
    members = {field.name: _field(value, field.name) for field in fields}
    if isinstance(value, list | dict) and value and not _members_are_fields(value, members):
        raise NotJson(f"a {kind.__name__} has both fields and members")
    return members


def _members_are_fields(container: Any, fields: dict[str, Any]) -> bool:
    return isinstance(container, dict) and all(
        key in fields and fields[key] is member for key, member in container.items()
    )


def _from_known_type(value: Any) -> Any:
    kind = type(value)
    if is_a(value, "enum", "Enum"):
        return value.value
    if (members := members_of(value)) is not value:
        return members
    if isinstance(value, float):
        if not math.isfinite(value):
            raise NotJson(f"JSON has no {'NaN' if math.isnan(value) else 'infinity'}")
        return float.__float__(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int.__int__(value)
    if isinstance(value, Mapping):
        return _with_text_keys(value)
    if isinstance(value, list | tuple):
        return list(value)
    if is_a(value, "datetime", "date", "time"):
        return value.isoformat()
    if is_a(value, "datetime", "timedelta"):
        return _duration(value)
    if is_a(value, "pathlib", "PurePath"):
        return value.as_posix()
    if any(is_a(value, *name) for name in _AS_TEXT) or (
        kind.__module__.startswith("pydantic") and kind.__name__.endswith(("Url", "Dsn"))
    ):
        return str(value)
    advice = "; return a sorted list, or set `encode`" if isinstance(value, set | frozenset) else ""
    raise NotJson(f"JSON has no {kind.__name__}{advice}")


def _field(value: Any, name: str) -> Any:
    try:
        return getattr(value, name)
    except AttributeError:
        raise NotJson(f"the field {name} of a {type(value).__name__} is not set") from None


def _with_text_keys(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    members = {}
    pairs = _pairs(mapping)
    for key, member in pairs:
        name = key.value if is_a(key, "enum", "Enum") else key
        if not isinstance(name, str):
            raise NotJson(f"the key {key!r} is not a string")
        members[str.__str__(name)] = member
    if len(members) < len(pairs):
        raise NotJson("two of its keys are the same string")
    return members


def _from_pydantic(model: Any) -> Any:
    # Not `model_dump`, which drops excluded fields and turns a set into a list in hash order.
    # Nor `iter`, which a model may override, and which gives whatever a cached property has cached.
    kind = type(model)
    if not hasattr(kind, "model_fields"):
        return dict(vars(model))
    if kind.__pydantic_root_model__:
        return model.root
    names = (*kind.model_fields, *kind.model_computed_fields)
    return {name: _field(model, name) for name in names} | (model.__pydantic_extra__ or {})


def _from_numpy(value: Any) -> Any:
    # `tolist` would give a time in nanoseconds as a bare integer, and keeps a long double as it is.
    names = value.dtype.names
    if names or value.dtype.kind in "mM" or (value.dtype.kind == "f" and value.dtype.itemsize > 8):
        if value.ndim:
            return list(map(_part_of_numpy, value))
        return {name: _part_of_numpy(value[name]) for name in names} if names else str(value[()])
    if value.dtype.kind == "c":
        raise NotJson("JSON has no complex numbers; convert them, or set `encode`")
    return value.tolist()


def _part_of_numpy(part: Any) -> Any:
    """Convert a row or a field without a dtype of its own, since the whole array states one."""
    return _from_numpy(part) if is_a(part, "numpy", "ndarray") and part.dtype.kind != "c" else part


def _duration(delta: Any) -> str:
    """Write a timedelta in ISO 8601. `total_seconds` would round a long one."""
    if hasattr(delta, "isoformat"):
        return str(delta.isoformat())
    size = abs(delta)
    seconds = f"{size.seconds}.{size.microseconds:06}".rstrip("0").removesuffix(".")
    return f"{'-' if delta != size else ''}P{size.days}DT{seconds}S"
