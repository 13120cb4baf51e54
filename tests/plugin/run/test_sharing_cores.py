import os
from dataclasses import replace

import pytest

from pytest_traceeval.plugin import flags

SUBJECT = """
import os, pathlib, time
mine = pathlib.Path(f"busy-{os.getppid()}-{os.getpid()}")
mine.touch()
time.sleep(0.3)
with open("counts", "a") as counts:
    counts.write(f"{len(list(pathlib.Path().glob(f'busy-{os.getppid()}-*')))}\\n")
mine.unlink()
"""


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system cannot pin a process to cores")
def test_a_worker_keeps_no_more_helpers_busy_than_its_share_of_the_cores(project):
    project.suite(SUBJECT, {"a.json": [{"input": n, "expected": None} for n in (1, 2)]}, repeat=10)
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        run = project.run("-n", "2")
    finally:
        os.sched_setaffinity(0, cores)
    counts = [int(line) for line in (project.path / "cases/s/counts").read_text().split()]
    assert (run.ret, len(counts)) == (0, 20)
    assert max(counts) <= 2


def test_a_crash_leaves_every_helper_alike_when_they_take_turns(project, monkeypatch):
    options = flags.options
    monkeypatch.setattr(flags, "options", lambda config: replace(options(config), at_once=2))
    body = "import os\nx == 2 and os._exit(3)\nf.seen = getattr(f, 'seen', set()) | {x}\nreturn len(f.seen)"
    project.suite(body, {"a.json": [{"id": n, "input": n, "expected": 1} for n in (1, 2, 3)]}, repeat=6)
    run = project.run()
    assert (run.failing, run.cases["a/2"]["calls"]) == ({"a/2": ["subject-crash"]}, 3)
