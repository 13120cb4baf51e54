"""The project's Python files that a test's own files draw on, found by reading them."""

import ast
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_OF_TESTS = re.compile(rb"\b(?:pytest|unittest|pytest_\w+)\b")


def with_imports(
    paths: Sequence[Path], top: Path, read: Callable[[Path], bytes]
) -> tuple[tuple[bytes, ...], tuple[bytes, ...]]:
    """Return the sources of the files and of the test code that they import, then those of other imports.

    `read` gives nothing for a file that is absent. Other code's own imports are not followed, save in an
    `__init__.py`, since they lead to the whole program.
    """
    on_path = [one for one in map(Path, sys.path) if one.is_relative_to(top) and "-packages" not in str(one)]
    found, tests, others = list(paths), list[bytes](), list[bytes]()
    for path in found:
        if source := read(path):
            is_test_code = path in paths or _OF_TESTS.search(source)
            (tests if is_test_code else others).append(source)
            if is_test_code or path.name == "__init__.py":
                roots = [*(folder for folder in path.parents if folder.is_relative_to(top)), *on_path]
                files = dict.fromkeys(_files(source, path, roots))
                found += [one for one in files if one not in found and read(one)]
    return tuple(tests), tuple(others)


@lru_cache(maxsize=256)
def statements(source: bytes) -> list[ast.stmt]:
    """Return a module's top-level statements. There are none if it does not parse."""
    with suppress(SyntaxError, ValueError):
        return ast.parse(source).body
    return []


def _files(source: bytes, path: Path, roots: Sequence[Path]) -> Iterator[Path]:
    """Each file that one of the source's imports could lead to."""
    for level, name in _modules(source):
        for root in path.parents[level - 1 : level] if level else roots:
            stem = root.joinpath(*name.split("."))
            yield from (Path(f"{stem}.py"), stem / "__init__.py")


def _modules(source: bytes) -> Iterator[tuple[int, str]]:
    """The dotted names that it imports or lists in `pytest_plugins`, each with its number of leading dots."""
    for node in (node for statement in statements(source) for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.level, node.module or ""
            yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "pytest_plugins":
            yield from ((0, name) for name in re.findall(r"[\w.]+", ast.unparse(node.value)))
