"""Stores with real files, as 0.2 wrote them. Never regenerate format_2/: later releases must read it.

`values` has bytes, a picture and a string of several lines. `tool` has a command's streams and files.
"""

import shutil

import pytest

from tests.gate.scene import LEAK
from tests.runs.released import IN_PROCESS, project_with

project = project_with("format_2")


@pytest.mark.parametrize("against", ["approved", "run01"])
def test_each_run_passes_and_is_not_rewritten(project, against):
    before = project.tree()
    run = project.run(IN_PROCESS, f"--traceeval-against={against}")
    assert (run.ret, run.notes, project.tree()) == (0, {}, before)
    assert run.outcomes == dict.fromkeys(["c/bytes", "c/picture", "c/lines", "c/plain", "in/p"], "passed")


def test_a_plain_update_renews_the_image_and_the_command_from_the_hashes_that_the_ledger_knows(project):
    before = project.tree()
    assert project.run(IN_PROCESS, "--snapshot-update").ret == 0
    changed = {name for name, data in before.items() if project.tree()[name] != data}
    assert changed == {"values/approved/c/picture.json", "tool/approved/in/p.json"}
    for suite in ("values", "tool"):
        first, _, last = project.ledger(suite)
        (change,) = last["changes"]
        assert change["before"] == next(c["after"] for c in first["changes"] if c["case"] == change["case"])
    for approved in project.path.glob("snapshots/*/approved"):
        shutil.rmtree(approved)
    # Only an output that the ledger already knows is stored again without a reason.
    assert project.run(IN_PROCESS, "--snapshot-update").ret == 0


def test_a_change_to_what_the_files_hold_is_seen(project):
    subject = project.path / "cases/values/subject.py"
    subject.write_text(subject.read_text().replace(r"\xff", r"\xfe").replace(r"\r\n", r"\n"))
    run = project.run(IN_PROCESS, "--traceeval-against=run01")
    assert run.failing == {"c/bytes": [LEAK], "c/lines": [LEAK]}
