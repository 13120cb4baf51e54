import json
import sys

import pytest

from tests.subjects.scripts import assert_findings, program, scripted


def says(*lines):
    return f"say(*{[line if isinstance(line, str) else json.dumps(line) for line in lines]!r})"


def test_each_fault_of_a_server_fails_by_name_and_the_next_case_runs(project):
    faults = {
        "logs": (says("listening", "", "[1]", {"level": "warn", "error": "slow"}, {"output": 1}), None, ""),
        "crlf": (says('{"output": 1, "error": null}\r'), None, ""),
        "in-pieces": ("""os.write(1, b'{"outp'); time.sleep(0.05); say('ut": 1}')""", None, ""),
        "floods-stderr": ("sys.stderr.write('x' * 20_000_000); sys.stderr.flush(); answer(1)", None, ""),
        "refuses": (says("some context", {"error": "no good"}), "subject-error", "some context"),
        "unsupported": (says({"unsupported": "no ports"}), "unsupported", "no ports"),
        "exits": ("sys.exit('last words')", "subject-crash", "last words"),
        "half-a-line": ("""os.write(1, b'{"output": 1'); os._exit(0)""", "subject-crash", '{"output": 1'),
        "hangs": ("time.sleep(100)", "subject-timeout", "1 s"),
        "floods-for-ever": ("while True: os.write(2, b'again\\n' * 999)", "subject-timeout", "again"),
        "garbage": ("os.write(1, b'\\xff<html>\\n')", "subject-timeout", "<html>"),
        "broken-json": (says('{"output": [1,'), "invalid-output", "JSON"),
        "nan": (says('{"output": NaN}'), "invalid-output", "NaN"),
        "both": (says({"output": 1, "error": "no"}), "invalid-output", "error and output"),
    }
    run = assert_findings(project, "server", faults, settings="timeout = 1")
    assert len(run.out) < 100_000


def test_only_a_servers_error_satisfies_error(project):
    faults = {
        "refuses": (says({"error": "no good"}), None, ""),
        "unsupported": (says({"unsupported": "no ports"}), "unsupported", "no ports"),
        "exits": ("sys.exit(1)", "subject-crash", "code 1"),
        "null": (says({"output": None, "error": None}), "expected-mismatch", "null"),
    }
    assert_findings(project, "server", faults, {"error": True})


def test_an_error_that_is_false_or_empty_beside_an_output_does_not_satisfy_error(project):
    scripts = {"false": says({"output": None, "error": False}), "empty": says({"output": None, "error": ""})}
    scripted(project, "server", scripts, {"error": True})
    assert project.run().outcomes == {"s/false": "failed", "s/empty": "failed"}


def test_a_server_that_cannot_start_never_satisfies_error(project):
    for name, argv in {"absent": ["./engine"], "no-script": [sys.executable, "-S", "engine.py"]}.items():
        program(project, "server", argv, {f"{name}.json": {"input": 1, "error": True}}, name=name)
    run = project.run()
    assert run.outcomes == {"absent": "failed", "no-script": "failed"}
    assert "./engine: No such file" in run.out
    assert "engine.py" in run.out


def test_a_server_that_forgets_to_flush_is_told_so(project):
    source = "import sys\nfor line in sys.stdin: print('{\"output\": 1}')"
    files = {"a.json": {"input": 1, "expected": 1}, "serve.py": source}
    program(project, "server", [sys.executable, "-IS", "serve.py"], files, settings="timeout = 0.3")
    run = project.run()
    assert run.failing == {"a": ["subject-timeout"]}
    assert "flush" in run.out.partition("subject-timeout  s/a")[2]


def test_a_server_that_never_reads_cannot_block_a_large_request(project):
    program(project, "server", ["sleep", "100"], {"a.json": {"input": "x" * 10**6}}, settings="timeout = 0.2")
    assert project.run().failing == {"a": ["subject-timeout"]}


@pytest.mark.parametrize("repeat", [1, 2, 10])
def test_a_second_answer_fails_its_case_and_is_not_given_to_the_next(project, repeat):
    scripts = {"twice": says({"output": 1}, {"output": 1}), "wrong": "answer(2)", "right": "answer(1)"}
    scripted(project, "server", scripts, repeat=repeat)
    run = project.run()
    assert "invalid-output" in run.failing["s/twice"]
    assert (run.failing["s/wrong"], run.outcomes["s/right"]) == (["expected-mismatch"], "passed")


def test_a_late_second_answer_cannot_make_a_wrong_one_pass(project):
    scripts = {"twice": "answer(1); time.sleep(0.3); answer(1)", "wrong": "time.sleep(0.1); answer(2)"}
    scripted(project, "server", scripts)
    assert project.run().ret == 1


def test_a_late_second_answer_is_never_approved_as_the_next_cases_output(project):
    scripts = {"twice": "answer(1); time.sleep(0.3); answer(1)", "next": "time.sleep(0.1); answer(2)"}
    scripted(project, "server", scripts, {"tags": []})
    project.run("--snapshot-update")
    assert project.stored().get("s/next", 2) == 2


def test_printing_with_no_newline_does_not_swallow_the_answer(project):
    scripted(project, "server", {"a": "os.write(1, b'working...'); answer(1)"}, settings="timeout = 2")
    assert project.run().outcomes == {"s/a": "passed"}
