"""Running pytest, and what that cost."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

OURS = ("-p", "syrupy", "-p", "traceeval")
# The peak of pytest's own process, which `wait4` would give only mixed with its children's.
_MAIN = """
import pytest, resource, sys
code = pytest.main(sys.argv[1:])
print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr)
sys.exit(code)
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    """Of pytest and all its children."""
    peak: float


@dataclass(frozen=True)
class Job:
    folder: Path
    arguments: Sequence[str] = ()
    cores: int | None = None
    every_plugin: bool = False
    exits: int = 0
    python: str = sys.executable
    as_in_ci: bool = False
    """Whether there is only the bytecode that pip wrote, and none may be added."""

    def run(self, *more: str) -> Cost:
        dropped = ("CI", "GITHUB_ACTIONS", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
        env = {name: value for name, value in os.environ.items() if name not in dropped}
        if self.as_in_ci:
            env["PYTHONDONTWRITEBYTECODE"] = "1"
        else:
            env["PYTHONPYCACHEPREFIX"] = str(self.folder.parent / "bytecode")
        if not self.every_plugin:
            env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        cores = sorted(os.sched_getaffinity(0))[: self.cores]
        log = self.folder.parent / "log"
        before, started = os.times(), time.perf_counter()
        with log.open("w") as output:
            done = subprocess.run(
                [self.python, "-c", _MAIN, "-q", *self.arguments, *more],
                cwd=self.folder,
                env=env,
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
                preexec_fn=lambda: os.sched_setaffinity(0, cores),
                check=False,
            )
        wall, after = time.perf_counter() - started, os.times()
        if done.returncode != self.exits:
            sys.exit(f"{self.folder.name} exited {done.returncode}:\n{log.read_text()[-2000:]}{done.stderr}")
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Cost(wall, cpu, int(done.stderr.split()[-1]) / 1024)


def side_by_side(jobs: Mapping[str, Job], rounds: int, *, warm: bool = True) -> dict[str, Cost]:
    """Return the median cost of each job. They take turns, so that a slow minute slows them all."""
    runs = [{name: job.run() for name, job in jobs.items()} for _ in range(rounds + warm)][warm:]
    return {
        name: Cost(*(median(getattr(one[name], part) for one in runs) for part in ("wall", "cpu", "peak")))
        for name in jobs
    }
