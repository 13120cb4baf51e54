import shutil
import subprocess

import pytest

pytestmark = pytest.mark.usefixtures("quick")

CASES = {"a.json": [{"id": "in", "input": 1}, {"id": "out", "input": 2}]}


def test_a_new_name_does_not_free_a_suite_from_the_scope(project):
    project.suite(files=CASES)
    project.approve()
    before = project.tree()
    project.settings('name = "other"')
    project.subject("return -x")
    run = project.run("--snapshot-update", "--traceeval-reason=x", "--traceeval-scope=a/in")
    assert (run.ret, run.of_suites) == (1, ["scope-leakage"])
    assert project.tree() == before


def test_a_store_that_follows_its_suite_to_a_new_name_is_whole(project):
    project.suite(files=CASES)
    project.approve()
    project.settings('name = "other"')
    assert project.run().of_suites == ["unused-snapshot"]
    (project.path / "snapshots/s").rename(project.path / "snapshots/other")
    assert project.run().ret == 0


def test_the_store_of_a_deleted_suite_fails_only_a_session_that_would_have_run_it(project):
    project.suite(files=CASES)
    project.suite(files=CASES, name="gone")
    project.approve()
    shutil.rmtree(project.path / "cases/gone")
    before = project.tree()
    run = project.run("--snapshot-update", "--traceeval-reason=x")
    assert (run.ret, run.of_suites) == (1, ["unused-snapshot"])
    assert project.tree() == before
    assert project.run("cases/s").ret == 0


def test_the_git_gate_does_not_pass_by_testpaths_leaving_a_suite_out(project):
    project.suite(files=CASES)
    project.approve()
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    project.write("tests/test_other.py", "def test_it(): pass")
    for command in ("init -q -b main", "add -A", "-c user.name=a -c user.email=a@example.org commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=project.path, check=True)
    run = project.run("--traceeval-against=git:main")
    assert (run.ret, run.of_suites) == (1, ["suite-not-run"])
    assert project.run("--traceeval-against=git:main", "cases").ret == 0
    assert "testpaths" in project.traceeval("init").stdout


def test_a_run_from_a_subfolder_starts_no_second_store(project, monkeypatch):
    project.suite(files=CASES)
    project.approve()
    (project.path / "pytest.ini").unlink()
    monkeypatch.chdir(project.path / "cases/s")
    run = project.run("--snapshot-update", f"--rootdir={project.path / 'cases/s'}")
    assert run.ret == 4
    assert f"Run pytest from {project.path}" in run.out
    assert not (project.path / "cases/s/snapshots").exists()


def test_an_update_from_a_root_that_stands_in_removes_nothing(project):
    project.suite(files={**CASES, "z.json": {"input": 9}})
    project.approve()
    before = project.tree()
    project.write("partial/z.json", {"input": 9})
    run = project.run("cases/s", "--snapshot-update", "--traceeval-reason=x", "--traceeval-root=partial")
    assert run.of_suites == ["unused-snapshot"]
    assert project.tree() == before
