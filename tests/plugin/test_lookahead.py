"""A quick subject's helpers are sent cases ahead. Nothing of one case may then be laid to another."""

import re

import pytest

NUMBER = 600
SUBJECT = """
import os, time
print("at", x)
with open(f"log-{os.environ['PYTHONHASHSEED']}", "a") as log:
    log.write(f"{x}\\n")
if x == 400:
    os._exit(3)
if x == 430:
    time.sleep(600)
if x == 460:
    return os.environ["PYTHONHASHSEED"]
return -1 if x == 350 else x
"""


@pytest.fixture
def many(project, monkeypatch):
    # On a busy machine no call is quick.
    monkeypatch.setattr("pytest_traceeval.plugin.lookahead._QUICK_SECONDS", 60)
    cases = [{"id": f"c{n}", "input": n, "expected": n} for n in range(NUMBER)]
    cases[370]["skip"] = "it must not be called"
    cases[500]["settle"] = True
    project.suite(SUBJECT, {"a.json": cases}, "timeout = 3", repeat=4)
    return project


def called(project):
    return [int(line) for line in (project.path / "cases/s/log-1").read_text().split()]


def test_each_fault_is_its_own_cases_and_each_case_is_called_in_order(many):
    run = many.run()
    assert run.failing == {
        "a/c350": ["expected-mismatch"],
        "a/c400": ["subject-crash"],
        "a/c430": ["subject-timeout"],
        "a/c460": ["expected-mismatch", "nondeterminism"],
    }
    assert [line.strip() for line in run.out.splitlines() if "| at" in line] == [
        f"| at {n}" for n in (350, 400, 430, 460)
    ]
    times = {370: 0, 400: 1, 430: 1, 500: 3}
    assert called(many) == [n for n in range(NUMBER) for _ in range(times.get(n, 2))]


def test_no_case_is_called_after_the_failure_that_stops_a_session(many):
    assert many.run("-x").failing == {"a/c350": ["expected-mismatch"]}
    assert max(called(many)) == 350


def test_a_projects_own_hook_runs_before_each_cases_calls(many):
    many.subject('return int(open("now").read())')
    many.write(
        "conftest.py",
        """
        def pytest_runtest_setup(item):
            (item.path.parent / "now").write_text(item.name[1:])
        """,
    )
    run = many.run()
    assert (run.ret, len(run.cases)) == (0, NUMBER)


def test_in_process_a_failure_shows_what_was_printed_for_its_own_case(many):
    many.subject('print("at", x)\nreturn -1 if x == 350 else x')
    run = many.run("--traceeval-in-process")
    assert run.failing == {"a/c350": ["expected-mismatch"]}
    assert {line for line in run.out.splitlines() if line.startswith("at ")} == {"at 350"}


def test_the_reports_are_those_of_a_session_in_step(many):
    many.subject("return -1 if x == 350 else x")
    ahead = many.run("--junitxml=ahead.xml")
    in_step = many.run("--junitxml=in-step.xml", "--maxfail=9")
    assert ahead.report == in_step.report
    assert "1 failed, 598 passed, 1 skipped" in ahead.out
    names = [re.findall(r' name="(c\d+)"', (many.path / f).read_text()) for f in ("ahead.xml", "in-step.xml")]
    assert names[0] == names[1] == [f"c{n}" for n in range(NUMBER)]


def test_another_plugin_still_sets_up_each_item(many):
    many.subject("return x")
    many.write(
        "skipper.py",
        "import pytest\ndef pytest_runtest_setup(item):\n    item.name == 'c300' and pytest.skip()",
    )
    many.pytester.syspathinsert()
    assert many.run("-p", "skipper").outcomes["a/c300"] == "skipped"
