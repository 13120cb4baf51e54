"""Name the lines that cause each change of output, or each failing test.

Takes the diff from a commit to the working tree, finds the cases whose outputs differ, and undoes hunks in
a scratch copy until each has its old output back. With --tests, or where there is no suite, it does that for
the tests that fail. Words after -- go to pytest. Exits 0 when every change is explained.
"""

import argparse
import os
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path

from ...errors import TraceevalError, suggest
from ...gate.options import Options
from ...gate.start.admission import admit
from ...gate.start.reopening import open_suite
from ...gate.state import OpenSuite, open_store
from ...gather.why_page import page_of_causes
from ...report.html import render
from ...runs.git.commands import ask
from ...subjects.process.system import system
from ...suites.case import Case
from ...suites.globs import matches
from ...suites.settings.loading import read_tests_suite
from ...suites.suite import Suite
from ...values.canonical import indented
from ...values.text.one_line import count
from ...whole_files import PATCH_HEADING
from ...why import report
from ...why.failing_tests import FailingTests
from ...why.investigation import Investigation
from ...why.scratch import Scratch
from ...why.since import starting_point
from ..output import Progress, print_lines, seconds, write
from ..project import add_rootdir, all_suites, find_project, find_suite


class _OutOfTime(BaseException):
    """Ends the search as Ctrl-C does."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", nargs="?", metavar="SUITE", help="its folder or its name (default: every suite)")
    add("keys", nargs="*", metavar="KEY", help="only these cases; a glob will do")
    add("--tests", nargs="*", metavar="NODEID", help="explain failing tests instead (default: of all tests)")
    add("--since", metavar="REF", help="default: where the branch began, or on the default branch HEAD")
    add("--scope", action="append", default=[], metavar="X", help="what may change, as --traceeval-scope")
    add("--patch", type=Path, metavar="PATH", help="write a patch that undoes the leaks of all cases")
    add("--json", type=Path, metavar="PATH", help="write the causes as JSON")
    add("--html", type=Path, metavar="PATH", help="write a page with each cause beside its cases")
    add("--seconds", type=seconds, metavar="N", help="stop after this long, and print what is known")
    add("-v", "--verbose", action="store_true", help="name every case")
    add_rootdir(parser)
    parser.set_defaults(pytest_arguments=[])


def run(args: argparse.Namespace) -> int:
    """Find and print the causes. Return 1 if a change is unexplained, or the patch cannot be made."""
    if args.tests is not None and (args.suite or args.scope or args.patch):
        raise TraceevalError("--tests takes node ids after it, and no suite, --scope or --patch.")
    suites = _suites(args) if args.tests is None else []
    tests = None if suites else read_tests_suite(find_project(args.rootdir))
    since, tree = starting_point((tests or suites[0]).folder, args.since)
    options = Options(since=tree, pytest_arguments=tuple(args.pytest_arguments))
    scoped = replace(options, scope=tuple(args.scope), against=f"code:{since}")
    cases = {} if tests else _cases(suites, scoped, args)
    progress, interrupt = Progress(), None
    spoiled: list[str] = []
    with closing(Scratch(tree, suites)) as scratch:
        if tests:
            within = [_node_id(one, tests.root) for one in args.tests or ()]
            found: Investigation = FailingTests(
                tests, options, [one for one in within if one != "."], scratch, since, progress.show
            )
        else:
            found = Investigation(cases, scratch, since, progress.show)
        try:
            with nullcontext() if args.seconds is None else system.time_limit(args.seconds, _OutOfTime):
                found.run()
                spoiled = found.check_patch() if args.patch else []
        except (KeyboardInterrupt, _OutOfTime) as stop:
            found.is_finished, interrupt = False, stop
        progress.clear()
    print_lines(report.cause_lines(found, verbose=args.verbose))
    print_lines([*report.notes(found, verbose=args.verbose), f"{report.tally(found)}."])
    if args.json:
        write(args.json, indented(report.as_json(found)))
    if args.html:
        write(args.html, render(page_of_causes(found)))
    is_patched = not args.patch or _patch(found, spoiled, args)
    if isinstance(interrupt, KeyboardInterrupt):
        raise interrupt
    return 0 if found.is_finished and is_patched and not report.unexplained(found) else 1


def _node_id(given: str, root: Path) -> str:
    """Returns a node id relative to the rootdir, given one relative to the working folder."""
    file, separator, name = given.partition("::")
    return Path(os.path.relpath(file, root) if os.path.exists(file) else file).as_posix() + separator + name


def _has_checks(tests: Suite) -> bool:
    """Whether any test may call `traceeval.check`.

    The source is searched too, since under `code:REF` such a test leaves no settings or snapshots.
    """
    is_used = ask(tests.root, "grep", "--untracked", "-lF", "traceeval.check", "--", "*.py")
    return bool(tests.path.exists() or open_store(tests).folder.exists() or is_used)


def _suites(args: argparse.Namespace) -> list[Suite]:
    given = [find_suite(args.suite, args.rootdir)] if args.suite else []
    if not given or args.patch:
        root = given[0].project.rootdir if given else args.rootdir
        tests = read_tests_suite(find_project(root))
        others = all_suites(root) + [tests] * _has_checks(tests)
        given += [suite for suite in others if not given or suite.path != given[0].path]
    suites = [suite for suite in given if suite.runs_code]
    if not suites and (given or args.scope or args.patch):
        raise TraceevalError(f"There is no subject to call in {args.suite or 'any suite here'}.")
    # Today's subject is called in the working tree, which must stay as it is.
    quiet = {"PYTHONDONTWRITEBYTECODE": "1"}
    return [
        replace(
            suite, subjects={n: replace(one, env={**one.env, **quiet}) for n, one in suite.subjects.items()}
        )
        for suite in suites
    ]


def _cases(suites: list[Suite], options: Options, args: argparse.Namespace) -> dict[OpenSuite, list[Case]]:
    try:
        opened = [open_suite(suite, options).with_all_cases() for suite in suites]
        admit(opened, options)
    except TraceevalError as error:
        raise TraceevalError(str(error).replace("--traceeval-scope", "--scope")) from None
    known, name = opened[0].cases.by_key, suites[0].name
    for key in args.keys:
        if not any(key == one or matches(name, one, [key]) for one in known):
            raise TraceevalError(f"{name} has no case {key!r}. {suggest(key, known)[:300]}")
    for one in opened:
        for fault in one.cases.faults():
            raise TraceevalError(f"{one.suite.shown}: {fault.message}")

    # A patch must be right for every case, so --patch ignores the keys.
    keys = [] if args.patch else args.keys

    def is_chosen(case: Case) -> bool:
        return not case.skip and (not keys or case.key in keys or matches(name, case.key, keys))

    return {one: list(filter(is_chosen, one.cases)) for one in opened}


def _patch(found: Investigation, spoiled: list[str], args: argparse.Namespace) -> bool:
    """Write the patch if it is sound, and print the result. Return False if a patch cannot be made."""
    if obstacle := report.why_no_patch(found, spoiled, args.verbose):
        print_lines([f"No patch is written: {obstacle}."])
        return False
    if not (hunks := found.patch):
        print_lines(["No patch is written, since nothing leaks. To say what may change, give --scope."])
        return True
    write(args.patch, PATCH_HEADING + found.diff.patch(hunks))
    print_lines(
        [
            f"{args.patch} undoes {count(len(hunks), 'hunk')}. With it no case leaks, and each change "
            "in scope stays. Use `git apply` at the top of the repository."
        ]
    )
    return True
