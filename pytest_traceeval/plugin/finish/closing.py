"""The controller's work after the last case."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import pytest

from ...errors import TraceevalError
from ...findings import Finding
from ...gate.approve import pending
from ...gate.closing import close_suite
from ...gate.finish.count import count_unchecked
from ...gate.finish.orphans import without_a_suite
from ...gate.options import TodaysSession
from ...gate.results import Result, SuiteOutcome, SuiteResults
from ...gate.state import OpenSuite
from ...report.session import Row, Session
from ...runs.git.base import is_git
from ...runs.git.stamp import Stamp, stamp_of
from ...runs.names import TESTS_SUITE
from ...suites.settings.loading import read_tests_suite
from ...values.limits import DEEPEST, raise_recursion_limit
from ...values.text.one_line import printable
from .. import flags
from ..collect.asked import Asked
from ..collected import Collected
from ..fixture.items import plain_id
from ..reports import Reports
from .facts import with_facts
from .suite_reports import report_errors, report_suite
from .unrun import outside_testpaths, unrun_cases, unrun_checks

if TYPE_CHECKING:
    from ...gate.fixture_suite import FixtureSuite

_WORKER_DIED = Finding(
    "subject-crash",
    "The pytest worker that ran this case died.",
    remedy="Run it without -n, and without --traceeval-in-process, to see why.",
)
_NOTHING_GATED = Finding(
    "suite-not-run",
    "The git gate had nothing to check: no case of a suite ran, and no test that takes the fixture.",
    remedy="Run pytest from the project that has the suites, with paths and flags that select some case.",
)


def close_session(
    config: pytest.Config,
    collected: Collected,
    suites: Sequence[OpenSuite] | None,
    tests_suite: "FixtureSuite | None",
    reports: Reports,
    finished: bool,
    code: Stamp,
) -> tuple[Session, dict[str, OpenSuite], list[str]]:
    """Close each suite. Returns the session, its suites by name, and what went wrong in closing it.

    `suites` is None where only xdist's workers collected. `code` is the stamp that the session began with.
    """
    errors: list[str] = []
    if suites is None:
        # Results are decoded before this process has read any suite's limits.
        raise_recursion_limit(DEEPEST)
    rows = _rows(collected, reports.results)
    if rows and not collected.whole:
        errors.append(
            "No worker lived to say which suites it ran, so nothing was checked of them or written."
        )
    by_suite = defaultdict(list)
    for row in rows:
        by_suite[row.result.suite].append(row.result)
    ran: list[tuple[OpenSuite, SuiteResults]] = [
        (opened, _results_of(opened.suite.name, collected, reports, by_suite[opened.suite.name]))
        for opened in (_reopen(config, collected, errors) if suites is None else suites)
    ]
    unrun = {opened: unrun_cases for opened, _ in ran}
    if (collected.checking is not None or reports.checks) and not collected.refusal:
        from ...gate.fixture_suite import FixtureSuite
        from ..fixture.results import results_of_tests

        try:
            tests_suite = tests_suite or FixtureSuite(
                read_tests_suite(flags.project(config)), flags.options(config)
            )
            known, done, checks = results_of_tests(tests_suite, collected, reports)
            ran.append((known, done))
            unrun[known] = unrun_checks
            rows += checks
        except TraceevalError as error:
            errors.append(printable(str(error)))
    if not finished:
        ran = [(opened, replace(one, incomplete="the session was interrupted")) for opened, one in ran]
    rows.sort(key=lambda row: (row.result.suite, row.result.key, row.nodeid))
    by_name = {opened.suite.name: opened for opened, _ in ran}
    outcomes = {name: SuiteOutcome(name) for name in by_suite}
    started = config.invocation_params
    excuses = {
        name: {key: reports.excuses[nodeid] for nodeid, key in keys.items() if nodeid in reports.excuses}
        for name, keys in collected.selected.items()
    }
    excuses[TESTS_SUITE] = {plain_id(nodeid): excuse for nodeid, excuse in reports.excuses.items()}
    answers, basetemp = config.stash.get(flags.ANSWERS, []), config.getoption("basetemp")
    todays = TodaysSession(tuple(map(str, started.args)), started.dir, excuses, answers, basetemp)
    for opened, done in ran:
        outcomes[opened.suite.name] = close_suite(
            opened,
            done,
            whole=collected.whole.get(opened.suite.shown, True),
            todays=todays if finished else None,
        )
    asked = Asked(config)
    for opened, done in ran:
        outcome = outcomes[opened.suite.name]
        outcome.unchecked = count_unchecked(
            opened, done.results, whole=collected.whole.get(opened.suite.shown, False)
        )
        if finished:
            outcome.findings += unrun[opened](opened, done.results, asked, collected)
    if finished:
        absent = outside_testpaths(flags.project(config), flags.options(config), asked, collected.whole)
        outcomes |= {outcome.name: outcome for outcome in absent}
        outcomes |= _deleted(config, collected, outcomes)
        # One shard of many may be empty, and a branch may retire the last suite.
        acted = any(
            one.fails or one.writes or any(finding.name == "retired" for finding in one.findings)
            for one in outcomes.values()
        )
        against = config.getoption("traceeval_against")
        if is_git(against) and not (rows or acted or collected.sharded):
            outcomes[against] = SuiteOutcome(against, [_NOTHING_GATED])
    if ran:
        errors += _keep_pending(config, ran, outcomes, code)
    shard = config.getoption("traceeval_shard")
    session = Session(
        [outcomes[name] for name in sorted(outcomes)],
        rows,
        not finished or bool(errors),
        shard and (*shard, collected.sharded),
        code=code,
    )
    session = with_facts(session, ran, config.rootpath)
    for name, outcome in outcomes.items():
        if outcome.fails and not collected.refusal:
            report_suite(config, by_name[name].suite.shown if name in by_name else name, outcome)
    if errors and not collected.refusal:
        report_errors(config, errors)
    return session, by_name, errors


def _rows(collected: Collected, reported: Mapping[str, Sequence[str | None]]) -> list[Row]:
    rows = []
    for nodeid, texts in reported.items():
        results = [Result.decode(text) for text in texts if text]
        if None in texts:
            for suite, keys in collected.selected.items():
                results += [Result(suite, keys[nodeid], "failed", (_WORKER_DIED,))] if nodeid in keys else []
        if results:
            # Where several workers ran one item, a pass does not undo a failure.
            rows.append(Row(next((one for one in results if one.outcome == "failed"), results[0]), nodeid))
    return rows


def _results_of(name: str, collected: Collected, reports: Reports, results: Sequence[Result]) -> SuiteResults:
    faults = Result.decode(collected.faults[name]).findings if name in collected.faults else ()
    for nodeid, key in collected.selected.get(name, {}).items():
        if len(texts := reports.results.get(nodeid, ())) != 1 or None in texts:
            return SuiteResults(results, f"there is not exactly one result for {key}", faults)
    return SuiteResults(results, "", faults)


def _reopen(config: pytest.Config, collected: Collected, errors: list[str]) -> Iterator[OpenSuite]:
    from ...gate.start.reopening import reopen

    project, options = flags.project(config), flags.options(config)
    for shown in collected.whole:
        try:
            yield reopen(shown, project, options)
        except TraceevalError as error:
            errors.append(printable(str(error)))


def _deleted(
    config: pytest.Config, collected: Collected, present: Mapping[str, SuiteOutcome]
) -> dict[str, SuiteOutcome]:
    """Report the deleted suites. pytest cannot collect them, so they are found by their store or the base."""
    project, against = flags.project(config), config.getoption("traceeval_against")
    found = dict(without_a_suite(project, collected.asked, present))
    if is_git(against):
        from ...gate.branch.deleted_suites import deleted_suites

        try:
            found.update(deleted_suites(project, against, present))
        except TraceevalError as error:
            found[against] = Finding("invalid-snapshot", str(error))
    return {name: SuiteOutcome(name, [finding]) for name, finding in found.items()}


def _keep_pending(
    config: pytest.Config,
    ran: Sequence[tuple[OpenSuite, SuiteResults]],
    outcomes: Mapping[str, SuiteOutcome],
    code: Stamp,
) -> list[str]:
    """Save pending outputs for review, in pytest's cache and --traceeval-pending. Return any errors."""
    suites = [pending.record(opened, done, outcomes[opened.suite.name]) for opened, done in ran]
    if any(suites) and any(not write.refused for one in outcomes.values() for write in one.writes):
        # An approval may have written to the project's own files.
        code = stamp_of(config.rootpath, flags.snapshots(config))
    suites = [one and replace(one, code=code) for one in suites]
    shard = ran[0][0].options.shard
    if (cache := getattr(config, "cache", None)) is not None:
        # The cache is a convenience, and a read-only checkout is no reason to fail.
        with suppress(OSError):
            pending.write(cache.mkdir(pending.CACHED), suites, shard)
    try:
        if folder := flags.path(config, "traceeval_pending"):
            pending.write(folder, suites, shard, in_cache=False)
    except OSError as error:
        return [printable(f"--traceeval-pending: {error.filename} cannot be written: {error.strerror}.")]
    return []
