"""Join the JSON reports of all shards into one.

Exits 1 if a shard is missing or ran other code, or if the joined report fails.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from ...errors import TraceevalError
from ...report.json_report import dump
from ...report.merging import Incomplete, merge
from ...values.reading import Unreadable, parse, read_text
from ...values.text.one_line import printable
from ..output import write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("reports", nargs="+", type=Path, metavar="REPORT")
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help="default: standard output")


def run(args: argparse.Namespace) -> int:
    reports = {}
    for path in args.reports:
        try:
            name = str(path) if str(path) not in reports else f"{path} (again)"
            reports[name] = parse(read_text(path, sys.maxsize))
        except Unreadable as error:
            raise TraceevalError(error.at(str(path))) from None
    try:
        merged = merge(reports)
    except Incomplete as error:
        print(printable(f"traceeval: {error} Nothing was merged."), file=sys.stderr)
        return 1
    if args.output:
        write(args.output, dump(merged))
    else:
        sys.stdout.write(dump(merged))
    outcomes = Counter(case["outcome"] for case in merged["cases"])
    tally = ", ".join(f"{times:,} {outcome}" for outcome, times in sorted(outcomes.items())) or "no case"
    for other in merged.get("other_failures", ())[:10]:
        print(printable(f"Failed apart from the cases: {other}"), file=sys.stderr)
    print(printable(f"All {len(reports)} shards: {tally}. Verdict: {merged['verdict']}."), file=sys.stderr)
    return 0 if merged["verdict"] == "passed" else 1
