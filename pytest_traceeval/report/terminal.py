"""One finding, or one failed case, as lines for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

from ..findings import LEAK, Finding
from ..gate.results import Result
from ..values.text.one_line import cut, printable
from .commands import case_name

STANDINGS = ("fails", "xfail", "note")
Line: TypeAlias = tuple[str, str | None]
"""Text, and its colour or weight."""

_DETAILS = 12
_A_DIFF = 6
"""The extra lines of details that a finding may show for each diff after its first."""
_PRINTED = 40
_WIDTH = 240


def finding_lines(finding: Finding, where: str, verbosity: int) -> Iterator[str]:
    """Yields a finding's name, place and message, the details that the verbosity allows, and its remedy."""
    yield from heading(finding, where).split("\n")
    # A traceback's last lines matter most, so it is never cut.
    whole = verbosity >= 2 or finding.traits.shown_whole
    shown, hidden = (finding.details, 0) if whole else shortened(finding.details, _DETAILS)
    yield from (f"    {inert(line if whole else short(line))}" for line in shown)
    if hidden:
        yield f"    {hidden:,} more; -vv shows all"
    yield from _remedy_lines(finding.remedy)


def heading(finding: Finding, where: str) -> str:
    """Returns a finding's first two lines, which tell it from the case's other findings."""
    name = finding.name + ("" if finding.fails else " (note)")
    return f"{name}  {printable(where)}\n  {inert(finding.message)}"


def _remedy_lines(remedy: str) -> list[str]:
    return [f"  {inert(line)}" for line in remedy.split("\n") if line]


def with_remedies(text: str, remedies: Mapping[str, tuple[str, str]]) -> str:
    """Returns a failure's text with remedies replaced. `remedies` maps a heading to the old and the new."""
    lines, old, new = list[str](), list[str](), list[str]()
    for line, following in pairwise([*text.split("\n"), ""]):
        if not line.startswith(" "):
            # pytest puts the exception's name before the failure of a test.
            start = f"{line.removeprefix('Failed: ')}\n{following}"
            old, new = map(_remedy_lines, remedies.get(start, ("", "")))
        if line not in old:
            lines.append(line)
        elif line == old[0]:
            lines += new
    return "\n".join(lines)


def shortened(details: Sequence[str], room: int) -> tuple[Sequence[str], int]:
    """Returns about `room` lines of the details, and how many it left out.

    Each place is named before any is shown at length, so that one long diff cannot hide another file.
    """
    starts = [index for index, line in enumerate(details) if not index or not line.startswith("  ")]
    places = [details[start:end] for start, end in pairwise([*starts, len(details)])]
    long = sum(len(place) > 1 for place in places)
    room = min(room + _A_DIFF * max(long - 1, 0), 3 * room)
    if len(details) <= room:
        return details, 0
    shares = share_lines(places[:room], room)
    shown: list[str] = []
    for place, share in zip(places, shares, strict=False):
        shown += [*share, "  ..."] if len(share) < len(place) and len(places) > 1 else share
    return shown, len(details) - room


def share_lines(parts: Sequence[Sequence[str]], room: int) -> list[Sequence[str]]:
    """Returns the start of each part, `room` lines in all. The parts take turns to get a line."""
    turns = sorted(
        (depth, index) for index, part in enumerate(parts) for depth in range(min(len(part), room))
    )
    lengths = {index: depth + 1 for depth, index in turns[: max(room, 0)]}
    return [part[: lengths.get(index, 0)] for index, part in enumerate(parts)]


def short(line: str) -> str:
    """Cuts a long line of details, and says how to see the rest."""
    return cut(line, _WIDTH, "-vv shows all")


def standing(finding: Finding, outcome: str) -> str:
    """Says whether a finding fails a case with this outcome, is covered by its xfail, or is a note."""
    return "note" if not finding.fails else "xfail" if outcome == "xfailed" else "fails"


def severity(finding: Finding, outcome: str) -> tuple[int, bool, str]:
    """Returns a sort key for the findings of many cases: leaks come first, and notes last."""
    return STANDINGS.index(standing(finding, outcome)), finding.name != LEAK, finding.name


def most_severe_first(findings: Sequence[Finding]) -> list[Finding]:
    """Returns one case's findings in their own order, but with leaks first and notes last."""
    return sorted(findings, key=lambda finding: (not finding.fails, finding.name != LEAK))


def failure(result: Result, verbosity: int) -> str:
    """Returns a case's findings, then its input, the controls, the picture and what the subject printed."""
    where = case_name(result.suite, result.key)
    # A finding that fails every case, such as a failed build, shows its details only in the summary.
    ordered = [
        replace(f, details=(), remedy="Its output is in the summary.") if f.traits.stops_suite else f
        for f in most_severe_first(result.findings)
    ]
    lines = [line for finding in ordered for line in finding_lines(finding, where, verbosity)]
    if result.input:
        lines.append(f"input  {result.input}")
    if result.by_hand:
        lines.append(f"by hand  {result.by_hand}")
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
    """Returns lines that set the case's output and metrics beside those of the frozen runs."""
    lines = []
    if result.controls:
        states = (
            f"{run} {'is the same' if one['same'] else 'differs'}" for run, one in result.controls.items()
        )
        lines.append(f"  Controls: {', '.join(states)}.")
    if figures := metric_rows(result):
        rows = [["metric", "now", *result.controls], *([inert(name), *cells] for name, *cells in figures)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for first, *cells in rows:
            padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
            lines.append(f"    {first.ljust(widths[0])}  {'  '.join(padded)}")
    return lines


def metric_rows(result: Result) -> list[list[str]]:
    """Returns each metric's name, its value now and in each frozen run. One that is always 0 is left out."""
    columns = [result.metrics, *(one["metrics"] for one in result.controls.values())]
    names = [name for name in result.metrics if any(metrics.get(name) for metrics in columns)]
    return [[name, *(number(metrics.get(name)) for metrics in columns)] for name in names]


def number(value: float | None) -> str:
    """Writes a metric for a table, with "-" for none."""
    if value is None:
        return "-"
    return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:,.2f}".rstrip("0").removesuffix(".")


def inert(line: str) -> str:
    """Escapes a line for a log. CI systems take one that starts with `::` for a command, even if indented."""
    text = printable(line)
    return text.replace("::", "\\:\\:", 1) if text.lstrip().startswith("::") else text
