"""Find what a change broke, with no cases and no snapshots.

Records the calls that the project's tests make to its package, makes them again on both versions, and
searches around them for inputs that reach the changed lines. Exits 1 on a find, 0 with none, and 4 if
nothing could be compared. Arguments after -- go to pytest.
"""

import argparse
from contextlib import closing
from pathlib import Path

from ...calls import report, suite
from ...calls.check import Check
from ...calls.checkouts import Checkouts
from ...calls.locating import package_of, roots_of
from ...errors import TraceevalError
from ...gather.check_page import markdown_of_finds, page_of_finds
from ...report.html import render
from ...values.canonical import indented
from ...values.text.one_line import command_line
from ...why.since import starting_point
from ..output import Progress, print_lines, seconds, write
from ..project import add_rootdir, find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("package", nargs="?", metavar="PACKAGE", help="its import name (default: the project's)")
    add("--since", metavar="REF", help="the old version (default: as for `traceeval why`)")
    add("--seconds", type=seconds, default=60, metavar="N", help="how long to search (default: 60)")
    add("--json", type=Path, metavar="PATH", help="write the finds as JSON")
    add("--html", type=Path, metavar="PATH", help="write a page with each find beside its cause")
    add("--markdown", type=Path, metavar="PATH", help="write a summary for a pull request")
    add("--save", action="store_true", help="write each find as a case under cases/PACKAGE/found/")
    add("-v", "--verbose", action="store_true", help="show every find, in full")
    add_rootdir(parser)
    parser.set_defaults(pytest_arguments=[])


def run(args: argparse.Namespace) -> int:
    """Look for finds and print them. Return 1 if there is any."""
    # Refuse a bad path now, and not after minutes of searching.
    for path in filter(None, (args.json, args.markdown, args.html)):
        write(path, None)
    project = find_project(args.rootdir)
    package = package_of(project, args.package)
    since, tree = starting_point(project.rootdir, args.since)
    folders = [project.rootdir / "cases" / name for name in (package.name, f"{package.name}-calls")]
    folder = next(filter(suite.has_room, folders), None)
    if args.save and not folder:
        raise TraceevalError(f"--save: {' and '.join(map(project.show, folders))} hold other files.")
    progress, interrupt = Progress(), None
    with closing(Checkouts(tree, since, package, roots_of(project), args.pytest_arguments)) as checkouts:
        check = Check(checkouts, progress.show)
        try:
            check.run(args.seconds)
        except KeyboardInterrupt as stop:
            interrupt = stop
        progress.clear()
    _report(check, args)
    if args.save and folder and check.finds:
        shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
        print_lines(suite.write(shown, package, suite.of_finds(check.finds, since)))
        print_lines([f"Next: {command_line(['pytest', str(shown)])}"])
    if interrupt:
        raise interrupt
    if not check.finds and not check.unchanged:
        raise TraceevalError(
            f"Nothing was compared, since no test makes a call to {package.name} that can be made on both "
            "versions. To choose other tests, give pytest's arguments after --."
        )
    return 1 if check.finds else 0


def _report(check: Check, args: argparse.Namespace) -> None:
    print_lines([report.tally(check), "", *report.find_lines(check, verbose=args.verbose)])
    print_lines([*report.notes(check, verbose=args.verbose), f"{report.verdict(check)}."])
    if args.json:
        write(args.json, indented(report.as_json(check)))
    if args.markdown:
        write(args.markdown, markdown_of_finds(check))
    if args.html:
        write(args.html, render(page_of_finds(check)))
