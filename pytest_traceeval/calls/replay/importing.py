"""Imports a package from one folder only, with probes that tell which statements and branches ran."""

import ast
import hashlib
import marshal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, cast

from ...versions.changes.statements import is_executable, own_parts
from ..package import Package

PROBE = "__traceeval_probe__"
"""The built-in name of the function that a probe calls with its number."""
_LINE_BITS, _BRANCH_BITS = 20, 6


def probe_at(file: int, line: int) -> int:
    """Return the number of the probe before a statement. `file` is an index into `Package.files`."""
    return (file << _LINE_BITS | line) << _BRANCH_BITS


class Finder:
    """Finds the package in its own folder, whatever else of that name is installed."""

    def __init__(self, package: Package, loader: Callable[[str, str], SourceFileLoader]) -> None:
        self._package = package
        self._loader = loader

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        """Return the module's spec, or None for a module of any other package."""
        if name != self._package.top and not self._package.owns(name):
            return None
        spec = PathFinder.find_spec(name, path or [str(self._package.root)])
        for other in (one for one in sys.meta_path if one is not self) if spec is None else ():
            # The finder of an editable install would offer the working tree's file.
            if (offered := other.find_spec(name, path)) and offered.has_location:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = self._loader(name, spec.loader.path)
        return spec


def import_from(package: Package, cache: Path, has_probes: bool) -> None:
    """Make later imports of the package use its folder. Compiled code is kept in the folder `cache`."""
    numbers = {name: number for number, name in enumerate(package.files)} if has_probes else {}

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            source, number = self.get_data(self.path), numbers.get(fullname)
            kept = cache / hashlib.sha256(ascii((self.path, number)).encode() + source).hexdigest()
            with suppress(OSError, EOFError, ValueError):
                return cast(CodeType, marshal.loads(kept.read_bytes()))
            tree = source if number is None else _with_probes(ast.parse(source, self.path), number)
            code = compile(tree, self.path, "exec", dont_inherit=True)
            with suppress(OSError):
                kept.write_bytes(marshal.dumps(code))
            return code

    for name in [name for name in sys.modules if name.partition(".")[0] == package.top]:
        del sys.modules[name]
    sys.meta_path.insert(0, Finder(package, Loader))


def _with_probes(tree: ast.Module, file: int) -> ast.Module:
    for node in [node for node in ast.walk(tree) if not isinstance(node, ast.expr)]:
        for name in ("body", "orelse", "finalbody"):
            if block := getattr(node, name, None):
                setattr(node, name, [one for statement in block for one in _probed(statement, file)])
    return tree


def _probed(statement: ast.stmt, file: int) -> list[ast.stmt]:
    """Return a statement with a probe before it, and one in each branch that has no statement."""
    if not is_executable(statement) or getattr(statement, "is_probe", False):
        return [statement]
    first, at = probe_at(file, statement.lineno), _position(statement)
    numbers = iter(range(first + 1, first + 2**_BRANCH_BITS))

    def call(number: int) -> ast.expr:
        return ast.Call(ast.Name(PROBE, ast.Load(), **at), [ast.Constant(number, **at)], [], **at)

    def step(number: int) -> ast.stmt:
        made = ast.Expr(call(number), **at)
        vars(made)["is_probe"] = True
        return made

    def branch(value: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.Or(), [call(next(numbers, first)), value], **at)

    if isinstance(statement, ast.If | ast.For | ast.While) and not statement.orelse:
        statement.orelse = [step(next(numbers))]
    for node in list(own_parts(statement)):
        if isinstance(node, ast.IfExp):
            node.body, node.orelse = branch(node.body), branch(node.orelse)
        elif isinstance(node, ast.BoolOp):
            node.values[1:] = map(branch, node.values[1:])
    return [step(first), statement]


def _position(node: ast.stmt) -> dict[str, Any]:
    return {"lineno": node.lineno, "end_lineno": node.lineno, "col_offset": 0, "end_col_offset": 0}
