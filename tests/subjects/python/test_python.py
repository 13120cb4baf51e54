import subprocess
import sys

import pytest

from tests.subjects.scripts import assert_findings, program, scripted

IN_PROCESS = ("--traceeval-in-process",)
BOTH_WAYS = pytest.mark.parametrize("flags", [(), IN_PROCESS], ids=["helper", "in-process"])
UNSUPPORTED = "import pytest_traceeval; raise pytest_traceeval.Unsupported('no ports')"
NEVER_AN_ERROR = {
    "exits": ("sys.exit(3)", "subject-crash", "code 3"),
    "exits-cleanly": ("sys.exit(0)", "subject-crash", "code 0"),
    "hangs": ("time.sleep(100)", "subject-timeout", "0.5 s"),
    "unsupported": (UNSUPPORTED, "unsupported", "no ports"),
    "nan": ("out = {'a': [float('nan')]}", "invalid-output", "$.a[0]"),
    "number-key": ("out = [{1: 2}]", "invalid-output", "$[0]"),
    "set": ("out = {'a b': {1}}", "invalid-output", "$['a b']"),
    "complex": ("out = 1j", "invalid-output", "`encode`"),
    "generator": ("out = (1 / 0 for _ in 'a')", "invalid-output", "generator"),
    "huge-integer": ("out = 10 ** 5000", "invalid-output", "digits"),
}
FATAL = {
    "segfaults": ("segfault()", "subject-crash", "SIGSEGV"),
    "vanishes": ("print('last words'); os._exit(0)", "subject-crash", "last words"),
}


@BOTH_WAYS
def test_each_fault_fails_by_name_and_the_next_case_runs(project, flags):
    faults = NEVER_AN_ERROR | {
        "raises": ("{}['lost']", "subject-error", 'subject.py", line'),
        "odd-message": ("raise ValueError('\\ud800\\x1b[2J')", "subject-error", "\\ud800\\x1b[2J"),
        "recurses": ("def g(): g()\ng()", "subject-error", "RecursionError"),
        "true": ("out = True", "expected-mismatch", "1 -> true"),
    }
    run = assert_findings(
        project, "python", faults | ({} if flags else FATAL), None, flags, settings="timeout = 0.5"
    )
    assert run.ret == 1
    assert run.finding("s/nan", "invalid-output")["paths"] == ["$.a[0]"]


def test_only_an_exception_satisfies_error(project):
    faults = NEVER_AN_ERROR | FATAL | {"raises": ("1 / 0", None, ""), "own-type-error": ("1 + ''", None, "")}
    assert_findings(project, "python", faults, {"error": True}, settings="timeout = 0.5")


def test_all_five_helpers_are_restarted_after_a_crash(project):
    run = assert_findings(project, "python", {"segfaults": FATAL["segfaults"]}, repeat=10)
    assert run.cases["s/after-segfaults"]["calls"] == 10


@BOTH_WAYS
def test_a_subject_that_cannot_start_never_satisfies_error(project, flags):
    sources = {
        "syntax": "def f(x:",
        "imports": "import absent_module",
        "raises": "raise ValueError('as it loads')",
        "exits": "raise SystemExit(1)",
        "unnamed": "def g(x): raise ValueError",
        "uncallable": "f = 1",
        "arguments": "def f(x, y): raise ValueError",
    }
    for name, source in sources.items():
        files = {f"{name}.json": [{"input": n, "error": True} for n in (1, 2)], "subject.py": source}
        program(project, "python", "subject:f", files, name=name)
    run = project.run(*flags)
    assert list(run.outcomes.values()) == ["failed"] * 2 * len(sources)
    assert {name for names in run.failing.values() for name in names} <= {"subject-error", "subject-crash"}
    for cause in ("SyntaxError", "absent_module", "as it loads", "no attribute 'f'", "not callable", "'y'"):
        assert cause in run.out


@BOTH_WAYS
def test_a_subject_cannot_skip_its_own_case(project, flags):
    scripted(project, "python", {"a": "import pytest; pytest.importorskip('absent_module')"}, {"error": True})
    assert project.run(*flags).outcomes == {"s/a": "failed"}


def test_a_breakpoint_left_in_a_subject_does_not_satisfy_error(project):
    project.suite("breakpoint()\nreturn x", {"a.json": {"input": 1, "error": True}})
    assert project.run().outcomes == {"a": "failed"}


def test_printing_logging_and_reading_stdin_leave_the_protocol_whole(project):
    scripts = {
        "prints": "print('{\"output\": 2}'); print('no newline', end='')",
        "writes": "os.write(1, b'\\xff\\n'); os.write(2, b'\\xfe')",
        "floods": "print('x' * 2_000_000); print('y' * 2_000_000, file=sys.stderr)",
        "logs": "logging.warning('quiet case')",
        "reads": "assert sys.stdin.read() == '' and os.read(0, 9) == b''",
        "child": "subprocess.run('cat; echo 2', shell=True)",
        "fails": "print('to stdout'); logging.warning('to the log'); out = 2",
        "closes": "sys.stdout.close(); sys.stdin.close()",
        "last": "",
    }
    scripted(project, "python", scripts, repeat=4)
    run = project.run()
    assert (len(run.cases), run.failing) == (len(scripts), {"s/fails": ["expected-mismatch"]})
    assert run.out.count("| to stdout") == run.out.count("| WARNING:root:to the log") == 1
    assert "quiet case" not in run.out


@BOTH_WAYS
def test_a_value_reaches_the_subject_and_comes_back_exactly(project, flags):
    value = {"z": [1, 1.0, -0.0, 2**64 + 1, 1e300], "a": "é😀\ud800\n\u2028 \x00", "big": "x" * 300_000}
    project.suite("return (ascii(x), x)", {"a.json": {"input": value, "expected": [ascii(value), value]}})
    assert project.run(*flags).outcomes == {"a": "passed"}


def test_kwargs_spreads_an_object_and_an_input_that_does_not_fit_is_no_refusal(project):
    files = {
        "subject.py": "def f(a, b=1): return a / b",
        "spread.json": {"input": {"b": 2, "a": 6}, "expected": 3},
        "refused.json": {"input": {"a": 1, "b": 0}, "error": True},
        "misspelt.json": {"input": {"a": 1, "bb": 0}, "error": True},
        "list.json": {"input": [1, 0], "error": True},
    }
    program(project, "python", "subject:f", files, more='call = "kwargs"')
    assert project.run().failing == {"misspelt": ["subject-error"], "list": ["subject-error"]}


def test_a_slow_import_does_not_count_against_a_calls_timeout(project):
    files = {"subject.py": "import time\ntime.sleep(0.7)\nf = abs", "a.json": {"input": -1, "expected": 1}}
    program(project, "python", "subject:f", files, settings="timeout = 0.5")
    assert project.run().outcomes == {"a": "passed"}


def test_nothing_starts_until_a_case_needs_it(project):
    files = {"subject.py": "open('started', 'w').close()\nf = abs", "a.json": {"input": 1, "skip": True}}
    program(project, "python", "subject:f", files | {"b.json": {"input": 1, "expected": 1}})
    assert project.run("--collect-only").ret == project.run("cases/s/a.json").ret == 0
    assert not (project.path / "cases/s/started").exists()
    assert project.run().ret == 0
    assert (project.path / "cases/s/started").exists()


def test_pdb_stops_in_the_subjects_own_frame_in_pytests_process(project):
    project.suite("import os\nsecret = x * 2\nraise ValueError", {"a.json": {"input": 21}}, repeat=None)
    command = [sys.executable, "-m", "pytest", "--pdb", "-p", "no:hypothesispytest"]
    typed = "p ('seen', secret, os.getpid())\ncontinue\n"
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=project.path, text=True, **pipes) as process:
        out, _ = process.communicate(typed, timeout=60)
    assert f"('seen', 42, {process.pid})" in out
    assert process.returncode == 1


def test_reading_stdin_in_process_does_not_satisfy_error(project):
    project.suite("import sys\nreturn sys.stdin.read()", {"a.json": {"input": 1, "error": True}})
    assert project.run(*IN_PROCESS).outcomes == {"a": "failed"}


def test_a_fork_that_returns_does_not_answer_for_the_next_case(project):
    scripts = {"forks": "os.fork() or time.sleep(0.1)", "wrong": "time.sleep(0.3); out = 2"}
    scripted(project, "python", scripts)
    assert project.run().outcomes["s/wrong"] == "failed"
