"""Feeding each output back as the input must reach a fixed point."""

from collections.abc import Iterable, Iterator

from ..findings import Finding
from ..subjects.answer import Answer
from ..values.canonical import canonical
from ..values.text.one_line import count
from .answers import describe
from .determinism import explain_answers

_REMEDY = 'Make the subject leave its own output as it is, or set "settle" to false.'


def check_settle(first: Answer, later: Iterable[Answer]) -> Iterator[Finding]:
    """Report an output that keeps changing when it is fed back.

    `later` gives the answer to each output in turn, and is read only as far as needed.
    """
    seen = {canonical(first.output): 1}
    before = last = first
    for number, answer in enumerate(later, 2):
        if answer.status != "output":
            yield Finding(
                "unsettled",
                f"Given its own output {number - 1}, the subject {describe(answer)}",
                remedy=_REMEDY,
            )
            return
        before, last = last, answer
        earlier = seen.setdefault(canonical(answer.output), number)
        if earlier == number - 1:
            return
        if earlier != number:
            how = f"oscillates with period {number - earlier} from output {earlier} on"
            break
    else:
        how = f"reaches no fixed point within {count(len(seen) - 1, 'call')}"
    change = explain_answers(before, last)
    message = f"Fed back as the input, the output {how}. The last two differ {change.extent}:"
    yield Finding("unsettled", message, change.details, _REMEDY, change.paths)
