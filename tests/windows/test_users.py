"""What a user on Windows does. `test_wine.py` runs these from Linux."""

import os
import re
import shutil
import subprocess

import pytest

from tests.doc_blocks import follow, text_of
from tests.project import PYTHON, TRACEEVAL

pytestmark = pytest.mark.skipif(os.name != "nt", reason="this is not Windows")
ONE = {"a.json": {"input": 1}, "b.json": {"input": 2}}


def test_the_tutorial_holds_without_its_git_steps(project):
    text = text_of("tutorial.md").partition("## Pass the pull request")[0]
    by_hand = "`prices.py`:\n\n```diff\n-        unit = 11\n+        unit = 10\n```\n\n## Approve the change"
    text = re.sub(r"## Find the line.*## Approve the change", by_hand, text, flags=re.DOTALL)
    text = re.sub(r"(?m)^\$ cat (.*)", lambda found: f"$ type {os.path.normpath(found[1])}", text)
    follow(project, re.sub(r"(?m)^\$ git .*\n", "", text))
    assert project.stored(name="prices")["inputs/bulk"] == {"total": 700}


def test_an_approval_that_meets_an_open_file_changes_nothing_and_names_it(project):
    project.suite(files=ONE)
    project.approve()
    before = project.tree()
    project.subject("return -x")
    with open(project.path / "snapshots/s/approved/b.json", "rb"):
        run = project.run("--snapshot-update", "--traceeval-reason=meant")
    assert run.ret and "b.json is open in another program" in run.out
    assert project.tree() == before
    (project.path / "snapshots/s/approved/b.json").chmod(0o444)
    project.approve()
    assert project.stored() == {"a": -1, "b": -2}


def test_the_summary_says_what_went_unchecked_and_the_home_folder_varies(project):
    body = "import pathlib; return str(pathlib.Path.home()) if x == 2 else 1"
    project.suite(body, ONE, settings="vary = true", repeat=3)
    run = project.run("--snapshot-update")
    assert "timezone, locale, umask in `vary` went unchecked" in run.out
    assert list(run.failing) == ["b"] and "home folder" in run.out


def test_a_failure_is_reported_in_a_code_page_and_reviewed_under_xdist(project, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp437")
    project.suite("return '\\u65e5\\U0001f600'", {"\u672c.json": {"input": 1}})
    reports = ["--traceeval-html=page.html", "--traceeval-pending=pending"]
    command = [*TRACEEVAL[:1], "-m", "pytest", "-n1", *reports]
    done = subprocess.run(command, cwd=project.path, input=b"", capture_output=True)
    assert (done.returncode, b"missing-snapshot" in done.stdout) == (1, True), done.stdout
    assert r"\u672c" in (project.path / "page.html").read_text("utf-8")
    done = project.traceeval("review", "--from=pending", input="a\n", encoding="cp437")
    assert project.stored() == {"\u672c": "\u65e5\U0001f600"}, done.stdout + done.stderr


def test_a_bit_stays_as_stored_until_its_file_is_gone(project):
    project.write("s/traceeval.toml", f'repeat = 1\nio = "cli"\nsubjects.a.command = [{PYTHON}, "tool.py"]')
    project.write("s/tool.py", "for name in 'a', 'b', 'c.bat': open(name, 'w').write('1')")
    project.write("s/a.json", {"input": ""})
    project.approve()
    assert "executable" not in project.stored()["a"]
    shutil.rmtree(project.path / "snapshots/s/.ledger")
    file = project.path / "snapshots/s/approved/a.json"
    file.write_bytes(file.read_bytes().replace(b'"exit"', b'"executable": {"a": true, "b": true}, "exit"'))
    project.write("s/tool.py", "open('a', 'w').write('2')")
    assert "executable bits went unchecked" in project.approve().out
    assert project.stored()["a"]["executable"] == {"a": True}
