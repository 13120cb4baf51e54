"""Repeated calls against each other."""

from collections.abc import Iterator, Sequence

from ..findings import Finding
from ..subjects.answer import Answer
from ..values.canonical import same
from ..values.diff import diff
from ..values.explain import Explanation, explain
from .answers import describe

ONE_CALL = "determinism not checked: repeat is 1"
ONE_PROCESS = "hash order not checked: all calls were made in one process"
MUTATION = Finding(
    "input-mutation", "The subject changes its input. Each call was given its own copy.", fails=False
)


def agree(left: Answer, right: Answer) -> bool:
    # An error's message may hold an address or a time, so it counts only where it is stored as the output.
    return left is right or (
        (left.status, left.classes) == (right.status, right.classes) and same(left.output, right.output)
    )


def contrast(left: Answer, right: Answer) -> Explanation:
    if left.status == right.status and (left.status == "output" or not same(left.output, right.output)):
        return explain(diff(left.output, right.output))
    return Explanation("altogether", (f"one {describe(left)}", f"the other {describe(right)}"), ())


def check_determinism(processes: Sequence[Sequence[Answer]], settings: str) -> Iterator[Finding]:
    first = processes[0][0]
    again = next(
        ((calls[0], later) for calls in processes for later in calls[1:] if not agree(calls[0], later)), None
    )
    across = next(((first, calls[0]) for calls in processes[1:] if not agree(first, calls[0])), None)
    if not (pair := again or across):
        return
    if again and across:
        how = "both between calls in one process and between processes"
        cause = "Look for the clock or random numbers"
    elif again:
        how = "between calls in one process"
        cause = "Look for state that outlives a call, such as a counter or a cache"
    else:
        how = "between processes"
        cause = "Look for hash order (the order of a set), the process id or the clock"
    told = contrast(*pair)
    message = f"The same input gave answers that vary {how}. Two of them differ {told.extent}:"
    remedy = f"{cause}. A field that may vary belongs in `scrub` or `ignore` in {settings}."
    yield Finding("nondeterminism", message, told.details, remedy, told.paths)
