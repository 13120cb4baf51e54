"""A subject with a fault in its code has not refused the input."""

import pytest

from pytest_traceeval.subjects.answer import Answer
from pytest_traceeval.subjects.broken import sign_of_breakage
from tests.project import PYTHON

ERROR = ["subject-error"]
PROGRAM = """
    import json, sys
    def f(x):
        if x == "refuse":
            raise ValueError("no")
        return undefined
    if sys.argv[-1] == "command":
        f(json.load(sys.stdin))
    for line in sys.stdin if sys.argv[-1] == "server" else ():
        try:
            f(json.loads(line)["input"])
        except Exception as error:
            print(json.dumps({"error": str(error)}), flush=True)
"""


@pytest.mark.parametrize("sort", ["python", "command", "server"])
def test_it_is_neither_stored_nor_expected_unless_the_case_names_it(project, sort):
    program = '"p:f"' if sort == "python" else f'[{PYTHON}, "-S", "p.py", "{sort}"]'
    project.write(
        "cases/s/traceeval.toml", f'repeat = 1\nerrors = "snapshot"\n[subjects.c]\n{sort} = {program}'
    )
    project.write("cases/s/p.py", PROGRAM)
    named, vague = (
        ({"type": "NameError"}, {"type": "Exception"})
        if sort == "python"
        else ({"match": "not defined"}, {"match": "undefined$"})
    )
    cases = [
        {"id": "stored", "input": "refuse"},
        {"id": "expected", "input": "refuse", "error": True},
        {"id": "named", "input": 0, "error": named},
        {"id": "plain", "input": 1},
        {"id": "true", "input": 2, "error": True},
        {"id": "vague", "input": 3, "error": vague},
        {"id": "xfail", "input": 4, "xfail": "known"},
    ]
    project.write("cases/s/c.json", cases)
    run = project.run("--snapshot-update")
    assert run.failing == {"c/plain": ERROR, "c/true": ERROR, "c/vague": ERROR, "c/xfail": ERROR}
    assert list(project.stored()) == ["c/stored"]


@pytest.mark.parametrize(("io", "errors"), [("text", "snapshot"), ("cli", "fail")])
def test_nor_is_it_stored_as_a_commands_exit_code(project, io, errors):
    subject = f'[subjects.c]\nio = "{io}"\ncommand = [{PYTHON}, "-S", "p.py", "command"]'
    project.write("cases/s/traceeval.toml", f'repeat = 1\nerrors = "{errors}"\n{subject}')
    project.write("cases/s/p.py", PROGRAM)
    project.write("cases/s/c.json", [{"id": "stored", "input": '"refuse"'}, {"id": "broken", "input": "1"}])
    assert project.run("--snapshot-update").failing == {"c/broken": ERROR}
    assert list(project.stored()) == ["c/stored"]


def test_an_interpreter_may_report_a_fault_in_its_input(project):
    project.write(
        "cases/s/traceeval.toml", f'repeat = 1\n[subjects.c]\nio = "cli"\ncommand = [{PYTHON}, "-S"]'
    )
    project.write("cases/s/c.json", {"input": "undefined"})
    project.approve()


def test_check_call_raises_it_in_the_test(project):
    project.write("traceeval-tests.toml", 'errors = "snapshot"')
    project.write(
        "test_it.py",
        """
        def test_refuses(traceeval): traceeval.check_call(int, "x")
        def test_broken(traceeval): traceeval.check_call(lambda: undefined)
        """,
    )
    run = project.run("--snapshot-update")
    assert run.ret == 1 and "FAILED test_it.py::test_broken - NameError" in run.out
    assert list(project.stored(name="pytest")) == ["test_it.py::test_refuses"]


@pytest.mark.parametrize(
    ("said", "broken"),
    [
        ("/a.js:1\nfoo()\n^\n\nReferenceError: foo is not defined\n    at Object.x\n\nNode.js v20", True),
        ("TypeError: x.foo is not a function\n    at f (/a.js:1:1)", True),
        ("a.rb:1:in `<main>': undefined method `x' for nil (NoMethodError)", True),
        ('Exception in thread "main" java.lang.NoClassDefFoundError: a/B\n\tat C.main', True),
        ("NameError(\"name 'x' is not defined\")", True),
        ("cannot import name 'a' from 'b'", True),
        ("AttributeError: x\n\nDuring handling of the above exception:\n\nValueError: bad input", False),
        ("a.rb:1:in `<main>': bad input (ArgumentError)", False),
        ("Error: bad input\n    at f (/a.js:1:1)", False),
        ("SyntaxError: Unexpected end of JSON input\n    at JSON.parse (<anonymous>)", False),
        ("mylang.NameError: x", False),
        ("line 3: unexpected token", False),
    ],
)
def test_the_last_error_that_a_program_names_decides(said, broken):
    assert bool(sign_of_breakage(Answer("error", message=said))) == broken


def test_a_parsers_own_subclass_of_syntax_error_is_a_refusal():
    assert sign_of_breakage(Answer("error", classes=("SyntaxError", "Exception")))
    assert not sign_of_breakage(Answer("error", classes=("xml.etree.ElementTree.ParseError", "SyntaxError")))
