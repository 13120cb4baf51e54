"""The pytest item of a suite's `[explore]`."""

from dataclasses import replace

from ..errors import TraceevalError
from ..findings import Finding
from ..gate.judge.runner import Runner
from ..gate.results import Result
from .exploration import explore, other_name, other_version
from .report import cautions, command, finding_of, input_lines
from .search.examiner import Examiner
from .search.generate import Budget
from .search.state import SearchState


def run(runner: Runner, key: str) -> Result:
    """Explore the runner's suite as its `[explore]` table says, and return the item's result."""
    suite, settings = runner.opened.suite, runner.opened.suite.explore
    assert settings
    chosen = runner.opened.options.subject not in (None, suite.subject)
    if chosen and (not runner.opened.can_call or runner.opened.options.subject == settings.against_subject):
        return Result(
            suite.name, key, "skipped", reason=f"{runner.opened.options.subject} is not a subject to explore"
        )
    budget = Budget(settings.seed, settings.examples, settings.seconds)
    try:
        with other_version(runner, other_name(runner, settings.against_subject)) as other:
            state = SearchState(Examiner(runner, other))
            explore(state, budget)
    except TraceevalError as error:
        message, *details = str(error).split("\n")
        remedy = (
            "Correct the subjects, or give the suite a `strategy` or a `schema` of inputs that they take."
        )
        return Result(suite.name, key, "failed", (Finding("invalid-case", message, tuple(details), remedy),))
    save = f"To keep it as a case: {command(state.examiner, budget, state.counts.tried)} --save"
    findings = []
    for find in state.finds:
        finding = finding_of(find)
        # A remedy is never cut short, as details are.
        remedy = "\n".join([*input_lines(find), finding.remedy, save])
        findings.append(replace(finding, remedy=remedy))
    unchecked = "; ".join(cautions(state))
    return Result(
        suite.name, key, "failed" if findings else "passed", tuple(findings), state.calls, unchecked
    )
