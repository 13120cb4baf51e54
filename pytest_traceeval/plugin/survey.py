"""What the controller learns: from collection, which under xdist only workers do, and from reports."""

import json
from collections import defaultdict
from dataclasses import dataclass, field

import pytest


@dataclass
class Survey:
    whole: dict[str, bool] = field(default_factory=dict)
    """Each suite of the session by the path of its settings, and whether its whole folder was asked for."""
    selected: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each suite's name, the key of each selected item by its node id."""
    refusal: str = ""
    """Why nothing may run."""
    recovered: list[str] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    """For each suite's name, a result that holds what its subject did wrong between cases."""
    sharded: str = ""
    """A hash of the items that the shards have among them."""
    asked: list[str] = field(default_factory=list)
    """The files and folders that were asked for as a whole."""
    from_testpaths: bool = False
    """Whether `testpaths` chose them. Then "." is the last, since the whole project was meant."""
    read_in_full: list[str] = field(default_factory=list)
    """For the fixture's suite, as are the rest: the test files of which every test was collected."""
    collected: list[str] = field(default_factory=list)
    checking: list[str] | None = None
    """The selected tests that take the fixture. None where its suite has no part in the session."""

    def usage_error(self) -> pytest.UsageError:
        from ..values.text import printable

        # pytest prints no summary after a usage error.
        return pytest.UsageError(printable(" ".join([*self.recovered, self.refusal])))

    def merge(self, text: str) -> None:
        """Take in a worker's. They all collect the same, but each has its own subjects."""
        other = Survey(**json.loads(text))
        other.recovered = sorted({*self.recovered, *other.recovered})
        other.faults |= self.faults
        other.checking = other.checking if other.checking is not None else self.checking
        vars(self).update(vars(other))


class Reports:
    def __init__(self) -> None:
        self.results: dict[str, list[str | None]] = defaultdict(list)
        """For each node id, a case's result each time that it ran, or None where its worker died."""
        self.checks: dict[str, list[str]] = defaultdict(list)
        self.outcomes: dict[str, str] = {}
        """Of the ordinary tests: "passed" only if each phase did."""

    def add(self, report: pytest.TestReport) -> None:
        if (result := report.__dict__.pop("traceeval", None)) is not None:
            self.results[report.nodeid].append(result)
        elif report.failed and report.when not in ("setup", "call", "teardown"):
            # xdist's report for the item that a worker died in.
            self.results[report.nodeid].append(None)
        elif (report.when == "call" or not report.passed) and self.outcomes.get(
            report.nodeid, "passed"
        ) == "passed":
            self.outcomes[report.nodeid] = "xfailed" if hasattr(report, "wasxfail") else report.outcome
        if (checks := report.__dict__.pop("traceeval_checks", None)) is not None:
            self.checks[report.nodeid].append(checks)
