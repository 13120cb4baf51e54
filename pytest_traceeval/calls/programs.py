"""A call as the text of a program: a statement on each line, and an expression on the last.

A program is kept without its imports, since it spells each name in full.
"""

import ast
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import _GeneratorContextManager
from functools import cached_property, lru_cache

LIBRARY = {"collections", "contextlib", "copy", "datetime", "decimal", "fractions", "functools", "io", "json"}
LIBRARY |= {"ipaddress", "itertools", "math", "operator", "pathlib", "re", "string", "types", "typing"}
LIBRARY |= {"asyncio", "uuid", "zoneinfo"}
"""The modules of the standard library that a program may name."""
MANAGER = _GeneratorContextManager
"""The class of what a `@contextmanager` gives."""
AWAIT = "asyncio.run"
RESULT, RECEIVER = "result", "receiver"
CAUGHT = "with contextlib.suppress(Exception): "
"""The prefix for a line that raises, so that the next line can show what it changed before it raised."""
_VIEWED = re.compile(r"(?<![\w.'\"])(?:result|receiver|argument\d+)\b")
_IMPORTS = re.compile(r"(?:(?:import|from) .*\n+)*")
_IMMUTABLE = (ast.Constant, ast.Attribute, ast.Lambda, ast.UnaryOp, ast.Starred)


class Program:
    """A parsed program, whose parts can be read and replaced as text. Raises SyntaxError."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.lines = code.split("\n")
        self.body = ast.parse(code).body
        if len(self.body) != len(self.lines) or not isinstance(last := self.body[-1], ast.Expr):
            raise SyntaxError("a program has a statement on each line, and an expression on the last")
        self.last = last.value

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """All its syntax nodes. Within a line, each comes before those inside it."""
        return [node for statement in self.body for node in ast.walk(statement)]

    def members(self, node: ast.List | ast.Tuple | ast.Set | ast.Dict) -> list[str]:
        """Return the source of each member of a literal, which for a dict is `key: value`."""
        if not isinstance(node, ast.Dict):
            return list(map(self.text, node.elts))
        pairs = zip(node.keys, node.values, strict=True)
        return [f"{self.text(key)}: {self.text(value)}" for key, value in pairs if key]

    def rebuilt(self, node: ast.AST, members: Sequence[str]) -> str:
        """Return the source of a literal of the same type with these members."""
        inside = ", ".join(members)
        if isinstance(node, ast.Tuple):
            return f"({inside}{',' * (len(members) == 1)})"
        if isinstance(node, ast.List):
            return f"[{inside}]"
        return f"{{{inside}}}" if members or isinstance(node, ast.Dict) else "set()"

    def text(self, node: ast.expr | ast.keyword) -> str:
        """Return the source of a node."""
        return self.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()

    def replaced(self, *changes: tuple[ast.expr, str]) -> str:
        """Return the code with new text for some nodes, which must not overlap."""
        lines = list(self.lines)
        for node, text in sorted(changes, key=lambda change: -change[0].col_offset):
            line = lines[node.lineno - 1].encode()
            head, tail = line[: node.col_offset].decode(), line[node.end_col_offset :].decode()
            lines[node.lineno - 1] = head + text + tail
        return "\n".join(lines)

    def ending(self, *lines: str) -> str:
        """Return the code with these lines in the place of its last."""
        return "\n".join([*self.lines[:-1], *lines])

    @property
    def operand(self) -> str:
        """The last line, in brackets if it needs them before a dot."""
        is_tight = isinstance(self.last, ast.Call | ast.Attribute | ast.Subscript | ast.Name)
        return self.lines[-1] if is_tight else f"({self.lines[-1]})"

    def operands(self) -> dict[str, ast.expr]:
        """Return the receiver and the arguments that the last line might change, by their names in views."""
        found: dict[str, ast.expr] = {}
        given: list[ast.expr] = []
        if isinstance(last := self.last, ast.Call):
            found = {RECEIVER: last.func.value} if isinstance(last.func, ast.Attribute) else {}
            found = {RECEIVER: last.func} if isinstance(last.func, ast.Call) else found
            # A variable's name ends in a number, and a built-in function is no object of the package's.
            found = {RECEIVER: last.func} if getattr(last.func, "id", "")[-1:].isdigit() else found
            given = [*last.args, *(keyword.value for keyword in last.keywords)]
        elif isinstance(last, ast.Attribute | ast.Subscript):
            found = {RECEIVER: last.value}
        elif isinstance(last, ast.BinOp | ast.UnaryOp | ast.Compare):
            given = [node for node in ast.iter_child_nodes(last) if isinstance(node, ast.expr)]
        found |= {f"argument{number}": node for number, node in enumerate(given, 1)}
        return {name: node for name, node in found.items() if not isinstance(node, _IMMUTABLE)}

    def showing(self, view: str, step: str = RESULT) -> str:
        """Return a program that does what this one does, and ends in a view such as `len(result)`.

        For a view of the receiver or of an argument, `step` is what must first be done with the result.
        """
        viewed = _VIEWED.search(view)
        assert viewed
        head, tail = view[: viewed.start()], view[viewed.end() :]
        if viewed[0] == RESULT:
            return self.ending(head + (self.operand if tail[:1] in (".", "[") else self.lines[-1]) + tail)
        node = self.operands()[viewed[0]]
        if isinstance(node, ast.Name):
            return self.ending(step.replace(RESULT, self.lines[-1]), head + node.id + tail)
        name = self.unused_name()
        call = self.replaced((node, name)).rpartition("\n")[2]
        return self.ending(f"{name} = {self.text(node)}", step.replace(RESULT, call), head + name + tail)

    def unused_name(self) -> str:
        """Return a name for a new variable."""
        return next(f"value{number}" for number in range(1, 1000) if f"value{number}" not in self.code)


@lru_cache(maxsize=2048)
def parsed(code: str) -> Program:
    """Return the parsed program, from a cache."""
    return Program(code)


def dotted(node: ast.AST) -> str:
    """Return "a.b.c" for an expression that is a dotted name, and "" for any other."""
    if isinstance(node, ast.Attribute):
        return (base := dotted(node.value)) and f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def callee(node: ast.expr) -> str:
    """Return the name of the function or attribute that an expression ends in, or else its node's type."""
    if isinstance(node, ast.Call) and node.args and dotted(node.func) == AWAIT:
        return callee(node.args[0])
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", "") or getattr(node, "id", "") or type(node).__name__


def call_text(function: str, arguments: Iterable[str]) -> str:
    """Return the source of a call."""
    return f"{function}({', '.join(arguments)})"


def with_imports(code: str, modules: Collection[str]) -> str:
    """Return the program with the imports that it needs. `modules` are the package's importable modules."""
    needed = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Attribute) and ((name := dotted(node.value)) in modules or name in LIBRARY):
            needed.add(name)
    needed -= {name.rpartition(".")[0] for name in needed}
    return "".join(f"import {name}\n" for name in sorted(needed)) + code


def split_imports(code: str) -> tuple[str, str]:
    """Return the lines of imports that a program begins with, if any, and the rest of it."""
    imports = _IMPORTS.match(code)
    assert imports
    return imports[0], code[imports.end() :]
