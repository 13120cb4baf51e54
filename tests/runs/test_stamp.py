"""A verdict belongs to the code that earned it."""

import os

import pytest

from pytest_traceeval.runs.git.stamp import stamp_of
from tests.cli.calling import traceeval
from tests.gate.checkout import Checkout

CASES = {"x.json": [{"id": f"k{n}", "input": n} for n in range(8)]}


@pytest.mark.parametrize(
    ("name", "content", "counts"),
    [
        ("data.txt", "edited", True),
        ("data.txt", None, True),
        ("data.txt", "data", False),
        ("src/new.rs", "fn main() {}", True),
        ("tool", "#!/bin/sh", True),
        ("src/templates/page.html", "<p>", True),
        ("src/run.log", "", False),
        ("reports/junit.xml", "<a/>", False),
        ("junit.xml", "<a/>", False),
        ("VERDICT.md", "# traceeval: failed\n", False),
        ("snapshots/s/approved/a.json", "{}", False),
        ("node_modules/a/index.js", "", False),
    ],
)
def test_what_changes_the_stamp(project, monkeypatch, name, content, counts):
    for file in ("data.txt", "src/old.c", "VERDICT.md", "snapshots/s/approved/a.json"):
        os.utime(project.write(file, "data"), (1, 1))
    checkout = Checkout(project, monkeypatch).commit()
    (project.path / name).unlink() if content is None else project.write(name, content)
    stamp = stamp_of(project.path, project.path / "snapshots")
    assert (stamp["commit"], bool(stamp["changes"])) == (checkout.git("rev-parse", "HEAD"), counts)


@pytest.mark.parametrize("git", [True, False])
def test_merge_refuses_shards_of_different_code(project, monkeypatch, git):
    project.suite(files=CASES, settings="snapshot = false")
    if git:
        Checkout(project, monkeypatch).commit()
    for name, shard in (("one", 1), ("two", 2), ("later", 2)):
        project.subject("return +x" if name == "later" else "return x")
        project.write(f"{name}.json", project.run(f"--traceeval-shard={shard}/2").report)
    assert "All 2 shards" in traceeval("merge", "one.json", "two.json").out
    done = traceeval("merge", "one.json", "later.json")
    assert (done.ret, "Run every shard on the same code" in done.out) == (1, True)


def test_review_refuses_outputs_of_other_code_but_not_of_code_that_was_only_committed(project, monkeypatch):
    project.suite(files=CASES)
    checkout = Checkout(project, monkeypatch).commit()
    first = checkout.git("rev-parse", "HEAD")
    project.subject("return x + 1")
    project.run("--traceeval-pending=.pytest_cache/out")
    project.subject("return x + 2")
    done = traceeval("review", "--accept=*")
    assert (done.ret, "the code has changed" in done.out, project.stored()) == (1, True, {})
    listed = traceeval("review", "--list", "--from=.pytest_cache/out").out
    assert f"commit {first[:12]} with uncommitted changes" in listed and "has other code" in listed
    project.subject("return x + 1")
    checkout.commit()
    assert traceeval("review", "--accept=*").ret == 0


def test_golden_files_that_review_wrote_are_no_change_of_code(project, monkeypatch):
    files = dict.fromkeys(("a.in", "a.out", "b.in", "b.out"), "a")
    for name in "st":
        settings = 'files = "*.in"\ngolden = "{stem}.out"\n[fields]\ninput = "$text"'
        project.suite("return x.upper()", files, settings, name)
    Checkout(project, monkeypatch).commit()
    project.run()
    assert traceeval("review", "--accept=a*", "--reason=meant").ret == 0
    assert traceeval("review", "--reason=meant", typed="a\na\n").ret == 0
    assert project.run().ret == 0


def test_outside_git_a_store_of_many_folders_hides_no_source(tmp_path):
    for number in range(2001):
        (tmp_path / f"snapshots/{number}").mkdir(parents=True)
    before = stamp_of(tmp_path, tmp_path / "snapshots")
    (tmp_path / "src").mkdir()
    (tmp_path / "src/new.py").touch()
    assert stamp_of(tmp_path, tmp_path / "snapshots") != before
