"""Failures and the closing summary, as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from ..findings import LEAK, Finding
from ..gate.result import Result
from ..values.text import count, printable
from .session import Session

Line: TypeAlias = tuple[str, str | None]
"""Text, and its colour."""

_DETAILS = 12
_PRINTED = 40
_NOTES = 5


def finding_lines(finding: Finding, where: str, verbosity: int) -> Iterator[str]:
    yield f"{finding.name}{'' if finding.fails else ' (note)'}  {printable(where)}"
    yield f"  {inert(finding.message)}"
    # A traceback's last lines matter most, so it is never cut.
    limit = None if verbosity >= 2 or finding.name in ("subject-error", "build-failed") else _DETAILS
    shown = finding.details[:limit]
    yield from (f"    {inert(line)}" for line in shown)
    if hidden := len(finding.details) - len(shown):
        yield f"    {hidden:,} more; -vv shows all"
    yield from (f"  {inert(line)}" for line in finding.remedy.split("\n") if line)


def failure(result: Result, verbosity: int) -> str:
    """Every failing finding, leaks first, then the notes, the controls, the picture and what was printed."""
    where = f"{result.suite}/{result.key}"
    ordered = sorted(result.findings, key=lambda finding: (not finding.fails, finding.name != LEAK))
    # A failed build fails every case, and the summary shows its output once.
    ordered = [
        replace(f, details=(), remedy="Its output is in the summary.") if f.name == "build-failed" else f
        for f in ordered
    ]
    lines = [line for finding in ordered for line in finding_lines(finding, where, verbosity)]
    lines += beside_controls(result)
    if result.picture:
        lines += ["", *(f"  {inert(line)}" for line in result.picture.split("\n"))]
    if result.printed:
        printed = result.printed.rstrip("\n").replace("\r\n", "\n").expandtabs(4).split("\n")
        shown = printed if verbosity >= 2 else printed[-_PRINTED:]
        hidden = f" ({len(printed) - len(shown):,} earlier lines; -vv shows all)" if shown != printed else ""
        lines += [f"  The subject printed{hidden}:", *(f"    | {printable(line)}" for line in shown)]
    return "\n".join(lines)


def beside_controls(result: Result) -> list[str]:
    lines = []
    if result.controls:
        states = (
            f"{run} {'is the same' if one['same'] else 'differs'}" for run, one in result.controls.items()
        )
        lines.append(f"  Controls: {', '.join(states)}.")
    columns = {"now": result.metrics} | {run: one["metrics"] for run, one in result.controls.items()}
    names = [name for name in result.metrics if any(metrics.get(name) for metrics in columns.values())]
    if names:
        rows = [
            ["metric", *columns],
            *([inert(n), *(number(m.get(n)) for m in columns.values())] for n in names),
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for first, *cells in rows:
            padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
            lines.append(f"    {first.ljust(widths[0])}  {'  '.join(padded)}")
    return lines


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:,.2f}".rstrip("0").removesuffix(".")


def summary(session: Session, verbosity: int) -> Iterator[Line]:
    results = [row.result for row in session.rows]
    for suite in session.suites:
        yield from ((printable(f"{suite.name}: {line}"), "cyan") for line in suite.scopes)
    yield from _passing(results, verbosity)
    builds = {r.suite: f for r in results for f in r.findings if f.name == "build-failed"}
    for suite in session.suites:
        for finding in (*suite.findings, *filter(None, [builds.get(suite.name)])):
            for index, line in enumerate(finding_lines(finding, suite.name, verbosity)):
                yield line, None if index else "red" if finding.fails else "yellow"
        yield from ((f"{printable(suite.name)}: {printable(line)}", None) for line in suite.summary)
    yield from _tally(session, results)
    for (name, text), cases in Counter((r.suite, r.unchecked) for r in results if r.unchecked).items():
        yield f"{printable(name)}: {text} ({count(cases, 'case')})", "yellow"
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
        if not f.fails and f.name != "missing-snapshot"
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


def inert(line: str) -> str:
    """CI systems take a line that starts with `::` for a command, however far it is indented."""
    text = printable(line)
    return text.replace("::", "\\:\\:", 1) if text.lstrip().startswith("::") else text
