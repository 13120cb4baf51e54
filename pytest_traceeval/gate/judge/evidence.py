"""Runs the kind's `observe`, metrics and checks on one output."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ...findings import Finding, Rejected
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.guard import guarded
from ...suites.suite import Control, Evidence, Metric, Suite
from ...values.arrays import ARRAY, bare
from ...values.canonical import Json, canonical, same
from ...values.convert import to_json
from ...values.reading import MAX_NESTING


def observe(suite: Suite, case: Case, output: Json) -> tuple[Evidence, dict[str, Json]]:
    """Return the evidence of one output, with no baseline yet, and the places that each metric counted."""
    kind = suite.kind
    observed: Any = None
    # A kind reads an array as the lists that a subject in any other language would give.
    plain = bare(output) if (kind.observe or kind.metrics) and ARRAY in canonical(output) else output
    metrics, places = {}, {}
    if kind.observe:
        with guarded("observe"):
            observed = kind.observe(suite, case, plain)
    if kind.metrics:
        with guarded("metrics"):
            for name, measured in kind.metrics(observed if kind.observe else plain).items():
                metric = measured if isinstance(measured, Metric) else Metric(measured)
                if not math.isfinite(metric.value):
                    raise ValueError(f"the metric {name} is {metric.value}")
                metrics[name] = (
                    int(metric.value) if hasattr(metric.value, "__index__") else float(metric.value)
                )
                if metric.places:
                    places[name] = to_json(list(metric.places), MAX_NESTING)
    return Evidence(suite, case, output, observed, metrics), places


def _control(evidence: Evidence, run: str, stored: Stored | None) -> Control | None:
    """Return a stored output as the kind's `Control`. None if it is for another input, or is unreadable."""
    if stored is None or stored.failure or stored.input_hash != evidence.case.input_hash:
        return None
    if same(stored.output, evidence.output):
        return Control(run, stored.output, evidence.observed, evidence.metrics)
    if not evidence.suite.kind.metrics:
        return Control(run, stored.output)
    try:
        seen, _ = observe(evidence.suite, evidence.case, stored.output)
    except Rejected as rejected:
        if rejected.finding.name == "invalid-output":
            return None
        raise
    return Control(run, stored.output, seen.observed, seen.metrics)


def with_runs(
    evidence: Evidence, baseline: tuple[str, Stored | None], frozen: dict[str, Stored | None]
) -> Evidence:
    """Return the evidence with its baseline and the frozen runs beside it."""
    controls = {run: _control(evidence, run, stored) for run, stored in frozen.items()}
    base = controls[baseline[0]] if baseline[0] in controls else _control(evidence, *baseline)
    return replace(evidence, baseline=base, controls=tuple(filter(None, controls.values())))


def findings_of(part: str, check: Callable[..., Iterable[Finding]], *arguments: Any) -> list[Finding]:
    """Run one of a kind's checks and return its findings. An exception in it is a finding too."""
    found: list[Finding] = []
    try:
        with guarded(part):
            for finding in check(*arguments):
                if not isinstance(finding, Finding):
                    raise TypeError(f"it gave {finding!r}, which is not a Finding")
                found.append(finding)
    except Rejected as rejected:
        found.append(rejected.finding)
    return found


def picture_text(evidence: Evidence) -> str:
    """Return the kind's picture of an output for a terminal, or why it could not be drawn."""
    draw = evidence.suite.kind.picture
    try:
        with guarded("picture"):
            picture = draw(evidence) if draw else None
            return picture.text if picture else ""
    except Rejected as rejected:
        return "\n".join([rejected.finding.message, *rejected.finding.details[-1:]])
