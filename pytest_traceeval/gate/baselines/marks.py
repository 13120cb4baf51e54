"""Which of pytest's skips and xfails a branch has added. The base's code is read, and never run."""

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

from ...runs.git.base import Base
from .imported import statements, with_imports

_EXCUSES = re.compile(r"skip|xfail", re.IGNORECASE)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def new_marks(base: Base, store: Path, file: Path, names: Sequence[str]) -> list[str]:
    """Return the code that may skip or xfail a test, and that the base did not have.

    `names` lead to the test within `file`: its classes, then its function. A case file has none.
    `store` is the suite's today, which shows whether the project has moved.
    """
    file, top = Path(os.path.realpath(file.parent), file.name), base.tree.top
    conftests = [folder / "conftest.py" for folder in file.parents if folder.is_relative_to(top)]
    paths = [file, *conftests] if names and file.is_relative_to(top) else conftests
    now, then = _sources(base, store, tuple(paths))
    return [] if now == then else sorted(_marks(*now, tuple(names)) - _marks(*then, tuple(names)))


@lru_cache(maxsize=64)
def _sources(base: Base, store: Path, paths: tuple[Path, ...]) -> list[tuple[tuple[bytes, ...], ...]]:
    """The code that may bear on a test, now and at the base."""
    readers = (lambda path: path.read_bytes() if path.is_file() else b"", partial(_at_base, base, store))
    return [with_imports(paths, base.tree.top, read) for read in readers]


@lru_cache(maxsize=4096)
def _at_base(base: Base, store: Path, path: Path) -> bytes:
    """What a file held at the base, where it lay here or as far from the store."""
    beside = Path(os.path.normpath(base.store / os.path.relpath(path, store.resolve())))
    return base.tree.file(path) or base.tree.file(beside) or b""


@lru_cache(maxsize=64)
def _marks(tests: Sequence[bytes], others: Sequence[bytes], names: Sequence[str]) -> set[str]:
    """The test's decorators, whatever speaks of a skip or an xfail in the code that it uses, and conditions.

    `others` is code that knows nothing of pytest, and so can only be a condition.
    """
    marks: list[ast.AST] = []
    around = [node for source in tests for node in statements(source)]
    used: list[ast.AST] = []
    inside: Sequence[ast.stmt] = around
    for name in names:
        for node in [one for one in inside if name in _defined(one)][:1]:
            decorators = getattr(node, "decorator_list", [])
            marks += [one for one in decorators if "parametrize" not in ast.unparse(one)]
            if isinstance(node, ast.ClassDef):
                inside, around, used = node.body, [*around, *node.body], [*used, *decorators]
            else:
                used.append(node)
    marks += [node for node in around if "pytestmark" in _defined(node)]
    used += [node for node in around if _acts_on_every_test(node)]
    marks += [excuse for node in _reached(used, around) for excuse in _excuses(node)]
    deciding = _reached(marks, [*around, *(node for source in others for node in statements(source))])
    return {ast.unparse(one) for one in deciding if not isinstance(one, ast.Import | ast.ImportFrom)}


def _reached(start: Iterable[ast.AST], among: Sequence[ast.stmt]) -> list[ast.AST]:
    """The code at `start`, with each statement that defines a name which it uses, and so on."""
    defining = defaultdict(list)
    for statement in among:
        for name in _defined(statement):
            defining[name].append(statement)
    reached = list(start)
    for user in reached:
        reached += [one for word in _words(user) for one in defining.pop(word, ())]
    return list(dict.fromkeys(reached))


def _words(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        yield from (word for key in ("id", "arg", "attr") if (word := getattr(part, key, None)))
        if isinstance(part, ast.alias):
            yield part.name
        elif isinstance(part, ast.Call) and ast.unparse(part.func).endswith(("skipif", "mark.xfail")):
            # A condition may be given as text.
            yield from re.findall(r"\w+", " ".join(map(ast.unparse, part.args)))


def _excuses(node: ast.AST) -> Iterable[ast.AST]:
    """Each decorator and statement that speaks of a skip or an xfail, and the earlier ones that decide it."""
    parts = [*node.decorator_list, *node.body] if isinstance(node, _FUNCTIONS) else [node]
    found = [one for one in parts if not isinstance(one, ast.Import | ast.ImportFrom) and _is_excuse(one)]
    before = [one for one in parts[: parts.index(found[-1])] if isinstance(one, ast.stmt)] if found else []
    found += [one for one in before if any(isinstance(part, ast.Return) for part in ast.walk(one))]
    return _reached(found, before)


def _is_excuse(node: ast.AST) -> bool:
    return any(_EXCUSES.search(getattr(one, key, "")) for one in ast.walk(node) for key in ("id", "attr"))


def _acts_on_every_test(node: ast.stmt) -> bool:
    if not isinstance(node, _FUNCTIONS):
        return "pytestmark" in _defined(node)
    is_autouse = any("autouse" in ast.unparse(one) for one in node.decorator_list)
    return is_autouse or node.name.startswith(("pytest_", "setup"))


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return {node.name}
    parts = list(ast.walk(node))
    stored = {one.id for one in parts if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
    return stored | {one.asname for one in parts if isinstance(one, ast.alias) and one.asname}
