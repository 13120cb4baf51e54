"""syrupy extensions that store the parts of a value which syrupy's own leave out.

Each keeps the files and the format of the extension that it stands in for, so nothing is recorded anew.
They depart from that format only for a value of which it would lose a part.
"""

import json
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from syrupy.extensions.amber import AmberSnapshotExtension
from syrupy.extensions.amber.serializer import Repr
from syrupy.extensions.json import JSONSnapshotExtension
from syrupy.types import PropertyFilter, PropertyMatcher, PropertyPath, SerializedData

from .errors import TraceevalError
from .values.canonical import Json, dumps
from .values.convert import NotJson, members_of
from .values.numbers import read_number
from .values.paths import step
from .values.text.one_line import printable

__all__ = ["AmberExtension", "JsonExtension"]

# syrupy writes "..." for whatever lies deeper.
_DEEPEST = 99


class AmberExtension(AmberSnapshotExtension):
    """Stands in for syrupy's default extension, on the same `.ambr` files."""

    def serialize(self, data: Any, **kwargs: Any) -> str:
        """Return the text that is stored for the value."""
        matcher = _chained(kwargs.pop("matcher", None), _with_line_ends)
        # The repr of an array would round its numbers, and leave out the middle of a long one.
        numpy = sys.modules.get("numpy")
        with numpy.printoptions(threshold=sys.maxsize, floatmode="unique") if numpy else nullcontext():
            return super().serialize(data, matcher=matcher, **kwargs)


class JsonExtension(JSONSnapshotExtension):
    """Stands in for syrupy's `JSONSnapshotExtension`, on the same `.json` files."""

    def serialize(
        self,
        data: Any,
        *,
        exclude: PropertyFilter | None = None,
        include: PropertyFilter | None = None,
        matcher: PropertyMatcher | None = None,
    ) -> SerializedData:
        """Return the text that is stored for the value."""
        whole = _chained(matcher, partial(_lossless, exclude, include))
        text = str(super().serialize(data, exclude=exclude, include=include, matcher=whole))
        # A lone surrogate cannot be written as UTF-8, but its JSON escape can.
        return text.encode("utf-8", "backslashreplace").decode()

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        """Compare as JSON, ignoring white space. Keys are sorted, so only an OrderedDict's order counts."""
        with suppress(ValueError, RecursionError):
            return dumps(_parsed(serialized_data)) == dumps(_parsed(snapshot_data))
        return bool(serialized_data == snapshot_data)


def _chained(theirs: PropertyMatcher | None, ours: Callable[[Any, PropertyPath], Any]) -> PropertyMatcher:
    """Return a matcher that applies the user's matcher to each value, and then ours."""

    def matcher(*, data: Any, path: PropertyPath) -> Any:
        data = theirs(data=data, path=path) if theirs else data
        if len(path) >= _DEEPEST and isinstance(data, dict | list | tuple) and data:
            raise _refusal(path[:20], f"it nests deeper than the {_DEEPEST} levels that syrupy stores")
        return ours(data, path)

    return matcher


def _with_line_ends(data: Any, _: PropertyPath) -> Any:
    """Store a string that has a CR as its repr, since Amber writes every line end as LF."""
    return Repr(str.__repr__(data)) if isinstance(data, str) and "\r" in data else data


def _lossless(
    exclude: PropertyFilter | None, include: PropertyFilter | None, data: Any, path: PropertyPath
) -> Any:
    """Return the value in a form that syrupy's JSON stores in full, or raise TraceevalError.

    syrupy drops a key that is not a string, and keeps only the repr or the class of an object.
    """
    try:
        while (members := members_of(data)) is not data:
            data = members
    except NotJson as error:
        raise _refusal(path, error.cause) from None
    if isinstance(data, dict):
        for key in data:
            if isinstance(key, str) or (exclude and exclude(prop=key, path=path)):
                continue
            if not include or include(prop=key, path=path):
                raise _refusal(path, f"the key {key!r} is not a string; convert it, or exclude it")
    elif not any("__repr__" in vars(cls) for cls in type(data).__mro__[:-1]):
        raise _refusal(path, f"a {type(data).__name__} shows nothing of itself; convert it, or exclude it")
    return data


def _refusal(path: PropertyPath, cause: str) -> TraceevalError:
    place = "".join(step(key if isinstance(key, int) else str(key)) for key, _ in path)
    return TraceevalError(printable(f"The value cannot be held exactly, at ${place}: {cause}"))


def _parsed(text: SerializedData) -> Json:
    return json.loads(str(text).removeprefix("\ufeff"), parse_float=read_number)
