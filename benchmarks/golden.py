"""The golden-files guide on all of pygments' example files, beside pygments' own test and beside bare calls.

python -m benchmarks.golden [--rounds N] [--every N] [--only upgrade|one|ten]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed.timing import OURS, Cost, Job, side_by_side
from tests.doc_blocks import examples
from tests.releases import copy_release

_BARE = """
import glob, subject
for path in glob.glob("../tests/examplefiles/*/*.output"):
    for _ in range(2):
        subject.tokens(path.removesuffix(".output"))
"""
_ONCE = (*OURS, "lexers", "--traceeval-repeat=1")


def make_project(folder: Path, every: int) -> Path:
    """Unpack pygments 2.18.0, keep one example in `every`, and add the guide's two files."""
    copy_release(folder, "pygments==2.18.0", sdist=True)
    for number, golden in enumerate(sorted(folder.glob("tests/examplefiles/*/*.output"))):
        if number % every:
            golden.unlink()
            golden.with_suffix("").unlink()
    subprocess.run(
        [sys.executable, "-m", "compileall", "-q", folder / "pygments"], env=_env(folder), check=True
    )
    (folder / "lexers").mkdir()
    for name, language in (("traceeval.toml", "toml"), ("subject.py", "python")):
        (folder / "lexers" / name).write_text(examples("golden-files.md", language)[0], encoding="utf-8")
    return folder


def one_call(project: Path, rounds: int) -> None:
    """Compare `repeat = 1` with pygments' own test of the same files."""
    jobs = {"own": Job(project, ("tests/examplefiles",)), "ours": Job(project, _ONCE)}
    # Both must find their bytecode compiled.
    for job in jobs.values():
        job.run("--collect-only")
    own, ours = side_by_side(jobs, rounds, warm=False).values()
    _tell("one call, to pygments' own test", ours, own, 1.0)


def ten_calls(project: Path, rounds: int) -> None:
    """Compare the default with five bare processes that make two calls for each file."""
    ours = Job(project, (*OURS, "lexers"))
    ours.run("--collect-only")
    pairs = [(ours.run(), _bare(project)) for _ in range(rounds)]
    best = (min(costs, key=lambda cost: cost.wall) for costs in zip(*pairs, strict=True))
    _tell("ten calls, to bare calls", next(best), next(best), 1.15)


def upgrade(project: Path, _: int) -> None:
    """Count the files that pygments 2.19.1 changes."""
    shutil.rmtree(project / "pygments")
    copy_release(project, "pygments==2.19.1")
    Job(project, _ONCE, exits=1).run()
    print("under 2.19.1:", (project.parent / "log").read_text().splitlines()[-1])


def _env(project: Path) -> dict[str, str]:
    """Bytecode goes where `Job` keeps it, so that neither side compiles what the other finds ready."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return env | {"PYTHONPYCACHEPREFIX": str(project.parent / "bytecode")}


def _bare(project: Path) -> Cost:
    env = _env(project) | {"PYTHONPATH": ".."}
    before, started = os.times(), time.perf_counter()
    processes = [
        subprocess.Popen([sys.executable, "-c", _BARE], cwd=project / "lexers", env=env) for _ in range(5)
    ]
    if {process.wait() for process in processes} != {0}:
        sys.exit("a bare process failed")
    wall, after = time.perf_counter() - started, os.times()
    return Cost(
        wall, after.children_user + after.children_system - before.children_user - before.children_system, 0
    )


def _tell(what: str, ours: Cost, theirs: Cost, target: float) -> None:
    ratio = ours.wall / theirs.wall
    verdict = "met" if ratio <= target else "MISSED"
    print(f"{what}: {ours.wall:.1f} s / {theirs.wall:.1f} s = {ratio:.2f} (at most {target}: {verdict})")
    print(f"  CPU time: {ours.cpu:.1f} s / {theirs.cpu:.1f} s = {ours.cpu / theirs.cpu:.2f}", flush=True)


def main() -> None:
    """Run the parts that the command line asks for."""
    parts = {"one": one_call, "ten": ten_calls, "upgrade": upgrade}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, help="use one file in so many, for a quick look")
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = make_project(Path(scratch, "project"), args.every)
        for name in [args.only] if args.only else parts:
            parts[name](project, args.rounds)


if __name__ == "__main__":
    main()
