"""Checking that a suite gives the same answers when its cases run in reverse order."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..findings import Finding
from ..subjects.answer import Answer
from ..values.text.one_line import command_line, count, printable
from .determinism import agree, explain_answers


class Pollution(NamedTuple):
    """What bisection found for one case whose answer depends on the order."""

    victim: str
    polluter: str | None = None
    """The earlier case that changes the victim's answer. None if new processes show no such case."""
    suffices: bool = False
    """Whether running only these two cases shows the change."""


def check_order(
    forwards: Mapping[str, Answer], backwards: Mapping[str, Answer], found: Sequence[Pollution], nodeid: str
) -> Iterator[Finding]:
    """Report the cases whose answers depend on the order of the calls. `nodeid` is that of this check."""
    moved = [key for key, answer in forwards.items() if not agree(answer, backwards[key])]
    if not moved:
        return
    details = tuple(
        f"{key}   {'; '.join(explain_answers(forwards[key], backwards[key]).details[:2])}" for key in moved
    )
    message = (
        f"Run forwards and then backwards, the suite gives other answers in {count(len(moved), 'case')}:"
    )
    lines = [_in_words(one, nodeid) for one in found]
    lines.append("Look for state that one call leaves for the next, such as a cache with too coarse a key.")
    yield Finding("order-dependence", message, details, "\n".join(lines))


def _in_words(found: Pollution, nodeid: str) -> str:
    victim, polluter = printable(found.victim), printable(found.polluter or "")
    if found.polluter is None:
        return f"{victim} does not follow the cases before it: the cause outlives the process, or is chance."
    if not found.suffices:
        return f"{victim} is changed by {polluter}, but only together with other cases before that."
    command = command_line(["pytest", nodeid, *(f"--traceeval-order-of={key}" for key in (polluter, victim))])
    return f"{polluter} pollutes {victim}. To see it with those two alone: {command}"
