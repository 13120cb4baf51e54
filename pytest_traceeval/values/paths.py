"""RFC 9535 paths: selecting with users' paths, and writing our own."""

import json
import re
import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from .canonical import Json

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathQuery

Location: TypeAlias = tuple[str | int, ...]

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


@cache
def compiled(path: str) -> "JSONPathQuery":
    """Raises ValueError for a path that is not RFC 9535."""
    from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathError

    class Environment(JSONPathEnvironment):
        # The library stops at 100 levels. Values have passed our own limit by now.
        max_recursion_depth = sys.maxsize

    try:
        return Environment().compile(path)
    except JSONPathError as error:
        raise ValueError(f"{path!r} is not an RFC 9535 path such as '$.a[0]' or '$..id': {error}") from None


def locate(paths: Iterable[str], value: Json) -> set[Location]:
    return {node.location for path in paths for node in compiled(path).finditer(value)}


def select(path: str, value: Json) -> list[Json]:
    return [node.value for node in compiled(path).finditer(value)]


def by_position(path: str) -> bool:
    """Whether `path` ends in an index or a slice, so that removing it twice removes two things."""
    from jsonpath_rfc9535.selectors import IndexSelector, SliceSelector

    last = compiled(path).segments[-1]
    return any(isinstance(selector, IndexSelector | SliceSelector) for selector in last.selectors)


def without(paths: Iterable[str], value: Json) -> Json:
    """`value` less what the paths select. It is not changed: the containers on the way are copied."""
    locations = locate(paths, value)
    if not locations:
        return value
    copies: dict[Location, Json] = {(): value.copy()}
    for location in locations:
        for depth in range(1, len(location)):
            if (prefix := location[:depth]) not in copies:
                parent = copies[prefix[:-1]]
                copies[prefix] = parent[prefix[-1]] = parent[prefix[-1]].copy()
    for location in sorted(locations, reverse=True):
        del copies[location[:-1]][location[-1]]
    return copies[()]


def step(key: str | int) -> str:
    """The piece of a path that leads to a member."""
    if isinstance(key, int):
        return f"[{key}]"
    return f".{key}" if _NAME.fullmatch(key) else f"[{_literal(key)}]"


def step_by_id(identity: str | int) -> str:
    """The piece of a path that leads to the list member with this `id`."""
    return f"[?@.id=={_literal(identity) if isinstance(identity, str) else identity}]"


def _literal(text: str) -> str:
    escaped = json.dumps(text, ensure_ascii=not text.isprintable())[1:-1]
    return "'" + escaped.replace('\\"', '"').replace("'", "\\'") + "'"
