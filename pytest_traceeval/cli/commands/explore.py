"""Search for inputs that no case covers, and shrink each find.

Looks for a difference between two subjects outside the scope, nondeterminism, a crash, a timeout, and
whatever the suite's kind can check with no expectation. Exits 1 on a find. The suite's [explore] table,
where it has one, gives the defaults.
"""

import argparse
import random
from collections.abc import Iterable

from ...errors import TraceevalError
from ...explore.exploration import closed, explore, other_name, other_version
from ...explore.report import cautions, command, finding_of, input_lines, summary
from ...explore.saving import save
from ...explore.search.examiner import Examiner
from ...explore.search.generate import Budget
from ...explore.search.state import SearchState
from ...explore.shrink.from_case import find_case, reduce_case
from ...gate.judge.runner import Runner
from ...gate.options import Options
from ...gate.state import OpenSuite
from ...report.terminal import finding_lines
from ...suites.suite import Suite
from ...values.canonical import compact
from ...values.text.one_line import count
from ..output import Progress, print_lines, seconds
from ..project import add_rootdir, find_suite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", metavar="SUITE", help="its folder or its name")
    add("--subject", metavar="NAME", help="the subject to explore (default: the suite's)")
    add(
        "--against-subject",
        metavar="NAME",
        help="a subject or code:REF to compare with (default: the only other one)",
    )
    add("--seed", type=int, metavar="N", help="the same seed gives the same inputs (default: a random one)")
    add("--examples", type=_examples, metavar="N", help="how many inputs to try (default: 1000)")
    add(
        "--seconds",
        type=seconds,
        metavar="N",
        help="how long to try inputs; shrinking may take as long again",
    )
    add("--from", dest="key", metavar="KEY", help="reduce this failing case, and generate nothing")
    add("--save", action="store_true", help="write each find as a case under the suite's found/")
    add("-v", "--verbose", action="count", default=0, help="-vv shows every detail of a finding")
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    """Explore the suite, print the finds, and return 1 if there is any."""
    if args.key is not None and (args.seed is not None or args.examples):
        raise TraceevalError("--from generates nothing, so it takes neither --seed nor --examples.")
    runner = Runner(OpenSuite(find_suite(args.suite, args.rootdir), Options(subject=args.subject)))
    with closed(runner), other_version(runner, other_name(runner, args.against_subject)) as other:
        case = None if args.key is None else find_case(runner, args.key)
        progress = Progress()
        state = SearchState(Examiner(runner, other, case), progress.show)
        closing_lines: list[str] = []
        try:
            closing_lines = _reduce(state, args) if case else _search(state, args)
        finally:
            # Whatever ended the search, what it has found is not lost.
            progress.clear()
            print_lines(_find_lines(state, args.verbose))
            print_lines(closing_lines)
            if args.save and state.finds:
                print_lines(save(state.examiner, state.finds))
    return 1 if state.finds else 0


def _search(state: SearchState, args: argparse.Namespace) -> list[str]:
    budget = _budget(state.examiner.suite, args)
    source = explore(state, budget)
    lines = [*summary(state, source, budget.seed), *(f"  Note: {caution}." for caution in cautions(state))]
    if state.finds and not args.save:
        lines.append(
            f"To keep each find as a case: {command(state.examiner, budget, state.counts.tried)} --save"
        )
    return lines


def _reduce(state: SearchState, args: argparse.Namespace) -> list[str]:
    case = find_case(state.examiner.runner, args.key)
    reduce_case(state, case, args.seconds)
    size = count(len(compact(case.input)), "character")
    lines = [
        f"Reduced {case.key} from {size} to {len(compact(find.examined.candidate.input)):,} for {find.name}."
        for find in state.finds
    ]
    return lines if args.save else [*lines, "To keep each find as a case, add --save."]


def _budget(suite: Suite, args: argparse.Namespace) -> Budget:
    table = suite.explore
    seed = args.seed if args.seed is not None else table.seed if table else random.randrange(10**6)
    if table and not (args.examples or args.seconds):
        return Budget(seed, table.examples, table.seconds)
    return Budget(seed, args.examples, args.seconds)


def _find_lines(state: SearchState, verbosity: int) -> Iterable[str]:
    for find in state.finds:
        yield from finding_lines(finding_of(find), state.examiner.suite.name, verbosity)
        yield from (f"  {line}" for line in input_lines(find))
        yield ""


def _examples(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
