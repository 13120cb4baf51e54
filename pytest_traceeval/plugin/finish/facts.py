"""Copies what the reports need out of the opened suites, since a report takes only plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...gate.approve.obstacles import advised_at_the_end
from ...gate.declaration.viability import viability
from ...gate.results import Result, SuiteResults
from ...gate.state import OpenSuite
from ...report.session import Row, Session
from ...report.terminal import heading


def with_facts(session: Session, suites: Sequence[tuple[OpenSuite, SuiteResults]], rootdir: Path) -> Session:
    """Return the session with each declaration's verdict, each failure's file and line, and final advice."""
    outcomes = {outcome.name: outcome for outcome in session.suites}
    declared, obstacles = {}, {}
    sources: dict[tuple[str, str | None], tuple[Path, int]] = {}
    advised: dict[int, Result] = {}
    final_remedies: dict[str, tuple[str, str]] = {}
    for opened, done in suites:
        name = opened.suite.name
        results, why = advised_at_the_end(opened, done, outcomes[name])
        if why:
            obstacles[name] = why
            advised.update(zip(map(id, done.results), results, strict=True))
            final_remedies.update(_new_remedies(done.results, results))
        verdict = viability(opened, results, outcomes[name])
        if verdict or "declaration" in opened.suite.written:
            declared[name] = verdict
        sources[name, None] = opened.suite.path, 1
        for result in results:
            if result.outcome == "failed" and (case := opened.cases.by_key.get(result.key)):
                sources[name, result.key] = case.file, case.line
    rows = session.rows
    if advised:
        rows = [Row(advised.get(id(row.result), row.result), row.nodeid) for row in rows]
    return replace(
        session,
        rows=rows,
        declared=declared,
        sources=sources,
        rootdir=rootdir,
        obstacles=obstacles,
        final_remedies=final_remedies,
    )


def _new_remedies(before: Sequence[Result], after: Sequence[Result]) -> Iterator[tuple[str, tuple[str, str]]]:
    for was, now in zip(before, after, strict=True):
        for old, new in zip(was.findings, now.findings, strict=True):
            if old.remedy != new.remedy:
                yield heading(old, f"{was.suite}/{was.key}"), (old.remedy, new.remedy)
