"""Approve or reject the last session's changes, without running the subject again.

Cases that changed in the same way are shown together, the rarest first. The rules are those of
--snapshot-update: a leak is refused, and so is an output whose code, case or approved output has changed.
"""

import argparse
from pathlib import Path

from ..project import add_rootdir


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the command's arguments."""
    parser.add_argument(
        "--from", dest="source", type=Path, metavar="DIR", help="what --traceeval-pending wrote"
    )
    parser.add_argument(
        "--accept", action="append", metavar="GLOB", help="approve these keys without asking (repeatable)"
    )
    parser.add_argument(
        "--case",
        action="append",
        metavar="SUITE/KEY[@HASH]",
        help="approve exactly this case; with the hash from the page, only that output (repeatable)",
    )
    parser.add_argument(
        "--weakened", action="store_true", help="list each checks-weakened instead; --reason approves them"
    )
    parser.add_argument("--reason", default="", metavar="TEXT", help="why approved outputs change")
    parser.add_argument("--list", action="store_true", help="show the changes, and approve nothing")
    parser.add_argument("--json", action="store_true", help="with --list: print the groups as JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="show all of every change")
    parser.add_argument("--allow-ci", action="store_true", help="approve although CI is set")
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    """Runs the command, and returns its exit code."""
    from ...values.limits import DEEPEST, make_room
    from ..reviewing import review

    # The outputs are read before their suites' limits are.
    make_room(DEEPEST)
    return review(args)
