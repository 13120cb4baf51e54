"""Measures how the CPU time of a failing case grows when its text is ten times as long.

    python benchmarks/text.py [--rounds 3] [WORK ...]

Each run is a whole pytest session that writes the Markdown and HTML reports. The sizes take turns, and the
CPU time of the same failure in a tiny text is subtracted as start-up. It exits 1 if a ratio is over 12.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SUBJECT = """\
import os

CHANGED = bool(os.environ["CHANGED"])


def lines(size):
    return "".join(f"{n:06} {'new' if CHANGED and n % 10 == 0 else 'old'}\\n" for n in range(size))


def line(size):
    return "".join(f"w{n:06}{'b' if CHANGED and n % 10 == 0 else 'a'}, " for n in range(size // 10))


def error(size):
    if CHANGED:
        raise ValueError("cannot parse " + "c8e9" * (size // 4))
"""
# The larger size of each: in lines for `lines`, and in characters for the others.
# All stay under the 5,000,000 characters past which the page shows no diff.
SIZES = {"lines": 400_000, "line": 1_000_000, "error": 4_000_000}
TINY, TARGET = 20, 12


def make_project(folder: Path, work: str, size: int) -> Path:
    suite = folder / "cases" / "s"
    suite.mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\n", "utf-8")
    settings = f'repeat = 1\n[subjects.candidate]\npython = "subject:{work}"\n'
    (suite / "traceeval.toml").write_text(settings, "utf-8")
    (suite / "subject.py").write_text(SUBJECT, "utf-8")
    (suite / "one.json").write_text(f'{{"input": {size}}}', "utf-8")
    run(folder, "--snapshot-update", changed=False)
    return folder


def run(folder: Path, *arguments: str, changed: bool = True) -> float:
    """Returns the CPU seconds of pytest and its child processes."""
    dropped = ("CI", "GITHUB_ACTIONS", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if name not in dropped}
    env |= {"CHANGED": "1" * changed, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "syrupy", "-p", "traceeval", *arguments]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", check=False)
    if ("1 failed" if changed else "1 passed") not in done.stdout:
        sys.exit(f"pytest exited {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(SIZES))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    reports, ratios = ("--traceeval-markdown=report.md", "--traceeval-html=report.html"), []
    for work in args.works or SIZES:
        sizes = TINY, SIZES[work] // 10, SIZES[work]
        with tempfile.TemporaryDirectory() as name:
            folders = [make_project(Path(name, str(size)), work, size) for size in sizes]
            rounds = [[run(folder, *reports) for folder in folders] for _ in range(args.rounds)]
        start, small, large = map(statistics.median, zip(*rounds, strict=True))
        # Below a twentieth of a second, the difference is the noise of start-up.
        ratios.append((large - start) / max(small - start, 0.05))
        print(
            f"{work}: start-up {start:.2f} s, {sizes[1]:,} {small:.2f} s, {sizes[2]:,} {large:.2f} s;"
            f" ratio {ratios[-1]:.1f} (at most {TARGET})"
        )
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
