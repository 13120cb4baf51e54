"""Smaller programs, for a find that is easy to read."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from ...explore.shrink.reductions import smaller_values
from ...values.spans import spans
from ..programs import Program, call_text, dotted
from .stock import TOKEN


@lru_cache(maxsize=20_000)
def size(code: str) -> tuple[int, int, int]:
    """Return what shrinking makes smaller: the lines, then the characters, and then the numbers."""
    return code.count("\n"), len(code), sum(map(int, re.findall(r"\b[0-9]{1,6}\b", code)))


def smaller_programs(program: Program) -> Iterator[str]:
    """Yield smaller forms of a program, the largest cuts first. Some will not run."""
    lines = program.lines
    yield "\n".join(map(ast.unparse, program.body))
    for at, statement in enumerate(program.body[:-1]):
        value = statement.value if isinstance(statement, ast.Assign | ast.Expr) else None
        yield "\n".join([*lines[:at], program.text(value) if value else ""])
    for span in spans(len(lines) - 1):
        yield "\n".join([*lines[: span.start], *lines[:-1][span.stop :], lines[-1]])
    inner = [node for node in list(ast.walk(program.last))[1:] if isinstance(node, ast.Call)]
    yield from (program.ending(program.text(node)) for node in inner)
    yield from _without_a_variable(program)
    for node in program.nodes:
        if isinstance(node, ast.expr):
            yield from (program.replaced((node, text)) for text in _smaller_parts(program, node))
    for node in program.nodes:
        if isinstance(node, ast.Constant):
            yield from (program.replaced((node, repr(value))) for value in _smaller_constants(node.value))


def _without_a_variable(program: Program) -> Iterator[str]:
    for at, statement in enumerate(program.body):
        if isinstance(statement, ast.Assign) and (name := dotted(statement.targets[0])):
            uses = [node for node in program.nodes if isinstance(node, ast.Name) and node.id == name]
            if len(uses) == 2:
                value = Program(program.text(statement.value)).operand
                lines = program.replaced((uses[1], value)).split("\n")
                yield "\n".join(lines[:at] + lines[at + 1 :])


def _smaller_parts(program: Program, node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict):
        members = program.members(node)
        yield from (
            program.rebuilt(node, members[: one.start] + members[one.stop :]) for one in spans(len(members))
        )
    elif isinstance(node, ast.BinOp):
        yield from (f"({program.text(side)})" for side in (node.left, node.right))
    elif isinstance(node, ast.Call):
        given = [*map(program.text, node.args), *map(program.text, node.keywords)]
        for at in range(max(len(node.args) - 1, 0), len(given)):
            yield call_text(program.text(node.func), given[:at] + given[at + 1 :])
        if named := node.keywords[:1]:
            at = len(node.args)
            yield call_text(
                program.text(node.func), [*given[:at], program.text(named[0].value), *given[at + 1 :]]
            )
        inner = [*node.args[:1], *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]
        yield from (program.text(one) for one in inner if isinstance(one, ast.Call))


def _smaller_constants(value: object) -> Iterator[object]:
    if isinstance(value, bytes):
        yield from (value[: span.start] + value[span.stop :] for span in spans(len(value)))
    elif isinstance(value, str):
        # By whole words, so that what is left still reads as the sort of text that it was.
        tokens = TOKEN.findall(value)
        yield from ("".join(tokens[: span.start] + tokens[span.stop :]) for span in spans(len(tokens)))
        for width in (2, 3, 4) if len(tokens) < 40 else ():
            yield from ("".join(tokens[:at] + tokens[at + width :]) for at in range(len(tokens)))
        for at, token in enumerate(tokens):
            for kept in (1, len(token) // 2, len(token) - 1) if len(token) > 12 or token.isdigit() else ():
                yield "".join([*tokens[:at], token[:kept], *tokens[at + 1 :]])
    elif isinstance(value, int | float):
        yield from (*smaller_values(value), *(one for one in (999, 9999) if one < value))
