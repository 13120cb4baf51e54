"""What a session does not pay for at its start."""

import subprocess
import sys

CONFTEST = """
import sys
def pytest_unconfigure():
    rewritten = {name for name, module in list(sys.modules.items()) if "@pytest_ar" in vars(module)}
    assert "pytest_traceeval.gate.state" in sys.modules and "conftest" in rewritten
    assert not {name for name in rewritten if name.startswith("pytest_traceeval.")}
"""


def test_pytest_rewrites_a_projects_asserts_and_not_ours(project):
    project.suite("return x", {"a.json": {"input": 1, "expected": 1}}, repeat=1)
    project.write("conftest.py", CONFTEST)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=project.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_judge_and_the_diff_are_imported_only_once_an_output_has_changed(project):
    project.suite("return x", {"a.json": {"input": 1}}, repeat=1)
    project.approve()

    def imported():
        command = [sys.executable, "-X", "importtime", "-m", "pytest", "-s"]
        listed = subprocess.run(command, cwd=project.path, capture_output=True, text=True).stderr
        parts = (
            "gate.state",
            "gate.judge.judge",
            "values.diff",
            "gate.branch.git_base",
            "plugin.fixture.checker",
            "runs.extension",
            "subjects.commands.command",
        )
        return [part for part in parts if f" pytest_traceeval.{part}\n" in listed]

    assert imported() == ["gate.state"]
    project.subject("return x + 1")
    assert imported()[:3] == ["gate.state", "gate.judge.judge", "values.diff"]


def test_a_change_is_reported_in_a_project_with_its_own_statistics_and_fractions(project):
    project.suite("return x", {"a.json": {"input": 1}})
    project.approve()
    project.subject("return x + 0.5")
    project.write("statistics.py", "")
    project.write("fractions.py", "")
    assert project.run(process=True).failing == {"a": ["unapproved-change"]}
