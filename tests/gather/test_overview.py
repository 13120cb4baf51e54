"""What the page says of a whole session."""

import pytest

from tests.report.html.pages import overview, read


@pytest.fixture
def page_of(project):
    project.suite(files={"c.json": [{"id": "a", "input": 1}, {"id": "b", "input": 2}]})
    project.approve()

    def run(*args):
        project.run("--traceeval-html=page.html", *args)
        return overview(project.path / "page.html")

    return run


def test_the_page_passes_only_with_the_whole_session(project, page_of):
    page = page_of()
    assert (page["verdict"], page["notes"], page["next"]) == ("Passed", [], [])
    project.write("test_other.py", "def test_it(): assert False")
    page = page_of()
    assert page["verdict"] == "Failed" and "test_other.py::test_it" in page["notes"][0]


def test_a_plugin_that_fails_the_session_fails_the_page(project, page_of):
    project.write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1")
    page = page_of()
    assert page["verdict"] == "Failed" and "exited with code 1" in page["notes"][0]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("files", "args", "verdict", "cause"),
    [
        ({}, ["-k", "nothing"], "No case ran", "left out all 2"),
        ({"test_it.py": "def test_it(): pass"}, ["test_it.py"], "No case ran", "hold no case"),
        ({"test_it.py": "import absent"}, [], "Failed: no case ran", "No module named 'absent'"),
        ({"cases/s/traceeval.toml": "repeat = ["}, [], "Failed: no case ran", "traceeval.toml"),
        (
            {"cases/s/c.json": [{"id": id, "input": n, "skip": "later"} for n, id in ((1, "a"), (2, "b"))]},
            *([], "No case ran", "skipped: later (2 cases)"),
        ),
    ],
)
def test_where_no_case_ran_the_page_says_why(project, page_of, files, args, verdict, cause):
    for name, content in files.items():
        project.write(name, content)
    page = page_of(*args)
    assert page["verdict"] == verdict and cause in "\n".join(page["notes"])


def test_only_what_review_would_approve_has_an_argument_for_it(project, page_of):
    project.subject("return 1 / (x - 1)")
    page = page_of("--traceeval-pending=kept here")
    assert [case["key"] for case in page["cases"] if "approve" in case] == ["c/b"]
    assert page["approval"]["command"] == "traceeval review '--from=kept here'"
    assert [step.split()[0] for step in page["next"]] == ["Mend", "Read"]
    page = page_of("-k", "c.json and b", "--snapshot-update", "--traceeval-reason=meant")
    assert [case.get("approve") for case in page["cases"]] == [None] and len(page["groups"]) == 1


def test_the_command_for_a_case_works_from_where_pytest_was_run(project, page_of, monkeypatch):
    project.subject("return -x")
    monkeypatch.chdir(project.path / "cases")
    project.run("--traceeval-html=../page.html", "--traceeval-subject=candidate", "-k", "c.json")
    command = read(project.path / "page.html")["c/a"]["command"]
    assert command == "pytest --traceeval-subject=candidate s/c.json::a"


def test_another_subjects_outputs_cannot_be_ticked_and_the_page_says_why(project, page_of):
    project.settings('subject = "candidate"\n[subjects.other]\npython = "other:f"')
    project.write("cases/s/other.py", "def f(x): return -x")
    page = page_of("--traceeval-subject=other")
    assert [case.get("approve") for case in page["cases"]] == [None, None]
    [step] = page["next"]
    assert "--traceeval-subject" in step
