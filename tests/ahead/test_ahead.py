"""A quick subject is sent its cases ahead. Nobody may be able to tell."""

import gc
import re
import time

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from pytest_traceeval.ahead.pool import AheadPool as Pool
from pytest_traceeval.gate.judge.causes.experiments import Experiments

NUMBER = 40
# No case is sent before its call while another plugin has a part in that call.
IN_STEP = "def pytest_runtest_call(): pass"
# Every answer holds the number of calls that its process has had, so one call too many shows in the rest.
SUBJECT = """
import os, sys, time
calls = 0

def f(x):
    global calls
    calls += 1
    number, act = x
    if act == "print":
        print(f"at {number}" * 20_000)
    elif act == "crash" or (act == "crash once" and os.environ["PYTHONHASHSEED"] == "2"):
        print("dying at", number)
        os._exit(3)
    elif act == "hang":
        time.sleep(600)
    elif act == "raise":
        raise ValueError(number)
    elif act == "vary":
        return os.environ["PYTHONHASHSEED"]
    elif act == "share a file":
        with open(f"mine-{os.getpid()}", "w") as file:
            file.write(str(number))
        os.replace(file.name, "shared")
        time.sleep(0.02 * int(os.environ["PYTHONHASHSEED"]))
        with open("shared") as file:
            number = int(file.read())
    return [number, (calls + 1) // 2]
"""
ACTS = ["print", "crash", "crash once", "raise", "vary", "share a file", "skip", "settle"]
HOOK = "def pytest_runtest_setup(item):\n    (item.path.parent / 'now').write_text(item.name[1:])"
LATE = "import prepare\ndef pytest_collection_finish(session): session.config.pluginmanager.register(prepare)"

OWN_METHOD = """
import prepare
def pytest_itemcollected(item):
    item.setup = lambda: prepare.pytest_runtest_setup(item)
"""
LOG_WHAT_IS_SENT = """
import os
from pytest_traceeval.ahead import hooks
from pytest_traceeval.ahead.pool import AheadPool as Pool

worker, send_many = os.environ.get("PYTEST_XDIST_WORKER"), Pool.send_many

def logged(pool, requests, repeat):
    if taken := send_many(pool, requests, repeat):
        with open("sent", "a") as log:
            log.write(" ".join([worker, *(one.key[2:] for one in requests)]) + "\\n")
    return taken

if worker:
    hooks._QUICK_SECONDS, Pool.send_many = 60, logged
"""


@pytest.fixture
def sent(monkeypatch):
    """The keys that helpers were sent ahead."""
    # On a busy machine no call is quick.
    monkeypatch.setattr("pytest_traceeval.ahead.hooks._QUICK_SECONDS", 60)
    keys, send_many = [], Pool.send_many

    def watched(pool, requests, repeat):
        taken = send_many(pool, requests, repeat)
        keys.extend(request.key for request in requests if taken)
        return taken

    monkeypatch.setattr(Pool, "send_many", watched)
    return keys


@pytest.fixture
def begun(monkeypatch, sent):
    """The keys that helpers were sent one at a time, before their items' calls."""
    keys, begin = [], Pool.send_next
    monkeypatch.setattr(Pool, "send_next", lambda pool, *args: keys.append(args[0].key) or begin(pool, *args))
    return keys


def numbered(project, body, **settings):
    cases = [{"id": f"c{n}", "input": n, "expected": n} for n in range(NUMBER)]
    project.suite(body, {"a.json": cases}, **settings)


@pytest.mark.slow
@settings(max_examples=2, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.integers(11, NUMBER - 1), st.sampled_from(ACTS), max_size=6))
@example({15: "print", 16: "hang", 17: "print", 25: "crash once"})
@example({20: "share a file", 21: "share a file", 22: "share a file", 30: "crash"})
def test_the_report_is_the_same_in_step_and_ahead(project, sent, begun, monkeypatch, acts):
    # After one process has crashed, every later case is unstable, and twenty more would look for why.
    monkeypatch.setattr(Experiments, "causes", lambda *_: None)
    cases = [{"id": f"c{n}", "input": [n, acts.get(n)], "expected": [n, 0]} for n in range(NUMBER)]
    for number, act in acts.items():
        cases[number] |= {"skip": {"skip": "not now"}, "settle": {"settle": True}}.get(act, {})
    project.suite(
        files={"a.json": cases}, settings=f"timeout = {2 if 'hang' in acts.values() else 60}", repeat=4
    )
    project.write("cases/s/subject.py", SUBJECT)
    seen = []
    modes = ((IN_STEP, 0, False, False), (HOOK, 0, False, True), ("", 99, False, True), ("", 0, True, None))
    for conftest, maxfail, many, one in modes:
        project.write("conftest.py", conftest)
        sent.clear(), begun.clear()
        run = project.run("-v", f"--maxfail={maxfail}")
        assert bool(sent) == many and one in (None, bool(begun))
        seen.append((run.report["cases"], re.findall(r"^ +\| .*", run.out, re.MULTILINE)))
    assert seen[0] == seen[1] == seen[2] == seen[3]
    # With a short window, answers are read in a row while later cases are sent.
    monkeypatch.setattr("pytest_traceeval.ahead.hooks._WINDOW", 4)
    assert project.run("-v").report["cases"] == seen[0][0]


def test_answers_that_are_read_in_a_row_go_to_their_own_cases(project, sent):
    cases = [{"id": f"c{n}", "input": n, "expected": n} for n in range(400)]
    body = """
        import os
        if x == 201:
            print("at 201")
        return os.environ["PYTHONHASHSEED"] if x == 250 else x + (x in (150, 200, 201, 399))
    """
    project.suite(body, {"a.json": cases}, repeat=4)
    run = project.run()
    wrong = {f"a/c{n}": ["expected-mismatch"] for n in (150, 200, 201, 399)}
    assert run.failing == wrong | {"a/c250": ["expected-mismatch", "nondeterminism"]}
    assert len(sent) > 300 and run.out.count("| at 201") == 1


def test_a_test_and_a_later_session_get_the_garbage_collector_as_it_was(project, sent):
    before = gc.get_threshold()
    numbered(project, "return x")
    project.write("test_after.py", f"import gc\ndef test():\n    assert gc.get_threshold() == {before}")
    assert project.run("cases", "test_after.py").ret == 0
    assert project.run("cases").ret == 0 and sent
    assert gc.get_threshold() == before


def test_processes_that_a_search_for_a_cause_has_replaced_are_not_replaced_again(project, sent):
    cases = [{"id": f"c{n}", "input": n, "expected": max(n - 12, 0)} for n in range(3 * NUMBER)]
    body = """
        import os
        f.seen = getattr(f, "seen", set()) | {x}
        return os.getpid() if x == 12 else len(f.seen) * (x > 12)
    """
    project.suite(body, {"a.json": cases})
    project.write("cases/s/traceeval.toml", 'repeat = 4\n[subjects.a]\npython = "subject:f"\nprocesses = 2')
    assert project.run().failing == {"a/c12": ["expected-mismatch", "nondeterminism"]}
    assert sent.count("a/c50") == 2


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(("dist", "many"), [("load", True), ("worksteal", False)])
def test_a_worker_is_sent_only_the_cases_that_it_is_sure_to_run(project, dist, many):
    cases = [{"id": f"c{n}", "input": n, "expected": n} for n in range(5 * NUMBER)]
    project.suite("import os\nx == 20 and os._exit(3)\nreturn x", {"a.json": cases}, repeat=6)
    project.write("conftest.py", LOG_WHAT_IS_SENT)
    run = project.run("-v", "-n", "2", "--dist", dist)
    assert (run.failing, len(run.cases)) == ({"a/c20": ["subject-crash"]}, len(cases))
    ran = set(re.findall(r"\[(gw\d)\] .* cases/s/a.json::(c\d+)", run.out))
    batches = [line.split() for line in (project.path / "sent").read_text().splitlines()]
    assert {(worker, name) for worker, *names in batches for name in names} <= ran
    assert (max(map(len, batches)) > 10) == many


def test_each_fault_is_its_own_cases(project, sent):
    body = "import os\nprint('at', x)\nx == 25 and os._exit(3)\nreturn -1 if x == 20 else x"
    numbered(project, body, repeat=4)
    run = project.run()
    assert {"a/c20", "a/c25"} <= set(sent)
    assert run.failing == {"a/c20": ["expected-mismatch"], "a/c25": ["subject-crash"]}
    assert re.findall(r"\| at (\d+)", run.out) == ["20", "25"]


@pytest.mark.parametrize("how", ["write()", "ThreadPoolExecutor().submit(write).result()"])
def test_a_subject_that_writes_waits_for_each_cases_turn(project, sent, how):
    body = f"""
        from concurrent.futures import ThreadPoolExecutor
        write = lambda: open("log", "a").write(f"{{x}} ")
        x >= 20 and {how}
        return x
    """
    numbered(project, body, repeat=6)
    assert project.run().ret == 0
    assert "a/c39" in sent
    logged = (project.path / "cases/s/log").read_text().split()
    assert logged == [str(n) for n in range(20, NUMBER) for _ in range(6)]


def test_no_case_is_called_after_the_failure_that_stops_a_session(project, sent, begun):
    numbered(project, "return -1 if x == 20 else x")
    assert (project.run("-x").failing, sent, begun[-1]) == ({"a/c20": ["expected-mismatch"]}, [], "a/c20")


@pytest.mark.parametrize(
    ("conftest", "flags"),
    [
        (HOOK, []),
        ("pytest_plugins = ['prepare']", []),
        ("", ["-p", "prepare"]),
        (LATE, []),
        (HOOK.replace("setup", "call"), []),
        (HOOK.replace("setup", "makereport"), []),
        (OWN_METHOD, []),
    ],
    ids=["conftest", "pytest_plugins", "-p", "registered late", "in the call", "in a report", "a method"],
)
def test_a_projects_own_hook_runs_before_each_cases_calls(project, sent, conftest, flags):
    numbered(project, "return int(open('now').read())")
    project.write("prepare.py", HOOK)
    project.write("conftest.py", conftest)
    project.pytester.syspathinsert()
    run = project.run(*flags)
    assert (run.ret, len(run.cases), sent) == (0, NUMBER, [])


@pytest.mark.parametrize("flags", [[], ["--traceeval-in-process"]], ids=["helpers", "in process"])
def test_each_call_sees_the_variables_that_a_hook_has_set_for_it(project, begun, monkeypatch, flags):
    monkeypatch.setenv("NOW", "start")
    monkeypatch.setenv("FIXED", "start")
    body = """
        import os
        assert os.environ["FIXED"] == "by the suite" and "PYTEST_CURRENT_TEST" not in os.environ
        return int(os.environ.get("NOW", 20))
    """
    numbered(project, body, settings="env.FIXED = 'by the suite'")
    hook = """
        import os
        def pytest_runtest_setup(item):
            os.environ["NOW"] = os.environ["FIXED"] = item.name[1:]
            item.name == "c20" and os.environ.pop("NOW")
    """
    project.write("conftest.py", hook)
    run = project.run(*flags)
    assert (run.failing, len(run.cases)) == ({}, NUMBER)


def test_cases_sent_ahead_see_the_variable_that_a_test_before_them_has_set(project, sent, monkeypatch):
    monkeypatch.setenv("FROM", "20")
    numbered(project, "import os\nreturn x if x < 21 else x + int(os.environ['FROM'])")
    project.write("test_it.py", "import os\ndef test_it(): os.environ['FROM'] = '0'")
    project.write("conftest.py", "def pytest_collection_modifyitems(items): items.insert(21, items.pop())")
    assert (project.run().failing, "a/c21" in sent) == ({}, True)


@pytest.mark.slow
def test_the_time_that_a_subject_is_kept_waiting_to_print_is_not_its_own(project, sent, monkeypatch):
    call = Pool.call

    def slow_to_read(pool, request, repeat):
        time.sleep(1.5 * (request.key == "a/c15"))
        return call(pool, request, repeat)

    monkeypatch.setattr(Pool, "call", slow_to_read)
    body = "import time\nprint('.' * 30_000)\ntime.sleep(1.2 * (x == 39))\nreturn x"
    numbered(project, body, settings="timeout = 1")
    assert (project.run().failing, "a/c20" in sent) == ({"a/c39": ["subject-timeout"]}, True)


def test_a_case_that_a_hook_skips_in_its_setup_is_not_called(project, begun):
    numbered(project, "f.calls = getattr(f, 'calls', 0) + 1\nreturn f.calls - (x < 30)")
    project.write(
        "conftest.py", "import pytest\ndef pytest_runtest_setup(item): item.name == 'c30' and pytest.skip()"
    )
    run = project.run()
    assert (run.failing, run.outcomes["a/c30"]) == ({}, "skipped")
    assert begun[-10:] == [f"a/c{n}" for n in (29, *range(31, NUMBER))]


def test_a_case_that_a_mark_skips_is_not_called(project, sent):
    numbered(project, "f.calls = getattr(f, 'calls', 0) + 1\nreturn f.calls - (x < 30)")
    hook = "def pytest_itemcollected(item):\n    item.name == 'c30' and item.add_marker('skip')"
    project.write("conftest.py", hook)
    run = project.run()
    assert (run.failing, run.outcomes["a/c30"]) == ({}, "skipped")
    assert "a/c29" in sent


def test_in_process_a_failure_costs_no_extra_call(project, sent):
    numbered(
        project, "f.calls = getattr(f, 'calls', -1) + 1\nprint('at', x)\nreturn -1 if x == 20 else f.calls"
    )
    run = project.run("--traceeval-in-process")
    assert run.failing == {"a/c20": ["expected-mismatch"]}
    assert {line for line in run.out.splitlines() if line.startswith("at ")} == {"at 20"}


def test_every_item_goes_through_each_phase_and_bears_no_start_up(project, sent):
    numbered(project, "return x")
    project.write("cases/s/subject.py", "import time\ntime.sleep(1)\ndef f(x): return x")
    reports = project.pytester.inline_run("-p", "no:hypothesispytest", "--setup-show").getreports(
        "pytest_runtest_logreport"
    )
    assert [report.when for report in reports] == ["setup", "call", "teardown"] * NUMBER
    assert all(0 < report.duration < 1 for report in reports)


@pytest.mark.parametrize("repeat", [1, 2])
def test_a_slow_subject_is_sent_ahead_only_if_it_is_called_once(project, sent, monkeypatch, repeat):
    monkeypatch.setattr("pytest_traceeval.ahead.hooks._QUICK_SECONDS", 0)
    numbered(project, "return x", repeat=repeat)
    assert (project.run().ret, "a/c39" in sent) == (0, repeat == 1)
