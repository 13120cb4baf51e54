"""Reads the examples in the manual, and follows them as a reader would.

A page is one session in one new git repository, on the branch `main`:

- A block after the line "`PATH`:" is written to that file. A `diff` block there edits the file.
- A block after a line that ends in "`PATH` holds:" must equal that file.
- In a `console` block, each `$` line is run. It must exit 0, or as its "# exit N" says, and print the lines
  below it, in order. Each may be a part of a printed line, and "..." stands for lines left out.
- A `pycon` block is a doctest. Any other block, such as `sh`, is only shown.
- "<!-- needs: cc PIL -->" skips the page where one of those programs or modules is missing.
- "<!-- tested by tests/x.py -->" leaves the page to that file, which can prepare a project and call `follow`.
"""

import doctest
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from unittest import mock

from tests.cli.calling import traceeval
from tests.project import CHECKOUT

DOCS = CHECKOUT / "docs"
BLOCK = re.compile(r"(?:^([^\n]*)\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELL_SYNTAX = re.compile(r"[|<>*$;&]")
QUOTED = re.compile(r"""'[^']*'|"[^"]*"| #.*""")


def text_of(page):
    """The text of the page with this file name, such as "limits.md", in whichever folder it is."""
    (path,) = DOCS.rglob(page)
    return path.read_text(encoding="utf-8")


def examples(page, language):
    """The page's blocks in that language."""
    return [body for _, one, body in BLOCK.findall(text_of(page)) if one == language]


def follow(project, text):
    """Does in the project what the Markdown text shows, and asserts that the results are as shown."""
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        # No reader edits a file twice in one second, which Python's cache would not notice.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    with mock.patch.dict(os.environ, env), mock.patch.object(sys, "dont_write_bytecode", True):
        for lead, language, body in BLOCK.findall(text):
            if language == "console":
                _run_transcript(project, body)
            elif held := re.search(r"`(\S+)` holds:$", lead):
                read = json.loads if language == "json" else str
                assert read((project.path / held[1]).read_text(encoding="utf-8")) == read(body)
            elif (named := re.fullmatch(r"`(\S+)`:", lead)) and language == "diff":
                _edit(project.path / named[1], body)
            elif named:
                project.write(named[1], body.encode())
        session = "\n".join(body for _, language, body in BLOCK.findall(text) if language == "pycon")
        test = doctest.DocTestParser().get_doctest(session, {}, "page", "page", 0)
        assert doctest.DocTestRunner().run(test).failed == 0


def _edit(path, patch):
    old, new = ("".join(line[1:] for line in patch.splitlines(True) if line[0] != mark) for mark in "+-")
    source = path.read_text(encoding="utf-8")
    assert source.count(old) == 1, f"{path.name} does not hold {old!r} once"
    path.write_text(source.replace(old, new), encoding="utf-8")


def _run_transcript(project, transcript):
    for step in re.split(r"^\$ ", transcript.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        code, output = _run(project, command)
        assert code == int(command.partition("# exit ")[2] or 0), f"{command}\n{output}"
        lines = iter(output.splitlines())
        for line in shown:
            if line.strip() not in ("", "..."):
                assert any(line in one for one in lines), f"{command}: no {line!r} in\n{output}"


def _run(project, command):
    """Runs plain calls of pytest and traceeval in this process, which is quicker, and the rest in a shell."""
    program, *args = shlex.split(command, comments=True)
    plain = not SHELL_SYNTAX.search(QUOTED.sub("", command)) and "-n" not in args
    if plain and program == "pytest":
        done = project.pytester.runpytest_inprocess(*args, "-p", "no:hypothesispytest")
        return done.ret, f"{done.stdout}\n{done.stderr}"
    if plain and program == "traceeval":
        return traceeval(*args)
    done = subprocess.run(command, shell=True, cwd=project.path, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr
