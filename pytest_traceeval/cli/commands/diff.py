"""Compare two stored runs of a suite, in the terminal or as a page.

A RUN is `approved`, a frozen run, or `git:REF`. No subject is called. It exits 0 if the runs are the
same, and 1 if they differ.
"""

import argparse
from pathlib import Path

from ...errors import TraceevalError
from ...values.text.one_line import printable
from ...whole_files import write_report
from ..project import add_rootdir, find_suite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the command's arguments."""
    parser.add_argument("suite", metavar="SUITE", help="its folder or its name")
    parser.add_argument("before", metavar="RUN", help="the run before")
    parser.add_argument("after", metavar="RUN", help="the run after")
    parser.add_argument("--html", type=Path, metavar="PATH", help="write the page, and print only the tally")
    parser.add_argument(
        "-v", "--verbose", action="count", default=0, help="show every case and place that differs"
    )
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    """Runs the command, and returns its exit code."""
    from ...gate.options import Options
    from ...gate.state import OpenSuite
    from ...gather import page_of_runs
    from ...report.grouped import run_diff_lines
    from ...report.html import render
    from ..comparing import compare_runs

    opened = OpenSuite(find_suite(args.suite, args.rootdir), Options())
    comparison = compare_runs(opened, args.before, args.after)
    if args.html:
        _write(args.html, render(page_of_runs(comparison, opened)))
    else:
        for line in run_diff_lines(comparison, 2 * args.verbose):
            print(line)
    print(printable(f"{opened.suite.name}, {args.before} -> {args.after}. {comparison.tally}"))
    return int(comparison.differs)


def _write(path: Path, page: str) -> None:
    try:
        write_report(path, page.encode())
    except OSError as error:
        raise TraceevalError(f"The page {path} cannot be written: {error.strerror}.") from None
