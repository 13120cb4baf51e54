import json

import pytest

from tests.gate.scene import KEYS, NESTED, RAISES, UPDATE, Scene, changed, first


def test_a_freeze_stores_the_sessions_outputs_findings_and_all(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.answer({"flat/b": RAISES})
    scene.edit("nested/c", expected=0)
    run, written = scene.writes("--traceeval-freeze=run01")
    files = [".ledger", "run01/.manifest.json", *(f"run01/{key}.json" for key in KEYS)]
    assert (run.ret, written) == (1, dict.fromkeys(files, "added"))
    assert scene.stored("run01") == {key: first(key) for key in KEYS} | {
        "flat/a": changed("flat/a"),
        "flat/b": None,
    }
    documents = {key: json.loads(scene.file(key, "run01").read_text()) for key in KEYS}
    assert {key: one["findings"] for key, one in documents.items() if one["findings"]} == run.failing
    assert [one["raw"]["input"] for one in documents.values()] == list(KEYS)


def test_a_name_in_use_or_unfit_for_a_folder_is_refused(project):
    scene = Scene(project).approve().freeze()
    scene.change("flat/a")
    for name in ("run01", "RUN01", "approved", "Approved", "", "../x", "a/b", ".ledger", "CON", "git:main"):
        run = scene.untouched(f"--traceeval-freeze={name}")
        assert run.ret == 4, name
        assert "--traceeval-freeze" in run.out


def test_a_name_in_use_in_one_suite_freezes_none(project):
    scene = Scene(project).freeze()
    Scene(project, name="a")
    assert scene.untouched("--traceeval-freeze=run01").ret == 4


def test_a_freeze_of_some_cases_says_how_many_are_not_in_it(project):
    scene = Scene(project).approve()
    run = scene.run("--traceeval-freeze=run01", "-k", "flat")
    assert (run.ret, sorted(scene.stored("run01"))) == (0, ["flat/a", "flat/b"])
    assert "2 did not run" in run.out


@pytest.mark.parametrize("selection", [["-x"], ["-k", "none"]])
def test_a_session_that_is_cut_short_or_empty_freezes_nothing(project, selection):
    run = Scene(project).untouched("--traceeval-freeze=run01", *selection)
    assert run.ret == 1
    assert "nothing was frozen" in run.out


def test_another_subject_may_be_frozen_and_is_then_shown_as_a_control(project):
    scene = Scene(project, settings='subject = "candidate"\n[subjects.old]\npython = "old:f"')
    project.write("cases/s/old.py", "def f(x):\n    return 'old'\n")
    scene.approve().freeze("old", "--traceeval-subject=old")
    assert scene.stored("old") == dict.fromkeys(KEYS, "old")
    assert scene.run().ret == 0
    scene.answer({"flat/a": "old"})
    assert "old is the same" in scene.run().out


def test_one_session_may_approve_and_freeze(project):
    scene = Scene(project).approve("--traceeval-freeze=run01")
    assert scene.stored() == scene.stored("run01") == {key: first(key) for key in KEYS}
    assert scene.run(NESTED, "--traceeval-against=run01").ret == 0


def rewrite(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def edit_the_output(scene):
    rewrite(scene.file("flat/a", "run01"), output=changed("flat/a"))


def edit_the_raw_output(scene):
    rewrite(scene.file("flat/a", "run01"), raw={"input": "flat/a", "tags": [], "output": changed("flat/a")})


def delete_the_file(scene):
    scene.file("flat/a", "run01").unlink()


def delete_the_manifest(scene):
    scene.file(".manifest", "run01").unlink()


def strike_it_from_the_manifest(scene):
    delete_the_file(scene)
    manifest = scene.file(".manifest", "run01")
    rewrite(
        manifest, cases={k: v for k, v in json.loads(manifest.read_text())["cases"].items() if k != "flat/a"}
    )


def put_a_later_run_in_its_place(scene):
    scene.freeze("run02").forget("run01")
    (scene.store / "run02").rename(scene.store / "run01")


@pytest.mark.parametrize(
    "edit",
    [
        edit_the_output,
        edit_the_raw_output,
        delete_the_file,
        delete_the_manifest,
        strike_it_from_the_manifest,
        put_a_later_run_in_its_place,
    ],
)
def test_a_frozen_run_that_was_edited_by_hand_vouches_for_nothing(project, edit):
    scene = Scene(project).freeze()
    scene.change("flat/a")
    edit(scene.approve())
    run = scene.untouched(*UPDATE)
    assert (run.ret, run.of_suites) == (1, ["invalid-snapshot"])
    assert "snapshots/s/run01/" in run.out
    run = scene.run("cases/s/flat.json::a", NESTED, "--traceeval-against=run01")
    assert run.failing == {"flat/a": ["invalid-snapshot"]}


def test_a_file_added_to_a_frozen_run_is_found(project):
    scene = Scene(project).freeze()
    scene.edit("flat/new")
    scene.approve().file("flat/new", "run01").write_bytes(scene.file("flat/new").read_bytes())
    assert scene.run().of_suites == ["invalid-snapshot"]
