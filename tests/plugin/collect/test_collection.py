"""What the plugin collects, and what it leaves alone."""

import json
import re

import pytest

from tests.gate.scene import Scene

MODULES = """
    import json, sys
    def pytest_unconfigure():
        with open("modules.txt", "w") as file:
            json.dump(list(sys.modules), file)
"""


def test_a_project_with_no_suite_is_unchanged_and_imports_next_to_nothing(project, monkeypatch):
    monkeypatch.setenv("CI", "true")
    project.write("conftest.py", MODULES)
    project.write("cases/data.json", [{"input": 1, "expected": 2}])
    project.write("snapshots/s/test_in_there.py", "def test_fails():\n    assert 0\n")
    project.write("test_own.py", "def test_own(snapshot):\n    assert snapshot == 1\n")
    seen = []
    for extra in (["-p", "no:traceeval"], []):
        flags = ["-q", "-p", "no:hypothesispytest", "--snapshot-update", "--snapshot-dirname=theirs"]
        for stored in project.path.glob("theirs/*"):
            stored.unlink()
        done = project.pytester.runpytest_subprocess(*flags, *extra)
        modules = set(json.loads((project.path / "modules.txt").read_text()))
        seen.append((modules, done.ret, re.sub(r" in [\d.]+s", "", str(done.stdout)), project.tree()))
    (without, *expected), (with_ours, *actual) = seen
    assert actual == expected
    assert "1 failed, 1 passed" in actual[1]
    added = with_ours - without
    assert "pytest_traceeval.plugin" in added
    assert [name for name in added if not name.startswith("pytest_traceeval")] == []
    assert len(added) <= 5, added


def test_a_project_with_no_suite_may_keep_syrupys_files_in_snapshots(project):
    project.write("test_own.py", "def test_own(snapshot):\n    assert snapshot == 1\n")
    assert project.run("--snapshot-update", "--snapshot-dirname=snapshots").ret == 0
    assert list(project.tree()) == ["test_own.ambr"]


def test_pytest_does_not_walk_the_stored_runs(project):
    scene = Scene(project).approve()
    project.write("snapshots/s/approved/test_walked.py", "def test_walked():\n    assert 0\n")
    assert scene.run().ret == 0


def test_a_suite_at_the_rootdir_does_not_take_its_snapshots_for_cases(project):
    project.write("traceeval.toml", 'name = "s"\nrepeat = 1\n[subjects.candidate]\npython = "builtins:abs"\n')
    project.write("c.json", [{"id": "a", "input": -1}])
    project.approve()
    assert project.run().outcomes == {"c/a": "passed"}


def test_a_suite_inside_another_keeps_its_own_cases(project):
    scene = Scene(project, ["flat/a"])
    Scene(project, ["flat/b"], name="s/inner")
    cases = scene.run().report["cases"]
    assert [(case["suite"], case["key"]) for case in cases] == [("inner", "flat/b"), ("s", "flat/a")]


@pytest.mark.parametrize("folder", ["build", "dist/venv", "x.egg", "{arch}"])
def test_no_case_is_passed_over_for_its_folders_name(project, folder):
    project.suite(
        files={"a.json": {"input": 1, "expected": 1}, f"{folder}/b.json": {"input": 1, "expected": 2}}
    )
    assert project.run("--traceeval-in-process").failing == {f"{folder}/b": ["expected-mismatch"]}


def test_cases_in_a_linked_folder_are_run(project):
    project.suite(files={"a.json": {"input": 1, "expected": 1}})
    project.write("data/b.json", {"input": 1, "expected": 2})
    (project.path / "cases/s/linked").symlink_to(project.path / "data")
    assert project.run("--traceeval-in-process").failing == {"linked/b": ["expected-mismatch"]}


def test_cases_in_a_hidden_folder_that_a_glob_names_are_run(project):
    files = {"a.json": {"input": 1, "expected": 1}}
    files |= {f"{folder}/b.json": {"input": 1, "expected": 2} for folder in (".more", "__pycache__")}
    project.suite(files=files, settings='files = ["*.json", ".more/*.json", "__pycache__/*.json"]')
    assert sorted(project.run("--traceeval-in-process").failing) == [".more/b", "__pycache__/b"]


def test_a_suite_is_whole_when_testpaths_names_it(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = cases/*\n")
    scene = Scene(project).approve()
    scene.remove("flat/a")
    assert scene.run().of_suites == ["unused-snapshot"]
