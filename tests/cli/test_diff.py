import subprocess

import pytest

from pytest_traceeval.cli import main
from tests.report import hostile
from tests.report.html.pages import read


@pytest.fixture
def diff(project, capsys):
    def run(*args):
        capsys.readouterr()
        code = main(["diff", "s", *args])
        return code, "".join(capsys.readouterr())

    return run


def cases(**inputs):
    return {"c.json": [{"id": id, "input": value} for id, value in inputs.items()]}


def test_every_sort_of_difference_is_named_without_calling_the_subject(project, diff):
    project.suite("return [{'id': 'n', 'v': x}]", cases(same=1, changes=2, goes=3, was=4, fed=5))
    project.approve("--traceeval-freeze=old")
    project.suite(
        "return [{'id': 'n', 'v': x * (1 + (x == 2))}]", cases(same=1, changes=2, comes=6, now=4, fed=7)
    )
    project.approve()
    project.subject("open('called', 'w')")
    code, out = diff("old", "approved")
    assert code == 1 and not list(project.path.rglob("called"))
    assert [line for line in out.splitlines() if line[0] != " "] == [
        "changed  s/c/changes",
        "added  s/c/comes",
        "changed  s/c/fed",
        "input-changed  s/c/fed",
        "removed  s/c/goes",
        "case-moved  s/c/now",
        "s, old -> approved. 6 cases: 1 added, 1 case-moved, 2 changed, 1 removed, 1 same.",
    ]
    assert "$[?@.id=='n'].v   2 -> 4" in out

    assert diff("old", "approved", "--html", "out/page.html") == (1, out.splitlines()[-1] + "\n")
    page = read(project.path / "out/page.html")
    assert [side["name"] for side in page["c/changes"]["sides"]] == ["old", "approved"]
    assert page["c/goes"]["texts"][page["c/goes"]["values"][0]["text"]] == "3"
    assert page["c/same"]["outcome"] == "same"


def test_runs_that_differ_only_in_noise_and_what_is_ignored_are_the_same(project, diff):
    project.suite("return {'at': 1, 'v': 1.0}", cases(a=1))
    project.approve("--traceeval-freeze=old")
    project.subject("return {'at': 2, 'v': 1.0000001}")
    project.approve()
    assert diff("old", "approved")[0] == 1
    project.settings('ignore = ["$.at"]\nnoise = 1e-6')
    code, out = diff("old", "approved")
    assert code == 0 and "numeric-noise (note)" in out


def test_a_frozen_failure_differs_from_an_output(project, diff):
    project.suite("raise ValueError", cases(a=1))
    project.run("--traceeval-freeze=old")
    project.subject("return None")
    project.approve()
    assert diff("old", "old")[0] == 0
    assert "old has subject-error; approved has the output null" in diff("old", "approved")[1]
    assert diff("approved", "old", "--html=page.html")[0] == 1


def test_a_git_ref_is_the_approved_run_of_that_commit(project, diff):
    project.suite(files=cases(a=1))
    project.approve()
    for command in ("init -q", "add -A", "-c user.name=t -c user.email=t@example.org commit -qm base"):
        subprocess.run(["git", *command.split()], cwd=project.path, check=True)
    assert diff("git:HEAD", "approved")[0] == 0
    project.subject("return -x")
    project.approve()
    code, out = diff("git:HEAD", "approved")
    assert code == 1 and "$   1 -> -1" in out
    code, out = diff("git:nowhere", "approved")
    assert code == 4 and "nowhere" in out


def test_an_unknown_empty_or_damaged_run_is_refused(project, diff):
    project.suite(files=cases(a=1, b=2))

    def refusal(*args):
        code, out = diff(*args)
        assert code == 4
        return out

    assert "holds a case" in refusal("approved", "approved")
    project.approve("--traceeval-freeze=run02")
    assert "run02" in refusal("run2", "approved")
    assert "cannot be written" in refusal("run02", "approved", "--html=cases")
    (project.path / "snapshots/s/run02/c/a.json").unlink()
    assert "run02/c/a.json" in refusal("run02", "approved")
    project.write("snapshots/s/approved/c/b.json", "{")
    assert "approved/c/b.json:1" in refusal("approved", "approved")


def test_long_lists_are_cut_unless_verbose(project, diff):
    project.suite("return [0] * 30", cases(a=1))
    project.approve("--traceeval-freeze=old")
    project.subject("return [1] * 30")
    project.approve()
    assert "18 more" in diff("old", "approved")[1]
    assert "$[29]" in diff("old", "approved", "-v")[1]


def test_users_text_stays_text(project, diff):
    hostile.plant(project)
    project.run("--traceeval-freeze=new")
    lines = diff("approved", "new")[1].splitlines()
    assert {f"changed  s/c/{text}" for text in hostile.SHOWN} <= set(lines)
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in lines)
