"""Which statements of the package a diff touches, in each of its two versions."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...versions.changes.hunks import Hunk
from ...versions.changes.statements import changed_statements, is_executable, own_parts
from ..recording.session import Version
from ..replay.importing import probe_at
from .patterns import matches_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BRANCHES = 6
_Reach = tuple[frozenset[Hunk], list[object]]


class ChangedCode:
    """The changed statements of one version, by their probes."""

    def __init__(self, version: Version, hunks: Collection[Hunk], *, is_old: bool) -> None:
        self.targets: dict[int, frozenset[Hunk]] = {}
        """The probes in each function that is changed or reads a changed constant, with the hunks of each.

        Hunks are split into lines. A statement that is only near a change has none.
        """
        self.constants: dict[int, Sequence[object]] = {}
        """For each of `targets`, the texts and numbers of its function and of the constants that it reads."""
        self.lines: dict[tuple[str, int], int] = {}
        """The probe of each changed line that does something, by its file and number."""
        self.private: set[str] = set()
        """Each private name in the source."""
        trees: list[tuple[int, ast.Module]] = []
        self._touched: dict[ast.AST, frozenset[Hunk]] = {}
        for number, (module, path) in enumerate(version.package.files.items()):
            with suppress(SyntaxError, ValueError, RecursionError):
                trees.append((number, ast.parse(source := path.read_bytes())))
                name = _name(path, version.top)
                changed = _changed_lines([one for one in hunks if one.file == name], is_old)
                self._read(number, name, trees[-1][1], source.splitlines(), changed)
                self.private.update(part for part in module.split(".") if part.startswith("_"))
        self._values: dict[str, _Reach] = {}
        # Twice, for a constant that is made of one in a later file.
        for statement in [one for _, tree in trees for one in _assignments(tree)] * 2:
            reach = self._reach(statement)
            for node in own_parts(statement):
                if (
                    isinstance(node, ast.Name)
                    and isinstance(node.ctx, ast.Store)
                    and (reach[0] or node.id not in self._values)
                ):
                    self._values[node.id] = reach
        functions = [
            (at, node) for at, tree in trees for node in ast.walk(tree) if isinstance(node, _FUNCTIONS)
        ]
        # A changed line that calls a function may need the input that this function looks for.
        called = {node.name: (frozenset[Hunk](), self._reaches(node)[2]) for _, node in functions}
        self._values = called | self._values
        for number, function in functions:
            self._aim_at(number, function)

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

    def _reach(self, statement: ast.AST) -> _Reach:
        """The hunks that a statement is in or reads a constant of, and the texts and numbers in all that."""
        hunks, constants = self._touched.get(statement, frozenset()), list[object]()
        for node in own_parts(statement):
            if isinstance(node, ast.Constant) and type(node.value) in (str, bytes, int, float):
                constants += (isinstance(node.value, str) and matches_of(node.value)) or [node.value]
            elif read := self._values.get(getattr(node, "id", "") or getattr(node, "attr", "")):
                hunks |= read[0]
                constants += read[1][:300]
        return hunks, list(dict.fromkeys(constants))

    def _reaches(self, function: ast.AST) -> tuple[list[ast.stmt], list[_Reach], list[object]]:
        """A function's statements, the reach of each, and all their constants."""
        statements = [
            node for node in ast.walk(function) if isinstance(node, ast.stmt) and is_executable(node)
        ]
        reaches = list(map(self._reach, statements))
        return statements, reaches, list(dict.fromkeys(one for _, own in reaches for one in own))

    def _aim_at(self, number: int, function: ast.AST) -> None:
        statements, reaches, constants = self._reaches(function)
        for place in range(1, len(statements)) if any(hunks for hunks, _ in reaches) else ():
            hunks, own = reaches[place]
            # The line `def` runs on import, but a change to it shows when the body runs.
            hunks |= reaches[0][0] if place == 1 else frozenset()
            # Half are those of the statement itself, or of the condition that leads to it.
            own = own or reaches[place - 1][1]
            known = own * (len(constants[:500]) // (len(own) + 1) + 1) + constants[:500]
            for probe in range(first := probe_at(number, statements[place].lineno), first + _BRANCHES):
                self.targets[probe], self.constants[probe] = hunks, known


def renamed(old: ChangedCode, new: ChangedCode) -> re.Pattern[str]:
    """Return a pattern for the private names that only one of the versions has."""
    names = "|".join(sorted(old.private ^ new.private)) or "(?!)"
    return re.compile(rf"\b(?:_[A-Za-z]\w*?(?=__))?(?:{names})\b")


def _name(path: Path, top: Path) -> str:
    return path.relative_to(top).as_posix()


def _changed_lines(hunks: Sequence[Hunk], is_old: bool) -> dict[int, Hunk]:
    """The hunk of each changed line of one file. A renamed file is new as a whole, and has others too."""
    lines: dict[int, Hunk] = {}
    for hunk in sorted(hunks, key=lambda one: one.order):
        before, own = (hunk.old_index, hunk.removed) if is_old else (hunk.index, hunk.added)
        for at, text in enumerate(own, before):
            # To name a new file would say too little.
            part = Hunk(hunk.file, at, (text,) * is_old, (text,) * (not is_old), old_index=at)
            lines[at + 1] = part if hunk.whole else hunk
    return lines


def _assignments(holder: ast.AST) -> Iterator[ast.stmt]:
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            yield node
        elif not isinstance(node, (*_FUNCTIONS, ast.expr)):
            yield from _assignments(node)
