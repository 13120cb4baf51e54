"""Beside the plugins that report, rerun, split and deselect. Each is the real one, from PyPI."""

import json
import os
import re

import pytest

from tests.cli.calling import traceeval
from tests.gate.checkout import GATE, Checkout
from tests.releases import release

TWO = {"c.json": [{"id": "a", "input": "a"}, {"id": "b", "input": "b"}]}
# Its answer to "a" is the next line of the file `answers`.
FLAKY = """
import os, pathlib
lines = pathlib.Path("answers.log").read_text().split()
if x != "a" or not lines:
    return x
pathlib.Path("answers.log").write_text(" ".join(lines[1:]))
return os._exit(3) if lines[0] == "crash" else lines[0]
"""


@pytest.fixture
def install(monkeypatch):
    def install(*requirements):
        paths = [str(release(*requirements)), *filter(None, [os.environ.get("PYTHONPATH")])]
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))

    return install


def test_a_suites_own_finding_is_a_failure_in_other_plugins_reports(project, install):
    project.suite(files=TWO)
    project.approve()
    project.write("cases/s/c.json", TWO["c.json"][:1])
    install(
        "pytest-json-report==1.5.0",
        "pytest-reportlog==1.0.0",
        "pytest-html==4.2.0",
        "pytest-metadata==3.1.1",
        "jinja2==3.1.6",
        "markupsafe",
    )
    run = project.run(
        "--json-report", "--report-log=log.jsonl", "--html=page.html", process=True, writes=True
    )
    assert (run.ret, run.of_suites) == (1, ["unused-snapshot"])
    report = json.loads((project.path / ".report.json").read_text())
    assert (report["exitcode"], report["summary"]["failed"]) == (1, 1)
    log = [json.loads(line) for line in (project.path / "log.jsonl").read_text().splitlines()]
    (failed,) = [line for line in log if line.get("outcome") == "failed"]
    assert "unused-snapshot" in failed["longrepr"]
    assert log[-1]["exitstatus"] == 1
    assert "1 Failed" in (project.path / "page.html").read_text()


@pytest.mark.slow
def test_allure_shows_each_outcome_with_its_text(project, install):
    cases = [
        {"id": "skipped", "input": 1, "skip": "not today"},
        {"id": "xfailed", "input": 1, "expected": 2, "xfail": "a known fault"},
        {"id": "failed", "input": 1, "expected": 2},
        {"id": "passed", "input": 1, "expected": 1},
    ]
    project.suite(files=TWO)
    project.approve()
    project.write("cases/s/c.json", cases)
    install("allure-pytest==2.16.2", "allure-python-commons==2.16.2")
    project.run("--alluredir=allure", process=True)
    results = [json.loads(path.read_text()) for path in project.path.glob("allure/*-result.json")]
    shown = {one["name"]: (one["status"], one.get("statusDetails", {}).get("message", "")) for one in results}
    assert {name: status for name, (status, _) in shown.items()} == {
        "skipped": "skipped",
        "xfailed": "skipped",
        "failed": "failed",
        "passed": "passed",
        "cases/s/traceeval.toml::suite": "failed",
    }
    assert "unused-snapshot" in shown["cases/s/traceeval.toml::suite"][1]
    assert "not today" in shown["skipped"][1]
    assert "a known fault" in shown["xfailed"][1]
    assert "expected-mismatch" in shown["failed"][1]


def test_a_rerun_that_makes_up_for_a_crash_passes_and_blocks_no_review(project, install):
    project.suite(FLAKY, TWO | {"answers.log": ""})
    project.approve()
    project.subject(FLAKY.replace("return x", "return x.upper() if x == 'b' else x"))
    project.write("cases/s/answers.log", "crash")
    install("pytest-rerunfailures==16.7")
    run = project.run("--reruns=1", process=True)
    assert run.failing == {"c/b": ["unapproved-change"]}
    code, out = traceeval("review", "--accept=c/b", "--reason=meant")
    assert (code, project.stored()["c/b"]) == (0, "B"), out


def test_a_case_that_gives_another_output_when_it_is_run_again_is_nondeterminism(project, install):
    project.suite(FLAKY, TWO | {"answers.log": ""})
    project.write(
        "test_it.py", "import os\ndef test_it(traceeval):\n    traceeval.check(os.environ.pop('ONCE', ''))"
    )
    project.approve()
    project.write("cases/s/answers.log", "other")
    project.write("conftest.py", "import os\nos.environ['ONCE'] = 'other'")
    install("pytest-rerunfailures==16.7")
    run = project.run("--reruns=2", process=True)
    assert run.failing == {"c/a": ["nondeterminism"], "test_it.py::test_it": ["nondeterminism"]}
    assert (run.ret, len(re.findall(r"^FAILED ", run.out, re.MULTILINE))) == (1, 2)


@pytest.mark.slow
def test_pytest_splits_groups_pass_the_git_gate_and_testmons_choice_does_not(project, install, monkeypatch):
    project.suite(files=TWO)
    project.write("test_other.py", "def test_other(): pass")
    project.approve()
    Checkout(project, monkeypatch).branch()
    install("pytest-split==0.11.0", "pytest-testmon==2.4.2")
    run = project.run(GATE, "--splits=3", "--group=1", process=True)
    assert (run.ret, list(run.cases)) == (0, ["c/a"])
    assert project.run(GATE, "--testmon", process=True, writes=True).ret == 0
    project.subject("return x.upper()")
    run = project.run(GATE, "--testmon", process=True, writes=True)
    assert (run.ret, run.of_suites) == (1, ["suite-not-run"])


def test_no_report_passes_where_an_ordinary_test_fails(project):
    project.suite(files=TWO)
    project.approve()
    project.write("test_other.py", "def test_other(): assert 0")
    for index in (1, 2):
        run = project.run(f"--traceeval-shard={index}/2", "--traceeval-markdown=report.md")
        project.write(f"shard{index}.json", run.report)
    assert (run.report["verdict"], run.report["other_failures"]) == ("failed", ["test_other.py::test_other"])
    assert (project.path / "report.md").read_text().startswith("# traceeval: failed")
    code, out = traceeval("merge", "shard1.json", "shard2.json", "-o", "whole.json")
    assert (code, "test_other.py::test_other" in out, "Verdict: failed" in out) == (1, True, True)


def test_no_report_passes_where_another_file_cannot_be_written(project):
    project.suite(files=TWO)
    project.approve()
    run = project.run("--traceeval-markdown=cases")
    assert (run.ret, run.report["verdict"], run.out.count("cannot be written")) == (1, "failed", 1)
    assert project.run("--traceeval-pending=cases/s/c.json", "--junitxml=junit.xml").ret == 1
    assert re.search('<failure message="--traceeval-pending', (project.path / "junit.xml").read_text())


def test_no_report_passes_where_a_test_ends_the_session_with_code_0(project):
    project.suite(files=TWO)
    project.approve()
    project.write("a_test.py", "import pytest\ndef test_it(): pytest.exit('enough', returncode=0)")
    assert project.run("a_test.py", "cases", "--junitxml=junit.xml").ret == 1
    assert '<failure message="pytest.exit' in (project.path / "junit.xml").read_text()


def test_no_report_passes_where_nothing_ran(project):
    project.suite(files=TWO)
    run = project.run("-k", "nothing_is_called_this")
    assert (run.ret, run.report["verdict"]) == (5, "failed")


def test_no_report_passes_where_a_plugin_fails_the_session_at_its_very_end(project):
    project.suite(files=TWO)
    project.approve()
    source = """
        import pytest

        @pytest.hookimpl(wrapper=True)
        def pytest_sessionfinish(session):
            yield
            session.exitstatus = 1
    """
    project.write("conftest.py", source)
    run = project.run()
    assert (run.ret, run.report["verdict"]) == (1, "failed")
