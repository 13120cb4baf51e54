"""Print the metrics and violations of laid-out ELK JSON files.

It measures and does not judge: the exit code is 0 whatever it finds, and 4 if a file cannot be read.
"""

import argparse
import json
import math
from pathlib import Path

from ...errors import TraceevalError
from ...layout.drawing.metrics import Drawing, measure, place_of, read_drawing
from ...layout.graph.malformed import Malformed
from ...layout.table import parse_table
from ...values.canonical import Json
from ...values.reading import Unreadable, read_json
from ...values.text.one_line import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a laid-out graph in ELK JSON")
    parser.add_argument("--json", action="store_true", help="print one object, keyed by the paths given")
    parser.add_argument(
        "--tolerance", type=float, default=1e-6, metavar="T", help="points this close are one (default 1e-6)"
    )


def run(args: argparse.Namespace) -> int:
    if not (math.isfinite(args.tolerance) and 0 <= args.tolerance <= 1e6):
        raise TraceevalError(f"--tolerance is {args.tolerance}; give a number from 0 to 1e6.")
    tolerance = parse_table({"tolerance": args.tolerance})["tolerance"]
    measured, problems = {}, []
    for name in args.files:
        try:
            drawing = read_drawing(_graph_in(read_json(Path(name))), tolerance)
        except Unreadable as error:
            problems.append(error.at(printable(name)))
        except Malformed as error:
            problems.append(printable(f"{name}: cannot be measured as an ELK graph: {error}"))
        else:
            if args.json:
                measured[name] = _as_json(drawing)
            else:
                print(printable(name), *_as_lines(drawing), sep="\n  ")
    if args.json:
        print(json.dumps(measured, indent=2))
    if problems:
        raise TraceevalError("\n".join(problems))
    return 0


def _graph_in(document: Json) -> Json:
    """Returns the graph in a file, which is either a bare graph or a snapshot of one."""
    stored = isinstance(document, dict) and {"format", "case", "output"} <= document.keys()
    return document["output"] if stored else document


def _as_json(drawing: Drawing) -> Json:
    violations = [{"name": found.finding, **place_of(found)} for found in drawing.violations]
    return {name: metric.value for name, metric in measure(drawing).items()} | {"violations": violations}


def _as_lines(drawing: Drawing) -> list[str]:
    figures = {name: f"{metric.value:,.2f}".removesuffix(".00") for name, metric in measure(drawing).items()}
    width = max(map(len, figures.values()))
    return [
        *(f"{name:<16}{figure:>{width}}" for name, figure in figures.items()),
        *(printable(f"{found.finding}  {found.line}") for found in drawing.violations),
    ]
