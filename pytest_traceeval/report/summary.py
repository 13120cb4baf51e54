"""The closing summary of a session, as lines for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..gate.results import Result
from ..values.text.one_line import count, printable
from ..versions.changes.statements import unreached, unreached_note
from .session import Session
from .terminal import Line, beside_controls, finding_lines, severity

_NOTES = 5


def summary(session: Session, verbosity: int) -> Iterator[Line]:
    """Yields the scopes, the notes, what was approved, the suites' own findings, the tally and the writes."""
    results = session.results
    for suite in session.suites:
        yield from ((printable(f"{suite.name}: {line}"), "cyan") for line in suite.scopes)
    yield from _passing(results, verbosity)
    if verbosity < 1 and any(result.proposal for result in results):
        from .terminal_groups import approved_lines

        yield from approved_lines(session)
    stoppers = {r.suite: f for r in results for f in r.findings if f.traits.stops_suite}
    for suite in session.suites:
        for finding in (*suite.findings, *filter(None, [stoppers.get(suite.name)])):
            for index, line in enumerate(finding_lines(finding, suite.name, verbosity)):
                yield line, None if index else "red" if finding.fails else "yellow"
        yield from ((f"{printable(suite.name)}: {printable(line)}", None) for line in suite.summary)
    yield from _tally(session)
    caveats = (
        f"{printable(suite.name)}: {line}" for suite in session.suites for line in session.caveats(suite)
    )
    yield from ((line, "yellow") for line in (*session.unchecked, *caveats))
    if lines := unreached(mark for result in results for mark in result.reached):
        command = next((result.explore for result in results if result.explore), "")
        yield printable(unreached_note(lines, command, verbosity >= 1)), "yellow"
    for suite in session.suites:
        for write in suite.writes:
            yield printable(f"{suite.name}: {write.message}"), "red" if write.refused else "green"


def _passing(results: Sequence[Result], verbosity: int) -> Iterator[Line]:
    """Yields the notes and metrics of the cases that did not fail. A failure prints its own."""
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
            yield printable(f"{finding.name} (note)  {where}  {finding.message.removesuffix(':')}"), None
        if len(notes) > _NOTES:
            yield f"{count(len(notes) - _NOTES, 'more note')}; -v shows all", None
        if any(result.controls and result.metrics for result in quiet):
            yield "-v shows each case's metrics beside the frozen runs", None


def _tally(session: Session) -> Iterator[Line]:
    holders = [("case", result.findings, result.outcome) for result in session.results if result.findings]
    tally: dict[tuple[int, bool, str], Counter[str]] = defaultdict(Counter)
    for noun, findings, outcome in (*holders, *(("suite", suite.findings, "") for suite in session.suites)):
        for key in {severity(finding, outcome) for finding in findings}:
            tally[key][noun] += 1
    width = max((len(name) for _, _, name in tally), default=0)
    for (rank, _, name), nouns in sorted(tally.items()):
        where = " and ".join(count(times, noun) for noun, times in nouns.items())
        yield f"{name:<{width}}  {where}{('', ' (xfail)', ' (note)')[rank]}", "yellow" if rank else "red"
    if not tally:
        ran = sum(result.outcome != "skipped" for result in session.results)
        yield f"No finding in {count(ran, 'case')} of {count(len(session.suites), 'suite')}.", None
