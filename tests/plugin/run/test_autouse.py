import pytest

CONFTEST = """
import pytest

@pytest.fixture(autouse=True)
def test_mode(monkeypatch):
    monkeypatch.setenv("MODE", "test")

@pytest.fixture
def on_request():
    pass
"""


@pytest.mark.parametrize("flags", [[], ["-n", "1"]], ids=" ".join)
def test_a_failure_names_the_projects_autouse_fixtures_once(project, flags):
    project.suite(files={"c.json": [{"input": 1, "expected": 2}, {"input": 2, "expected": 3}]})
    project.write("conftest.py", CONFTEST)
    (line,) = [line for line in project.run(*flags).out.splitlines() if "autouse fixtures" in line]
    assert "case: test_mode. " in line
    assert all(key in line for key in ("`setup`", "`reset`", "`env`"))


def test_nothing_is_said_of_fixtures_while_every_case_passes_or_the_project_has_none(project):
    project.suite(files={"c.json": {"input": 1, "expected": 2}})
    assert "autouse fixtures" not in project.run().out
    project.write("conftest.py", CONFTEST)
    project.subject("return 2")
    assert "autouse fixtures" not in project.run().out
