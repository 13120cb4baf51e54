"""Puts a wrapper around each public function, method, property and operator of the package."""

import functools
import inspect
import keyword
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any, Protocol, TypeAlias
from weakref import WeakValueDictionary

from ..package import Package, home_of, public_names
from ..programs import AWAIT, MANAGER, call_text

Source: TypeAlias = Callable[[Any], str]
Spelling: TypeAlias = Callable[[Source, Sequence[Any], Mapping[str, Any]], str]
"""Writes a call, given a function from a value to its source, and the call's arguments."""

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "matmul": "@"}
_SIGNS |= {"and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OPERATORS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in (_SIGNS | _COMPARISONS).items()},
    **{f"r{name}": f"{{1}} {sign} {{0}}" for name, sign in _SIGNS.items()},
    **{name: f"{name}({{0}})" for name in ("str", "repr", "bytes", "len", "bool", "int", "float", "abs")},
    **{name: f"{name}({{0}})" for name in ("iter", "next", "reversed")},
    **{"neg": "-{0}", "pos": "+{0}", "invert": "~{0}", "contains": "{1} in {0}", "getitem": "{0}[{1}]"},
    **{name: f"{name}({{0}}, {{1}})" for name in ("format", "getattr", "divmod")},
    # A hash differs from one process to the next, so only its existence is compared.
    "hash": "isinstance(hash({0}), int)",
}
_AS_METHODS = {
    "setitem",
    "delitem",
    "enter",
    "exit",
    "pow",
    "round",
    "copy",
    *(f"i{name}" for name in _SIGNS),
}


class Thread(threading.local):
    """Whether this thread is inside a call to the package. A server's thread may be so all the time."""

    is_inside = False


class Listener(Protocol):
    """The recorder, which makes each call that comes from outside the package."""

    thread: Thread

    def call(self, function: Any, spell: Spelling, args: Any, kwargs: Any, builds: bool) -> Any:
        """Make the call, and note it. `builds` marks `__init__`, whose result is its first argument."""


class Wrapper:
    """Wraps whatever of the package has been imported and is not wrapped yet."""

    def __init__(self, package: Package, listener: Listener) -> None:
        self._package = package
        self._listener = listener
        self._wrappers: dict[int, Any] = {}
        self._classes: set[type] = set()
        self._named: list[object] = []
        self._returned: WeakValueDictionary[int, Any] = WeakValueDictionary()
        ends = {name: self._member(MANAGER, name, vars(MANAGER)[name]) for name in ("__enter__", "__exit__")}
        self._manager = type(MANAGER.__name__, (MANAGER,), ends)

    def wrap(self) -> dict[int, str]:
        """Wrap what is new. Return the best public name of each function, class and constant, by its id."""
        owns = self._package.owns
        for module in [module for name, module in list(sys.modules.items()) if owns(name) and module]:
            for name, value in list(vars(module).items()):
                if issubclass(type(value), type):
                    self._wrap_class(value)
                elif not name.startswith("_") and _is_function(value) and owns(home_of(value)):
                    if id(value) not in self._wrappers:
                        wrapper = self._wrappers[id(value)] = self._wrapped(value, self._by_name(value))
                        self._wrappers[id(wrapper)] = wrapper
                    setattr(module, name, self._wrappers[id(value)])
        named = [one for one in public_names(self._package) if one.is_offered or owns(home_of(one.value))]
        # They are kept alive, so that no other object takes the identity of one.
        self._named = [one.value for one in named if type(one.value) not in (tuple, list, dict, set)]
        kept = set(map(id, self._named))
        named.sort(key=lambda one: not one.is_offered)
        return {id(one.value): one.name for one in reversed(named) if id(one.value) in kept}

    def returned(self, result: Any) -> Any:
        """Return a call's result, wrapped if it is a function of the package's or a `@contextmanager`'s."""
        if type(result) is MANAGER:
            result.__class__ = self._manager
        elif type(result) is FunctionType and self._package.owns(result.__globals__.get("__name__")):
            key = id(result)
            made = self._wrapped(
                result, lambda source, *given: _call(source(self._returned[key]), source, *given)
            )
            return self._returned.setdefault(key, made)
        return result

    def _by_name(self, function: object) -> Spelling:
        return lambda source, args, kwargs: _call(source(self._wrappers[id(function)]), source, args, kwargs)

    def _wrap_class(self, owner: type) -> None:
        if owner in self._classes or not self._package.owns(home_of(owner)) or issubclass(owner, type):
            return
        self._classes.add(owner)
        for name, member in list(vars(owner).items()):
            if issubclass(type(member), type):
                self._wrap_class(member)
            elif wrapped := self._member(owner, name, member):
                with suppress(AttributeError, TypeError):
                    type.__setattr__(owner, name, wrapped)

    def _member(self, owner: type, name: str, member: Any) -> object:
        """Return the wrapped form of a class's member, or None if the member is to stay in place."""
        special = name[2:-2] if name.startswith("__") and name.endswith("__") else ""
        if (name.startswith("_") and not special) or (special in ("new", "init") and issubclass(owner, Enum)):
            return None

        def method(source: Source, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
            if special in _OPERATORS:
                return _OPERATORS[special].format(*map(source, args))
            if special == "init":
                return _call(source(type(args[0])), source, args[1:], kwargs)
            suffix = "" if special in ("call", "new") else f".{name}"
            return _call(source(args[0]) + suffix, source, args[1:], kwargs)

        def static(source: Source, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
            return _call(f"{source(owner)}.{name}", source, args, kwargs)

        def attribute(source: Source, args: Sequence[Any], _: object) -> str:
            return f"{source(args[0])}.{name}"

        def setter(source: Source, args: Sequence[Any], _: object) -> str:
            return f"setattr({source(args[0])}, {name!r}, {source(args[1])})"

        if special and special not in {*_OPERATORS, *_AS_METHODS, "init", "new", "call"}:
            return None
        if type(member) in (staticmethod, classmethod):
            spell = static if type(member) is staticmethod and not special else method
            return type(member)(self._wrapped(member.__func__, spell))
        if type(member) is property and member.fget:
            write = member.fset and self._wrapped(member.fset, setter)
            return property(self._wrapped(member.fget, attribute), write, member.fdel, member.__doc__)
        if type(member) is functools.cached_property:
            member.func = self._wrapped(member.func, attribute)
        return self._wrapped(member, method, special == "init") if type(member) is FunctionType else None

    def _wrapped(self, function: Any, spell: Spelling, builds: bool = False) -> Any:
        listener, thread, owns = self._listener, self._listener.thread, functools.cache(self._package.owns)

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            # The body of a generator runs after the call that made it has returned.
            if thread.is_inside or owns(sys._getframe(1).f_globals.get("__name__")):
                return function(*args, **kwargs)
            return listener.call(function, spell, args, kwargs, builds)

        async def awaited(*args: Any, **kwargs: Any) -> Any:
            is_own = owns(sys._getframe(1).f_globals.get("__name__"))
            return await (function if is_own else wrapper)(*args, **kwargs)

        if is_async := inspect.iscoroutinefunction(function):
            spell = functools.partial(_awaiting, spell)
        made = functools.wraps(function)(awaited if is_async else wrapper)
        for name in ("cache_clear", "cache_info"):
            if hasattr(function, name):
                setattr(made, name, getattr(function, name))
        return made


def _is_function(value: object) -> bool:
    is_cached = hasattr(type(value), "cache_info")
    return is_cached or type(value) in (FunctionType, BuiltinFunctionType, MethodType)


def _call(function: str, source: Source, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    if all(name.isidentifier() and not keyword.iskeyword(name) for name in kwargs):
        # A keyword is screened like any other text.
        named = [f"{source(name)[1:-1]}={source(value)}" for name, value in kwargs.items()]
    else:
        named = [f"**{source(dict(kwargs))}"]
    return call_text(function, [*map(source, args), *named])


def _awaiting(spell: Spelling, source: Source, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    return call_text(AWAIT, [spell(source, args, kwargs)])
