"""The order check: whether an earlier case changes a later one's answer, and which one, by bisection."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from ....checks.determinism import agree
from ....checks.order import Pollution, check_order
from ....findings import Finding, Rejected
from ....subjects.answer import Answer
from ....subjects.opening import open_subject
from ....subjects.spec import Launch
from ....values.text.one_line import printable
from ...cleaning import clean_answer
from ...results import Result
from ...state import OpenSuite
from ..requests import request_of

Pass = Callable[[Sequence[str]], Mapping[str, Answer]]
"""Calls the cases with these keys in order, in a new process."""

_PASSES = 20
_UNKNOWN_KEY = Finding(
    "invalid-case",
    "A key given to --traceeval-order-of is no case that this suite runs.",
    remedy="Correct the key.",
)


def run_order_check(opened: OpenSuite, launch: Launch, key: str) -> Result:
    """Run the suite forwards and then backwards, each time in a new process, and compare the answers."""
    suite = opened.suite
    cases = {case.key: case for case in opened.cases if not case.problem and not case.skip}
    if asked := opened.options.order_of:
        cases = {name: case for name, case in cases.items() if printable(name) in asked}
        if len(cases) < len(set(asked)):
            return Result(suite.name, key, "failed", (_UNKNOWN_KEY,))

    def one_pass(keys: Sequence[str]) -> dict[str, Answer]:
        with closing(open_subject(launch, session=opened.options.session)) as subject:
            return {one: clean_answer(suite, subject.call(request_of(cases[one]), 1).first) for one in keys}

    try:
        passes = one_pass(list(cases)), one_pass(list(reversed(cases)))
        findings = tuple(check_order(*passes, find_polluters(*passes, one_pass), f"{suite.shown}::{key}"))
    except Rejected as rejected:
        return Result(suite.name, key, "failed", (rejected.finding,))
    return Result(suite.name, key, "failed" if findings else "passed", findings, 2 * len(cases))


def find_polluters(
    forwards: Mapping[str, Answer], backwards: Mapping[str, Answer], run: Pass
) -> list[Pollution]:
    """Find what changes each case whose answers differ between the two passes.

    The first such case is always explained, and further ones while the budget of passes lasts.
    """
    found: list[Pollution] = []
    left = _PASSES

    def after(earlier: Sequence[str], victim: str) -> Answer:
        nonlocal left
        left -= 1
        return run([*earlier, victim])[victim]

    for victim in (key for key, answer in forwards.items() if not agree(answer, backwards[key])):
        if found and left < len(forwards).bit_length() + 4:
            break
        found.append(_explain(victim, forwards, backwards, after))
    return found


def _explain(
    victim: str,
    forwards: Mapping[str, Answer],
    backwards: Mapping[str, Answer],
    after: Callable[[Sequence[str], str], Answer],
) -> Pollution:
    alone = after([], victim)
    if not agree(alone, after([], victim)):
        return Pollution(victim)
    order = list(backwards if agree(alone, forwards[victim]) else forwards)
    # The victim answers as it does alone after the first `good` cases, but not after the first `bad`.
    good, bad = 0, order.index(victim)
    if not bad:
        return Pollution(victim)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if agree(alone, after(order[:middle], victim)) else (good, middle)
    polluter = order[bad - 1]
    if not agree(alone, after([polluter], victim)):
        return Pollution(victim, polluter, suffices=True)
    # State that a pass left in a file affects all later passes, and then the bisection proves nothing.
    return Pollution(victim, None if agree(alone, after(order[:bad], victim)) else polluter)
