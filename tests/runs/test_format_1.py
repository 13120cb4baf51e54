"""A store as release 0.1 wrote it. Every later release must read it: never regenerate format_1/.

Its ledger has three entries: a first approval, the freeze of run01, and an approval in which `changes`
got another input, `goes` was removed, and `old-name` became `new-name`.
"""

import shutil

from tests.gate.scene import LEAK, UPDATE
from tests.runs.released import IN_PROCESS, project_with

KEPT = ["c/CON: é", "c/" + "deep/" * 40 + "end", "c/numbers", "c/raises"]

project = project_with("format_1")


def test_the_approved_run_passes_and_is_not_rewritten(project):
    before = project.tree()
    run = project.run(IN_PROCESS, *UPDATE)
    assert (run.ret, run.notes, project.tree()) == (0, {}, before)
    assert run.outcomes == dict.fromkeys([*KEPT, "c/changes", "c/new-name"], "passed")


def test_the_frozen_run_holds_each_case_as_it_was(project):
    run = project.run(IN_PROCESS, "--traceeval-against=run01")
    assert (run.failing, run.notes) == ({"c/changes": [LEAK]}, {"c/new-name": ["case-moved"]})
    (gone,) = run.report["suites"][0]["findings"]
    assert (gone["name"], "c/goes" in gone["message"]) == (LEAK, True)


def test_the_ledger_knows_each_output_and_takes_another_entry(project):
    shutil.rmtree(project.path / "snapshots/s/approved")
    run = project.run(IN_PROCESS, "--traceeval-scope=tag:kept")
    lost = {key: [LEAK] for key in [*KEPT[:2], "c/changes", "c/new-name"]}
    assert (run.failing, run.of_suites) == (lost | {"c/numbers": ["missing-snapshot"]}, [])
    assert project.run(IN_PROCESS, "--snapshot-update").ret == 0
    assert (len(project.stored()), len(project.ledger())) == (5, 4)
