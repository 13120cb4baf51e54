"""All is the same under xdist, and a process that dies takes nothing with it."""

import json
import shutil
import time
import xml.etree.ElementTree as ET

import psutil
import pytest

from tests.gate.scene import LEAK, NESTED, RAISES, UPDATE, Scene

XDIST = ("-n", "2")


def junit(path):
    """Each item's name, how it ended, and its properties."""
    return sorted(
        (
            item.get("name"),
            [(part.tag, part.text) for part in item if part.tag in ("failure", "error", "skipped")],
            [(one.get("name"), one.get("value")) for one in item.iter("property")],
        )
        for item in ET.parse(path).iter("testcase")
    )


def closing_summary(run):
    return run.out.partition("= traceeval =")[2].partition("\n")[2].partition("\n=")[0]


def left_running(project):
    """The processes that work in the project, once any that are ending have had time to."""
    deadline = time.monotonic() + 10
    while True:
        found = [
            process.info
            for process in psutil.process_iter(["cwd", "cmdline"])
            if process != psutil.Process() and f"{process.info['cwd']}/".startswith(f"{project.path}/")
        ]
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.05)


def test_every_report_is_the_same_under_xdist(project):
    scene = Scene(project, ["flat/leak", "flat/gone", "nested/c", "nested/d", "nested/e", "nested/\ud800"])
    scene.approve().answer({"flat/leak": "\ud800\x1b", "nested/c": 2, "nested/d": RAISES})
    scene.remove("flat/gone")
    scene.move("nested/e", "nested/moved")
    scene.edit("nested/skip", skip="slow")
    scene.edit("nested/xfail", expected=0, xfail="known")
    project.write("cases/empty/traceeval.toml", '[subjects.candidate]\npython = "builtins:abs"\n')
    seen = []
    for extra in ((), XDIST):
        run = scene.untouched(NESTED, *UPDATE, "--junitxml=junit.xml", *extra)
        seen.append((run.ret, run.report, junit(project.path / "junit.xml"), closing_summary(run)))
    assert seen[0] == seen[1]
    assert (run.ret, run.of_suites) == (1, ["empty-suite", LEAK])
    assert run.failing == {
        "flat/leak": [LEAK],
        "nested/d": ["subject-error"],
        "nested/xfail": ["expected-mismatch"],
    }
    assert "nothing was written" in closing_summary(run)


def test_an_update_and_a_freeze_write_the_same_under_xdist(project):
    scene = Scene(project).approve()
    shutil.copytree(project.path / "snapshots", project.path / "before")
    scene.answer({"flat/a": [1.0, -0.0, 2**70, "\ud800"], "flat/new": None})
    scene.edit("flat/new")
    scene.edit("flat/b", skip="slow")
    scene.move("nested/c", "other/c")
    scene.remove("nested/d")
    seen = []
    for extra in ((), XDIST):
        project.approve("--traceeval-freeze=run01", *extra)
        files = {name: data for name, data in project.tree().items() if "/.ledger/" not in name}
        seen.append((files, [entry | {"when": None} for entry in project.ledger()]))
        assert sorted(scene.stored()) == ["flat/a", "flat/b", "flat/new", "other/c"]
        shutil.rmtree(project.path / "snapshots")
        shutil.copytree(project.path / "before", project.path / "snapshots")
    assert json.dumps(seen[0], default=repr, sort_keys=True) == json.dumps(
        seen[1], default=repr, sort_keys=True
    )
    assert left_running(project) == []


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("settings", "args"),
    [("", ["--traceeval-scope=nestde/*"]), ("nosie = 1", ["cases/s/flat.json::a"])],
)
def test_a_usage_error_is_the_same_under_xdist(project, settings, args):
    scene = Scene(project, settings=settings)
    alone, spread = scene.run(*args), scene.run(*args, *XDIST)
    assert (alone.ret, spread.ret) == (4, 4), spread.out
    error = next(line for line in alone.out.splitlines() if "nestde" in line or "nosie" in line)
    assert error in spread.out.splitlines()
    assert "INTERNALERROR" not in spread.out


def test_a_suite_with_no_item_fails_under_xdist(project):
    project.suite(settings='files = ["*.jsno"]')
    run = project.run("-n", "1")
    assert (run.ret, run.of_suites) == (1, ["empty-suite"])


KILL = """
    import os
    def pytest_runtest_{}(item):
        if item.name == "b":
            os.kill(os.getpid(), 9)
"""


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(("phase", "extra"), [("call", []), ("teardown", ["--max-worker-restart=0"])])
def test_a_worker_that_dies_writes_nothing_and_leaves_no_process(project, phase, extra):
    scene = Scene(project).approve()
    scene.change("flat/a", "flat/b", "nested/c")
    scene.remove("nested/d")
    project.write("conftest.py", KILL.format(phase))
    before = project.tree()
    run = project.run(*UPDATE, "--traceeval-freeze=run01", *XDIST, *extra)
    assert (run.ret != 0, project.tree()) == (True, before)
    assert run.outcomes["flat/b"] == "failed"
    assert "nothing was written" in run.out
    assert left_running(project) == []


def test_pytest_killed_in_the_middle_of_a_call_writes_nothing_and_leaves_no_process(project):
    scene = Scene(project).approve()
    project.write("conftest.py", "import os\nos.environ['PYTEST_PID'] = str(os.getpid())\n")
    project.subject(
        """
        import os, subprocess, time
        if x == "nested/c":
            subprocess.Popen(["sleep", "60"])
            os.kill(int(os.environ["PYTEST_PID"]), 9)
            time.sleep(60)
        """
    )
    before = project.tree()
    assert project.run(*UPDATE, process=True).ret == -9
    assert (project.tree(), left_running(project)) == (before, [])
    assert len(scene.stored()) == 4


def test_junit_carries_the_names_of_the_findings_of_cases_and_of_the_suite(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.edit("flat/a", expected=0)
    scene.remove("nested/d")
    scene.run(NESTED, "--junitxml=junit.xml")
    failed = [item for item in junit(project.path / "junit.xml") if item[1]]
    names = [sorted(value for name, value in properties if name == "finding") for _, _, properties in failed]
    assert names == [["expected-mismatch", LEAK], ["unused-snapshot"]]
    assert all(
        name in ending[0][1] for (_, ending, _), some in zip(failed, names, strict=True) for name in some
    )
    totals = ET.parse(project.path / "junit.xml").find("testsuite")
    assert (totals.get("tests"), totals.get("failures")) == ("4", "2")


def test_junit_shows_a_failure_where_every_case_passed_but_nothing_was_written(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.run("--snapshot-update", "--junitxml=junit.xml")
    (ending,) = (ending for _, ending, _ in junit(project.path / "junit.xml") if ending)
    assert "--traceeval-reason" in ending[0][1]
