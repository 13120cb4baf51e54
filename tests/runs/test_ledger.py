import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from tests.gate.scene import LEAK, NESTED, Scene, changed, first, sha256


@pytest.fixture
def git(project, monkeypatch):
    if shutil.which("git") is None:
        pytest.skip("git is not installed")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")

    def git(*args):
        return subprocess.check_output(["git", *args], cwd=project.path, text=True).strip()

    git("init", "-q", "-b", "main")
    return git


def commit(git):
    git("add", "cases", "snapshots")
    git("commit", "-qm", "work")


def test_an_entry_says_when_who_why_under_what_scope_and_what_changed(project, git):
    scene = Scene(project).approve()
    commit(git)
    scene.change("nested/c")
    scene.remove("nested/d")
    scene.edit("nested/new")
    start = datetime.now(UTC)
    scene.approve(NESTED, "--traceeval-scope=path:$.v", "--traceeval-reason=two\nlines, é")
    _, entry = project.ledger()
    assert start <= datetime.fromisoformat(entry["when"]) <= datetime.now(UTC)
    assert (entry["author"], entry["commit"]) == ("Test <test@example.invalid>", git("rev-parse", "HEAD"))
    assert entry["reason"] == "two\nlines, é"
    assert entry["scope"] == {"against": "approved", "cases": ["nested/*"], "paths": ["$.v"]}
    assert {change["case"]: (change["before"], change["after"]) for change in entry["changes"]} == {
        "nested/c": (sha256(first("nested/c")), sha256(changed("nested/c"))),
        "nested/d": (sha256(first("nested/d")), None),
        "nested/new": (None, sha256(first("nested/new"))),
    }


def test_approvals_on_two_branches_merge_without_conflict(project, git):
    scene = Scene(project).approve()
    commit(git)
    git("checkout", "-qb", "other")
    scene.remove("flat/b")
    scene.approve()
    commit(git)
    git("checkout", "-q", "main")
    scene.change("nested/c")
    scene.approve()
    commit(git)
    git("merge", "-q", "--no-edit", "other")
    assert len(project.ledger()) == 3
    assert scene.run(NESTED).ret == 0
    assert not [name for name in git("ls-files").split() if name.endswith(".lock")]


def test_an_update_works_where_git_is_not_installed(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.path))
    Scene(project).approve()
    assert [(entry["author"], entry["commit"]) for entry in project.ledger()] == [(None, None)]


def test_the_ledger_remembers_the_tags_of_a_case_that_is_removed(project):
    scene = Scene(project)
    scene.edit("flat/a", tags=["old"])
    scene.approve().remove("flat/a", "flat/b")
    run = scene.refused("--traceeval-scope=tag:old")
    leaks = [f["message"] for f in run.report["suites"][0]["findings"] if f["name"] == LEAK]
    assert [message.split()[0] for message in leaks] == ["flat/b"]


def test_a_corrupt_entry_fails_the_suite_and_stops_an_update(project):
    scene = Scene(project).approve()
    (entry,) = (scene.store / ".ledger").iterdir()
    entry.write_text("{")
    scene.change("nested/c")
    run = scene.refused()
    assert run.of_suites == ["invalid-snapshot"]
    assert entry.name in run.out
