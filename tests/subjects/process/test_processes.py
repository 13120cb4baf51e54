"""No child or grandchild outlives the session, however it ends."""

import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.subjects.scripts import GOOD, scripted

HANG = "signal.signal(signal.SIGTERM, signal.SIG_IGN); spawn(); time.sleep(100)"


def pids(project):
    file = project.path / "pids"
    return [int(pid) for pid in file.read_text().split()] if file.exists() else []


def alive(numbers):
    found = []
    for number in numbers:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(number).status() != psutil.STATUS_ZOMBIE:
                found.append(number)
    return found


def soon(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def assert_none_left(numbers):
    soon(lambda: not alive(numbers), 5)
    left = alive(numbers)
    for number in left:
        psutil.Process(number).kill()
    assert left == []


def test_no_process_is_left_after_an_answer_a_crash_or_a_timeout(project):
    for sort, good in GOOD.items():
        scripts = {"crash": "spawn(); segfault()", "hang": HANG, "answer": f"spawn(); {good}"}
        scripted(project, sort, scripts, name=sort, settings="timeout = 1")
    run = project.run()
    assert run.failing == {
        f"{sort}/{id}": [name]
        for sort in GOOD
        for id, name in [("crash", "subject-crash"), ("hang", "subject-timeout")]
    }
    assert len(pids(project)) == 18
    assert_none_left(pids(project))


def test_a_timeout_ends_a_grandchild_in_a_process_group_of_its_own(project):
    # `timeout 100 ./engine` in a wrapper script starts such a group.
    scripted(project, "python", {"a": "spawn(process_group=0); time.sleep(100)"}, settings="timeout = 0.5")
    assert project.run().failing == {"s/a": ["subject-timeout"]}
    assert len(pids(project)) == 2
    assert_none_left(pids(project))


def test_a_helper_ends_normally_so_that_its_exit_handlers_run(project):
    scripted(project, "python", {"a": "import atexit; atexit.register(os.mkdir, 'ended')"})
    assert project.run().ret == 0
    assert (project.path / "cases/s/ended").is_dir()


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("hanging", "number"),
    [
        ("python", signal.SIGINT),
        ("command", signal.SIGINT),
        ("server", 9),
        ("python", signal.SIGTERM),
    ],
)
def test_no_process_is_left_when_pytest_is_interrupted_or_killed(project, hanging, number):
    for sort in ("python", "server"):
        scripted(project, sort, {"a": f"spawn(); {GOOD[sort]}"}, name=f"idle-{sort}")
    scripted(project, hanging, {"a": HANG}, name="last", repeat=3)
    started = 2 * (2 + (3 if hanging == "command" else 2))
    with subprocess.Popen(
        [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest"],
        cwd=project.path,
        stdout=subprocess.DEVNULL,
        # A shell's background job ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert soon(lambda: len(pids(project)) == started, 60)
            family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
            process.send_signal(number)
            assert process.wait(30) == (pytest.ExitCode.INTERRUPTED if number == signal.SIGINT else -number)
        finally:
            process.kill()
    # The earlier suites' processes were ended as the last suite began.
    assert set(pids(project)[4:]) <= set(family)
    assert_none_left([*family, *pids(project)])
