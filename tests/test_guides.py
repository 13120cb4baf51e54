"""The guides, followed as they are written.

A block with a title is a file, or an edit of it. In a console block each `$` line is run, and the lines
under it must be in its output, in order. A `pycon` block is a doctest.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
WITH_CC = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")


def edit(path, patch):
    old, new = ("".join(line[1:] for line in patch.splitlines(True) if line[0] != mark) for mark in "+-")
    source = path.read_text()
    assert source.count(old) == 1, f"{path.name} does not hold {old!r} once"
    path.write_text(source.replace(old, new))


def execute(project, command):
    program, *args = shlex.split(command, comments=True)
    if program == "pytest":
        run = project.run(*args)
        return run.ret, run.out
    if program == "traceeval":
        done = project.traceeval(*args)
    else:
        done = subprocess.run([program, *args], cwd=project.path, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def follow(project, transcript):
    for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        code, output = execute(project, command)
        assert code == int(command.partition("# exits ")[2] or 0), f"{command}\n{output}"
        lines = iter(output.splitlines())
        for line in shown:
            assert line == "..." or any(line in one for one in lines), f"{command}: no {line!r} in\n{output}"


@pytest.mark.parametrize(
    "page",
    ["guide-formatter", "guide-api", pytest.param("guide-compiled", marks=WITH_CC), "fixture", "from-syrupy"],
)
def test_a_reader_who_follows_the_page_sees_what_it_shows(project, monkeypatch, page):
    # No reader edits a file within the second, which Python's cache would not notice.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    blocks = BLOCK.findall((DOCS / f"{page}.md").read_text())
    assert blocks[-1][0] == "console", "every block has a run after it"
    for language, title, text in blocks:
        if language == "console":
            follow(project, text)
        elif language == "diff":
            edit(project.path / title, text)
        else:
            project.write(title, text.encode())


def test_the_examples_of_the_api_give_what_they_show():
    text = "\n".join(text for _, _, text in BLOCK.findall((DOCS / "api.md").read_text()))
    examples = doctest.DocTestParser().get_doctest(text, {}, "api.md", "api.md", 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed
