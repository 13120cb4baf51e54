"""Beside the plugins that projects already use."""

import json

import pytest

from tests.plugin.finish.test_controller import left_running

CASES = [{"id": f"c{n}", "input": n} for n in range(6)]


@pytest.fixture
def project(project, monkeypatch):
    """With every installed plugin on."""
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return project


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("args", [[], ["-n", "1"], ["--traceeval-in-process"]], ids=" ".join)
def test_coverage_sees_the_lines_that_the_subject_ran(project, args):
    body = "if x == 1:\n    return 'one'\nif x == 2:\n    return 'two'\nreturn 'never'"
    project.suite(body, {"c.json": [{"input": 1, "expected": "one"}, {"input": 2, "expected": "two"}]})
    run = project.run("--cov=cases", "--cov-report=json", *args, process=True)
    assert run.ret == 0, run.out
    lines = json.loads((project.path / "coverage.json").read_text())["files"]["cases/s/subject.py"]
    assert (lines["executed_lines"], lines["missing_lines"]) == ([1, 2, 3, 4, 5], [6])


def test_shuffled_cases_of_many_suites_give_the_same_report_and_store(project):
    for name in "abcd":
        project.suite(f"return [{name!r}, x]", {"c.json": CASES[:3]}, name=name)
    shuffled = project.approve("-p", "no:xdist", "--randomly-seed=1", "-v")
    order = [line.split()[0] for line in shuffled.out.splitlines() if " PASSED" in line]
    assert len(order) == 12
    assert order != sorted(order)
    assert [project.stored(name=name) for name in "abcd"] == [
        {f"c/c{n}": [name, n] for n in range(3)} for name in "abcd"
    ]
    project.subject("return ['b', x or 9]", "b")
    again = project.run("--randomly-seed=2")
    assert (again.ret, again.report) == (1, project.run("-p", "no:randomly").report)


@pytest.mark.parametrize("args", [[], ["--traceeval-in-process"]], ids=" ".join)
def test_reseeding_before_each_test_does_not_hide_a_random_subject(project, args):
    project.suite("import random\nreturn random.random()", {"a.json": {"input": 1}}, repeat=2)
    assert "nondeterminism" in project.run("--randomly-seed=1", *args).failing["a"]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("args", [[], ["--traceeval-in-process"]], ids=" ".join)
def test_a_case_that_pytest_timeout_ends_fails_and_gives_its_answer_to_no_other(project, args):
    cases = [{"id": "slow", "input": 60, "error": True}, {"id": "next", "input": 0, "expected": 0}]
    project.suite("import time\ntime.sleep(x)\nreturn x", {"c.json": cases})
    project.write(
        "conftest.py",
        """
        import pytest

        def pytest_itemcollected(item):
            item.add_marker(pytest.mark.timeout(0.5 if item.name == "slow" else 50))
        """,
    )
    run = project.run("-p", "no:randomly", *args, process=True)
    assert run.outcomes == {"c/slow": "failed", "c/next": "passed"}
    assert "Timeout" in run.cases["c/slow"]["findings"][0]["message"]
    assert left_running(project) == []


@pytest.mark.slow
def test_pytest_timeout_fails_a_case_that_is_slow_to_start_and_none_for_a_slow_end(project):
    slow = {"a": "import atexit, time\natexit.register(time.sleep, 1.5)", "b": "import time\ntime.sleep(600)"}
    for name, source in slow.items():
        project.write(f"cases/{name}/traceeval.toml", "repeat = 1\n[subjects.a]\npython = 'subject:f'")
        project.write(f"cases/{name}/subject.py", f"{source}\ndef f(x): return x")
        project.write(f"cases/{name}/{name}.json", {"input": 1, "expected": 1})
    # On a busy machine, the first subject could be slow to start as well.
    project.write("conftest.py", "def pytest_timeout_set_timer(item): return item.path.stem == 'a' or None")
    run = project.run("-p", "no:randomly", "--timeout=0.3", process=True)
    assert (run.ret, run.failing) == (1, {"b": ["case-aborted"]})


@pytest.mark.slow
def test_pytest_timeout_ending_the_whole_process_writes_nothing_and_leaves_no_process(project):
    project.suite("import time\ntime.sleep(x)", {"c.json": [{"input": 0}, {"input": 60}]})
    run = project.run("--snapshot-update", "--timeout=1", "--timeout-method=thread", process=True)
    assert (run.ret, project.tree(), left_running(project)) == (1, {}, [])
