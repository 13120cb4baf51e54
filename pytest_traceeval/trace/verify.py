"""Checks an instance against its task's contract."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..findings import Finding, Rejected
from ..values.canonical import Json, equal
from ..values.text.one_line import brief
from .contract import Contract, Instance, Solution
from .observation import Observation
from .prompts import from_bundle
from .value_types import ANNOTATION_TYPES, annotation_faults, same_annotation

_REBUILD = "Fix the generator and build again, or leave this instance out."


def solve(contract: Contract, instance: Instance) -> tuple[Solution | None, Finding | None]:
    """Return the contract's solution of an instance, or the finding that says why there is none."""
    if instance.query_id not in contract.queries:
        message = f"The query id {brief(instance.query_id)} is not one of {', '.join(contract.queries)}."
        return None, Finding("trace-query", message, paths=("$.query_id",))
    try:
        solution = contract.solve(instance)
    except Rejected as refusal:
        # An instance whose answer was not recomputed must not pass, even if the contract only makes a note.
        return None, replace(refusal.finding, fails=True)
    if not isinstance(solution, Solution):
        raise TypeError(
            f"the contract of {contract.task} must return a Solution, not {type(solution).__name__}"
        )
    # A contract may answer with tuples.
    return Solution(*json.loads(json.dumps([solution.answer, solution.annotation], allow_nan=False))), None


def against_contract(seen: Observation) -> Iterator[Finding]:
    """Check an instance against its task's contract, if the task has one."""
    contract, instance = seen.contract, seen.instance
    if contract is None:
        return
    found = [seen.refusal] if seen.refusal else []
    found += _against_solution(contract, instance, seen.solution)
    absent = [path for path in contract.recorded if instance.get(path) is None]
    found += [Finding("trace-record", f"The record has no {path}.") for path in absent]
    if instance.query_id in contract.queries:
        checks = list(contract.checks)
        if contract.prompt_bundle:
            checks.append(partial(from_bundle, bundle_id=contract.prompt_bundle, bundle=seen.bundle))
        for check in checks:
            found += _findings(check, instance)
    # Several checks may report the same missing field.
    for finding in dict.fromkeys(found):
        yield replace(finding, remedy=_REBUILD) if finding.fails and not finding.remedy else finding


def _findings(check: Callable[[Instance], Iterable[Finding]], instance: Instance) -> Iterator[Finding]:
    try:
        for finding in check(instance):
            yield replace(finding, details=tuple(finding.details), paths=tuple(finding.paths))
    except Rejected as refusal:
        yield refusal.finding


def _against_solution(contract: Contract, instance: Instance, solution: Solution | None) -> Iterator[Finding]:
    answer, annotation = instance.row["answer_gt"], instance.row["annotation_gt"]
    for part, sort, wanted in (
        ("answer", answer["type"], contract.answer_type),
        ("annotation", annotation["type"], contract.annotation_type),
    ):
        if sort != wanted:
            message = f"The {part} has type {brief(sort)}; the contract says {wanted}."
            yield Finding(f"trace-{part}", message, paths=(f"$.{part}_gt.type",))
    if solution is None:
        return
    if not equal(answer["value"], solution.answer):
        message = f"The answer is {brief(answer['value'])}, but the scene gives {brief(solution.answer)}."
        yield Finding("trace-answer", message, paths=("$.answer_gt.value",))
    if not _marks_the_same(
        ANNOTATION_TYPES[contract.annotation_type], annotation["value"], solution.annotation
    ):
        details = (
            f"stored      {brief(annotation['value'], 240)}",
            f"recomputed  {brief(solution.annotation, 240)}",
        )
        message = "The annotation is not the one that the scene gives:"
        yield Finding("trace-annotation", message, details, paths=("$.annotation_gt.value",))


def _marks_the_same(layers: tuple[str, ...], stored: Json, recomputed: Json) -> bool:
    if any(any(annotation_faults(layers, value, None, "$")) for value in (stored, recomputed)):
        return equal(stored, recomputed)
    return same_annotation(layers, stored, recomputed)
