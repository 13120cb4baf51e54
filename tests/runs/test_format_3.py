"""Stores as 0.3 wrote them. Never regenerate format_3/: later releases must read it.

`values` has an image and an empty array, `tool` an executable file and an empty folder, and `golden` a
`.json` golden file that holds text.
"""

import shutil

import pytest

from tests.gate.scene import UPDATE
from tests.runs.released import IN_PROCESS, project_with

KEYS = ["c/picture", "c/array", "call", "in/a"]

project = project_with("format_3")


@pytest.mark.parametrize("against", ["approved", "run01"])
def test_each_run_passes_and_is_not_rewritten(project, against):
    before = project.tree()
    run = project.run(IN_PROCESS, *UPDATE, f"--traceeval-against={against}")
    assert (run.ret, run.notes, project.tree()) == (0, {}, before)
    assert run.outcomes == dict.fromkeys(KEYS, "passed")


def test_the_ledger_knows_each_output_by_the_same_hash(project):
    for approved in project.path.glob("snapshots/*/approved"):
        shutil.rmtree(approved)
    assert project.run(IN_PROCESS, "--snapshot-update").ret == 0


def test_a_change_to_what_this_format_added_is_seen(project):
    for name, old, new in (
        ("values/subject.py", "(0, 3)", "(0, 4)"),
        ("values/subject.py", ": PNG", ": PNG + b'x'"),
        ("tool/traceeval.toml", "+x", "-x"),
        ("golden/traceeval.toml", "builtins:str", "json:loads"),
    ):
        path = project.path / "cases" / name
        path.write_text(path.read_text().replace(old, new))
    assert project.run(IN_PROCESS).failing == {key: ["unapproved-change"] for key in KEYS}
