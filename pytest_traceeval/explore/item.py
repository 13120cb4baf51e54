"""The pytest item of a suite's `[explore]`."""

from dataclasses import replace

from ..errors import TraceevalError
from ..findings import Finding
from ..gate.gate import Gate
from ..gate.result import Result
from .exploring import explore, other_gate, other_name
from .hunt import Hunt
from .probe import Probe
from .search import Budget
from .telling import cautions, command, finding_of, input_lines


def run(gate: Gate, key: str) -> Result:
    suite, settings = gate.suite, gate.suite.explore
    assert settings
    chosen = gate.options.subject not in (None, suite.subject)
    if chosen and (not gate.can_call or gate.options.subject == settings.against_subject):
        return Result(
            suite.name, key, "skipped", reason=f"{gate.options.subject} is not a subject to explore"
        )
    budget = Budget(settings.seed, settings.examples, settings.seconds)
    try:
        with other_gate(gate, other_name(gate, settings.against_subject)) as other:
            hunt = Hunt(Probe(gate, other))
            explore(hunt, budget)
    except TraceevalError as error:
        message, *details = str(error).split("\n")
        remedy = (
            "Correct the subjects, or give the suite a `strategy` or a `schema` of inputs that they take."
        )
        return Result(suite.name, key, "failed", (Finding("invalid-case", message, tuple(details), remedy),))
    save = f"To keep it as a case: {command(hunt.probe, budget, hunt.tally.tried)} --save"
    findings = []
    for find in hunt.finds.values():
        finding = finding_of(find)
        # A remedy is never cut short, as details are.
        remedy = "\n".join([*input_lines(find), finding.remedy, save])
        findings.append(replace(finding, remedy=remedy))
    unchecked = "; ".join(cautions(hunt))
    return Result(suite.name, key, "failed" if findings else "passed", tuple(findings), hunt.calls, unchecked)
