import collections

import pytest

from pytest_traceeval.gate.judge.causes import experiments
from tests.project import PYTHON

UNSTABLE = """
    import itertools, os, time

    counts = {}

    def f(x):
        call = counts[str(x)] = counts.get(str(x), 0) + 1
        last = call == 2 and os.environ.get("PYTHONHASHSEED") == "5"
        if x == "set": return list({"apple", "pear", "plum", "fig", "lime"})
        if x == "counter": return call
        if x == "clock": return time.time_ns()
        if x == "float": return 1 if call == 1 else 1.0
        if x == "zero": return 0.0 if call == 1 else -0.0
        if x == "tiny": return 1 + call * 1e-12
        if x == "tenth-call": return last
        if x == "raises-once" and call == 1: raise ValueError
        if x == "raises-last" and last: raise ValueError
        if x == "dies-last" and last: os._exit(0)
        if x == "key-order": return dict.fromkeys("ab" if call == 1 else "ba")
        if x == "ignored": return {"took": time.time_ns()}
        if x == "message": raise ValueError(time.time_ns())
"""
VARYING = ["set", "counter", "clock", "float", "zero", "tiny", "tenth-call", "raises-once", "raises-last"]


@pytest.fixture(autouse=True)
def no_search_for_causes(monkeypatch):
    """It takes twenty processes a case, and has its own tests in tests/gate/judge/test_causes.py."""
    monkeypatch.setattr(experiments, "_CASES", 0)


def unstable(project, names):
    cases = [{"id": name, "input": name, "error": name in ("raises-once", "message")} for name in names]
    settings = 'snapshot = false\nignore = ["$.took"]\ntolerance = 1\nnoise = 1'
    project.suite(files={"f.json": cases}, settings=settings, repeat=None)
    project.write("cases/s/subject.py", UNSTABLE)


def test_an_unstable_subject_fails_by_name_and_says_what_varied(project):
    unstable(project, [*VARYING, "key-order", "ignored", "message", "dies-last"])
    run = project.run()
    failing = run.failing
    assert "subject-crash" in failing.pop("f/dies-last")
    assert failing == {f"f/{name}": ["nondeterminism"] for name in VARYING}
    assert {case["calls"] for case in run.cases.values()} == {10}
    told = {name: run.finding(f"f/{name}", "nondeterminism")["message"] for name in VARYING}
    varied = {name: ("in one process" in text, "between processes" in text) for name, text in told.items()}
    assert (varied["set"], varied["counter"], varied["clock"]) == ((False, True), (True, False), (True, True))
    assert "tiny" in told["tiny"]


def test_in_process_calls_find_state_and_admit_to_missing_hash_order(project):
    unstable(project, ["set", "counter", "clock"])
    run = project.run("--traceeval-in-process")
    assert run.failing == {"f/counter": ["nondeterminism"], "f/clock": ["nondeterminism"]}
    assert "hash order not checked" in run.out


def test_one_call_turns_the_check_off_and_says_so(project):
    unstable(project, ["clock"])
    run = project.run("--traceeval-repeat=1")
    assert (run.ret, run.cases["f/clock"]["calls"]) == (0, 1)
    assert "determinism not checked" in run.out


LOGGED = """
    import os, sys

    def f(x):
        with open("calls", "a") as log:
            log.write(f"{os.getpid()} {os.environ['PYTHONHASHSEED']}\\n")
        return list({"apple", "pear", "plum", "fig", "lime"})[0]

    if __name__ == "__main__":
        for line in sys.stdin:
            print(('{"output": "%s"}' if sys.argv[1:] else '"%s"') % f(line), flush=True)
"""


@pytest.mark.parametrize(
    ("subject", "repeat", "calls_by_seed"),
    [
        ('python = "subject:f"', 10, [2, 2, 2, 2, 2]),
        ('python = "subject:f"', 7, [2, 2, 2, 1]),
        (f'server = [{PYTHON}, "-S", "subject.py", "serve"]', 10, [2, 2, 2, 2, 2]),
        (f'command = [{PYTHON}, "-S", "subject.py"]', 7, [1] * 7),
    ],
    ids=["python", "odd", "server", "command"],
)
def test_calls_are_spread_over_processes_with_their_own_hash_seeds(
    project, monkeypatch, subject, repeat, calls_by_seed
):
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    project.write("cases/s/traceeval.toml", f"repeat = {repeat}\nsnapshot = false\n[subjects.c]\n{subject}")
    project.write("cases/s/subject.py", LOGGED)
    project.write("cases/s/a.json", {"input": 1})
    assert project.run().failing == {"a": ["nondeterminism"]}
    calls = collections.Counter((project.path / "cases/s/calls").read_text().splitlines())
    assert sorted((int(line.split()[1]), n) for line, n in calls.items()) == list(enumerate(calls_by_seed, 1))


def test_the_first_call_is_the_output_and_an_unstable_one_is_never_approved(project):
    body = "f.calls = getattr(f, 'calls', 0) + 1\nreturn f.calls"
    project.suite(body, {"a.json": {"input": 0, "expected": 1}, "b.json": {"input": 0}}, repeat=2)
    run = project.run("--snapshot-update")
    assert (run.ret, run.failing["a"], project.stored()) == (1, ["nondeterminism"], {})


@pytest.mark.parametrize("flags", [(), ("--traceeval-in-process",)])
def test_mutation_is_a_note_and_each_call_has_its_own_copy(project, flags):
    body = """
        if x[0] == "append": x[1].append(0)
        if x[0] == "retype": x[1][0] = True
        if x[0] == "raise": x.clear(); raise ValueError
        return len(x[1])
    """
    files = {
        "append.json": {"input": ["append", [1]], "expected": 2},
        "retype.json": {"input": ["retype", [1]], "expected": 1},
        "raise.json": {"input": ["raise"], "error": True},
        "untouched.json": {"input": ["é", [1.0, {"b": 1e100, "a": -0.0}]], "expected": 2},
    }
    project.suite(body, files, repeat=4)
    run = project.run(*flags)
    assert (run.ret, run.notes) == (0, {key: ["input-mutation"] for key in ("append", "retype", "raise")})
