"""Runs a program, and describes what it gave by views: expressions over `result`, each with its `repr`.

    {"result": "<Version('1.0')>", "type(result).__name__": "'Version'", "result.major": "1", ...}

A view reads only what is public. Where two outputs differ, the view is the expression that shows it.
"""

import ast
import dis
import hashlib
import inspect
import io
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from itertools import islice
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from ..programs import LIBRARY, MANAGER, RESULT, Program, split_imports

RAISES = "raises "
TYPE, ATTRIBUTES = "type({}).__name__", "vars({})"
"""Two forms of view. The value of `ATTRIBUTES` is only the public names, and not what `vars` gives."""
MISUSED, SLIPPED, RAISED = "misused", "slipped", "raised"
"""Where an exception came from: the program's own line, a bug inside the package, or a `raise` there."""
CASE_VIEWS = 100
"""How many views the output of a case has, at most."""
_MOST_ITEMS, _DEPTH, _LONGEST = 100, 3, 20_000
ITEMS = f"list(itertools.islice({{}}, {_MOST_ITEMS}))"
_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes, bytearray})
_NAMES = re.compile(rf"\b({'|'.join(LIBRARY)})\.")
_DEFAULT_REPR = re.compile(r"<(?:[\w.<>]*\.(\w+) object|(function|generator object) [\w.<>]+) at 0x\w+>")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{9,}|(?<=\w) at 0x[0-9a-fA-F]{6,}(?=>)")
"""A memory address. A shorter number is kept, as in "bad byte at 0x1f"."""
_LOCAL = re.compile(r"(?<=local variable )'\w+'|(?<=free variable )'\w+'|[\w.]+\.<locals>\.[\w.<>]+")
_LINE = re.compile(r"(\.py)(?:\W{1,3}line |:)\d+")
_RAISE = dis.opmap["RAISE_VARARGS"]


class Ran(NamedTuple):
    """What a program gave."""

    views: dict[str, str]
    blame: str = ""
    """Where its exception came from: MISUSED, SLIPPED or RAISED. Empty if there is none."""
    raised_in: str = ""
    """If it raised before its last step, the program that ends with the step that did."""


def run(code: str, names: dict[str, Any], most: int, places: Mapping[str, str]) -> Ran:
    """Run a program, and describe what it gave in about `most` views.

    `names` are its globals. `places` maps each folder whose path must be hidden to a placeholder.
    """
    imports, body = split_imports(code)
    program = Program(body)
    # To save time on mutants, the operands of an operator or a property are not viewed. They seldom change.
    operands = program.operands() if most >= CASE_VIEWS or isinstance(program.last, ast.Call) else {}
    held = [(node, f"(_{name} := {program.text(node)})") for name, node in operands.items()]
    *steps, last = program.replaced(*held).split("\n")
    names.update({name: import_module(name) for name in _NAMES.findall(code) if name not in names})
    lines = [*imports.split("\n")[:-1], *steps, f"_{RESULT} = {last}"]
    compiled = compile("\n".join(lines), "<call>", "exec")
    views, blame, raised_in = _Views(places), "", ""
    try:
        exec(compiled, names)
    except MemoryError:
        raise
    except BaseException as error:
        views.failed(RESULT, error)
        blame = _blame(error, code)
        raised_in = "" if blame == MISUSED else _up_to(error, lines)
    else:
        views.add(RESULT, names[f"_{RESULT}"], most)
    for name in operands:
        # It is absent if the program raised before its last call.
        value = names.get(f"_{name}", type)
        # Consuming an iterator that was passed in would show only how lazy the call is.
        if not isinstance(value, ModuleType | type) and not _is_iterator(value):
            views.add(name, value, most // 3)
    return Ran(views.found, blame, raised_in)


def _up_to(error: BaseException, lines: list[str]) -> str:
    """Return the program cut off after the step that raised, or "" if that was its last step."""
    trace = error.__traceback__ and error.__traceback__.tb_next
    assert trace
    line, _, start, end = next(islice(trace.tb_frame.f_code.co_positions(), trace.tb_lasti // 2, None))
    if not line or not end or (line, end) == (len(lines), len(lines[-1].encode())):
        return ""
    step = lines[line - 1].encode()[start:end].decode()
    return "" if " := " in step else "\n".join([*lines[: line - 1], step])


def _is_iterator(value: object) -> bool:
    return isinstance(value, Iterator) and not isinstance(value, io.IOBase)


def _blame(error: BaseException, program: str) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    assert trace
    code = trace.tb_frame.f_code
    # For a decorated function, Python refuses wrong arguments inside the package, and not in the program.
    message = str(error) if type(error) is TypeError else ""
    keyword = re.search(r"unexpected keyword argument '(\w+)'", message)
    if (keyword and f"{keyword[1]}=" in program) or (message and code.co_filename == inspect.__file__):
        return MISUSED
    if code.co_filename == "<call>" and isinstance(
        error, TypeError | AttributeError | NameError | ImportError
    ):
        return MISUSED
    is_raised = code.co_code[trace.tb_lasti] == _RAISE and not isinstance(error, AssertionError)
    return RAISED if is_raised else SLIPPED


class _Views:
    def __init__(self, places: Mapping[str, str]) -> None:
        self.found: dict[str, str] = {}
        self._places = places
        self._seen: dict[int, object] = {}

    def add(self, name: str, whole: object, most: int) -> None:
        most += len(self.found)
        waiting: deque[tuple[str, Callable[[], Any], int]] = deque([(name, lambda: whole, 0)])
        while waiting and len(self.found) < most:
            view, read, depth = waiting.popleft()
            try:
                value = read()
                self._put(view, _shown(value))
                is_plain = _is_plain(value)
                if not (is_plain and depth):
                    self._put(TYPE.format(view), repr(_public_name(type(value))))
                if not is_plain and depth < _DEPTH and id(value) not in self._seen:
                    self._seen[id(value)] = value
                    waiting += [(*part, depth + 1) for part in islice(self._parts(view, value), most)]
            except MemoryError:
                raise
            except Exception as error:
                self.failed(view, error)

    def failed(self, view: str, error: BaseException) -> None:
        try:
            message = "" if isinstance(error, RecursionError) else _LOCAL.sub("...", str(error))
        except Exception:
            message = ""
        self._put(view, f"{RAISES}{type(error).__name__}: {message}".removesuffix(": "))

    def _put(self, view: str, text: str) -> None:
        if " at 0x" in text:
            text = _ADDRESS.sub("", _DEFAULT_REPR.sub(r"<\1\2>", text))
        for place, word in self._places.items():
            if place in text:
                # A line's number in a traceback changes with any line above it.
                text = _LINE.sub(r"\1", text.replace(place, word))
        if len(text) > _LONGEST:
            rest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
            text = f"{text[:_LONGEST]}... (sha256 {rest})"
        self.found[view] = text

    def _parts(self, view: str, value: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
        """Yield the views of a value's parts, each with a function that reads that part."""
        kind = type(value)
        if kind in (list, tuple):
            yield from ((f"{view}[{at}]", partial(value.__getitem__, at)) for at in range(len(value)))
        elif kind is dict:
            yield from ((f"{view}[{key!r}]", partial(value.get, key)) for key in value if type(key) in _PLAIN)
            if any(type(key) not in _PLAIN for key in value):
                yield _items_view(f"{view}.values()", value.values)
        elif kind is MANAGER:
            # Consuming its generator enters the context and leaves it again.
            yield from self._parts(f"{view}.gen", value.gen)
        elif kind is deque:
            yield _items_view(view, lambda: value)
        elif isinstance(value, io.StringIO | io.BytesIO):
            yield f"{view}.getvalue()", value.getvalue
        elif isinstance(value, type | FunctionType | ModuleType | io.IOBase):
            return
        elif _is_iterator(value):
            items: list[object] = []
            try:
                items.extend(islice(value, _MOST_ITEMS))
            except Exception as error:
                # The exception must not hide the items before it, or how many there were.
                failing = partial(_failing, items, error)
                yield from (
                    _items_view(view, failing, most) for most in (_MOST_ITEMS, *range(len(items) + 1, 0, -1))
                )
            else:
                yield _items_view(view, lambda: items)
        else:
            if kind is SimpleNamespace or kind.__module__.partition(".")[0] not in sys.stdlib_module_names:
                yield from self._public_parts(view, value)
            if isinstance(value, Mapping):
                yield _items_view(f"{view}.values()", value.values)

    def _public_parts(self, view: str, value: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
        kind: Any = type(value)
        if kind.__str__ is not object.__str__:
            yield f"str({view})", partial(str, value)
        yield f"bool({view})", partial(bool, value)
        if hasattr(kind, "__len__"):
            yield f"len({view})", partial(len, value)
        if hasattr(kind, "__iter__") and not isinstance(value, str | bytes | set | frozenset):
            yield _items_view(view, lambda: value)
        yield f"isinstance(hash({view}), int)", lambda: isinstance(hash(value), int)
        own = [name for name in getattr(value, "__dict__", ()) if _is_public(name)]
        names = sorted({*own, *_properties(kind)})
        self.found[ATTRIBUTES.format(view)] = " ".join(names)
        yield from ((f"{view}.{name}", partial(getattr, value, name)) for name in names)


def _items_view(view: str, read: Callable[[], Any], most: int = _MOST_ITEMS) -> tuple[str, Callable[[], Any]]:
    return f"list(itertools.islice({view}, {most}))", lambda: list(islice(read(), most))


def _failing(items: list[object], error: Exception) -> Iterator[object]:
    yield from items
    raise error


def _public_name(kind: type) -> str:
    """Return the name of a class, or of its nearest public base if it is private."""
    return next((base.__name__ for base in kind.__mro__[:-1] if _is_public(base.__name__)), kind.__name__)


@cache
def _properties(kind: type) -> list[str]:
    members = {name: member for base in kind.__mro__[::-1] for name, member in vars(base).items()}
    return [
        name
        for name, member in members.items()
        if _is_public(name)
        and hasattr(type(member), "__get__")
        and not (callable(member) or isinstance(member, classmethod))
    ]


def _is_public(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and not name.startswith("_")


def _is_plain(value: Any, depth: int = 8) -> bool:
    """Whether a value's `repr` describes it fully."""
    kind = type(value)
    if kind in (list, tuple, dict) and depth:
        parts = value.values() if kind is dict else value
        return all(type(part) in _PLAIN or _is_plain(part, depth - 1) for part in parts)
    return kind in _PLAIN


def _shown(value: Any, depth: int = 8) -> str:
    """Return a value's `repr`, with sets sorted, and a placeholder for each function and iterator."""
    kind: Any = type(value)
    if kind in _PLAIN:
        return repr(value)
    if kind in (set, frozenset) and value:
        members = "{" + ", ".join(sorted(_shown(member, depth - 1) for member in value)) + "}"
        return members if kind is set else f"frozenset({members})"
    if kind in (list, tuple, dict) and depth > 0:
        if kind is dict:
            return "{" + ", ".join(f"{key!r}: {_shown(one, depth - 1)}" for key, one in value.items()) + "}"
        members = ", ".join([_shown(member, depth - 1) for member in value])
        return f"[{members}]" if kind is list else f"({members}{',' * (len(value) == 1)})"
    if kind.__repr__ is object.__repr__ and not _is_iterator(value):
        return f"<{_public_name(kind)}>"
    if isinstance(value, type):
        return f"<class {value.__name__}>"
    return "<function>" if kind is FunctionType else "<iterator>" if _is_iterator(value) else repr(value)
