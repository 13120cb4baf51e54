"""Remove the stored outputs of a suite or of one frozen run, and record why.

The git gate accepts a suite or a run that is gone only if it was retired, and the base preserves nothing by
it. The ledger stays. A suite's own folder is yours to delete, before or after.
"""

import argparse
import os
from contextlib import suppress
from pathlib import Path

from ...errors import TraceevalError
from ...gate.approve.retire import once_existed, retire_run, retire_suite
from ...gate.state import open_store
from ...runs.names import SUITE_FILE, check_run_name, check_suite_name
from ...runs.store import Store
from ...values.text.one_line import printable
from ..project import add_rootdir, find_project, find_suite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="its folder or its name")
    parser.add_argument("frozen", nargs="?", metavar="RUN", help="retire only this frozen run")
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why, for the ledger")
    parser.add_argument("--allow-ci", action="store_true", help="retire even though CI is set")
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    if not (reason := args.reason.strip()):
        raise TraceevalError("--reason must say why.")
    if os.environ.get("CI") and not args.allow_ci:
        raise TraceevalError("CI is set, so nothing is retired here. If that is meant, add --allow-ci.")
    if args.frozen is not None:
        try:
            check_run_name(args.frozen)
        except ValueError as error:
            raise TraceevalError(str(error)) from None
        suite = find_suite(args.suite, args.rootdir)
        print(printable(retire_run(suite, open_store(suite), args.frozen, reason)))
        return 0
    try:
        suite = find_suite(args.suite, args.rootdir)
    except TraceevalError:
        if message := _retire_deleted(args.suite, args.rootdir, reason):
            print(printable(message))
            return 0
        raise
    if suite.preserve:
        raise TraceevalError(
            f"{suite.shown} preserves cases. Lift `preserve` first, in a pull request of its own."
        )
    message = retire_suite(suite.project, open_store(suite), reason)
    rest = " ".join(suite.pytest_paths) or "the tests' checks"
    print(printable(f"{message} Now delete {rest}."))
    return 0


def _retire_deleted(given: str, rootdir: Path | None, reason: str) -> str | None:
    """Retire a suite whose settings are gone. None if there never was such a suite, or it is still there."""
    project = find_project(rootdir)
    names = project.stores.get(project.show(Path(os.path.abspath(given))), [Path(given).name])
    with suppress(ValueError):
        name = check_suite_name(names[0])
        folder = next((folder for folder, names in project.stores.items() if name in names), given)
        settings = project.rootdir / folder / SUITE_FILE
        if not settings.exists() and once_existed(project, name):
            return retire_suite(project, Store(project.snapshots / name, settings, project.rootdir), reason)
    return None
