"""What a session did with the fixture's suite, and which stored checks it proves gone."""

import json
from pathlib import Path

from ..gate.approval import Sitting
from ..gate.fixture_suite import Known, file_of, learn, open_fixture_gate, test_of
from ..gate.gate import Gate
from ..gate.options import Options
from ..gate.result import Result
from ..report.session import Row
from ..suites.suite import Project
from .fixture import plain_id
from .survey import Reports, Survey


def sitting_of_tests(
    project: Project, options: Options, survey: Survey, reports: Reports
) -> tuple[Gate, Sitting, list[Row]]:
    rows, tags = [], {}
    for nodeid, payloads in reports.checks.items():
        for payload in map(json.loads, payloads):
            for result in map(Result.decode, payload["results"]):
                rows.append(Row(result, plain_id(nodeid)))
                tags[result.key] = payload["tags"]
    outcomes = {plain_id(nodeid): outcome for nodeid, outcome in reports.outcomes.items()}
    collected, read_in_full = set(survey.collected), set(survey.read_in_full)

    def is_gone(key: str) -> bool:
        test, file = test_of(key), file_of(key)
        if outcomes.get(test) == "passed":
            return True
        if file in read_in_full:
            return test not in collected
        was_asked_for = any(Path(file).is_relative_to(path) for path in survey.asked)
        return was_asked_for and not (project.rootdir / file).exists()

    gate = open_fixture_gate(project, options, Known())
    learn(gate, tags, is_gone)
    for case in gate.catalog:
        if case.key not in tags and outcomes.get(test_of(case.key)) == "skipped":
            rows.append(Row(gate.skipped(case, "its test was skipped"), test_of(case.key)))
    uneven = [nodeid for nodeid, payloads in reports.checks.items() if len(payloads) > 1]
    uneven += [
        test for test in survey.checking or () if test not in reports.outcomes or test in reports.results
    ]
    incomplete = f"there is not exactly one result for {uneven[0]}" if uneven else ""
    # Where a plugin ran a test more than once, a pass does not undo a failure.
    by_key = {row.result.key: row for row in sorted(rows, key=lambda row: row.result.outcome == "failed")}
    return gate, Sitting([row.result for row in by_key.values()], incomplete), list(by_key.values())
