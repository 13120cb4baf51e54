"""Times 10,000 failing cases beside the same 10,000 passing, and counts the lines that pytest prints.

    python benchmarks/failures.py [--cases 10000] [--rounds 3]

It exits 1 if the failing run takes more than twice as long. The times are medians of runs that take turns.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SUBJECT = """\
import os

JOIN = os.environ["JOIN"]


def query(n):
    return {"sql": f"SELECT a{n} {JOIN} b FROM t{n % 97}", "columns": [f"a{n}", "b"], "cost": n % 13}
"""
PASSING, FAILING = "||", "+"
TARGET = 2


def make_project(folder: Path, cases: int) -> None:
    suite = folder / "cases" / "s"
    suite.mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\n")
    (suite / "traceeval.toml").write_text('[subjects.candidate]\npython = "subject:query"\n')
    (suite / "subject.py").write_text(SUBJECT)
    (suite / "all.json").write_text(json.dumps([{"id": f"c{n}", "input": n} for n in range(cases)], indent=1))
    run(folder, PASSING, "--snapshot-update")


def run(folder: Path, join: str, *arguments: str) -> tuple[float, int]:
    """Returns the seconds that pytest took, and the lines that it printed."""
    dropped = ("CI", "GITHUB_ACTIONS", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if name not in dropped}
    env |= {"JOIN": join, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "syrupy", "-p", "traceeval", *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    if done.returncode != (join == FAILING):
        sys.exit(f"pytest exited {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}")
    return time.perf_counter() - started, len(done.stdout.splitlines())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        make_project(Path(name), args.cases)
        rounds = [{join: run(Path(name), join) for join in (PASSING, FAILING)} for _ in range(args.rounds)]
    seconds = {join: statistics.median(one[join][0] for one in rounds) for join in (PASSING, FAILING)}
    for join, word in ((PASSING, "passing"), (FAILING, "failing")):
        print(f"{args.cases:,} {word}: {seconds[join]:.1f} s, {rounds[0][join][1]:,} lines")
    ratio = seconds[FAILING] / seconds[PASSING]
    print(f"failing / passing: {ratio:.2f} (at most {TARGET})")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
