"""Reducing a case that fails to a small one with the same finding."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..errors import TraceevalError, suggest
from ..findings import LEAK
from ..gate.gate import Gate
from ..suites.case import Case
from ..values.canonical import Json
from .hunt import Hunt
from .isolation import isolated
from .places import places, replaced
from .probe import Probe, name_of
from .reductions import removals
from .sources import reductions_of
from .specimen import Specimen

_TERM_DEPTH = 2


def find_case(gate: Gate, key: str) -> Case:
    cases = gate.catalog.by_key
    case = cases.get(key) or cases.get(key.removeprefix(f"{gate.suite.name}/"))
    if case is None:
        hint = suggest(key, cases)
        hint = hint if len(hint) < 300 else f"Keys look like {next(iter(cases))!r}."
        raise TraceevalError(f"--from: {gate.suite.name} has no case {key!r}. {hint}")
    if case.problem:
        raise TraceevalError(f"--from: {case.problem.message}")
    return case


def reduce_case(hunt: Hunt, case: Case, seconds: float | None) -> None:
    """Raises TraceevalError unless the case has a finding that a smaller input can be judged for."""
    deadline = time.monotonic() + (seconds or math.inf)
    probe = hunt.probe
    whole = Specimen(case.input, case, _terms(probe, case))
    names = list(hunt.names_of(whole))
    if not names:
        raise TraceevalError(f"--from: {_why_not(hunt, case)}")
    with isolated():
        of_input = reductions_of(probe.suite)

    def reductions(specimen: Specimen) -> Iterator[Specimen]:
        yield from _fewer_terms(specimen)
        yield from of_input(specimen)

    try:
        for name in names:
            hunt.reduce(hunt.finds[name], reductions, deadline, _fairness(probe, whole, name))
    finally:
        for name in hunt.finds.keys() - names:
            del hunt.finds[name]


def _terms(probe: Probe, case: Case) -> dict[str, Json]:
    """The fields that can hold of another input too. An expectation, or a variant written out, cannot."""
    terms = {
        key: value for key, value in case.terms.items() if key in ("settle", *probe.suite.kind.case_fields)
    }
    if "variants" in case.terms:
        terms["variants"] = [variant for variant in case.variants if isinstance(variant, str)]
    return terms


def _fewer_terms(specimen: Specimen) -> Iterator[Specimen]:
    for location, part in places(specimen.terms):
        if len(location) <= _TERM_DEPTH:
            for less in removals(part):
                yield replace(specimen, terms=replaced(specimen.terms, location, less))


def _fairness(probe: Probe, whole: Specimen, name: str) -> Callable[[Specimen], bool]:
    """Less of an input can make what its case asks for untrue of any subject.

    So where the other subject meets the terms of the whole case, it must meet those of a smaller one too.
    """
    if probe.other is None or not whole.terms or name == LEAK:
        return lambda _: True
    witness = Probe(probe.other, None)

    def is_met(specimen: Specimen) -> bool:
        verdict = witness.examine(specimen, 1)
        return verdict.usable and name not in verdict.marks

    return is_met if is_met(whole) else lambda _: True


def _why_not(hunt: Hunt, case: Case) -> str:
    probe = hunt.probe
    result = probe.gate.run(replace(case, skip=None, xfail=None))
    names = ", ".join(sorted({finding.name for finding in result.findings if finding.fails}))
    gaps = "".join(f" It is {cause}: {example}" for cause, example in hunt.tally.examples.items())
    if not names:
        return f"{case.key} does not fail, so there is nothing to reduce.{gaps}"
    start = f"{case.key} fails with {names}, and nothing says what a smaller input should give."
    if probe.other is None:
        return f"{start} Name a subject that gets this case right with --against-subject.{gaps}"
    return f"{start} The scope lets it differ from {name_of(probe.other)}, or it does not differ.{gaps}"
