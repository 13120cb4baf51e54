"""Parsers for the values in settings and cases. Each raises ValueError with the cause."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

from ...errors import suggest
from ...values.paths import compiled
from ..case import Settle

T = TypeVar("T")
Parser: TypeAlias = Callable[[Any], Any]

_REFERENCE = re.compile(r"[\w.-]+:[\w.]+")


class Misread(ValueError):
    """A bad value, with the keys that lead to it."""

    def __init__(self, keys: tuple[str, ...], cause: str) -> None:
        super().__init__(f"{'.'.join(keys)}: {cause}")
        self.keys = keys
        self.cause = cause


def within(key: str, parse: Callable[[Any], T], value: Any) -> T:
    """Parse the value of `key`. If that fails, add the key to the path in the error."""
    try:
        return parse(value)
    except Misread as error:
        raise Misread((key, *error.keys), error.cause) from None
    except ValueError as error:
        raise Misread((key,), str(error)) from None


def table(value: Any, parsers: Mapping[str, Parser], *, required: tuple[str, ...] = ()) -> dict[str, Any]:
    """Parse each member of a table with its key's parser. An unknown or missing key is an error."""
    for key in mapping(value):
        if key not in parsers:
            raise Misread((key,), f"unknown key. {suggest(key, parsers)}")
    for key in required:
        if key not in value:
            raise ValueError(f"needs the key {key!r}")
    return {key: within(key, parsers[key], member) for key, member in value.items()}


def foreign(parse: Parser) -> Parser:
    """Wrap a kind's parser, so that any exception from it is reported as a bad value."""

    def guarded(value: Any) -> Any:
        try:
            return parse(value)
        except ValueError:
            raise
        except Exception as error:
            raise ValueError(
                f"the kind cannot read {repr(value)[:80]} ({type(error).__name__}: {error})"
            ) from None

    return guarded


def mapping(value: Any) -> dict[str, Any]:
    """Return the value if it is a table."""
    if not isinstance(value, dict):
        raise _wrong("a table of keys and values", value)
    return value


def text(value: Any) -> str:
    """Return the value if it is text that is not blank and holds no NUL."""
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _wrong("text that is not empty", value)
    return value


def flag(value: Any) -> bool:
    """Return the value if it is true or false."""
    if not isinstance(value, bool):
        raise _wrong("true or false", value)
    return value


def integer(value: Any) -> int:
    """Return the value if it is a whole number."""
    if type(value) is not int:
        raise _wrong("a whole number", value)
    return value


def positive_integer(value: Any) -> int:
    """Return the value if it is a whole number of at least 1."""
    if type(value) is not int or value < 1:
        raise _wrong("a whole number of at least 1", value)
    return value


def distance(value: Any) -> float:
    """Return the value as a float if it is a finite number of at least 0."""
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise _wrong("a number of at least 0", value)
    return float(value)


def seconds(value: Any) -> float:
    """Return the value as a float if it is a time above 0 that a timer can wait for."""
    if type(value) not in (int, float) or not 0 < value <= 1e8:
        raise _wrong("a number of seconds above 0", value)
    return float(value)


def one_of(*choices: str) -> Callable[[Any], str]:
    """Return a parser that accepts only these words."""

    def parse(value: Any) -> str:
        if value not in choices:
            raise _wrong(" or ".join(map(repr, choices)), value)
        return str(value)

    return parse


def several(parse: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    """Return a parser for a list of what `parse` takes. A single value counts as a list of one."""
    return lambda value: tuple(map(parse, value if isinstance(value, list) else [value]))


def path(value: Any) -> str:
    """Return the value if it is a JSONPath."""
    compiled(text(value))
    return str(value)


def inner_path(value: Any) -> str:
    """Return the value if it is a JSONPath to a part of an output, and not to all of it."""
    if not compiled(text(value)).segments:
        raise ValueError("'$' is the whole output; name a part of it")
    return str(value)


def pattern(value: Any) -> str:
    """Return the value if it is a regular expression."""
    try:
        re.compile(text(value))
    except (re.error, OverflowError) as error:
        raise ValueError(f"{value!r} is not a regular expression: {error}") from None
    return str(value)


def reference(value: Any) -> str:
    """Return the value if it names a Python object as `module:name`."""
    if not isinstance(value, str) or not _REFERENCE.fullmatch(value):
        raise _wrong('"module:name"', value)
    if ".py:" in value:
        raise ValueError(f"names a module and not a file, so leave out .py: {value.replace('.py:', ':')!r}")
    return value


def argv(value: Any) -> tuple[str, ...]:
    """Return a command's words, if the value is a list of at least one string."""
    if not isinstance(value, list | tuple) or not value or not all(isinstance(word, str) for word in value):
        raise _wrong('a list of words, such as ["./engine", "--json"]', value)
    if "\0" in "".join(value):
        raise ValueError("a word holds a NUL character")
    return tuple(value)


def settle(value: Any) -> Settle | None:
    """Return what a `settle` flag or table asks for, or None if it is false."""
    if not isinstance(value, dict):
        return Settle() if flag(value) else None
    given = table(value, {"from": path, "within": positive_integer})
    return Settle(given.get("from"), given.get("within", 10))


def _wrong(wanted: str, value: Any) -> ValueError:
    return ValueError(f"must be {wanted}, not {repr(value)[:80]}")
