"""The closing summary of a session, as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..findings import LEAK
from ..gate.results import Result
from ..values.text.one_line import count, printable
from ..versions.changes.statements import unreached, unreached_note
from .grouped import Line, approved_lines
from .session import Session
from .terminal import beside_controls, finding_lines

_NOTES = 5


def summary(session: Session, verbosity: int) -> Iterator[Line]:
    """Yields the scopes, the notes, what was approved, the suites' own findings, the tally and the writes."""
    results = [row.result for row in session.rows]
    for suite in session.suites:
        yield from ((printable(f"{suite.name}: {line}"), "cyan") for line in suite.scopes)
    yield from _passing(results, verbosity)
    if verbosity < 1:
        yield from approved_lines(session)
    stoppers = {r.suite: f for r in results for f in r.findings if f.traits.stops_suite}
    for suite in session.suites:
        for finding in (*suite.findings, *filter(None, [stoppers.get(suite.name)])):
            for index, line in enumerate(finding_lines(finding, suite.name, verbosity)):
                yield line, None if index else "red" if finding.fails else "yellow"
        yield from ((f"{printable(suite.name)}: {printable(line)}", None) for line in suite.summary)
    yield from _tally(session, results)
    if unchecked := sum(suite.unchecked for suite in session.suites):
        yield f"{count(unchecked, 'stored case')} went unchecked.", "yellow"
    for (name, text), cases in Counter((r.suite, r.unchecked) for r in results if r.unchecked).items():
        yield f"{printable(name)}: {text} ({count(cases, 'case')})", "yellow"
    if lines := unreached(mark for result in results for mark in result.reached):
        command = next((result.explore for result in results if result.explore), "")
        yield printable(unreached_note(lines, command, verbosity >= 1)), "yellow"
    for suite in session.suites:
        for write in suite.writes:
            yield printable(f"{suite.name}: {write.message}"), "red" if write.refused else "green"


def _passing(results: Sequence[Result], verbosity: int) -> Iterator[Line]:
    """Notes and metrics of the cases that have no failure of their own to show them in."""
    quiet = [
        result for result in results if result.outcome != "failed" and (result.findings or result.controls)
    ]
    notes = [
        (f, f"{r.suite}/{r.key}")
        for r in quiet
        for f in r.findings
        # Without -v, what an update approves is shown by its groups.
        if not f.fails
        and f.name != "missing-snapshot"
        and (verbosity >= 1 or not (r.proposal and f.traits.approvable))
    ]
    if verbosity >= 1:
        yield from (
            (line, None) for finding, where in notes for line in finding_lines(finding, where, verbosity)
        )
        for result in quiet:
            if result.controls and result.metrics:
                yield f"metrics  {printable(result.suite)}/{printable(result.key)}", None
                yield from ((line, None) for line in beside_controls(result))
    elif verbosity == 0:
        for finding, where in notes[:_NOTES]:
            yield (
                f"{finding.name} (note)  {printable(where)}  {printable(finding.message).removesuffix(':')}",
                None,
            )
        if len(notes) > _NOTES:
            yield f"{count(len(notes) - _NOTES, 'more note')}; -v shows all", None
        if any(result.controls and result.metrics for result in quiet):
            yield "-v shows each case's metrics beside the frozen runs", None


def _tally(session: Session, results: Sequence[Result]) -> Iterator[Line]:
    tally: dict[tuple[int, str], Counter[str]] = {}
    for result in results:
        for fails, name in {(finding.fails, finding.name) for finding in result.findings}:
            rank = 2 if not fails else 1 if result.outcome == "xfailed" else 0
            tally.setdefault((rank, name), Counter())["case"] += 1
    for suite in session.suites:
        for fails, name in {(finding.fails, finding.name) for finding in suite.findings}:
            tally.setdefault((0 if fails else 2, name), Counter())["suite"] += 1
    width = max((len(name) for _, name in tally), default=0)
    for rank, name in sorted(tally, key=lambda key: (key[0], key[1] != LEAK, key[1])):
        where = " and ".join(count(times, noun) for noun, times in tally[rank, name].items())
        yield f"{name:<{width}}  {where}{('', ' (xfail)', ' (note)')[rank]}", "yellow" if rank else "red"
    if not tally:
        results = [result for result in results if result.outcome != "skipped"]
        yield f"No finding in {count(len(results), 'case')} of {count(len(session.suites), 'suite')}.", None
