"""Checking that repeated calls with one input give the same answer."""

from collections.abc import Callable, Iterator, Sequence

from ..findings import Finding, note
from ..runs.names import TESTS_FILE
from ..subjects.answer import Answer
from ..subjects.surroundings import VARIATIONS
from ..values.canonical import same
from ..values.diff.differences import diff
from ..values.diff.explain import Explanation, explain
from .answers import describe
from .portability import numbering_hint, order_hint

MUTATION = note("input-mutation", "The subject changes its input. Each call was given its own copy.")

HASH_ORDER, STATE, FILES, COUNTER, CHANCE = "hash order", "state", "files", "counter", "chance"
_CAUSES = {
    HASH_ORDER: "hash order: sort a set before its order reaches the output",
    STATE: "leftover state, such as a counter or a cache: fix the subject, or clear that with `reset`",
    FILES: "leftover state, in a file that calls write in the suite's folder: fix the subject",
    COUNTER: "leftover state that outlives the process, such as a file that counts calls: fix the subject",
    CHANCE: "a clock or random numbers, or on something outside the process that changes: fix the subject",
}
_NOT_REPEATED = "New processes did not repeat it. It may be rare, or need what an earlier call left behind."


def agree(left: Answer, right: Answer) -> bool:
    """Whether two calls gave the same answer."""
    # An error's message may hold an address or a time, so it counts only where it is stored as the output.
    return left is right or (
        (left.status, left.classes) == (right.status, right.classes) and same(left.output, right.output)
    )


def explain_answers(left: Answer, right: Answer) -> Explanation:
    """Explain how two answers differ."""
    if left.status == right.status and (left.status == "output" or not same(left.output, right.output)):
        return explain(diff(left.output, right.output))
    return Explanation("altogether", (f"one {describe(left)}", f"the other {describe(right)}"), ())


def check_determinism(
    processes: Sequence[Sequence[Answer]],
    settings: str,
    find_causes: Callable[[], Sequence[str] | None],
    *,
    cleans: bool,
) -> Iterator[Finding]:
    """Report calls with one input that disagree.

    `find_causes` is called only if they do, and returns None if it did not search. `cleans` says whether
    `scrub` and `ignore` apply to the case.
    """
    first = processes[0][0]
    again = next(
        ((calls[0], later) for calls in processes for later in calls[1:] if not agree(calls[0], later)), None
    )
    across = next(((first, calls[0]) for calls in processes[1:] if not agree(first, calls[0])), None)
    if not (pair := again or across):
        return
    if again and across:
        how = "both between calls in one process and between processes"
        guess = "Look for the clock or random numbers."
    elif again:
        how = "between calls in one process"
        guess = "Look for state that outlives a call, such as a counter or a cache."
    else:
        how = "between processes"
        guess = (
            "Look for hash order, the clock, or what `vary` changes. Run this case alone to have that tried."
        )
    causes = find_causes()
    lines = (
        [guess] if causes is None else [_describe_cause(one, settings) for one in causes] or [_NOT_REPEATED]
    )
    outputs = pair[0].output, pair[1].output
    if not cleans:
        lines.append("A part of a snapshot that may vary needs syrupy's `matcher` or `exclude`.")
    elif hint := order_hint(*outputs, settings) or numbering_hint(*outputs, settings):
        lines.append(hint)
    else:
        lines.append(f"A field that may vary belongs in `scrub` or `ignore` in {settings}.")
    change = explain_answers(*pair)
    message = f"The same input gave answers that vary {how}. Two of them differ {change.extent}:"
    yield Finding("nondeterminism", message, change.details, "\n".join(lines), change.paths)


def _describe_cause(cause: str, settings: str) -> str:
    # Ordinary tests have neither `reset` nor `env`.
    of_tests = settings == TESTS_FILE
    if of_tests and cause == STATE:
        return f"It depends on {_CAUSES[STATE].partition(', or clear')[0]}."
    if cause not in VARIATIONS:
        return f"It depends on {_CAUSES[cause]}."
    variation = VARIATIONS[cause]
    pins = ", ".join(f'{name} = "{value}"' for name, value in variation.pin.items())
    cure = f"set `env = {{ {pins} }}`" if pins and not of_tests else f'leave "{cause}" out of `vary`'
    return f"It depends on {variation.words}: {cure}, or fix the subject."
