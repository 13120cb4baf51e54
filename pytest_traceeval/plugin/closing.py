"""The controller's work after the last case."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from ..errors import TraceevalError
from ..findings import Finding
from ..gate import pending
from ..gate.approval import Sitting
from ..gate.branch import deleted_suites
from ..gate.conclusion import Conclusion, conclude
from ..gate.gate import Gate
from ..gate.opening import open_gate
from ..gate.orphans import passed_over, without_a_suite
from ..gate.result import Result
from ..report.session import Row, Session
from ..report.terminal import finding_lines
from ..runs.base import is_git
from ..values.limits import DEEPEST, make_room
from ..values.text import printable
from . import flags
from .fixture_sitting import sitting_of_tests
from .survey import Reports, Survey

_REPORTS = {"traceeval_json": "json_report", "traceeval_markdown": "markdown", "traceeval_html": "html"}
_WORKER_DIED = Finding(
    "subject-crash",
    "The pytest worker that ran this case died.",
    remedy="Run it without -n, and without --traceeval-in-process, to see why.",
)


def close_session(
    config: pytest.Config, survey: Survey, gates: Sequence[Gate] | None, reports: Reports, finished: bool
) -> tuple[Session, list[str]]:
    """The session, and what went wrong in closing it. `gates` is None where only workers collected."""
    errors: list[str] = []
    if gates is None:
        # Results are decoded before this process has read any suite's limits.
        make_room(DEEPEST)
    rows = _rows(survey, reports.results)
    if rows and not survey.whole:
        errors.append(
            "No worker lived to say which suites it ran, so nothing was checked of them or written."
        )
    by_suite = defaultdict(list)
    for row in rows:
        by_suite[row.result.suite].append(row.result)
    sittings = [
        (gate, _sitting(gate.suite.name, survey, reports, by_suite[gate.suite.name]))
        for gate in (_reopen(config, survey, errors) if gates is None else gates)
    ]
    if (survey.checking is not None or reports.checks) and not survey.refusal:
        try:
            gate, sitting, checks = sitting_of_tests(
                flags.project(config), flags.options(config), survey, reports
            )
            sittings.append((gate, sitting))
            rows += checks
        except TraceevalError as error:
            errors.append(printable(str(error)))
    if not finished:
        sittings = [(gate, replace(one, incomplete="the session was interrupted")) for gate, one in sittings]
    rows.sort(key=lambda row: (row.result.suite, row.result.key, row.nodeid))
    opened = [gate for gate, _ in sittings]
    conclusions = {name: Conclusion(name) for name in by_suite}
    for gate, sitting in sittings:
        conclusions[gate.suite.name] = conclude(gate, sitting, whole=survey.whole.get(gate.suite.shown, True))
    if finished:
        conclusions |= _deleted(config, survey, conclusions)
    places = {gate.suite.name: gate.suite.shown for gate in opened}
    for name, conclusion in conclusions.items():
        if conclusion.fails:
            _tell_junit(config, places.get(name, name), conclusion)
    if sittings:
        errors += _keep_pending(config, sittings, conclusions)
    suites = [conclusions[name] for name in sorted(conclusions)]
    shard = config.getoption("traceeval_shard")
    session = Session(
        suites,
        rows,
        not finished or bool(errors),
        {gate.suite.name: gate for gate in opened},
        shard and (*shard, survey.sharded),
    )
    for flag, module in _REPORTS.items():
        if path := flags.path(config, flag):
            errors += _write(path, import_module(f"..report.{module}", __package__).render(session))
    if os.environ.get("GITHUB_ACTIONS") and (summary := os.environ.get("GITHUB_STEP_SUMMARY")) and suites:
        from ..report.github import job_summary

        errors += _write(Path(summary), job_summary(session), "a")
    return session, errors


def _rows(survey: Survey, reported: Mapping[str, Sequence[str | None]]) -> list[Row]:
    rows = []
    for nodeid, texts in reported.items():
        results = [Result.decode(text) for text in texts if text]
        if None in texts:
            for suite, keys in survey.selected.items():
                results += [Result(suite, keys[nodeid], "failed", (_WORKER_DIED,))] if nodeid in keys else []
        if results:
            # Where a plugin ran an item more than once, a pass does not undo a failure.
            rows.append(Row(next((one for one in results if one.outcome == "failed"), results[0]), nodeid))
    return rows


def _sitting(name: str, survey: Survey, reports: Reports, results: Sequence[Result]) -> Sitting:
    faults = Result.decode(survey.faults[name]).findings if name in survey.faults else ()
    for nodeid, key in survey.selected.get(name, {}).items():
        if len(texts := reports.results.get(nodeid, ())) != 1 or None in texts:
            return Sitting(results, f"there is not exactly one result for {key}", faults)
    return Sitting(results, "", faults)


def _reopen(config: pytest.Config, survey: Survey, errors: list[str]) -> Iterator[Gate]:
    project, options = flags.project(config), flags.options(config)
    for shown in survey.whole:
        try:
            yield open_gate(shown, project, options)
        except TraceevalError as error:
            errors.append(printable(str(error)))


def _deleted(
    config: pytest.Config, survey: Survey, present: Mapping[str, Conclusion]
) -> dict[str, Conclusion]:
    """A suite that has been deleted whole is not collected, so only its store or the base can tell of it."""
    project, against = flags.project(config), config.getoption("traceeval_against")
    found = dict(without_a_suite(project, survey.asked, present))
    if is_git(against) and survey.from_testpaths:
        found |= passed_over(project, survey.asked[:-1])
    try:
        found |= deleted_suites(project, against, present) if is_git(against) else ()
    except TraceevalError as error:
        found[against] = Finding("invalid-snapshot", str(error))
    return {name: Conclusion(name, [finding]) for name, finding in found.items()}


def _keep_pending(
    config: pytest.Config, sittings: Sequence[tuple[Gate, Sitting]], conclusions: Mapping[str, Conclusion]
) -> list[str]:
    """For `traceeval review`: in pytest's cache, and wherever else it is asked for."""
    suites = [pending.record(gate, sitting, conclusions[gate.suite.name]) for gate, sitting in sittings]
    shard = sittings[0][0].options.shard
    if (cache := getattr(config, "cache", None)) is not None:
        # The cache is a convenience, and a read-only checkout is no reason to fail.
        with suppress(OSError):
            pending.write(cache.mkdir(pending.CACHED), suites, shard)
    try:
        if folder := flags.path(config, "traceeval_pending"):
            pending.write(folder, suites, shard)
    except OSError as error:
        return [printable(f"--traceeval-pending: {error.filename} cannot be written: {error.strerror}.")]
    return []


def _tell_junit(config: pytest.Config, place: str, conclusion: Conclusion) -> None:
    """A suite's own findings belong to no item, and a CI system that reads only JUnit must see them."""
    failing = [finding for finding in conclusion.findings if finding.fails]
    lines = [line for finding in failing for line in finding_lines(finding, conclusion.name, 2)]
    lines += [printable(write.message) for write in conclusion.writes if write.refused]
    properties: list[tuple[str, object]] = [("finding", finding.name) for finding in failing]
    nodeid, location = f"{place}::suite", (place, 0, conclusion.name)
    for plugin in config.pluginmanager.get_plugins():
        if type(plugin).__name__ == "LogXML":
            failed = pytest.TestReport(nodeid, location, {}, "failed", "\n".join(lines), "call")
            ended = pytest.TestReport(
                nodeid, location, {}, "passed", None, "teardown", user_properties=properties
            )
            for report in (failed, ended):
                plugin.pytest_runtest_logreport(report)


def _write(path: Path, text: str, mode: str = "w") -> list[str]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, mode, encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
    except OSError as error:
        return [printable(f"The report {path} cannot be written: {error.strerror}.")]
    return []
