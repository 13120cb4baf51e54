"""Time the gate beside plain pytest and the other snapshot tools: `python benchmarks/speed`.

It needs Linux and the `bench` extra, and takes about forty minutes. Name parts to run only those.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import projects
from timing import OURS, Cost, Job, side_by_side

IN_PROCESS = "--traceeval-in-process"


def show(costs: dict[str, Cost], against: str) -> None:
    base = costs[against]
    print(f"{'':28}{'wall s':>8}{'ratio':>7}{'CPU s':>8}{'ratio':>7}{'peak MB':>9}")
    for name, cost in costs.items():
        wall, cpu = cost.wall / base.wall, cost.cpu / base.cpu
        print(f"{name:28}{cost.wall:8.2f}{wall:7.2f}{cost.cpu:8.2f}{cpu:7.2f}{cost.peak:9.0f}")


def judge(what: str, value: float, limit: float, *, at_least: bool = False) -> None:
    met = value >= limit if at_least else value <= limit
    print(
        f"{'met   ' if met else 'MISSED'} {what}: {value:.3f} (at {'least' if at_least else 'most'} {limit})",
        flush=True,
    )


def approved(folder: Path, *shape: int, **settings: str) -> Job:
    job = Job(projects.of_cases(folder, *shape, **settings), OURS)
    job.run("--snapshot-update", IN_PROCESS)
    return job


def rivals(folder: Path, *flags: str) -> dict[str, Job]:
    """The floor and syrupy's loop, each on 10,000 tests."""
    syrupy = Job(projects.of_tests(folder / "syrupy", "syrupy", 10, 1000), ("-p", "syrupy"))
    syrupy.run("--snapshot-update")
    return {
        "floor": Job(projects.of_tests(folder / "floor", "floor", 10, 1000), flags),
        "syrupy": Job(syrupy.folder, (*syrupy.arguments, *flags)),
    }


def small(folder: Path, rounds: int) -> None:
    """10,000 small cases, each with a snapshot and ten calls"""
    jobs = rivals(folder)
    jobs["traceeval"] = ours = approved(folder / "ours", 10, 1000)
    jobs["traceeval -x"] = Job(ours.folder, (*OURS, "-x"))
    costs = side_by_side(jobs, rounds, warm=False)
    show(costs, "floor")
    judge("the default against the floor", costs["traceeval"].wall / costs["floor"].wall, 1.15)
    judge("-x against syrupy", costs["traceeval -x"].wall / costs["syrupy"].wall, 1)


def modes(folder: Path, rounds: int) -> None:
    """The same 10,000 cases, beside a project's own hook and in pytest's process"""
    ours = approved(folder / "ours", 10, 1000).folder
    (ours / "hook.py").write_text("def pytest_runtest_setup(item):\n    pass\n")
    jobs = {
        "floor": Job(projects.of_tests(folder / "floor", "floor", 10, 1000)),
        "traceeval with a hook": Job(ours, (*OURS, "-p", "hook")),
        "traceeval in process": Job(ours, (*OURS, IN_PROCESS)),
    }
    show(side_by_side(jobs, rounds, warm=False), "floor")


def first(folder: Path, rounds: int) -> None:
    """A suite of one case, installed by pip into a fresh environment"""
    venv.create(folder / "venv", with_pip=True, symlinks=True)
    python = str(folder / "venv/bin/python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", Path(__file__).parents[2]], check=True)
    empty, ours = projects.of_tests(folder / "empty", "floor", 1, 1), approved(folder / "ours", 1, 1).folder
    for as_in_ci in (True, False):
        print("under PYTHONDONTWRITEBYTECODE=1" if as_in_ci else "with all bytecode cached")
        job = partial(Job, every_plugin=True, python=python, as_in_ci=as_in_ci)
        jobs = {
            "one empty test": job(empty, ("-pno:traceeval",)),
            "one case": job(ours),
            "one case in process": job(ours, (IN_PROCESS,)),
        }
        costs = side_by_side(jobs, rounds * 7)
        show(costs, "one empty test")
        if as_in_ci:
            judge(
                "one case against one empty test", costs["one case"].wall / costs["one empty test"].wall, 1.5
            )


def workers(folder: Path, rounds: int) -> None:
    """The same 10,000 cases, with every tool under -n 2"""
    flags = ("-p", "xdist", "-n", "2")
    jobs = rivals(folder, *flags)
    jobs["traceeval"] = Job(approved(folder / "ours", 10, 1000).folder, (*OURS, *flags))
    costs = side_by_side(jobs, rounds, warm=False)
    show(costs, "floor")
    judge("against syrupy", costs["traceeval"].wall / costs["syrupy"].wall, 1)


def others(folder: Path, rounds: int) -> None:
    """The same 10,000 cases, beside the tools that keep a file for each"""
    jobs = {"floor": Job(projects.of_tests(folder / "floor", "floor", 10, 1000))}
    jobs["syrupy JSON"] = Job(projects.of_tests(folder / "json", "syrupy JSON", 10, 1000), ("-p", "syrupy"))
    jobs["syrupy JSON"].run("--snapshot-update")
    where = projects.of_tests(folder / "regressions", "pytest-regressions", 10, 1000)
    jobs["pytest-regressions"] = Job(where, ("-p", "regressions", "-p", "pytest-datadir"))
    jobs["pytest-regressions"].run("--regen-all")
    show(side_by_side(jobs, rounds, warm=False), "floor")


def growth(folder: Path, rounds: int) -> None:
    """Ten times the suites, and ten times the renamed cases that share one input"""
    jobs = {}
    for number in (80, 800):
        job = jobs[f"{number} suites"] = Job(
            projects.of_suites(folder / f"suites{number}", number), (*OURS, IN_PROCESS)
        )
        job.run("--snapshot-update")
    for number in (1000, 10000):
        job = Job(projects.of_cases(folder / f"twins{number}", 0, 0), (*OURS, IN_PROCESS))
        (job.folder / "cases/s/f.json").write_text(projects.twins("old", number))
        job.run("--snapshot-update")
        (job.folder / "cases/s/f.json").write_text(projects.twins("new", number))
        jobs[f"{number} renamed"] = job
    costs = side_by_side(jobs, rounds, warm=False)
    show(costs, "80 suites")
    judge("CPU of ten times the suites", costs["800 suites"].cpu / costs["80 suites"].cpu, 12)
    judge("CPU of ten times the renamed cases", costs["10000 renamed"].cpu / costs["1000 renamed"].cpu, 12)


def large(folder: Path, rounds: int) -> None:
    """100,000 cases in 100 files"""
    jobs = {}
    for files in (10, 100):
        jobs[f"floor {files},000"] = Job(projects.of_tests(folder / f"floor{files}", "floor", files, 1000))
        jobs[f"traceeval {files},000"] = approved(folder / f"ours{files}", files, 1000)
    costs = side_by_side(jobs, max(rounds // 3, 1), warm=False)
    show(costs, "floor 10,000")
    ratio = {n: costs[f"traceeval {n},000"].wall / costs[f"floor {n},000"].wall for n in (10, 100)}
    judge("ratio to the floor, against that at 10,000", ratio[100] / ratio[10], 1.2)
    judge(
        "peak memory against the floor's", costs["traceeval 100,000"].peak / costs["floor 100,000"].peak, 1.5
    )


def one(folder: Path, rounds: int) -> None:
    """One case by node id, out of 100,000 in 100 files"""
    empty, ours = (
        projects.of_tests(folder / "empty", "floor", 1, 1),
        approved(folder / "ours", 100, 1000).folder,
    )
    case = "cases/s/f50.json::c50500"
    # pytest reads and rewrites the id of every test that it has ever run there, whoever collected it.
    shutil.move(ours / ".pytest_cache", folder / "cache")
    jobs = {
        "one empty test": Job(empty),
        "one case": Job(ours, (*OURS, case)),
        "one empty test, all plugins": Job(empty, ("-p", "no:traceeval"), every_plugin=True),
        "one case, all plugins": Job(ours, (case,), every_plugin=True),
        "one empty test, full cache": Job(empty, ("-o", f"cache_dir={folder / 'cache'}")),
        "one case, full cache": Job(ours, (*OURS, case, "-o", f"cache_dir={folder / 'cache'}")),
    }
    costs = side_by_side(jobs, rounds * 5)
    show(costs, "one empty test")
    for how in ("", ", all plugins", ", full cache"):
        judge(
            f"one case against one empty test{how}",
            costs[f"one case{how}"].wall / costs[f"one empty test{how}"].wall,
            2,
        )


def output(folder: Path, rounds: int) -> None:
    """A 10 MB output with one change: reading its snapshot, the verdict and the explanation"""
    from pytest_traceeval.gate.judge.runner import Runner
    from pytest_traceeval.gate.options import Options
    from pytest_traceeval.gate.state import OpenSuite
    from pytest_traceeval.report.terminal import failure
    from pytest_traceeval.subjects.answer import Answer, Calls, Request
    from pytest_traceeval.suites.project import Project
    from pytest_traceeval.suites.settings.loading import read_suite

    class Replay:
        """Stands where the calls would, since they are not what is timed."""

        def __init__(self, text: str) -> None:
            self.text = text

        def call(self, request: Request, repeat: int) -> Calls:
            return Calls(((Answer("output", json.loads(self.text)),) * repeat,))

        def close(self) -> None:
            """It has no process."""

    project = approved(folder / "ours", 1, 1, function="huge").folder
    sys.path.insert(0, str(project))
    old = __import__("program").huge(None)
    changed = [*old[:60000], old[60000] | {"x": -1}, *old[60001:]]
    opened = OpenSuite(
        read_suite(project / "cases/s/traceeval.toml", Project(project, project / "snapshots")), Options()
    )
    for what, new in (
        ("one changed number", changed),
        ("one element inserted at the head", [{"id": "new"}, *old]),
    ):
        texts = [json.dumps(old), json.dumps(new)]
        ours, bare = [], []
        for _ in range(rounds):
            started = time.process_time()
            result = Runner(opened).run(next(iter(opened.cases)), Replay(texts[1]))
            explanation = failure(result, 0)
            result.encode()
            middle = time.process_time()
            for text in texts:
                json.dumps(json.loads(text))
            ours.append(middle - started)
            bare.append(time.process_time() - middle)
        print(f"{len(texts[1]) / 1e6:.1f} MB, {median(ours):.2f} s: {explanation.splitlines()[2].strip()}")
        judge(f"{what}, against loads and dumps of both", median(ours) / median(bare), 5)


def cores(folder: Path, rounds: int) -> None:
    """A subject that takes 20 ms of CPU, 200 cases"""
    project = approved(folder / "ours", 1, 200, function="slow").folder
    jobs = {
        "one core": Job(project, OURS, cores=1),
        "-n 2": Job(project, (*OURS, "-p", "xdist", "-n", "2"), cores=2),
    }
    costs = side_by_side(jobs, rounds, warm=False)
    show(costs, "one core")
    judge("speed-up", costs["one core"].wall / costs["-n 2"].wall, 1.7, at_least=True)


def start(folder: Path, rounds: int) -> None:
    """pytest on one empty test, in a project with no suite"""
    empty = projects.of_tests(folder / "empty", "floor", 1, 1)
    jobs = {
        "without": Job(empty, ("-p", "no:traceeval"), every_plugin=True),
        "with traceeval": Job(empty, every_plugin=True),
    }
    costs = side_by_side(jobs, rounds * 20)
    show(costs, "without")
    judge("with the plugin against without", costs["with traceeval"].wall / costs["without"].wall, 1.02)


PARTS: dict[str, Callable[[Path, int], None]] = {
    part.__name__: part
    for part in (first, small, modes, workers, others, growth, large, one, output, cores, start)
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--rounds", type=int, default=3)
args = parser.parse_args()
if unknown := set(args.parts) - PARTS.keys():
    parser.error(f"there is no part {unknown.pop()!r}")
for name in args.parts or PARTS:
    print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[name](Path(scratch), args.rounds)
