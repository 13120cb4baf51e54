"""Reducing a case that fails to a small one with the same finding."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from ...errors import TraceevalError, suggest
from ...findings import LEAK
from ...gate.judge.runner import Runner
from ...suites.case import Case
from ...values.canonical import Json
from ..inputs.candidate import Candidate
from ..inputs.isolation import isolated
from ..inputs.origins import reductions_of
from ..inputs.places import places, replaced
from ..search.examiner import Examiner
from ..search.state import SearchState
from .reductions import removals

_FIELD_DEPTH = 2


def find_case(runner: Runner, key: str) -> Case:
    """Return the case that `--from` names. Raises TraceevalError if there is none, or it is broken."""
    cases = runner.opened.cases.by_key
    case = cases.get(key) or cases.get(key.removeprefix(f"{runner.opened.suite.name}/"))
    if case is None:
        hint = suggest(key, cases)
        hint = hint if len(hint) < 300 else f"Keys look like {next(iter(cases))!r}."
        raise TraceevalError(f"--from: {runner.opened.suite.name} has no case {key!r}. {hint}")
    if case.problem:
        raise TraceevalError(f"--from: {case.problem.message}")
    return case


def reduce_case(state: SearchState, case: Case, seconds: float | None) -> None:
    """Shrink a failing case, leaving a find in the state for each of its findings.

    Raises TraceevalError unless the case has a finding that a smaller input can be judged for.
    """
    deadline = time.monotonic() + (seconds or math.inf)
    examiner = state.examiner
    whole = Candidate(case.input, case, _fields(examiner, case))
    finds = list(state.finds_of(whole))
    if not finds:
        raise TraceevalError(f"--from: {_why_not(state, case)}")
    with isolated():
        of_input = reductions_of(examiner.suite)

    def reductions(candidate: Candidate) -> Iterator[Candidate]:
        yield from _fewer_fields(candidate)
        yield from of_input(candidate)

    try:
        for find in finds:
            state.reduce(find, reductions, deadline, _fairness(examiner, whole, find.name))
    finally:
        state.finds = finds


def _fields(examiner: Examiner, case: Case) -> dict[str, Json]:
    """Return the case's fields that apply to a smaller input too: no expectation or written-out variant."""
    fields = {
        key: value
        for key, value in case.written_fields.items()
        if key in ("settle", *examiner.suite.kind.case_fields)
    }
    if "variants" in case.written_fields:
        fields["variants"] = [variant for variant in case.variants if isinstance(variant, str)]
    return fields


def _fewer_fields(candidate: Candidate) -> Iterator[Candidate]:
    for location, part in places(candidate.fields):
        if len(location) <= _FIELD_DEPTH:
            for less in removals(part):
                yield replace(candidate, fields=replaced(candidate.fields, location, less))


def _fairness(examiner: Examiner, whole: Candidate, name: str) -> Callable[[Candidate], bool]:
    """Return a test of whether a smaller input can still meet the fields of its case.

    Shrinking can make them impossible for any subject. So if the other subject meets them for the whole case,
    it must meet them for a smaller one too.
    """
    if examiner.other is None or not whole.fields or name == LEAK:
        return lambda _: True
    other = Runner(examiner.other.opened)
    other.subject = examiner.other.outputs
    of_other = Examiner(other, None)

    def is_met(candidate: Candidate) -> bool:
        examined = of_other.examine(candidate, 1)
        return examined.usable and name not in examined.marks

    return is_met if is_met(whole) else lambda _: True


def _why_not(state: SearchState, case: Case) -> str:
    examiner = state.examiner
    result = examiner.runner.run(replace(case, skip=None, xfail=None))
    names = ", ".join(sorted({finding.name for finding in result.findings if finding.fails}))
    gaps = "".join(f" It is {cause}: {example}" for cause, example in state.counts.examples.items())
    if not names:
        return f"{case.key} does not fail, so there is nothing to reduce.{gaps}"
    start = f"{case.key} fails with {names}, and nothing says what a smaller input should give."
    if examiner.other is None:
        return f"{start} Name a subject that gets this case right with --against-subject.{gaps}"
    return f"{start} The scope lets it differ from {examiner.other.name}, or it does not differ.{gaps}"
