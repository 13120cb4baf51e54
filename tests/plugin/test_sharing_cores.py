import os

import pytest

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
