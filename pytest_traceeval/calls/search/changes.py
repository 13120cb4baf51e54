"""Which statements of the package a diff touches, in each of its two versions."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...versions.changes.hunks import Hunk, syntax_tree
from ...versions.changes.statements import changed_statements, is_executable, own_parts
from ..recording.session import Version
from ..replay.importing import probe_at
from .patterns import matches_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BRANCHES = 6


class _Influences(NamedTuple):
    """What bears on a statement, directly or through the module constants that it reads."""

    hunks: frozenset[Hunk]
    constants: list[object]
    """Texts and numbers. A regular expression stands as a few texts that match it."""


class ChangedCode:
    """The changed statements of one version, by the numbers of their probes."""

    def __init__(self, version: Version, hunks: Collection[Hunk], *, is_old: bool) -> None:
        self.targets: dict[int, frozenset[Hunk]] = {}
        """The probes to aim at: those of each function that is changed or reads a changed constant.

        Each has the changed lines that bear on its statement. A statement that is only near a change has
        none.
        """
        self.constants: dict[int, Sequence[object]] = {}
        """For each target, the texts and numbers in its function and in the constants that it reads."""
        self.lines: dict[tuple[str, int], int] = {}
        """The probe of each changed line that does something, by its file and number."""
        self.private: set[str] = set()
        """Each private name in the source."""
        trees: list[tuple[int, ast.Module]] = []
        self._touched: dict[ast.AST, frozenset[Hunk]] = {}
        for number, (module, path) in enumerate(version.package.files.items()):
            if tree := syntax_tree(source := path.read_bytes()):
                trees.append((number, tree))
                name = path.relative_to(version.top).as_posix()
                changed = _changed_lines([one for one in hunks if one.file == name], is_old)
                self._read(number, name, tree, source.splitlines(), changed)
                self.private.update(part for part in module.split(".") if part.startswith("_"))
        self._values: dict[str, _Influences] = {}
        # Twice, for a constant that is made of one in a later file.
        for statement in [one for _, tree in trees for one in _assignments(tree)] * 2:
            influences = self._influences_on(statement)
            for node in own_parts(statement):
                if (
                    isinstance(node, ast.Name)
                    and isinstance(node.ctx, ast.Store)
                    and (influences.hunks or node.id not in self._values)
                ):
                    self._values[node.id] = influences
        functions = [
            (at, node) for at, tree in trees for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)
        ]
        # To reach a changed line that calls a function, an input may need that function's constants.
        called = {node.name: _Influences(frozenset(), self._influences_in(node)[2]) for _, node in functions}
        self._values = called | self._values
        for number, function in functions:
            self._add_targets(number, function)

    def _read(
        self, number: int, name: str, tree: ast.AST, source: Sequence[bytes], changed: Mapping[int, Hunk]
    ) -> None:
        for node in ast.walk(tree):
            word = getattr(node, "id", "") or getattr(node, "attr", "") or getattr(node, "name", "") or ""
            if word.startswith("_") and not word.endswith("__"):
                self.private.add(word)
        for statement, lines in changed_statements(tree, source, changed) if changed else ():
            self._touched[statement] = frozenset(changed[line] for line in lines)
            self.lines |= {(name, line): probe_at(number, statement.lineno) for line in lines}

    def _influences_on(self, statement: ast.AST) -> _Influences:
        hunks, constants = self._touched.get(statement, frozenset()), list[object]()
        for node in own_parts(statement):
            if isinstance(node, ast.Constant) and type(node.value) in (str, bytes, int, float):
                constants += (isinstance(node.value, str) and matches_of(node.value)) or [node.value]
            elif read := self._values.get(getattr(node, "id", "") or getattr(node, "attr", "")):
                hunks |= read.hunks
                constants += read.constants[:300]
        return _Influences(hunks, list(dict.fromkeys(constants)))

    def _influences_in(self, function: ast.AST) -> tuple[list[ast.stmt], list[_Influences], list[object]]:
        """Return a function's statements, the influences on each, and all their constants."""
        statements = [
            node for node in ast.walk(function) if isinstance(node, ast.stmt) and is_executable(node)
        ]
        influences = list(map(self._influences_on, statements))
        return statements, influences, list(dict.fromkeys(one for _, own in influences for one in own))

    def _add_targets(self, number: int, function: ast.AST) -> None:
        statements, influences, constants = self._influences_in(function)
        for place in range(1, len(statements)) if any(hunks for hunks, _ in influences) else ():
            hunks, own = influences[place]
            # The line `def` runs on import, but a change to it shows when the body runs.
            hunks |= influences[0].hunks if place == 1 else frozenset()
            # The statement's own constants, or else those of the statement before it, get half the weight.
            own = own or influences[place - 1].constants
            known = own * (len(constants[:500]) // (len(own) + 1) + 1) + constants[:500]
            for probe in range(first := probe_at(number, statements[place].lineno), first + _BRANCHES):
                self.targets[probe], self.constants[probe] = hunks, known


def renamed(old: ChangedCode, new: ChangedCode) -> re.Pattern[str]:
    """Return a pattern for the private names that only one of the versions has."""
    names = "|".join(sorted(old.private ^ new.private)) or "(?!)"
    return re.compile(rf"\b(?:_[A-Za-z]\w*?(?=__))?(?:{names})\b")


def _changed_lines(hunks: Sequence[Hunk], is_old: bool) -> dict[int, Hunk]:
    """Return the changed lines of one file by their numbers, in the old version or in today's."""
    # A renamed file is new as a whole. Its edited lines come later in the order, and so take precedence.
    lines = [line for hunk in sorted(hunks, key=lambda one: one.order) for line in hunk.lines_to_name]
    if is_old:
        return {line.old_index + 1: line for line in lines if line.removed}
    return {line.index + 1: line for line in lines if line.added}


def _assignments(holder: ast.AST) -> Iterator[ast.stmt]:
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            yield node
        elif not isinstance(node, (*_FUNCTIONS, ast.expr)):
            yield from _assignments(node)
