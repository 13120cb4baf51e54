"""No edit of a case, a file or a snapshot gets a leak past the scope."""

import pytest

from tests.gate.scene import KEYS, LEAK, NESTED, RAISES, UPDATE, Scene, changed, first


@pytest.fixture(params=["approved", "run01"])
def scene(project, request):
    scene = Scene(project).approve()
    if request.param != "approved":
        scene.freeze()
    scene.against = f"--traceeval-against={request.param}"
    scene.settings(f'[scope]\nagainst = "{request.param}"\ncases = ["nested/*"]')
    scene.change("nested/d")
    return scene


def test_no_field_of_a_case_excuses_a_leak(project):
    edits = {
        "flat/xfail": {"xfail": "known"},
        "flat/named": {"xfail": {"reason": "known", "findings": [LEAK, "unapproved-change"]}},
        "flat/expected": {"expected": changed("flat/expected")},
        "flat/any": {"any_of": [changed("flat/any")]},
        "flat/error": {"error": True},
        "flat/input": {"input": "another"},
        "flat/same-output": {"input": "twin"},
    }
    scene = Scene(project, [*edits, "nested/c"]).approve().freeze()
    scene.change(*edits)
    scene.answer({"flat/error": RAISES, "twin": first("flat/same-output")})
    for key, fields in edits.items():
        scene.edit(key, **fields)
    for against in ("approved", "run01"):
        run = scene.refused(NESTED, f"--traceeval-against={against}")
        assert {key for key, names in run.failing.items() if LEAK in names} == set(edits)
        assert run.outcomes == dict.fromkeys(edits, "failed") | {"nested/c": "passed"}


def test_an_xfail_mark_from_a_conftest_does_not_excuse_a_leak(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    project.write(
        "conftest.py",
        """
        import pytest
        def pytest_collection_modifyitems(items):
            items[0].add_marker(pytest.mark.xfail(reason="known"))
        """,
    )
    run = scene.run(NESTED)
    assert (run.ret, run.outcomes["flat/a"]) == (1, "failed")
    assert "1 failed, 3 passed" in run.out


def test_turning_snapshots_off_does_not_excuse_a_leak(project):
    scene = Scene(project).approve()
    scene.change("flat/a")
    scene.settings("snapshot = false")
    assert scene.refused(NESTED).failing == {"flat/a": [LEAK]}


def test_a_leak_that_moves_into_the_scope_is_judged_under_its_old_key(scene):
    scene.change("flat/a")
    scene.move("flat/a", "nested/a")
    run = scene.refused()
    assert run.failing == {"nested/a": [LEAK]}
    assert "case-moved" in run.notes["nested/a"]
    assert "flat/a" in run.finding("nested/a", LEAK)["message"]


def test_two_copies_of_a_moved_leak_both_fail(scene):
    scene.change("flat/a")
    scene.move("flat/a", "nested/a")
    scene.edit("nested/copy", input="flat/a")
    assert scene.refused().failing == {"nested/a": [LEAK], "nested/copy": [LEAK]}


def test_a_leak_that_moves_out_of_a_file_with_a_faulty_case_is_not_approved(scene):
    scene.change("flat/a")
    scene.move("flat/a", "nested/a")
    scene.edit("flat/b", expceted=1)
    assert scene.run(*UPDATE).ret == 1
    assert changed("flat/a") not in scene.stored().values()


def test_a_case_that_moves_out_of_the_scope_may_still_change(scene):
    scene.move("nested/d", "flat/d")
    run = scene.run()
    assert (run.failing, run.of_suites) == ({"flat/d": ["unapproved-change"]}, [])


def test_a_leak_whose_snapshot_is_deleted_still_fails(scene):
    scene.change("flat/a")
    scene.file("flat/a").unlink()
    assert scene.refused().failing == {"flat/a": [LEAK]}


def test_a_missing_output_that_the_ledger_knows_is_a_leak_though_nothing_changed(scene):
    scene.file("flat/a").unlink()
    assert scene.refused().failing == {"flat/a": [LEAK]}


def test_editing_the_approved_output_to_match_hides_no_leak(scene):
    scene.change("flat/a")
    scene.file("flat/a").write_text(scene.file("flat/a").read_text().replace('"v": 1', '"v": 2'))
    run = scene.run()
    assert {LEAK, "invalid-snapshot"} & {*run.of_suites, *run.failing.get("flat/a", ())}


def test_deleting_the_whole_approved_run_hides_no_leak(scene):
    scene.change("flat/a")
    scene.forget("approved")
    assert scene.refused().failing == {"flat/a": [LEAK], "flat/b": [LEAK]}


def remove(scene):
    scene.remove("flat/a")


def remove_with_its_snapshot(scene):
    scene.remove("flat/a")
    scene.file("flat/a").unlink()


def move_with_another_input(scene):
    scene.move("flat/a", "nested/a")
    scene.edit("nested/a", input="another")


def move_onto_a_case_in_scope(scene):
    scene.move("flat/a", "nested/c")


@pytest.mark.parametrize(
    "edit", [remove, remove_with_its_snapshot, move_with_another_input, move_onto_a_case_in_scope]
)
def test_a_leak_whose_case_is_gone_is_a_finding_of_the_suite(scene, edit):
    scene.change("flat/a")
    edit(scene)
    run = scene.refused()
    assert run.of_suites == [LEAK]
    assert "flat/a" in run.report["suites"][0]["findings"][0]["message"]


def test_a_leak_that_moves_without_its_snapshot_is_not_approved(scene):
    scene.change("flat/a")
    scene.move("flat/a", "nested/a")
    scene.file("flat/a").unlink()
    run = scene.refused()
    assert LEAK in [*run.of_suites, *run.failing.get("nested/a", ())]


def test_leaving_a_file_out_of_the_suite_is_a_leak(project):
    scene = Scene(project).approve()
    scene.settings('files = ["nested.json"]')
    run = scene.run(NESTED, "-k", "c")
    assert (run.ret, run.failing, run.of_suites) == (1, {}, [LEAK])


def test_a_case_in_scope_may_be_removed_or_given_another_input(scene):
    scene.remove("nested/c")
    scene.edit("nested/d", input="another")
    run = scene.run()
    assert (run.failing, run.of_suites) == ({"nested/d": ["input-changed"]}, ["unused-snapshot"])
    assert scene.approve().stored() == {key: first(key) for key in KEYS[:2]} | {"nested/d": first("another")}
    assert scene.run().ret == 0


def test_a_new_input_does_not_bring_a_case_into_a_scope_that_tests_inputs(scene):
    scene.project.write("cases/s/inputs.py", "def nested(value):\n    return value.startswith('nested')\n")
    scene.edit("flat/a", input="nested now")
    run = scene.refused("--traceeval-scope=when:inputs:nested", scene.against)
    assert run.failing == {"flat/a": [LEAK]}


def test_a_case_that_raised_in_the_frozen_run_must_go_on_raising(project):
    scene = Scene(project)
    scene.answer({"flat/a": RAISES, "flat/b": RAISES})
    scene.edit("flat/a", error=True)
    scene.freeze().change("flat/b")
    run = scene.refused(NESTED, "--traceeval-against=run01")
    assert run.failing == {"flat/b": [LEAK]}


def test_a_removal_by_hand_that_was_approved_is_no_leak_of_a_later_change(project):
    scene = Scene(project).approve()
    remove_with_its_snapshot(scene)
    run = scene.approve().run(NESTED)
    assert (run.ret, run.of_suites) == (0, [])


def test_an_expected_error_that_was_approved_is_no_leak_of_a_later_change(project):
    scene = Scene(project).approve()
    scene.answer({"flat/a": RAISES})
    scene.edit("flat/a", error=True)
    run = scene.approve().run(NESTED)
    assert (run.ret, run.failing) == (0, {})
