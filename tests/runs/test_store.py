"""Writes that meet a full disk, a read-only folder, or each other."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.gate.scene import KEYS, UPDATE, Scene, changed, first

PYTEST = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", "--traceeval-in-process"]
FREEZE = "--traceeval-freeze=run01"


def run_behind(prefix, project, *args):
    """pytest, started by a command that limits it."""
    if not shutil.which(prefix[0]):
        pytest.skip(f"{prefix[0]} is not installed")
    done = subprocess.run([*prefix, *PYTEST, *args], cwd=project.path, capture_output=True, text=True)
    if "test session starts" not in done.stdout:
        pytest.skip(f"{prefix[0]} is not permitted here: {done.stderr}")
    assert "Traceback" not in done.stdout + done.stderr
    return done


def on_a_small_disk(project, options, *args):
    """The snapshots are on a tmpfs, in a mount namespace that ends with the run."""
    script = (
        f"mount -t tmpfs -o {options} tmpfs disk && cp -a snapshots/. disk && mount --bind disk snapshots "
        '|| exit; "$@"; code=$?; umount snapshots; rm -r snapshots; cp -a disk snapshots; exit $code'
    )
    (project.path / "disk").mkdir(exist_ok=True)
    return run_behind(["unshare", "-rm", "sh", "-c", script, "sh"], project, "cases", *args)


def test_a_full_disk_leaves_the_store_as_it_was(project):
    scene = Scene(project).approve()
    scene.answer({"flat/a": 2, "nested/d": "x" * 300_000})
    before = project.tree()
    done = on_a_small_disk(project, "size=256k", *UPDATE, FREEZE)
    assert (done.returncode, project.tree()) == (1, before)
    assert "nothing was written" in done.stdout
    assert "nothing was frozen" in done.stdout
    assert "No space left on device" in done.stdout
    assert scene.approve().stored()["flat/a"] == 2


def test_a_disk_that_fills_as_folders_are_made_is_reported_truly(project):
    scene = Scene(project, ["flat/a"]).approve()
    deep = "deep/" + "/".join("abcdefghijklmnopqrstuvwxyz")
    scene.edit(deep)
    scene.change("flat/a")
    inodes = len(list((project.path / "snapshots").rglob("*"))) + 15
    done = on_a_small_disk(project, f"nr_inodes={inodes}", *UPDATE)
    assert (done.returncode, "No space left on device" in done.stdout) == (1, True)
    scene.run()
    old, new = {"flat/a": first("flat/a")}, {"flat/a": changed("flat/a"), deep: first(deep)}
    assert scene.stored() == (old if "nothing was written" in done.stdout else new)


def test_a_limit_on_file_size_leaves_the_store_as_it_was(project):
    scene = Scene(project).approve()
    scene.answer({"flat/a": 2, "nested/d": "x" * 300_000})
    before = project.tree()
    done = run_behind(["sh", "-c", 'ulimit -f 256; exec "$@"', "sh"], project, *UPDATE)
    assert (done.returncode, project.tree()) == (1, before)
    assert "File too large" in done.stdout


# Without this capability, root is held to a folder's mode as anyone is.
UNPRIVILEGED = (
    ["setpriv", "--bounding-set=-dac_override"] if os.name == "posix" and os.geteuid() == 0 else ["env"]
)


@pytest.mark.parametrize("folder", [".", "approved/nested", ".ledger"])
def test_one_read_only_folder_leaves_the_whole_store_as_it_was(project, folder):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.remove("nested/d")
    before = project.tree()
    (scene.store / folder).chmod(0o555)
    done = run_behind(UNPRIVILEGED, project, *UPDATE)
    assert (done.returncode, project.tree()) == (1, before)
    assert "nothing was written" in done.stdout
    assert "Permission denied" in done.stdout


def test_a_read_only_store_can_be_run_against(project):
    scene = Scene(project).approve().freeze()
    (scene.store / ".lock").unlink(missing_ok=True)
    for path in (scene.store, *scene.store.rglob("*")):
        path.chmod(0o555)
    assert run_behind(UNPRIVILEGED, project, "--traceeval-against=run01").returncode == 0


def test_a_folder_of_snapshots_that_cannot_be_listed_hides_no_unused_one(project):
    scene = Scene(project).approve()
    scene.remove("flat/a", "flat/b")
    (scene.store / "approved/flat").chmod(0)
    prefix = [word + ",-dac_read_search" * word.startswith("--") for word in UNPRIVILEGED]
    done = run_behind(prefix, project)
    (scene.store / "approved/flat").chmod(0o755)
    assert done.returncode == 1


def at_once(project, *sessions):
    """Two processes, each with its own output for every case, that reach their writes together."""
    project.subject("import os\nreturn os.environ['WHO']")
    project.write(
        "conftest.py",
        """
        import os, pathlib, time
        def pytest_runtest_teardown(nextitem):
            if nextitem is None:
                pathlib.Path("ready-" + os.environ["WHO"]).touch()
                deadline = time.monotonic() + 120
                while len(list(pathlib.Path().glob("ready-*"))) < 2 and time.monotonic() < deadline:
                    time.sleep(0.001)
        """,
    )
    processes = {
        who: subprocess.Popen(
            [*PYTEST, *args],
            cwd=project.path,
            env=os.environ | {"WHO": who},
            stdout=subprocess.PIPE,
            text=True,
        )
        for who, args in zip(("one", "two"), sessions, strict=True)
    }
    return {who: (process.communicate()[0], process.returncode) for who, process in processes.items()}


def test_of_two_updates_at_once_one_is_written_whole_and_the_other_says_that_it_was_not(project):
    scene = Scene(project).approve()
    ended = at_once(project, UPDATE, UPDATE)
    winner, loser = sorted(ended, key=lambda who: ended[who][1])
    assert (ended[winner][1], ended[loser][1]) == (0, 1)
    assert "nothing was written" in ended[loser][0]
    assert (scene.stored(), len(project.ledger())) == (dict.fromkeys(KEYS, winner), 2)


def test_two_updates_of_different_cases_at_once_are_both_kept(project):
    scene = Scene(project)
    ended = at_once(project, [*UPDATE, "-k", "flat"], [*UPDATE, "-k", "nested"])
    assert [code for _, code in ended.values()] == [0, 0]
    assert scene.stored() == dict(zip(KEYS, ["one", "one", "two", "two"], strict=True))
    assert len(project.ledger()) == 2


def test_of_two_freezes_of_one_name_at_once_one_is_refused(project):
    scene = Scene(project, settings="snapshot = false")
    ended = at_once(project, [FREEZE], [FREEZE])
    winner, loser = sorted(ended, key=lambda who: ended[who][1])
    assert "nothing was frozen" in ended[loser][0]
    assert (scene.stored("run01"), len(project.ledger())) == (dict.fromkeys(KEYS, winner), 1)
