"""Source text for the values that tests pass: literals, and objects of the standard library."""

import ast
import builtins
import collections
import datetime
import io
import linecache
import math
import re
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from ..package import home_of
from ..programs import LIBRARY, call_text

LONGEST = 20_000
TOO_LONG = "would be too long a program"
_HARMFUL = {"open", "exec", "eval", "compile", "input", "breakpoint", "exit", "quit", "help", "__import__"}
_BY_REPR = {"Decimal", "Fraction", "UUID", "IPv4Address", "IPv6Address", "IPv4Network", "IPv6Network"}
_BY_REPR |= {"PurePosixPath", "PureWindowsPath", "ZoneInfo", "count", "repeat"}
_TIMES = (datetime.datetime, datetime.date, datetime.time, datetime.timedelta, datetime.timezone)
_ITERATORS = set(map(type, map(iter, ([0], (0,), "a", "\u0100", range(1), {0}, {0: 0}))))


class NotKept(Exception):
    """A call cannot be written as a program. The message continues "Calls that ..."."""


def literal(value: Any, source: Callable[[Any], str]) -> str | None:
    """Return source that builds the value, or None. `source` gives that of each of its parts."""
    kind = type(value)

    def each(parts: Iterable[Any]) -> str:
        return ", ".join(map(source, parts))

    if kind in (list, tuple, dict, set, frozenset, str, bytes, bytearray) and len(value) > LONGEST:
        raise NotKept(TOO_LONG)
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or value is ... or kind in (bool, int, float, str, bytes, bytearray, range):
        return repr(value)
    if kind is list:
        return f"[{each(value)}]"
    if kind is tuple:
        return f"({each(value)}{',' * (len(value) == 1)})"
    if kind is dict:
        return "{" + ", ".join(f"{source(key)}: {source(part)}" for key, part in value.items()) + "}"
    if kind in (set, frozenset):
        members = "{" + ", ".join(sorted(map(source, value))) + "}" if value else ""
        return members if members and kind is set else f"{kind.__name__}({members})"
    if kind is complex:
        return f"complex({each((value.real, value.imag))})"
    if kind is slice:
        return f"slice({each((value.start, value.stop, value.step))})"
    if kind in _ITERATORS:
        _, (whole,), *place = value.__reduce__()
        return f"iter({source(whole[place[0] :] if place and place[0] else whole)})"
    return _of_the_library(value, source)


def _of_the_library(value: Any, source: Callable[[Any], str]) -> str | None:
    kind = type(value)
    module = kind.__module__.partition(".")[0]
    if base := next((base for base in _TIMES if issubclass(kind, base)), None):
        source(str(value))  # Raises NotKept if it came from an environment variable.
        # A library that freezes the clock puts subclasses in the place of these.
        zone = getattr(value, "tzinfo", None)
        bare = base.__repr__(value.replace(tzinfo=None) if zone else value)
        text = re.sub(r"^[\w.]+\(", f"datetime.{base.__name__}(", bare)
        return f"{text[:-1]}, tzinfo={source(zone)})" if zone else text
    if module in LIBRARY and kind.__name__ in _BY_REPR:
        return (
            f"{module}.{repr(value).removeprefix(f'{module}.')}" if _has_source_repr(value, source) else None
        )
    if kind is re.Pattern:
        return f"re.compile({source(value.pattern)}, {int(value.flags)})"
    if module == "pathlib":
        return f"pathlib.Path({source(str(value))})"
    if kind in (io.StringIO, io.BytesIO):
        return f"io.{kind.__name__}({source(value.getvalue()[value.tell() :])})"
    if kind in (collections.OrderedDict, collections.Counter):
        return f"collections.{kind.__name__}({source(dict(value))})"
    if kind is collections.defaultdict:
        return call_text("collections.defaultdict", map(source, (value.default_factory, dict(value))))
    if kind is collections.deque:
        return call_text("collections.deque", map(source, (list(value), value.maxlen)))
    if kind is object:
        return "object()"
    if issubclass(kind, BaseException) and module == "builtins":
        return call_text(kind.__name__, map(source, value.args))
    return _by_name(value) or (_as_lambda(value.__code__) if _stands_alone(value) else None)


def _has_source_repr(value: object, source: Callable[[Any], str]) -> bool:
    """Whether its `repr` is source code. Raises NotKept if its text came from an environment variable."""
    source(str(value))
    return "<" not in repr(value)


def _by_name(value: Any) -> str | None:
    """Return the dotted name of a harmless function or class of the standard library, or None."""
    if not callable(value) or not isinstance(name := getattr(value, "__qualname__", None), str):
        return None
    module = str(home_of(value) or "builtins").lstrip("_").partition(".")[0]
    if name in _HARMFUL or module not in {"builtins", *LIBRARY} or "open" in name.lower():
        return None
    found: object = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return f"{module}.{name}".removeprefix("builtins.") if found is value else None


def _stands_alone(value: object) -> bool:
    """Whether it is a function that needs only its arguments and Python's built-in names."""
    return (
        type(value) is FunctionType
        and not (value.__closure__ or value.__defaults__ or value.__kwdefaults__)
        and value.__globals__.keys().isdisjoint(value.__code__.co_names)
    )


@lru_cache(maxsize=1024)
def _as_lambda(code: CodeType) -> str | None:
    """Return a function's source as a lambda, or None if it is not one harmless expression."""
    for node in _functions(code.co_filename).get(code.co_firstlineno, ()):
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        bound = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        bound |= {
            one.id for one in ast.walk(node) if isinstance(one, ast.Name) and type(one.ctx) is ast.Store
        }
        text = ast.unparse(node)
        # Several lambdas may begin on one line.
        made = compile(text, "", "eval").co_consts[0]
        if names <= bound | vars(builtins).keys() - _HARMFUL and _essentials(made) == _essentials(code):
            return f"({text})"
    return None


def _essentials(code: CodeType) -> object:
    constants = [one for one in code.co_consts if not isinstance(one, CodeType)]
    return code.co_code, code.co_names, code.co_varnames, constants


@lru_cache(maxsize=8)
def _functions(file: str) -> dict[int, list[ast.Lambda]]:
    """Return a file's lambdas by their first lines. A function that only returns counts as a lambda."""
    found: dict[int, list[ast.Lambda]] = {}
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if isinstance(node, ast.Lambda):
            found.setdefault(node.lineno, []).append(node)
        elif (
            isinstance(node, ast.FunctionDef) and isinstance(body := node.body[0], ast.Return) and body.value
        ):
            for part in ast.walk(node.args):
                if isinstance(part, ast.arg):
                    part.annotation = None
            first = (node.decorator_list[0] if node.decorator_list else node).lineno
            found.setdefault(first, []).append(ast.Lambda(node.args, body.value))
    return found
