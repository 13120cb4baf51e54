"""The findings of a suite as a whole."""

import pytest

from tests.gate.scene import KEYS, Scene


def test_an_unused_snapshot_fails_each_run_of_the_whole_suite(project, monkeypatch):
    scene = Scene(project).approve()
    scene.remove("flat/b")
    for args in ([], ["cases"], ["cases/s/"], ["cases/s/traceeval.toml"], ["-k", "nested"], ["-k", "none"]):
        run = scene.untouched(*args)
        assert (run.ret, run.failing, run.of_suites) == (1, {}, ["unused-snapshot"]), args
        assert "flat/b" in run.out
    for args in (["cases/s/flat.json"], ["cases/s/flat.json::a"]):
        assert scene.run(*args).ret == 0
    monkeypatch.chdir(project.path / "cases/s")
    assert scene.run().of_suites == ["unused-snapshot"]


def test_the_output_of_a_skipped_or_deselected_case_is_not_unused(project):
    scene = Scene(project).approve()
    scene.edit("flat/a", skip="slow")
    assert scene.run("-k", "flat").ret == 0


@pytest.mark.parametrize(
    "settings", ['files = ["*.jsno"]', 'files = ["flat.json", "nestde.json"]', 'root = "nowhere"']
)
def test_a_glob_that_matches_no_file_fails_and_removes_nothing(project, settings):
    scene = Scene(project).approve()
    scene.settings(settings)
    run = scene.run()
    assert (run.ret, run.of_suites) == (1, ["empty-suite"])
    assert "cases/s/traceeval.toml" in run.out
    scene.refused()


def test_a_suite_that_has_lost_every_case_fails_beside_passing_tests(project):
    scene = Scene(project).approve()
    scene.remove(*KEYS)
    project.write("cases/s/none.json", [])
    project.write("test_other.py", "def test_other():\n    pass\n")
    run = scene.refused()
    assert run.of_suites == ["empty-suite"]


@pytest.mark.parametrize("name", ["s", "S"])
def test_two_suites_with_one_name_are_refused(project, name):
    scene = Scene(project).approve()
    Scene(project, ["other/x"], f'name = "{name}"', name="t")
    run = scene.refused(ret=4)
    assert "cases/s/traceeval.toml" in run.out
    assert "cases/t/traceeval.toml" in run.out


def test_a_store_refuses_a_write_from_another_folder(project):
    scene = Scene(project).approve()
    Scene(project, ["other/x"], 'name = "s"', name="t")
    assert "cases/s" in scene.refused("cases/t", ret=4).out
    assert scene.untouched("cases/t", "--traceeval-freeze=run01").ret == 4
