"""Write the calls that the tests make to a package as a suite.

Runs the tests, and keeps a sample of their calls that runs the same lines and branches. Arguments after --
go to pytest.
"""

import argparse
import tempfile
from pathlib import Path

from ...calls import report, suite
from ...calls.locating import package_of
from ...calls.recording.session import Version, record
from ...calls.sampling import Sample
from ...errors import TraceevalError
from ...values.text.one_line import command_line, count
from ..output import Progress, print_lines
from ..project import add_rootdir, find_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("package", metavar="PACKAGE", help="its import name")
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="default: cases/PACKAGE")
    add_rootdir(parser)
    parser.set_defaults(pytest_arguments=[])


def run(args: argparse.Namespace) -> int:
    project = find_project(args.rootdir)
    package = package_of(project, args.package)
    folder = args.folder or Path("cases", package.name)
    if not suite.has_room(folder) or (folder / suite.CALLS).exists():
        raise TraceevalError(f"{folder} holds other files, so nothing was written. Name another folder.")
    progress = Progress()
    with tempfile.TemporaryDirectory(prefix="traceeval-") as home:
        recording = record(
            Version(package, project.rootdir, Path.cwd(), args.pytest_arguments), progress.show
        )
        # The cases of a suite share their processes.
        programs = [code for code in recording.programs if code not in recording.with_settings]
        sample = Sample(package, programs, Path(home), progress.show)
    progress.clear()
    calls, tests = count(len(programs), "call"), count(len(recording.tests), "test")
    print_lines([f"Recorded {calls} of {package.name} from {tests}, and chose {len(sample.calls):,}."])
    print_lines(report.gap_lines({"today": recording}, sample.left_out))
    if not sample.calls:
        raise TraceevalError(f"No call to {package.name} could be kept, so nothing was written.")
    print_lines(suite.write(folder, package, suite.of_calls(sample.calls)))
    print_lines([f"Next: {command_line(['pytest', str(folder), '--snapshot-update'])}"])
    return 0
