"""Whether two versions skip or xfail a test for the same cause."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from ...versions.checkout import Checkout
from ...versions.pins import PINS, plain_name, read_pins
from ...versions.sessions.running import Excuse


class Causes:
    """Compares an excuse in a checkout of the base with one in the working tree."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._conditions = cache(self._find_conditions)

    def are_same(self, then: Excuse | None, now: Excuse | None) -> bool:
        """Whether the base and today skip or xfail a test in the same phase, under the same condition.

        The condition is found by the reason's text, so the reason may be reworded. If no code has that text,
        the two reasons must be equal.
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
                    calls = _calls_with(module, reason, [])
                    found.update(_with_definitions(module, one, partial(self._modules, top)) for one in calls)
        return found

    def _modules(self, top: Path, name: str) -> Iterator[ast.Module]:
        """Yield each of the project's modules that has this name, in any package."""
        for file in self._checkout.names:
            if f"/{file}".endswith((f"/{name}.py", f"/{name}/__init__.py")):
                with suppress(OSError, SyntaxError, ValueError):
                    yield ast.parse((top / file).read_bytes())


def _calls_with(node: ast.AST, reason: str, conditions: list[ast.AST]) -> Iterator[list[ast.AST]]:
    """For each call that is passed `reason`, yield the `if` tests around it and the rest of the call."""
    if isinstance(node, ast.Call):
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        others = [one for one in arguments if not (isinstance(one, ast.Constant) and one.value == reason)]
        if len(others) < len(arguments):
            yield [*conditions, node.func, *others]
    if isinstance(node, ast.If | ast.IfExp):
        conditions = [*conditions, node.test]
    for child in ast.iter_child_nodes(node):
        yield from _calls_with(child, reason, conditions)


def _with_definitions(
    module: ast.Module, parts: list[ast.AST], modules: Callable[[str], Iterator[ast.Module]]
) -> str:
    """Return the code as text, with each statement that defines a name which it uses, through imports too."""
    defining: dict[str, list[ast.AST]] = defaultdict(list)
    imported: dict[str, list[str]] = defaultdict(list)
    used: dict[str, None] = {}
    followed = set()

    def learn(module: ast.Module) -> None:
        for statement in module.body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                defining[statement.name].append(statement)
            else:
                for name in _names(statement, ast.Store):
                    defining[name].append(statement)
        for node in ast.walk(module):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                path = [*(getattr(node, "module", "") or "").split("."), *alias.name.split(".")]
                imported[alias.asname or alias.name.partition(".")[0]] += path

    learn(module)
    for part in parts:
        used |= dict.fromkeys(["*", *_names(part, ast.Load)])
        while waiting := [name for name in used if name in imported]:
            for name in (one for alias in waiting for one in imported.pop(alias) if one not in followed):
                followed.add(name)
                used[name] = None
                for other in modules(name):
                    learn(other)
        parts += (one for name in used for one in defining.pop(name, ()))
    return " ".join(map(ast.dump, parts))


def _names(node: ast.AST, use: type) -> list[str]:
    named = (one for one in ast.walk(node) if isinstance(one, ast.Name | ast.Attribute))
    return [one.id if isinstance(one, ast.Name) else one.attr for one in named if isinstance(one.ctx, use)]
