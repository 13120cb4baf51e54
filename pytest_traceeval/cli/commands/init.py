"""Write a working suite into this project, or a workflow for CI.

With no flag it writes a small example. Paths start from the current folder. It overwrites nothing.
"""

import argparse
import os
import shlex
from importlib import resources
from pathlib import Path

from ...errors import TraceevalError
from ...subjects.process.shell import shell
from ...values.text.one_line import printable
from ..project import configuration, find_project, settings_files
from ..starter.inputs import find_inputs
from ..starter.subjects import command_subject, python_subject
from ..starter.suite import FIRST_CASES, suite_files

_WORKFLOW = ".github/workflows/traceeval.yml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, help="the suite's folder; default: cases/example")
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--python", metavar="MODULE:FUNCTION", help="the function to test")
    subject.add_argument("--command", help="the command to test; {file} in it stands for an input file")
    parser.add_argument(
        "--files", action="append", metavar="GLOB", help="make each file or folder that matches a case"
    )
    parser.add_argument(
        "--golden", metavar="PATTERN", help="where each input's expected output is, such as '{file}.out'"
    )
    parser.add_argument(
        "--pattern", metavar="REGEX", help="cut each file into cases, by the groups `input` and `expected`"
    )
    parser.add_argument("--ci", choices=["github"], help=f"write {_WORKFLOW}")


def run(args: argparse.Namespace) -> int:
    if args.golden is not None and not args.files:
        raise TraceevalError("--golden needs --files, to say which inputs the golden files belong to")
    if args.pattern is not None and (args.golden or not args.files or not (args.python or args.command)):
        raise TraceevalError("--pattern needs --files, and --python or --command. It takes no --golden")
    folder: Path = args.folder or Path("cases/example")
    project = find_project(start=folder)
    workflow = _workflow(project.rootdir) if args.ci else {}
    asks_for_suite = any(one is not None for one in (args.folder, args.python, args.command, args.files))
    if workflow and not asks_for_suite and any(settings_files(project)):
        _write(workflow)
        return 0

    inputs = find_inputs(folder, args.files, args.golden, args.pattern) if args.files else None
    subject = None
    if args.python is not None:
        subject = python_subject(folder, project.pythonpath, args.python, None if args.pattern else inputs)
    elif args.command is not None:
        subject = command_subject(folder, args.command, inputs)
    _write(suite_files(folder, subject, inputs) | workflow)
    if subject and not inputs:
        _say(f"Put your own inputs in {(folder / FIRST_CASES).as_posix()}.")
    elif inputs and not subject:
        _say(f"Make {(folder / 'subject.py').as_posix()} call your program.")
    for line in subject.notes.splitlines() if subject else ():
        _say(line)
    if inputs and inputs.notes:
        _say(inputs.notes)
    if _outside_testpaths(folder):
        _say(f"Add {folder.as_posix()} to pytest's `testpaths`, or plain `pytest` will not run this suite.")
    needs_approval = (subject or inputs) and not args.golden and "<expected>" not in (args.pattern or "")
    _say(f"Next: pytest {shell.quote(folder.as_posix())}{' --snapshot-update' if needs_approval else ''}")
    return 0


def _workflow(rootdir: Path) -> dict[Path, str]:
    top = next((one for one in (rootdir, *rootdir.parents) if (one / ".git").exists()), rootdir)
    text = resources.files("pytest_traceeval.cli.starter").joinpath("github.yml").read_text("utf-8")
    return {Path(os.path.relpath(top / _WORKFLOW)): text}


def _write(files: dict[Path, str]) -> None:
    for path in files:
        if os.path.lexists(path):
            other = " Name another folder: traceeval init cases/NAME" * (not path.match(_WORKFLOW))
            raise TraceevalError(f"{path} exists, so nothing was written.{other}")
    try:
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            with open(path, "x", encoding="utf-8", newline="") as file:
                file.write(text)
            edit = ". Make its `pip install` step install your project and this plugin."
            print(f"Wrote {printable(path.as_posix())}{edit if path.match(_WORKFLOW) else ''}")
    except OSError as error:
        raise TraceevalError(f"{error.filename} cannot be written: {error.strerror}") from None


def _outside_testpaths(folder: Path) -> bool:
    rootdir, ini = configuration(folder.absolute())
    paths = ini.get("testpaths", [])
    paths = shlex.split(paths) if isinstance(paths, str) else paths
    return bool(paths) and not any(folder.absolute().is_relative_to(rootdir / path) for path in paths)


def _say(text: str) -> None:
    print(f"\n{printable(text)}")
