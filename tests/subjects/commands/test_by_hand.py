"""The shell line of a failure does what the call did."""

import json
import re
import shutil
import subprocess

import pytest

from pytest_traceeval.subjects.commands import by_hand
from pytest_traceeval.subjects.process.shell import PowerShell
from tests.project import PYTHON

ODD = "-a 'b' \"c\" %s \\n $HOME é\t\n\n"
TEXT = 'files = "*.txt"\nfields.input = "$text"\n'
GROUPS = "files = '*.txt'\npattern = '(?s)(?P<word>..)(?P<input>.+)'\n"


@pytest.fixture(params=["sh", pytest.param("pwsh", marks=pytest.mark.slow)])
def shell(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    if request.param == "pwsh":
        monkeypatch.setattr(by_hand, "shell", PowerShell())
    return request.param


@pytest.mark.parametrize(
    ("settings", "script", "given", "printed"),
    [
        ("", "cat", {"a": "it's"}, '{"a":"it\'s"}\n'),
        ('io = "text"', 'cat "$0" -; echo $V', ODD, ODD + ODD + "v w\n"),
        (TEXT + 'io = "text"', 'cat "$0" -', None, ODD + ODD),
        (GROUPS, "cat; echo {word}.", None, ODD[2:] + "-a.\n"),
        (
            'io = "cli"',
            'cat - "$0"; echo $W',
            {"args": ["d/f"], "stdin": "1", "files": {"d/f": ODD}, "env": {"W": "2"}},
            f"1{ODD}2\n",
        ),
        ('files = "*.txt"\nfields.input = "$file"\nio = "cli"', 'cat "$0"', None, ODD),
    ],
    ids=range(6),
)
def test_the_line_gives_the_command_its_input(project, tmp_path, shell, settings, script, given, printed):
    command = ["sh", "-c", script] + ["{file}"] * ('"text"' in settings)
    project.write(
        "it's/traceeval.toml",
        f'name = "s"\nrepeat = 1\nenv.V = "v w"\n{settings}\nsubjects.a.command = {json.dumps(command)}',
    )
    project.write(*(("it's/a.txt", ODD.encode()) if given is None else ("it's/a.json", {"input": given})))
    line = re.search(r"^by hand  (.*)", project.run().out, re.MULTILINE)[1]
    done = subprocess.run(["env", f"TMPDIR={tmp_path}", shell, "-c", line], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode() == printed, line


def test_the_line_finds_a_module_in_the_suites_folder(project, tmp_path):
    project.write(
        "s/traceeval.toml", f'repeat = 1\nio = "cli"\nsubjects.a.command = [{PYTHON}, "-m", "tool"]'
    )
    project.write("s/tool.py", "print(input())")
    project.write("s/a.json", {"input": "word"})
    line = re.search(r"^by hand  (.*)", project.run().out, re.MULTILINE)[1]
    assert subprocess.check_output(["env", f"TMPDIR={tmp_path}", "sh", "-c", line]) == b"word\n"


def test_the_line_writes_nothing_if_it_can_make_no_folder(project, tmp_path):
    project.write("s/traceeval.toml", 'repeat = 1\nio = "cli"\nsubjects.a.command = ["true"]')
    project.write("s/a.json", {"input": {"files": {"mine": "new"}}})
    line = re.search(r"^by hand  (.*)", project.run().out, re.MULTILINE)[1]
    subprocess.run(["env", f"TMPDIR={tmp_path}/absent", "sh", "-c", line], cwd=tmp_path, capture_output=True)
    assert not (tmp_path / "mine").exists()
