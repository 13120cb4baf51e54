"""Our flags, and pytest's and syrupy's beside them."""

import pytest

from tests.gate.scene import KEYS, UPDATE, Scene, changed

OWN_TEST = "def test_own(snapshot):\n    assert snapshot == {!r}\n"


def test_another_subject_deselects_the_suites_without_it(project):
    scene = Scene(project, settings='subject = "candidate"\n[subjects.other]\npython = "other:f"')
    project.write("cases/s/other.py", "def f(x):\n    return 0\n")
    without = Scene(project, ["x/kept", "x/gone"], name="t").approve()
    without.remove("x/gone")
    run = scene.run("--traceeval-subject=other")
    assert (run.failing, run.of_suites) == ({key: ["unapproved-change"] for key in KEYS}, [])
    assert "4 failed, 1 deselected" in run.out
    run = scene.run("--traceeval-subject=othre")
    assert (run.ret, "Did you mean 'other'?" in run.out) == (4, True)


def test_root_stands_in_for_one_suites_root(project):
    scene = Scene(project, ["flat/a"]).approve()
    project.write("tonight/flat.json", [{"id": "a", "input": "another"}])
    assert scene.run("--traceeval-root=tonight").failing == {"flat/a": ["input-changed"]}
    assert scene.refused("--traceeval-root=nowhere").of_suites == ["empty-suite"]
    Scene(project, name="t")
    assert scene.run("--traceeval-root=tonight").ret == 4
    assert list(scene.run("--traceeval-root=tonight", "cases/s").cases) == ["flat/a"]


def test_repeat_sets_the_number_of_calls(project):
    scene = Scene(project, ["flat/a"])
    scene.settings("", repeat=None)
    assert scene.run().cases["flat/a"]["calls"] == 10
    assert scene.run("--traceeval-repeat=3").cases["flat/a"]["calls"] == 3
    assert [scene.run(f"--traceeval-repeat={bad}").ret for bad in ("0", "-1", "ten")] == [4, 4, 4]


def test_bad_settings_stop_the_session_however_the_suite_is_reached(project):
    scene = Scene(project, settings="nosie = 1")
    for args in ([], ["cases/s/flat.json"], ["cases/s/flat.json::a"], ["--collect-only"], ["-k", "none"]):
        run = scene.run(*args)
        assert run.ret == 4, args
        assert "cases/s/traceeval.toml:2" in run.out
        assert "Did you mean 'noise'?" in run.out
    project.write("test_other.py", "def test_other():\n    pass\n")
    assert scene.run("test_other.py").ret == 0


def test_last_failed_runs_the_failures_and_removes_nothing(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.remove("nested/d")
    scene.run()
    run, written = scene.writes("--lf", *UPDATE)
    assert list(run.cases) == ["flat/a"]
    assert written == {"approved/flat/a.json": "changed", ".ledger": "added"}
    assert scene.run("--lf").of_suites == ["unused-snapshot"]


def test_collect_only_lists_the_cases_and_calls_no_subject(project):
    scene = Scene(project)
    project.write("cases/s/subject.py", f"open({str(project.path / 'imported')!r}, 'w')\n")
    run = scene.run("--collect-only", "-q")
    assert run.ret == 0
    assert run.out.split()[:4] == [f"cases/s/{key.replace('/', '.json::')}" for key in KEYS]
    assert not (project.path / "imported").exists()


def test_a_tag_is_a_keyword(project):
    scene = Scene(project)
    scene.edit("flat/b", tags=["compound"])
    assert list(scene.run("-k", "compound").cases) == ["flat/b"]


@pytest.mark.parametrize("plugin", ["xdist", "cacheprovider", "junitxml", "skipping"])
def test_an_update_works_without_another_plugin(project, plugin):
    scene = Scene(project).approve("-p", f"no:{plugin}")
    scene.change("flat/a")
    assert scene.run("-p", f"no:{plugin}").failing == {"flat/a": ["unapproved-change"]}


def test_a_suite_is_checked_without_syrupys_plugin(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    assert scene.run("-p", "no:syrupy").failing == {"flat/a": ["unapproved-change"]}


def test_a_projects_own_syrupy_snapshots_live_beside_ours(project):
    scene = Scene(project)
    project.write("test_own.py", OWN_TEST.format("one"))
    ours = scene.approve().project.tree()
    assert b"'one'" in project.tree("__snapshots__")["test_own.ambr"]
    project.write("test_own.py", OWN_TEST.format("three"))
    run = scene.run()
    assert (run.ret, run.failing) == (1, {})
    scene.approve("-k", "test_own")
    assert (project.tree(), b"'three'" in project.tree("__snapshots__")["test_own.ambr"]) == (ours, True)

    theirs = project.tree("__snapshots__")
    scene.change("flat/a")
    assert scene.approve("cases").stored()["flat/a"] == changed("flat/a")
    assert project.tree("__snapshots__") == theirs
    assert scene.run().ret == 0


def test_a_snapshot_dirname_that_overlaps_ours_is_refused(project):
    scene = Scene(project)
    project.write("test_own.py", OWN_TEST.format("one"))
    assert "--snapshot-dirname" in scene.refused("--snapshot-dirname=snapshots", ret=4).out
    scene.approve("--snapshot-dirname=theirs")
    for name in ("snapshots", "Snapshots", "./snapshots/s", "../snapshots", ".", project.path / "snapshots"):
        assert "--snapshot-dirname" in scene.refused("test_own.py", f"--snapshot-dirname={name}", ret=4).out


def test_our_folder_may_not_be_syrupys_default_one(project):
    project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = __snapshots__\n")
    assert Scene(project).run(*UPDATE).ret == 4


def need_flag(config, flag):
    if config.getoption(flag, None) is None:
        pytest.skip(f"this syrupy has no {flag}")


@pytest.mark.parametrize("flag", ["--snapshot-no-cleanup", "--snapshot-disable-unused"])
def test_syrupys_flags_that_keep_unused_snapshots_keep_ours(project, flag, pytestconfig):
    need_flag(pytestconfig, flag)
    scene = Scene(project).approve()
    scene.remove("flat/a")
    scene.change("flat/b")
    assert scene.writes(*UPDATE, flag)[1] == {"approved/flat/b.json": "changed", ".ledger": "added"}


def test_no_flag_of_syrupys_excuses_a_removed_case_outside_the_scope(project, pytestconfig):
    need_flag(pytestconfig, "--snapshot-disable-unused")
    scene = Scene(project).approve()
    scene.remove("flat/a")
    run = scene.run("--traceeval-scope=nested/*", "--snapshot-warn-unused", "--snapshot-disable-unused")
    assert (run.ret, run.of_suites) == (1, ["scope-leakage"])


@pytest.mark.parametrize("flag", ["--traceeval-scope=nested/*", "--traceeval-freeze=run01"])
def test_a_flag_that_meets_no_suite_is_a_usage_error(project, flag):
    project.write("test_other.py", "def test_other():\n    pass\n")
    assert project.run(flag).ret == 4
