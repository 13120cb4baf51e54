"""What a session did with the fixture's suite, and which stored checks it proves gone."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..findings import Finding
from ..gate.approval import Sitting
from ..gate.fixture_suite import Checks, Known, file_of, learn, open_fixture_gate, test_of, unreached
from ..gate.gate import Gate
from ..gate.options import Options
from ..gate.result import Result
from ..gate.shards import in_shard
from ..report.session import Row
from ..runs.names import TESTS_SUITE
from ..suites.suite import Project
from .fixture import plain_id
from .survey import Reports, Survey


def sitting_of_tests(
    project: Project, options: Options, survey: Survey, reports: Reports
) -> tuple[Gate, Sitting, list[Row]]:
    rows, tags, marks = [], {}, {}
    endings = {plain_id(nodeid): outcome for nodeid, outcome in reports.outcomes.items()}
    for nodeid, payloads in reports.checks.items():
        test = plain_id(nodeid)
        for payload in map(json.loads, payloads):
            endings[test], marks[test] = payload["ended"], payload["tags"]
            for result in map(Result.decode, payload["results"]):
                rows.append(Row(result, test))
                tags[result.key] = payload["tags"]
    endings |= {plain_id(nodeid): "crashed" for nodeid, texts in reports.results.items() if None in texts}
    # A test that ends badly before any check must be in the reports too, whatever is stored.
    broken = {t for t in map(plain_id, survey.checking or ()) if endings.get(t) in ("failed", "crashed")}

    fates = _Fates(project.rootdir, survey, endings)
    gate = open_fixture_gate(project, options, Known())
    learn(gate, tags, lambda key: fates.of(test_of(key)) in ("passed", "gone"))
    cases = {case.key: case for case in gate.catalog if case.key not in tags}
    assert isinstance(gate.catalog, Checks)
    cases |= {test: gate.catalog.case(test) for test in broken - set(map(test_of, (*tags, *cases)))}
    faults: list[Finding] = []
    for key, case in sorted(cases.items()):
        test = test_of(key)
        ours = test in endings or not options.shard or in_shard(f"{TESTS_SUITE}/{test}", options.shard)
        if ours and (fate := fates.of(test)):
            result = unreached(gate, replace(case, tags=tuple(marks.get(test, ()))), fate)
            rows.append(Row(result, test))
            # Its test's own report cannot show these, and may well be a skip.
            unseen = (
                f for f in result.findings if f.fails and f.name not in ("case-aborted", "subject-crash")
            )
            faults += (replace(f, message=f"{key}: {f.message}") for f in unseen)

    uneven = [nodeid for nodeid, payloads in reports.checks.items() if len(payloads) > 1]
    uneven += [
        test for test in survey.checking or () if test not in reports.outcomes or test in reports.results
    ]
    incomplete = f"there is not exactly one result for {uneven[0]}" if uneven else ""
    # Where a plugin ran a test more than once, a pass does not undo a failure.
    by_key = {row.result.key: row for row in sorted(rows, key=lambda row: row.result.outcome == "failed")}
    return gate, Sitting([row.result for row in by_key.values()], incomplete, faults), list(by_key.values())


class _Fates:
    def __init__(self, rootdir: Path, survey: Survey, endings: Mapping[str, str]) -> None:
        self._rootdir = rootdir
        self._asked = survey.asked
        self._endings = endings
        self._collected = set(survey.collected)
        self._read_in_full = set(survey.read_in_full)
        self._of_function: dict[str, set[str | None]] = defaultdict(set)
        for test in survey.collected:
            self._of_function[_function_of(test)].add(endings.get(test))

    def of(self, test: str) -> str | None:
        """How a test ended, or "gone" where it is proven not to exist. None if the session cannot say."""
        file = Path(file_of(test))
        if test in self._endings or test in self._collected:
            return self._endings.get(test)
        if file.as_posix() in self._read_in_full:
            # Parameters that come from what is installed may be none at all, which pytest makes one skip.
            siblings = self._of_function.get(_function_of(test), {"passed"})
            if siblings - {"skipped", None}:
                return "gone"
            return None if None in siblings else "skipped"
        if not (self._rootdir / file).exists():
            return "gone" if any(file.is_relative_to(path) for path in self._asked) else None
        return "skipped" if any(one.as_posix() in self._collected for one in (file, *file.parents)) else None


def _function_of(test: str) -> str:
    file, _, name = test.partition("::")
    return f"{file}::{name.partition('[')[0]}"
