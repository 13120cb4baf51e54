import json

import pytest


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("flag", "settings"),
    [
        ("--cov", "include = src/*\nrelative_files = true\nbranch = true"),
        ("--cov=library", "patch = subprocess"),
    ],
    ids=["relative settings", "by name, already measuring subprocesses"],
)
def test_coverage_settings_hold_though_a_helper_works_in_another_folder(project, monkeypatch, flag, settings):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:randomly")
    project.write("pytest.ini", "[pytest]\npythonpath = src\n")
    project.write(".coveragerc", f"[run]\n{settings}\n")
    project.write("src/library.py", "def f(x):\n    if x:\n        return 1\n    return 2\n")
    project.suite("import library\nreturn library.f(x)", {"a.json": {"input": 1, "expected": 1}})
    run = project.run(flag, "--cov-report=json", process=True)
    assert run.ret == 0 and "CoverageWarning" not in run.out, run.out
    files = json.loads((project.path / "coverage.json").read_text())["files"]
    assert {name.replace("\\", "/"): one["missing_lines"] for name, one in files.items()} == {
        "src/library.py": [4]
    }
    assert not list(project.path.rglob(".coverage.*"))
