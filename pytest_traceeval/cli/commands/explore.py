"""Search for inputs that no case covers, and shrink each find.

Looks for a difference between two subjects outside the scope, nondeterminism, a crash, a timeout, and
whatever the suite's kind can check with no expectation. Exits 1 on a find. The suite's [explore] table,
where it has one, gives the defaults.
"""

import argparse
import math
import random
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...errors import TraceevalError
from ...values.text import count, printable
from ..project import add_rootdir, find_suite

if TYPE_CHECKING:
    from ...explore.hunt import Hunt
    from ...explore.search import Budget
    from ...suites.suite import Suite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("suite", metavar="SUITE", help="its folder or its name")
    add("--subject", metavar="NAME", help="the subject to explore (default: the suite's)")
    add("--against-subject", metavar="NAME", help="the subject to compare with (default: the only other one)")
    add("--seed", type=int, metavar="N", help="the same seed gives the same inputs (default: a random one)")
    add("--examples", type=_examples, metavar="N", help="how many inputs to try (default: 1000)")
    add(
        "--seconds",
        type=_seconds,
        metavar="N",
        help="how long to try inputs; shrinking may take as long again",
    )
    add("--from", dest="key", metavar="KEY", help="reduce this failing case, and generate nothing")
    add("--save", action="store_true", help="write each find as a case under the suite's found/")
    add("-v", "--verbose", action="count", default=0, help="-vv shows every detail of a finding")
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    from ...explore.exploring import closed, other_gate, other_name
    from ...explore.from_case import find_case
    from ...explore.hunt import Hunt
    from ...explore.probe import Probe
    from ...explore.saving import save
    from ...gate.gate import Gate
    from ...gate.options import Options

    if args.key is not None and (args.seed is not None or args.examples):
        raise TraceevalError("--from generates nothing, so it takes neither --seed nor --examples.")
    gate = Gate(find_suite(args.suite, args.rootdir), Options(subject=args.subject))
    with closed(gate), other_gate(gate, other_name(gate, args.against_subject)) as other:
        case = None if args.key is None else find_case(gate, args.key)
        progress = _Progress()
        hunt = Hunt(Probe(gate, other, case), progress.show)
        closing_lines: list[str] = []
        try:
            closing_lines = _reduce(hunt, args) if case else _search(hunt, args)
        finally:
            # Whatever ended the search, what it has found is not lost.
            progress.clear()
            _print(_find_lines(hunt, args.verbose))
            _print(closing_lines)
            if args.save and hunt.finds:
                _print(save(hunt.probe, list(hunt.finds.values())))
    return 1 if hunt.finds else 0


def _search(hunt: "Hunt", args: argparse.Namespace) -> list[str]:
    from ...explore.exploring import explore
    from ...explore.telling import cautions, command, summary

    budget = _budget(hunt.probe.suite, args)
    source = explore(hunt, budget)
    lines = [*summary(hunt, source, budget.seed), *(f"  Note: {caution}." for caution in cautions(hunt))]
    if hunt.finds and not args.save:
        lines.append(f"To keep each find as a case: {command(hunt.probe, budget, hunt.tally.tried)} --save")
    return lines


def _reduce(hunt: "Hunt", args: argparse.Namespace) -> list[str]:
    from ...explore.from_case import find_case, reduce_case
    from ...values.canonical import compact

    case = find_case(hunt.probe.gate, args.key)
    reduce_case(hunt, case, args.seconds)
    size = count(len(compact(case.input)), "character")
    lines = [
        f"Reduced {case.key} from {size} to {len(compact(find.verdict.specimen.input)):,} for {name}."
        for name, find in hunt.finds.items()
    ]
    return lines if args.save else [*lines, "To keep each find as a case, add --save."]


def _budget(suite: "Suite", args: argparse.Namespace) -> "Budget":
    from ...explore.search import Budget

    table = suite.explore
    seed = args.seed if args.seed is not None else table.seed if table else random.randrange(10**6)
    if table and not (args.examples or args.seconds):
        return Budget(seed, table.examples, table.seconds)
    return Budget(seed, args.examples, args.seconds)


def _find_lines(hunt: "Hunt", verbosity: int) -> Iterable[str]:
    from ...explore.telling import finding_of, input_lines
    from ...report.terminal import finding_lines

    for find in hunt.finds.values():
        yield from finding_lines(finding_of(find), hunt.probe.suite.name, verbosity)
        yield from (f"  {line}" for line in input_lines(find))
        yield ""


def _print(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding))


class _Progress:
    """On stderr: a line that is rewritten on a terminal, and elsewhere a new one now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._pause = 0.1 if self._live else 10
        self._start = time.monotonic()
        self._due = self._start

    def show(self, state: str) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + self._pause
            line = printable(f"{now - self._start:.0f} s: {state}")
            print(f"\r{line}\x1b[K" if self._live else f"{line}\n", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _examples(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
