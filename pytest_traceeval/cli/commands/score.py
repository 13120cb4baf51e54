"""Score a model's answers and annotations against a Trace dataset.

Each line of PREDICTIONS is a JSON object with "instance_id" (or "key", as <task>/<instance_seed>), and either
"response", the model's text, or "answer" and "annotation". An instance with no prediction scores 0.
"""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path

from ...errors import TraceevalError
from ...values.canonical import Json
from ...values.text.one_line import printable

_COUNTS = ("instances", "missing")
_MEANS = ("answer", "annotation", "format", "total")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset", type=Path, metavar="DATASET", help="the folder that holds train_instances.jsonl"
    )
    parser.add_argument("predictions", type=Path, metavar="PREDICTIONS", help="a JSON Lines file")
    parser.add_argument("--json", action="store_true", help="print JSON, with each instance's scores too")
    parser.add_argument(
        "--formula",
        choices=("gated", "additive", "answer"),
        default="gated",
        help="an annotation counts only with a right answer (the default), always, or never",
    )
    for part, default in (("answer", 0.5), ("annotation", 0.5), ("format", 0.0)):
        parser.add_argument(
            f"--{part}-weight", type=float, default=default, metavar="W", help=f"default {default:g}"
        )


def run(args: argparse.Namespace) -> int:
    weights = (args.answer_weight, args.annotation_weight)
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise TraceevalError(
            "--answer-weight and --annotation-weight must be finite, not negative, and not both 0."
        )
    if not 0 <= args.format_weight <= 1:
        raise TraceevalError("--format-weight must be from 0 to 1.")
    # These need the `trace` extra, and --help must not. The first says how to install it.
    from ...trace.scoring.predictions import PairedRows, report
    from ...trace.scoring.rewards import Formula

    # isort: split
    from rich.console import Console
    from rich.progress import track

    formula = Formula(args.formula, args.answer_weight, args.annotation_weight, args.format_weight)
    rows = PairedRows(args.dataset, args.predictions)
    console = Console(stderr=True)
    scored = rows.scored(formula)
    # Even when it is disabled, an older rich prints a blank line.
    if console.is_terminal:
        scored = iter(track(scored, "Scoring", len(rows.row_places), console=console, transient=True))
    result = report(list(scored), formula)
    print(json.dumps(result, indent=2) if args.json else "\n".join(_table(result)))
    return 0


def _table(result: Json) -> Iterator[str]:
    # The name comes last, since a task's is too long for a column.
    yield "  ".join((*_COUNTS, *(f"{name:>5}" for name in _MEANS), "task and query"))
    for task, means in result["tasks"].items():
        yield _line(means, task)
        for query, part in means["queries"].items():
            yield _line(part, f"  {query}")
    yield _line(result["overall"], "overall")


def _line(means: Json, label: str) -> str:
    counts = (f"{means[name]:>{len(name)},}" for name in _COUNTS)
    return "  ".join((*counts, *(f"{means[name]:>{len(name)}.3f}" for name in _MEANS), printable(label)))
