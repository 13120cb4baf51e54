"""Whether two versions skip or xfail a test for the same cause."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from ...versions.checkout import Checkout
from ...versions.pins import PINS, plain_name, read_pins
from ...versions.sessions import Excuse


class Causes:
    """Compares an excuse in a checkout of the base with one in the working tree."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._conditions = cache(self._find_conditions)

    def are_same(self, then: Excuse | None, now: Excuse | None) -> bool:
        """Whether both came in the same phase, and the code that gives today's reason gave the base's.

        The reason may be reworded. Where no code spells it out, it must be the same.
        """
        checkout = self._checkout
        if then is None or now is None or then[0] != now[0]:
            return False
        # The base ran with today's packages, so it may have skipped for want of one that the branch removed.
        if any(is_gone or name in plain_name(then[1]) for name, is_gone in self._repinned):
            return False
        reason = then[1].replace(str(checkout.top), str(checkout.working_tree))
        old, new = self._conditions(checkout.top, reason), self._conditions(checkout.working_tree, now[1])
        return new <= old if new else reason == now[1]

    @cached_property
    def _repinned(self) -> list[tuple[str, bool]]:
        """Each package whose pin the branch has changed, and whether today's pins lack it altogether."""
        checkout = self._checkout

        def pins(top: Path) -> set[tuple[str, frozenset[str]]]:
            files = filter(Path.is_file, (top / name for name in checkout.changed if PINS.search(name)))
            return {
                (name, frozenset(pin)) for one in files for name, pin in read_pins(one.read_bytes()).items()
            }

        now = pins(checkout.working_tree)
        return [(name, name not in dict(now)) for name, _ in pins(checkout.top) - now]

    def _find_conditions(self, top: Path, reason: str) -> set[str]:
        found: set[str] = set()
        for name in (name for name in self._checkout.names if reason and name.endswith(".py")):
            with suppress(OSError, SyntaxError, ValueError, RecursionError):
                source = (top / name).read_bytes()
                if b"skip" in source or b"xfail" in source:
                    module = ast.parse(source)
                    found.update(_with_definitions(module, one) for one in _calls_with(module, reason, []))
        return found


def _calls_with(node: ast.AST, reason: str, conditions: list[ast.AST]) -> Iterator[list[ast.AST]]:
    """Yield each call that is given the reason, without it, after the tests of the `if`s around it."""
    if isinstance(node, ast.Call):
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        others = [one for one in arguments if not (isinstance(one, ast.Constant) and one.value == reason)]
        if len(others) < len(arguments):
            yield [*conditions, node.func, *others]
    if isinstance(node, ast.If | ast.IfExp):
        conditions = [*conditions, node.test]
    for child in ast.iter_child_nodes(node):
        yield from _calls_with(child, reason, conditions)


def _with_definitions(module: ast.Module, parts: list[ast.AST]) -> str:
    """Return the code as text, with each of the module's statements that define a name which it uses."""
    defining: dict[str, list[ast.AST]] = defaultdict(list)
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            defining[statement.name].append(statement)
        else:
            for name in _names(statement, ast.Store):
                defining[name].append(statement)
    for part in parts:
        parts += (one for name in _names(part, ast.Load) for one in defining.pop(name, ()))
    return " ".join(map(ast.dump, parts))


def _names(node: ast.AST, use: type) -> list[str]:
    return [one.id for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, use)]
