"""Finding the earlier case that changes a later one's answer, by bisection."""

from collections.abc import Callable, Mapping, Sequence

from ...checks.determinism import agree
from ...checks.order import Pollution
from ...subjects.answer import Answer

Pass = Callable[[Sequence[str]], Mapping[str, Answer]]
"""Calls the cases with these keys in order, in a new process."""

_PASSES = 20


def find_polluters(
    forwards: Mapping[str, Answer], backwards: Mapping[str, Answer], run: Pass
) -> list[Pollution]:
    """Explain the cases whose answers differ between two passes: the first, and more while 20 passes last."""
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
    # The victim is sound after the first `good` cases, and not after the first `bad`.
    good, bad = 0, order.index(victim)
    if not bad:
        return Pollution(victim)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if agree(alone, after(order[:middle], victim)) else (good, middle)
    polluter = order[bad - 1]
    if not agree(alone, after([polluter], victim)):
        return Pollution(victim, polluter, suffices=True)
    # What an earlier pass left in a file spoils every later one alike, and then the bisection shows nothing.
    return Pollution(victim, None if agree(alone, after(order[:bad], victim)) else polluter)
