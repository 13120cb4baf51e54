"""`traceeval retire`, and what the git gate makes of it."""

import shutil

import pytest

from tests.cli.calling import traceeval
from tests.gate.checkout import GATE, Checkout, follow
from tests.gate.scene import LEAK, Scene

REASON = ("--reason", "no longer sold")


@pytest.fixture
def repo(project, monkeypatch):
    return Checkout(project, monkeypatch)


@pytest.fixture
def scene(project, repo):
    """The suite `s` has a frozen run. The suite `other` stays."""
    Scene(project, ["flat/a"], name="other")
    scene = Scene(project).approve("--traceeval-freeze=run01")
    repo.branch()
    return scene


def test_a_retired_suite_leaves_only_its_ledger_and_passes_the_gate(scene, repo, project):
    cases = project.tree("cases")
    done = traceeval("retire", "cases/s", *REASON)
    assert done.ret == 0 and "delete cases/s" in done.out and project.tree("cases") == cases
    assert {name.partition("/")[0] for name in project.tree("snapshots/s")} == {".ledger", ".gitignore"}
    shutil.rmtree(project.path / "cases/s")
    run = scene.run(GATE)
    assert run.ret == 0 and "no longer sold" in run.out
    assert "s  retired the suite" in traceeval("log", "s").out
    repo.land()
    assert scene.run(GATE).ret == 0
    repo.git("revert", "HEAD")
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("deleted", [["cases/s"], ["cases/s", "snapshots/s"]])
def test_a_deleted_suite_is_retired_by_the_command_that_the_gate_prints(scene, repo, project, deleted):
    repo.git("rm", "-r", *deleted)
    shutil.rmtree(project.path / deleted[-1], ignore_errors=True)
    repo.commit()
    follow(project, scene.run(GATE))
    assert [entry["action"] for entry in project.ledger()] == ["approve", "freeze", "retire"]
    assert [scene.run(GATE).ret, scene.run().ret] == [0, 0]


def test_a_deleted_suite_of_golden_files_must_be_retired_though_it_had_no_store(scene, repo, project):
    settings = 'files = ["*.in"]\ngolden = "{stem}.out"\n[fields]\ninput = "$text"'
    project.suite(files={"a.in": "a", "a.out": "a"}, settings=settings, name="g")
    repo.land().git("rm", "-r", "cases/g")
    repo.commit()
    follow(project, scene.run(GATE))
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("deleted", [False, True])
def test_a_retired_run_is_gone_and_passes_the_gate(scene, repo, project, deleted):
    approved = scene.stored()
    if deleted:
        scene.forget("run01")
        follow(project, scene.run(GATE), "traceeval")
    else:
        assert traceeval("retire", "s", "run01", *REASON).ret == 0
    assert not (scene.store / "run01").exists() and scene.stored() == approved
    assert project.ledger()[-1]["run"] == "run01"
    assert scene.run(GATE).ret == 0
    repo.land().git("revert", "HEAD")
    assert scene.run(GATE).ret == 0


def test_a_reverted_freeze_needs_only_the_retirement(scene, repo, project):
    scene.freeze("run02", "cases/s")
    repo.land().git("revert", "HEAD")
    follow(project, scene.run(GATE), "traceeval")
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("run", [["run01"], []])
def test_what_the_base_preserves_cases_by_cannot_be_retired(scene, repo, project, run):
    scene.settings('preserve = { run01 = ["flat/*"] }')
    repo.land()
    before = project.tree()
    assert traceeval("retire", "s", *run, *REASON).ret == 4 and project.tree() == before
    scene.settings("")
    assert traceeval("retire", "s", *run, *REASON).ret == 0
    if not run:
        shutil.rmtree(project.path / "cases/s")
    gated = scene.run(GATE)
    assert gated.ret == 1 and LEAK in gated.of_suites


def test_retiring_and_approving_afresh_does_not_escape_a_scope(scene):
    traceeval("retire", "s", *REASON)
    scene.change("flat/a")
    assert scene.approve().run(GATE, "--traceeval-scope=nested/*").failing == {"flat/a": [LEAK]}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["s"], "--reason"),
        (["s", "--reason", " "], "must say why"),
        (["t", *REASON], "neither a folder"),
        (["..", *REASON], "neither a folder"),
        (["s", "run1", *REASON], "run01"),
        (["s", "approved", *REASON], "cannot name a frozen run"),
        (["s", "../other", *REASON], "cannot name a frozen run"),
    ],
)
def test_a_mistake_removes_nothing(project, args, cause):
    Scene(project, ["flat/a"]).approve("--traceeval-freeze=run01")
    before = project.tree()
    done = traceeval("retire", *args)
    assert done.ret == 4 and cause in done.out and project.tree() == before
