"""Print the JSON Schema of traceeval.toml or of a case file, for an editor to complete and check them."""

import argparse
from importlib import resources


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("of", choices=["suite", "cases"], help="suite: traceeval.toml; cases: a case file")


def run(args: argparse.Namespace) -> int:
    print((resources.files("pytest_traceeval") / "schemas" / f"{args.of}.json").read_text("utf-8"), end="")
    return 0
