"""The changed lines that no case ran."""

import pytest

from tests.versions.repository import AGAINST, numbers
from tests.why.asking import why

BODY = """\
global y
table = {
    1: 10,
}
if x > 5:
    # large
    return max(
        x,
        10,
    )
if x == 2:
    return __import__("lazy").X + 10 - 10
return table[1] * 0"""


@pytest.fixture
def changed(project, repo):
    """Line 4 is run. Lines 10 and 13 are run only for 6 and 2, and so is the other module."""

    def make(*inputs, **settings):
        project.suite(BODY.replace("global y", "pass"), numbers(*inputs) | {"lazy.py": "X = 1\n"}, **settings)
        repo.commit()
        project.subject(BODY.replace("10", "2").replace("large", "big"))
        project.write("cases/s/lazy.py", '"""A text."""\nX = 1 + 0\n')
        project.write("tools/release.py", "print()\n")

    return make


def test_why_names_the_changed_statements_that_no_case_ran(changed):
    changed(1)
    answer = why()
    assert answer.report["unreached"] == [
        {"file": f"cases/s/{name}.py", "start": start, "lines": 1}
        for name, start in (("lazy", 2), ("subject", 10), ("subject", 13))
    ]
    assert "To look for an input: traceeval explore s --against-subject code:HEAD\n" in answer.out


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("flags", [[], ["-n2"]])
def test_the_gate_notes_only_lines_that_no_case_of_the_session_ran(project, changed, flags):
    changed(1, 2, repeat=2)
    run = project.run(AGAINST, *flags)
    assert run.ret == 0
    assert (
        "No case ran 1 changed line: cases/s/subject.py:10. To look for an input: traceeval explore s"
        in run.out
    )


@pytest.mark.slow
def test_nothing_is_claimed_where_another_tracer_takes_over(project, repo):
    project.suite("import sys; sys.settrace(None)\nreturn 1", numbers(1))
    repo.commit()
    project.subject("import sys; sys.settrace(None)\nreturn 2")
    assert why().report["unreached"] == []
