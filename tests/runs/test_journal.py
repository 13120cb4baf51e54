"""SIGKILL at every step of a write leaves the old store or the new."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from pytest_traceeval.runs import journal
from pytest_traceeval.subjects.process.system import system
from tests.gate.scene import UPDATE, Scene
from tests.project import CHECKOUT

FREEZE = "--traceeval-freeze=run01"


def state(project):
    """Every file, with the ledger's entries less what differs from run to run."""
    files = {name: data for name, data in project.tree().items() if "/.ledger/" not in name}
    return files, [
        {key: value for key, value in entry.items() if key != "when"} for entry in project.ledger()
    ]


def killed_copies(project, folder, *args):
    """A copy of the project for each step at which it was killed, and last the one in which it was not."""
    command = [sys.executable, "-m", "tests.runs.killing", project.path, folder, "--traceeval-in-process"]
    done = subprocess.run([*command, *args], cwd=CHECKOUT, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return sorted(folder.glob("[0-9]*"))


def adopt(project, copy):
    shutil.rmtree(project.path / "snapshots")
    shutil.copytree(copy / "snapshots", project.path / "snapshots")


def with_a_change(project):
    scene = Scene(project, ["flat/a", "gone/b"]).approve()
    scene.change("flat/a")
    scene.remove("gone/b")
    scene.edit("new/c")
    return scene


@pytest.mark.parametrize("args", [UPDATE, (FREEZE,)], ids=["update", "freeze"])
def test_a_kill_at_any_step_leaves_the_old_store_or_the_new_and_the_next_run_says_which(
    project, tmp_path, args
):
    scene = with_a_change(project) if args == UPDATE else Scene(project, ["flat/a", "nested/c"]).approve()
    old = state(project)
    *killed, lived = killed_copies(project, tmp_path, *args)
    adopt(project, lived)
    new = state(project)
    assert new != old
    kept = []
    for copy in killed:
        adopt(project, copy)
        left = state(project)
        run = scene.run()
        assert state(project) in (old, new), copy.name
        kept.append(state(project) == new)
        assert run.ret == (1 if args == UPDATE and not kept[-1] else 0), run.out
        if left != state(project):
            assert ("now complete" if kept[-1] else "Nothing of it was kept") in run.out
    assert kept == sorted(kept)
    assert min(kept.count(False), kept.count(True)) >= 5


@pytest.fixture
def committed(project):
    """Kills a write just after it has put its first file in place."""

    def kill(*args):
        conftest = project.write(
            "conftest.py",
            """
            import os, sys
            targets = []
            def hook(event, arguments):
                if event == "os.rename" and "snapshots" in str(arguments[1]):
                    targets.append(arguments[1])
                    if len(targets) == 3:
                        os.kill(os.getpid(), 9)
            sys.addaudithook(hook)
            """,
        )
        assert project.run("--traceeval-in-process", *args, process=True).ret == -9
        os.remove(conftest)

    return kill


def test_a_kill_at_any_step_of_the_recovery_loses_nothing(project, tmp_path, committed):
    scene = with_a_change(project)
    committed(*UPDATE)
    *killed, lived = killed_copies(project, tmp_path)
    adopt(project, lived)
    new = state(project)
    assert (sorted(scene.stored()), len(killed) >= 5) == (["flat/a", "new/c"], True)
    for copy in killed:
        adopt(project, copy)
        assert (scene.run().ret, state(project)) == (0, new), copy.name


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("args", [[FREEZE], ["--collect-only"], ["-n", "1"]], ids=" ".join)
def test_whichever_run_completes_a_killed_freeze_says_so(project, committed, args):
    scene = Scene(project).approve()
    committed(FREEZE)
    run = scene.run(*args)
    assert len(scene.stored("run01")) == 4
    assert "now complete" in run.out


def test_a_journal_whose_staged_files_were_cleaned_away_does_not_pass_for_complete(project, committed):
    scene = Scene(project).approve()
    scene.change("flat/a", "flat/b", "nested/c")
    committed(*UPDATE)
    for staged in (scene.store / ".staging").iterdir():
        staged.unlink()
    run = scene.run()
    assert run.ret != 0
    assert "now complete" not in run.out
    assert "snapshots/s" in run.out


BEFORE = {"a": b"old a", "b": b"old b", "gone": b"old"}
AFTER = {"a": b"new a", "made": b"new", "b": b"new b"}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def commit_change(folder):
    (folder / "store").mkdir(parents=True)
    for name, data in BEFORE.items():
        (folder / name).write_bytes(data)
    journal.commit(folder / "store", {f"../{name}": data for name, data in AFTER.items()}, ["../gone"], {})


@pytest.mark.parametrize("moves", range(3))
@pytest.mark.parametrize("name", [*AFTER, "gone"])
@pytest.mark.parametrize("edit", ["rewritten", "deleted", "checked out again"])
def test_recovery_never_overwrites_an_edit_made_since(tmp_path, monkeypatch, moves, name, edit):
    def replace(source, target, real=os.replace, left=[moves]):  # noqa: B006
        if not left[0]:
            raise SystemExit
        left[0] -= 1
        real(source, target)

    commit_change(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "replace", replace)
        journal.complete(tmp_path / "store", tmp_path)
    left = files_in(tmp_path)
    (tmp_path / name).unlink(missing_ok=True)
    if data := {"rewritten": b"mine", "checked out again": BEFORE.get(name)}.get(edit):
        (tmp_path / name).write_bytes(data)
    edited = files_in(tmp_path)
    if edited in (left, BEFORE) and (edited == left or not moves):
        journal.complete(tmp_path / "store", tmp_path)
        assert files_in(tmp_path) == AFTER
    else:
        with pytest.raises(journal.Edited, match=name):
            journal.complete(tmp_path / "store", tmp_path)
        assert files_in(tmp_path) == edited
    assert not any((tmp_path / "store").iterdir())


def test_ctrl_c_waits_for_the_renames(tmp_path, monkeypatch):
    def replace(source, target, real=os.replace):
        if target.name == "made":
            time.sleep(0.05)
            system.interrupt()
            time.sleep(0.05)
        real(source, target)

    commit_change(tmp_path)
    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(KeyboardInterrupt):
        journal.complete(tmp_path / "store", tmp_path)
    assert (files_in(tmp_path), list((tmp_path / "store").iterdir())) == (AFTER, [])
