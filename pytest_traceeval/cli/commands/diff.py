"""Compare two stored runs of a suite, in the terminal or as a page.

A RUN is `approved`, a frozen run, or `git:REF`. No subject is called. It exits 0 if the runs are the
same, and 1 if they differ.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...gate.options import Options
from ...gate.results import Result
from ...gate.state import OpenSuite
from ...gather.diff_page import compare_runs, page_of_runs, tally
from ...gather.pairs import Pair
from ...report.html import render
from ...report.terminal import finding_lines
from ...report.terminal_groups import MANY, group_lines
from ...values.text.one_line import printable
from ..output import write
from ..project import add_rootdir, find_suite

_ROOM = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="its folder or its name")
    parser.add_argument("before", metavar="RUN", help="the run before")
    parser.add_argument("after", metavar="RUN", help="the run after")
    parser.add_argument("--html", type=Path, metavar="PATH", help="write the page, and print only the tally")
    parser.add_argument(
        "-v", "--verbose", action="count", default=0, help="show every case and place that differs"
    )
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    opened = OpenSuite(find_suite(args.suite, args.rootdir), Options())
    pairs = compare_runs(opened, args.before, args.after)
    if args.html:
        write(args.html, render(page_of_runs(opened, pairs)))
    else:
        for line in _lines(pairs, 2 * args.verbose):
            print(line)
    print(printable(f"{opened.suite.name}, {args.before} -> {args.after}. {tally(pairs)}"))
    return int(any(pair.differs for pair in pairs))


def _lines(pairs: Sequence[Pair], verbosity: int) -> Iterator[str]:
    """Yields how the runs differ: case by case, or where many differ, by their groups."""
    differing = [Result(pair.suite.name, pair.key, "failed", pair.findings) for pair in pairs if pair.differs]
    if verbosity or len(differing) <= MANY:
        for pair in pairs:
            for finding in pair.findings:
                yield from finding_lines(finding, f"{pair.suite.name}/{pair.key}", verbosity)
    else:
        yield from (line for line, _ in group_lines(differing, _ROOM))
        yield "-v shows every case."
