"""Each rule of --snapshot-update, by what becomes of every file in the store."""

import json

import pytest

from tests.gate.scene import KEYS, RAISES, UPDATE, Scene, changed, first, sha256

ENTRY = {".ledger": "added"}


@pytest.fixture
def scene(project):
    return Scene(project).approve()


def test_a_run_without_the_flag_writes_nothing(project):
    run = Scene(project).run("--traceeval-reason=meant")
    assert (run.ret, run.failing) == (1, {key: ["missing-snapshot"] for key in KEYS})
    assert not (project.path / "snapshots").exists()


def test_first_outputs_need_no_reason_and_are_one_sorted_indented_file_a_case(project):
    scene = Scene(project)
    scene.answer({"flat/a": {"z": 1, "a": [1.0]}})
    run, written = scene.writes("--snapshot-update")
    assert (run.ret, run.notes) == (0, {key: ["missing-snapshot"] for key in KEYS})
    files = [".suite.json", ".gitignore", ".ledger", *(f"approved/{key}.json" for key in KEYS)]
    assert written == dict.fromkeys(files, "added")
    document = {"format": 3, "case": "flat/a", "input": sha256("flat/a"), "output": {"z": 1, "a": [1.0]}}
    document["input_value"] = "flat/a"
    assert scene.file("flat/a").read_text() == json.dumps(document, indent=2, sort_keys=True) + "\n"
    assert scene.untouched("--snapshot-update").ret == 0


def test_approvable_findings_become_notes_and_their_cases_pass(scene):
    scene.change("flat/a")
    scene.edit("flat/b", input="another")
    scene.edit("flat/new")
    scene.remove("nested/d")
    names = {"flat/a": ["unapproved-change"], "flat/b": ["input-changed"], "flat/new": ["missing-snapshot"]}
    run = scene.untouched()
    assert (run.failing, run.of_suites) == (names, ["unused-snapshot"])
    run, written = scene.writes(*UPDATE)
    assert (run.ret, run.failing, run.notes, run.of_suites) == (0, {}, names, [])
    assert written == ENTRY | {
        "approved/flat/a.json": "changed",
        "approved/flat/b.json": "changed",
        "approved/flat/new.json": "added",
        "approved/nested/d.json": "removed",
    }
    run = scene.run()
    assert (run.ret, run.notes) == (0, {})


@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(lambda scene: scene.change("flat/a"), id="changed"),
        pytest.param(lambda scene: scene.edit("flat/a", input="another"), id="another-input"),
        pytest.param(lambda scene: scene.remove("flat/a"), id="removed"),
        pytest.param(lambda scene: (scene.change("flat/a"), scene.move("flat/a", "flat/z")), id="moved"),
        pytest.param(lambda scene: (scene.change("flat/a"), scene.file("flat/a").unlink()), id="deleted"),
        pytest.param(
            lambda scene: (scene.change("flat/a"), scene.edit("flat/a", expected=changed("flat/a"))),
            id="expected",
        ),
    ],
)
def test_changing_or_removing_an_output_needs_a_reason(scene, edit):
    scene.edit("flat/new")
    edit(scene)
    run = scene.untouched("--snapshot-update", "--traceeval-reason= ")
    assert run.ret == 1
    assert "nothing was written" in run.out
    assert "--traceeval-reason" in run.out


def test_a_case_with_another_failing_finding_keeps_what_it_had(project):
    keys = [f"k/{id}" for id in ("fine", "raises", "nan", "mismatch", "misspelt", "varies", "xfail", "skip")]
    scene = Scene(project, keys, "snapshot = true").approve()
    scene.settings("snapshot = true", repeat=2)
    body = """
        f.calls = getattr(f, "calls", 0) + 1
        if x.endswith("raises"):
            raise ValueError
        return {"k/nan": float("nan"), "k/varies": f.calls}.get(x, 2)
    """
    project.subject(body)
    scene.edit("k/mismatch", expected=3)
    scene.edit("k/misspelt", expceted=2)
    scene.edit("k/xfail", xfail="known")
    scene.edit("k/skip", skip="slow")
    scene.edit("k/new-raises")
    run, written = scene.writes(*UPDATE)
    assert (run.ret, written) == (1, ENTRY | {"approved/k/fine.json": "changed"})
    assert run.outcomes == dict.fromkeys([*keys, "k/new-raises"], "failed") | {
        "k/fine": "passed",
        "k/xfail": "xfailed",
        "k/skip": "skipped",
    }
    assert "Did you mean 'expected'?" in run.finding("k/misspelt", "invalid-case")["message"]


def test_an_xfail_may_record_a_first_output(project):
    scene = Scene(project, ["k/a"], "snapshot = true")
    scene.edit("k/a", expected=0, xfail={"reason": "known", "findings": ["expected-mismatch"]})
    assert scene.approve().stored() == {"k/a": first("k/a")}
    scene.change("k/a")
    assert scene.untouched(*UPDATE).outcomes == {"k/a": "failed"}


def test_an_xfail_that_passes_fails_and_is_not_approved(project):
    scene = Scene(project, ["k/a"], "snapshot = true")
    scene.edit("k/a", expected=first("k/a"), xfail={"reason": "known", "findings": ["expected-mismatch"]})
    run = scene.run(*UPDATE)
    assert (run.ret, scene.stored()) == (1, {})
    assert "unexpected-pass" in run.failing["k/a"]


def test_a_case_with_an_expectation_has_no_snapshot_unless_the_suite_says_so(project):
    scene = Scene(project, ["k/expects", "k/plain"], "snapshot = false")
    scene.edit("k/expects", expected=first("k/expects"))
    assert scene.approve().stored() == {}
    scene.settings("")
    assert list(scene.approve().stored()) == ["k/plain"]
    scene.settings("snapshot = true")
    assert scene.approve().stored().keys() == {"k/expects", "k/plain"}


def test_a_moved_case_takes_its_output_along(scene):
    scene.move("flat/a", "other/z")
    run = scene.run()
    assert (run.ret, run.notes, run.of_suites) == (0, {"other/z": ["case-moved"]}, [])
    _, written = scene.writes(*UPDATE)
    assert written == ENTRY | {"approved/flat/a.json": "removed", "approved/other/z.json": "added"}
    assert scene.stored()["other/z"] == first("flat/a")


def test_a_moved_case_that_is_not_approved_keeps_its_old_output(scene):
    scene.answer({"flat/a": RAISES})
    scene.change("nested/c")
    scene.edit("flat/b", skip="slow")
    scene.edit("nested/c", xfail="known")
    for key in KEYS[:3]:
        scene.move(key, f"other/{key[-1]}")
    assert scene.untouched(*UPDATE).of_suites == []


def test_a_deleted_output_is_written_again_only_by_an_update(scene):
    before = scene.file("flat/a").read_bytes()
    scene.file("flat/a").unlink()
    assert scene.untouched().failing == {"flat/a": ["missing-snapshot"]}
    scene.approve()
    assert scene.file("flat/a").read_bytes() == before


@pytest.mark.parametrize(
    "selection",
    [
        ["-k", "flat"],
        ["cases/s/flat.json"],
        ["cases/s/flat.json::a"],
        ["--deselect=cases/s/nested.json"],
        ["--ignore=cases/s/nested.json"],
    ],
)
def test_an_update_of_some_cases_writes_those_and_removes_nothing(scene, selection):
    scene.change("flat/a", "nested/c")
    scene.remove("nested/d")
    run, written = scene.writes(*UPDATE, *selection)
    assert written == ENTRY | {"approved/flat/a.json": "changed"}
    assert (run.ret, run.of_suites) == (1, ["unused-snapshot"])


def test_an_update_that_x_cuts_short_writes_nothing(scene):
    scene.change("flat/a")
    scene.answer({"flat/b": RAISES})
    scene.remove("nested/d")
    assert "interrupted" in scene.refused("-x").out


@pytest.mark.parametrize(("ending", "ret"), [("raise KeyboardInterrupt", 2), ("pytest.exit('enough', 0)", 1)])
def test_an_interrupted_session_writes_nothing(scene, ending, ret):
    scene.change("flat/a")
    hook = f"def pytest_runtest_teardown(nextitem):\n    if nextitem is None:\n        {ending}\n"
    scene.project.write("conftest.py", "import pytest\n" + hook)
    before = scene.project.tree()
    run = scene.project.run(*UPDATE, "--traceeval-freeze=run01", process=True)
    assert (run.ret, scene.project.tree()) == (ret, before)
    assert "nothing was written" in run.out


def test_a_case_that_ran_twice_writes_nothing(scene):
    scene.change("flat/a")
    scene.refused("--keep-duplicates", "cases/s/flat.json", "cases/s/flat.json")


@pytest.mark.parametrize("content", [b'[{"id": "a", "input": "flat/a"}, ', b"", b"\xff\x00", b"[3]"])
def test_nothing_is_removed_for_a_file_that_was_not_read_in_full(scene, content):
    scene.remove("nested/d")
    scene.project.write("cases/s/flat.json", content)
    run, written = scene.writes(*UPDATE)
    assert (run.ret, written) == (1, ENTRY | {"approved/nested/d.json": "removed"})
    assert list(run.failing.values()) == [["invalid-case"]]


def test_new_only_writes_first_outputs_only(scene):
    scene.change("flat/a")
    scene.edit("flat/b", input="another")
    scene.edit("flat/new")
    scene.remove("nested/d")
    run, written = scene.writes(*UPDATE, "--snapshot-update-new-only")
    assert written == ENTRY | {"approved/flat/new.json": "added"}
    assert run.failing == {"flat/a": ["unapproved-change"], "flat/b": ["input-changed"]}


@pytest.mark.parametrize("value", ["true", "1"])
def test_in_ci_an_update_is_refused_unless_it_is_allowed(scene, monkeypatch, value):
    monkeypatch.setenv("CI", value)
    scene.edit("flat/new")
    assert "--traceeval-allow-ci" in scene.refused(ret=4).out
    assert scene.untouched("--snapshot-update-new-only").ret != 0
    assert "flat/new" in scene.approve("--traceeval-allow-ci").stored()


def test_an_update_never_touches_a_frozen_run(scene):
    scene.freeze().change("flat/a")
    scene.remove("flat/b")
    _, written = scene.writes(*UPDATE)
    assert written == ENTRY | {"approved/flat/a.json": "changed", "approved/flat/b.json": "removed"}


def test_nothing_is_stored_with_fewer_calls_than_the_suite_asks_for(project):
    scene = Scene(project)
    scene.settings("", repeat=4)
    assert "--traceeval-repeat" in scene.refused("--traceeval-repeat=3", ret=4).out
    assert scene.untouched("--traceeval-freeze=run01", "--traceeval-repeat=3").ret == 4
    assert len(scene.approve("--traceeval-repeat=4").stored()) == 4


def test_nothing_is_approved_through_another_subject(scene):
    scene.project.write("cases/s/other.py", "def f(x):\n    return 0\n")
    scene.settings('subject = "candidate"\n[subjects.other]\npython = "other:f"')
    assert "--traceeval-subject" in scene.refused("--traceeval-subject=other", ret=4).out


@pytest.mark.parametrize("flag", ["--collect-only", "--setup-only", "--setup-plan"])
def test_a_dry_run_writes_nothing(scene, flag):
    scene.change("flat/a")
    scene.remove("flat/b")
    assert scene.untouched(*UPDATE, "--traceeval-freeze=run01", flag).ret == 0


def test_a_suite_that_depends_on_order_is_not_approved(project):
    scene = Scene(project, settings="order_check = true")
    project.subject("f.calls = getattr(f, 'calls', 0) + 1\nreturn f.calls")
    assert list(scene.refused().failing.values()) == [["order-dependence"]]
