"""RFC 9535 paths: selecting with users' paths, and writing our own."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from .arrays import ARRAY, bare, through_arrays
from .canonical import Json, canonical
from .numbers import read_number

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathQuery

Location: TypeAlias = tuple[str | int, ...]

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NAMES_ARRAY_KEY = re.compile(rf"{ARRAY}|\b(dtype|shape)\W*$")


@cache
def compiled(path: str) -> "JSONPathQuery":
    """Compile a path. Raises ValueError if it is not RFC 9535."""
    from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathError, Parser

    class ExactParser(Parser):
        # The library reads every number through a float, so 9007199254740993 would select its neighbour.
        def parse_integer_literal(self, stream: Any) -> Any:
            return _exact_literal(super().parse_integer_literal(stream))

        def parse_float_literal(self, stream: Any) -> Any:
            return _exact_literal(super().parse_float_literal(stream))

    class Environment(JSONPathEnvironment):
        parser_class = ExactParser
        # The library stops at 100 levels. Our own limit on nesting has been checked by now.
        max_recursion_depth = sys.maxsize

    try:
        return Environment().compile(path)
    except (JSONPathError, ArithmeticError) as error:
        raise ValueError(f"{path!r} is not an RFC 9535 path such as '$.a[0]' or '$..id': {error}") from None


def _exact_literal(literal: Any) -> Any:
    text = literal.token.value
    whole = re.fullmatch(r"(-?\d+)(\.0+)?", text)
    literal.value = int(whole[1]) if whole else read_number(text)
    return literal


def locate(paths: Iterable[str], value: Json) -> set[Location]:
    """Return the keys and indexes that lead to each part of `value` that a path selects."""
    return {place for place, _ in _selected(list(paths), value)}


def select(path: str, value: Json) -> list[Json]:
    """Return the parts of `value` that the path selects."""
    return [part for _, part in _selected([path], value)]


def part_at(value: Json, location: Iterable[str | int]) -> Json:
    """Return the part of `value` that these keys and indexes lead to."""
    for key in location:
        value = value[key]
    return value


def _selected(paths: list[str], value: Json) -> Iterator[tuple[Location, Json]]:
    """Yield the location and value of each match.

    A path sees an array as nested lists, so `$.a[0]` is its first row, unless the path names one of the
    array's own keys, such as `dtype`.
    """
    plain = bare(value) if paths and ARRAY in canonical(value) else value
    for path in paths:
        seen = value if _NAMES_ARRAY_KEY.search(path) else plain
        for node in compiled(path).finditer(seen):
            yield node.location if seen is value else through_arrays(value, node.location), node.value


def without(paths: Iterable[str], value: Json) -> Json:
    """Return `value` without the parts that the paths select. The original is not changed."""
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


def leaves(value: Json, start: Location = ()) -> Iterator[tuple[Location, Json]]:
    """Yield each scalar and empty container with its location, in the order of the canonical text."""
    waiting = [(start, value)]
    while waiting:
        location, part = waiting.pop()
        if part and isinstance(part, dict | list):
            keys: Json = sorted(part) if isinstance(part, dict) else range(len(part))
            waiting += [((*location, key), part[key]) for key in reversed(keys)]
        else:
            yield location, part


def path_of(location: Iterable[str | int]) -> str:
    """Return the path that selects just this location."""
    return "$" + "".join(map(step, location))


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
