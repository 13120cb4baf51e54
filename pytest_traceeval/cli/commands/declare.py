"""Fix the terms of a comparison before it is made.

Records in the ledger the hashes of the suite's fixtures, expectations, settings and controls, with the
candidate's name and policy. Any later edit of them is declaration-changed until it is declared again.
"""

import argparse

from ...gate.declaration.terms import candidate, declare
from ...gate.options import Options
from ...gate.state import OpenSuite
from ...values.text.one_line import command_line, count, printable
from ..project import add_rootdir, find_suite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE", help="its folder or its name")
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    opened = OpenSuite(find_suite(args.suite, args.rootdir), Options())
    declared = declare(opened)
    suite, name = opened.suite, candidate(opened)
    controls = ", ".join(declared["controls"]) or "none"
    subject = [] if name == suite.subject else ["--traceeval-subject", str(name)]
    command = command_line(["pytest", suite.project.show(suite.folder), *subject])
    for line in (
        f"Declared {suite.name}: {count(len(declared['fixtures']), 'case')}; candidate {name}; controls: "
        f"{controls}.",
        f"Commit {opened.store.shown}, then make the comparison:",
        f"  {command} --traceeval-freeze NAME --traceeval-markdown FILE",
    ):
        print(printable(line))
    return 0
