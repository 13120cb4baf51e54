"""Finds the changed lines of Python that are executable, and reports those that never ran."""

import ast
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ...values.text.one_line import command_line, count

_SHOWN = 10


class Stretch(NamedTuple):
    """Neighbouring lines of one file. The fields are the keys in the JSON reports."""

    file: str
    start: int
    lines: int

    @property
    def place(self) -> str:
        """Its file and lines, as `subject.py:3` or `subject.py:3-5`."""
        return f"{self.file}:{self.start}" + f"-{self.start + self.lines - 1}" * (self.lines > 1)


def is_executable(node: ast.AST) -> bool:
    """Whether a node is a statement, other than a docstring or a `__future__` import."""
    if isinstance(node, ast.ImportFrom):
        return node.module != "__future__"
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return isinstance(node, ast.stmt) and not is_text


def own_parts(statement: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes of a statement, less the statements inside it."""
    waiting = [statement]
    while waiting:
        yield (node := waiting.pop())
        waiting += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt)]


def own_lines(statement: ast.stmt) -> set[int]:
    """Return the lines of a statement, less those of the statements inside it."""
    parts = [node for node in own_parts(statement) if isinstance(node, ast.expr | ast.arg | ast.alias)]
    spans = [range(node.lineno, (node.end_lineno or node.lineno) + 1) for node in parts]
    return {statement.lineno, *(line for span in spans for line in span)}


def changed_statements(
    tree: ast.AST, source: Sequence[bytes], changed: Container[int]
) -> Iterator[tuple[ast.stmt, list[int]]]:
    """Yield each changed statement with its changed lines, less blank lines and comments."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and is_executable(node):
            lines = [line for line in own_lines(node) if line in changed]
            if lines := [line for line in lines if source[line - 1].strip()[:1] not in (b"", b"#")]:
                yield node, lines


def stretches(lines: Iterable[tuple[str, int]]) -> list[Stretch]:
    """Join neighbouring lines into stretches. Each line is a file and a number."""
    found: list[Stretch] = []
    for file, line in sorted(lines):
        if found and (last := found[-1]).file == file and last.start + last.lines == line:
            found[-1] = last._replace(lines=last.lines + 1)
        else:
            found.append(Stretch(file, line, 1))
    return found


def unreached(marks: Iterable[Sequence[Any]]) -> list[Stretch]:
    """Return the lines that were never run. A mark is a file, a line, and whether it had been run by then."""
    never, run = set[tuple[str, int]](), set[tuple[str, int]]()
    for file, line, was_run in marks:
        (run if was_run else never).add((file, line))
    return stretches(never - run)


def explore_command(suite: str, against: str) -> str:
    """Return the command that looks for an input on which two versions differ."""
    return command_line(["traceeval", "explore", suite, "--against-subject", against])


def unreached_note(found: Sequence[Stretch], command: str, verbose: bool) -> str:
    """Name the changed lines that no case ran, and the `explore` command for them, if there is one."""
    places = [stretch.place for stretch in found]
    if not verbose and len(places) > _SHOWN:
        places[_SHOWN:] = [f"and {len(places) - _SHOWN:,} more (-v shows all)"]
    lines = count(sum(stretch.lines for stretch in found), "changed line")
    return f"No case ran {lines}: {', '.join(places)}" + (command and f". To look for an input: {command}")
