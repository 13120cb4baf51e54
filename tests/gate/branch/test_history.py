"""Ordinary work in git: reverts, rebases, merges and renames."""

import json
import shutil

import pytest

from tests.cli.calling import traceeval
from tests.gate.checkout import GATE, execute, findings_in, follow
from tests.gate.scene import KEYS, LEAK, NESTED, UPDATE, Scene, first

pytestmark = pytest.mark.usefixtures("quick")

UNRECORDED = "unapproved-change"


def text(top, bottom):
    return f"{top}\n1\n2\n3\n4\n{bottom}\n"


def diverge(project, repo, ours, theirs, settings='store = "text"'):
    """Two branches approve other outputs for flat/a. Git leaves the subject as main has it."""
    scene = Scene(project, settings=settings)
    project.write(".gitattributes", "subject.py merge=keep\n")
    repo.git("config", "merge.keep.driver", "true")
    scene.answer({"flat/a": text("a", "b")})
    scene.approve()
    repo.branch().git("checkout", "-q", "main")
    scene.answer({"flat/a": theirs})
    scene.approve()
    repo.commit().git("checkout", "-q", "work")
    scene.answer({"flat/a": ours})
    scene.approve()
    repo.commit()
    return scene


def test_a_revert_passes_as_it_is_and_says_what_it_undoes(scene, repo):
    scene.settings('[scope]\ncases = ["flat/b"]')
    repo.land()
    scene.settings('[scope]\ncases = ["nested/*", "flat/a"]')
    scene.change("nested/c")
    scene.edit("nested/new")
    scene.remove("flat/a")
    scene.approve("--traceeval-reason=round up")
    repo.land().git("revert", "HEAD")
    run = scene.untouched(GATE)
    assert run.ret == 0, run.out
    assert 'undoes the approval "round up"' in run.out and "nested/c" in run.out
    assert scene.run(GATE, "--traceeval-scope=flat/b").failing == {"nested/c": [LEAK]}


def test_a_revert_is_in_scope_beside_another_approvals_scope(scene, repo):
    scene.change("flat/a")
    scene.approve()
    repo.land().git("revert", "HEAD")
    scene.answer({"flat/a": first("flat/a"), "nested/c": 3})
    assert scene.approve(NESTED).run(GATE).ret == 0


def test_a_revert_brings_back_the_xfail_that_the_change_removed(scene, repo):
    scene.edit("flat/x", expected=1, xfail="known")
    repo.land()
    scene.edit("flat/x", xfail=False)
    scene.edit("flat/y", expected=1)
    scene.answer({"flat/x": 1, "flat/y": 1, "flat/a": 2})
    scene.approve()
    repo.land().git("revert", "HEAD")
    assert scene.run(GATE).ret == 0


def test_a_revert_does_not_free_a_case_that_the_base_preserves(scene, repo):
    scene.change("flat/a")
    scene.approve()
    repo.land()
    scene.settings('preserve = { approved = ["flat/a"] }')
    repo.land().git("revert", "HEAD~")
    assert scene.run(GATE).failing == {"flat/a": [LEAK]}


def test_a_deleted_entry_whose_change_stands_is_no_revert(scene, repo, project):
    scene.change("flat/a")
    scene.approve()
    repo.land()
    max((scene.store / ".ledger").iterdir()).unlink()
    run = scene.run(GATE)
    assert run.of_suites == ["invalid-snapshot"]
    follow(project, run)
    assert scene.run(GATE).ret == 0


def test_a_deleted_entry_covers_only_the_output_that_came_before_it(scene, repo):
    scene.change("flat/a")
    scene.approve()
    repo.land().git("revert", "HEAD")
    scene.answer({"flat/a": 3})
    scene.file("flat/a").write_text(json.dumps(json.loads(scene.file("flat/a").read_text()) | {"output": 3}))
    assert scene.run(GATE).failing == {"flat/a": [UNRECORDED]}


def test_an_output_that_is_put_back_beside_its_approval_is_recorded_for_later_scopes(scene, repo, project):
    scene.change("flat/a")
    scene.approve().answer({"flat/a": first("flat/a")})
    repo.git("checkout", "main", "--", scene.file("flat/a"))
    follow(project, scene.run(GATE))
    assert scene.run(GATE).ret == 0 and scene.run(NESTED).ret == 0


def test_a_revert_that_keeps_a_later_output_takes_one_command(scene, repo, project):
    for output in (2, 3):
        scene.answer({"flat/a": output})
        scene.approve()
        repo.land()
    repo.git("revert", "-X", "ours", "HEAD~")
    assert scene.run(GATE).ret == 1
    scene.answer({"flat/a": 4})
    execute(project, f"pytest {GATE} --snapshot-update --traceeval-reason reverted")
    assert scene.run(GATE).ret == 0


def test_a_revert_of_part_of_an_approval_is_recorded_by_one_command(scene, repo, project):
    scene.change("flat/a", "flat/b")
    scene.approve()
    repo.land().git("revert", "HEAD")
    repo.git("checkout", "main", "--", scene.file("flat/b"))
    scene.answer({"flat/a": first("flat/a")})
    follow(project, scene.run(GATE))
    assert scene.run(GATE).ret == 0 and scene.run(NESTED).ret == 0


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_an_update_with_a_reason_records_a_clean_merge_and_touches_nothing_else(project, repo, how):
    scene = diverge(project, repo, text("A", "b"), text("a", "B"))
    repo.git(how, "main")
    scene.answer({"flat/a": text("A", "B")})
    assert scene.run(GATE).failing == {"flat/a": [UNRECORDED]}
    assert "nothing to approve" in scene.untouched("--snapshot-update").out
    run, written = scene.writes(*UPDATE)
    assert (run.ret, written) == (0, {".ledger": "added"})
    assert [change["case"] for change in project.ledger()[-1]["changes"]] == ["flat/a"]
    assert scene.run(GATE).ret == 0
    assert "recorded flat/a" in traceeval("log").out
    assert "nothing to approve" in scene.untouched(*UPDATE).out


def test_a_merged_output_is_not_recorded_unless_its_case_ran(project, repo):
    scene = diverge(project, repo, text("A", "b"), text("a", "B"))
    repo.git("rebase", "main")
    scene.answer({"flat/a": text("A", "B")})
    assert "did not run" in scene.refused(GATE, "-k", "nested").out
    assert scene.run(GATE, "--traceeval-scope=flat/b").failing == {"flat/a": [LEAK]}
    follow(project, scene.run(GATE, "--traceeval-scope=flat/a"))
    assert scene.run(GATE, "--traceeval-scope=flat/a").ret == 0


@pytest.mark.parametrize(
    ("settings", "style"), [('store = "text"', "merge"), ("", "merge"), ("", "diff3")], ids=str
)
def test_a_conflict_is_named_and_an_update_with_a_reason_settles_it(project, repo, settings, style):
    scene = diverge(project, repo, text("ours", "b"), text("theirs", "b"), settings)
    assert repo.attempt("-c", f"merge.conflictStyle={style}", "merge", "main").returncode
    scene.answer({"flat/a": text("both", "b")})
    run = scene.run()
    assert run.failing == {"flat/a": ["merge-conflict"]}
    assert "needs --traceeval-reason" in scene.untouched("--snapshot-update").out
    follow(project, run)
    assert scene.run(GATE).ret == 0
    repo.commit()
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("settings", ['store = "text"', ""])
def test_a_conflict_in_a_skipped_case_is_named_and_settled_by_keeping_a_side(project, repo, settings):
    scene = diverge(project, repo, text("ours", "b"), text("theirs", "b"), settings)
    repo.attempt("merge", "main")
    scene.answer({"flat/a": text("theirs", "b")})
    scene.edit("flat/a", skip="later")
    for flags in ((), UPDATE):
        assert "Keep one side" in scene.run(*flags).finding("flat/a", "merge-conflict")["message"]
    repo.git("checkout", "--theirs", "--", "snapshots")
    repo.commit()
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("part", ["stdout", "notes"], ids=["beside it", "in its folder"])
@pytest.mark.parametrize(("changing", "removing"), [("work", "main"), ("main", "work")])
def test_a_case_that_one_branch_changed_and_one_removed_takes_one_update(
    project, repo, part, changing, removing
):
    """Git keeps the changed entry, and deletes the unchanged file that holds its text."""
    scene = Scene(project, settings='store = "text"')
    scene.answer({"flat/a": {part: text("a", "b"), "v": 1}})
    scene.approve()
    repo.branch().git("checkout", "-q", changing)
    scene.answer({"flat/a": {part: text("a", "b"), "v": 2}})
    scene.approve()
    repo.commit().git("checkout", "-q", removing)
    scene.remove("flat/a")
    scene.approve()
    repo.commit().git("checkout", "-q", "work")
    assert repo.attempt("merge", "main").returncode
    repo.commit()
    assert scene.file("flat/a").exists()
    assert "needs --traceeval-reason" in scene.untouched("--snapshot-update").out
    run = scene.run(GATE)
    assert run.ret == 1 and "unused-snapshot" in run.out and "invalid-snapshot" not in run.out
    assert scene.run(GATE, *UPDATE).ret == 0
    assert not scene.file("flat/a").exists()
    assert scene.run(GATE).ret == 0


def test_an_entry_without_its_text_approves_nothing_though_its_case_is_renamed(project):
    scene = Scene(project, settings='store = "text"')
    scene.answer({"flat/a": text("a", "b")})
    scene.approve().file("flat/a").with_suffix(".txt").unlink()
    assert scene.run().failing == {"flat/a": ["invalid-snapshot"]}
    scene.move("flat/a", "flat/z")
    assert scene.run().failing == {"flat/z": ["merge-conflict"]}
    assert "needs --traceeval-reason" in scene.untouched("--snapshot-update").out


def test_an_earlier_approved_output_that_git_brings_back_takes_one_update(scene, repo):
    earlier = repo.git("rev-parse", "HEAD")
    scene.change("flat/a")
    scene.approve()
    repo.land()
    repo.git("checkout", earlier, "--", "snapshots/s/approved", "cases")
    run = scene.run(GATE)
    assert run.failing == {"flat/a": [UNRECORDED]}
    assert scene.untouched(GATE, "--snapshot-update").ret == 1
    assert scene.refused(GATE, NESTED).failing == {"flat/a": [LEAK]}
    follow(scene.project, run)
    assert scene.run(GATE).ret == 0


def test_a_merged_removal_is_reverted_though_the_case_comes_back_with_another_output(scene, repo):
    earlier = repo.git("rev-parse", "HEAD")
    scene.change("flat/a")
    scene.approve()
    repo.commit().git("checkout", "-q", "main")
    scene.remove("flat/a")
    scene.approve()
    repo.commit().git("checkout", "-q", "work")
    repo.attempt("merge", "main")
    scene.file("flat/a").unlink()
    repo.commit()
    scene.approve(GATE)
    repo.land()
    max((scene.store / ".ledger").iterdir()).unlink()
    repo.git("checkout", earlier, "--", "snapshots/s/approved", "cases")
    run = scene.run(GATE)
    assert run.failing == {"flat/a": [UNRECORDED]} and "is written once" not in run.out
    follow(scene.project, run)
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize(("reverted", "ret"), [(1, 0), (2, 1)], ids=["its change", "its removal"])
def test_of_a_case_that_stays_removed_only_the_removal_must_stay_in_the_ledger(scene, repo, reverted, ret):
    scene.change("flat/a")
    scene.approve()
    scene.remove("flat/a")
    scene.approve()
    repo.land()
    sorted((scene.store / ".ledger").iterdir())[reverted].unlink()
    run = scene.run(GATE)
    assert run.ret == ret, run.out
    assert ("undoes the approval" if ret == 0 else "is written once") in run.out


@pytest.mark.parametrize("reverted", [1, 3], ids=["the earlier", "the last"])
def test_of_two_approvals_of_one_output_only_the_earlier_may_go_with_a_reason(scene, repo, reverted):
    for v in (2, 3, 2):
        scene.answer({"flat/a": {"v": v}})
        scene.approve()
    repo.land()
    sorted((scene.store / ".ledger").iterdir())[reverted].unlink()
    run = scene.run(GATE)
    assert run.ret == 1
    assert ("is written once" in run.out) == (reverted == 3)
    assert scene.run(GATE, *UPDATE).ret == scene.run(GATE).ret == int(reverted == 3)


def test_a_conflict_is_settled_under_a_scope_of_paths(project, repo):
    scene = diverge(project, repo, {"v": 1, "w": 0}, {"v": 2, "w": 0}, "")
    repo.attempt("merge", "main")
    scope = ("--traceeval-scope=flat/a", "--traceeval-scope=path:$.v")
    assert scene.approve(*scope).run(GATE).ret == 0


def test_an_output_that_was_approved_with_markers_is_no_conflict(project):
    marked = "<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n"
    scene = Scene(project, settings='store = "text"')
    scene.answer({"flat/a": marked})
    assert scene.approve().run().ret == 0
    scene.answer({"flat/a": marked + "more\n"})
    assert scene.run().failing == {"flat/a": [UNRECORDED]}


def test_a_snapshot_that_the_base_cannot_read_can_be_mended(scene, repo):
    intact = scene.file("flat/a").read_bytes()
    scene.file("flat/a").write_text("{")
    repo.land()
    scene.file("flat/a").write_bytes(intact)
    assert scene.run(GATE).ret == 0
    scene.change("flat/a")
    scene.file("flat/a").write_bytes(intact.replace(b'"v": 1', b'"v": 2'))
    assert scene.run(GATE).failing == {"flat/a": [UNRECORDED]}


@pytest.mark.parametrize("then", ["output", "input", "removal"])
def test_a_renamed_case_may_change_under_the_scope_of_its_new_key(scene, then):
    scene.move("flat/a", "nested/a")
    scene.approve()
    if then == "output":
        scene.change("flat/a")
    elif then == "input":
        scene.edit("nested/a", input="other")
    else:
        scene.remove("nested/a")
    scene.approve("--traceeval-scope=nested/a")
    assert [scene.run(GATE, *flags).ret for flags in ([], [NESTED])] == [0, 0]
    assert scene.run(GATE, "--traceeval-scope=flat/b").ret == 1


def test_a_move_that_also_changes_a_case_does_not_bring_it_into_scope(scene):
    scene.move("flat/a", "nested/a")
    scene.change("flat/a")
    assert scene.approve().run(GATE, NESTED).failing == {"nested/a": [LEAK]}


def test_a_new_case_may_take_the_key_that_a_renamed_one_has_left(scene):
    scene.move("flat/a", "flat/old")
    scene.approve().edit("flat/a", input="new")
    assert scene.approve().run(GATE, NESTED).ret == 0


def test_a_revert_passes_though_the_branch_had_merged_a_new_input_with_another_approval(project, repo):
    project.suite("return open('out.txt').read() + x", {"out.txt": "1", "a.json": {"input": "-"}})
    project.approve()
    repo.branch().git("checkout", "-q", "main")
    project.write("cases/s/out.txt", "2")
    project.approve()
    repo.commit().git("checkout", "-q", "work")
    project.write("cases/s/a.json", {"input": "+"})
    project.approve()
    repo.commit().attempt("merge", "main")
    project.approve()
    repo.commit().git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "work")
    repo.git("checkout", "-q", "-b", "undo")
    repo.git("revert", "-m1", "HEAD")
    assert project.run(GATE).ret == 0


def test_a_scope_follows_a_case_that_main_has_renamed_meanwhile(project, repo):
    project.suite("return open('out.txt').read() + x", {"out.txt": "1", "a.json": {"input": "-"}})
    project.approve()
    repo.branch().git("checkout", "-q", "main")
    repo.git("mv", "cases/s/a.json", "cases/s/b.json")
    project.approve()
    repo.commit().git("checkout", "-q", "work")
    project.write("cases/s/out.txt", "2")
    project.approve("--traceeval-scope=a")
    repo.commit().git("merge", "main")
    execute(project, "pytest --snapshot-update --traceeval-reason merged")
    assert project.run(GATE).ret == 0


@pytest.mark.parametrize("flags", [[], [GATE]])
def test_a_case_that_one_branch_removed_and_another_changed_is_no_leak_of_later_work(project, repo, flags):
    files = {"out.txt": "1", "a.json": {"input": "a"}, "b.json": {"input": "b"}}
    project.suite("return open('out.txt').read() if x == 'a' else x", files)
    project.approve()
    repo.branch().git("checkout", "-q", "main")
    repo.git("rm", "cases/s/a.json")
    project.approve()
    repo.commit().git("checkout", "-q", "work")
    project.write("cases/s/out.txt", "2")
    project.approve()
    repo.commit().attempt("merge", "main")
    repo.git("rm", "snapshots/s/approved/a.json")
    repo.commit().git("branch", "-f", "main")
    project.subject("return 'B'")
    project.approve("--traceeval-scope=b", *flags)
    assert project.run("--traceeval-scope=b", *flags).ret == 0


def test_a_branch_records_the_end_of_a_case_that_it_changed_and_main_has_reverted(project, repo):
    files = {"out.txt": "1", "b.json": {"input": "b"}}
    project.suite("return open('out.txt').read() if x == 'a' else x", files)
    project.approve()
    repo.commit()
    project.write("cases/s/a.json", {"input": "a"})
    project.approve()
    repo.branch().git("checkout", "-q", "main")
    repo.git("revert", "HEAD")
    repo.git("checkout", "-q", "work")
    project.write("cases/s/out.txt", "2")
    project.approve()
    repo.commit().attempt("merge", "main")
    repo.git("rm", "snapshots/s/approved/a.json")
    repo.commit()
    follow(project, project.run(GATE))
    assert project.run(GATE).ret == 0
    # Otherwise the ledger would say that the case is there, and the next scope would call it a leak.
    assert project.run("--traceeval-scope=b").ret == 0


@pytest.mark.parametrize("scope", [[], ["--traceeval-scope=b"]])
def test_one_command_records_a_change_that_git_carries_back_over_a_reverted_rename(project, repo, scope):
    project.suite("return open('out.txt').read() + x", {"out.txt": "1", "a.json": {"input": "-"}})
    project.approve()
    repo.commit().git("mv", "cases/s/a.json", "cases/s/b.json")
    project.approve()
    repo.branch().git("checkout", "-q", "main")
    repo.git("revert", "HEAD")
    repo.git("checkout", "-q", "work")
    project.write("cases/s/out.txt", "2")
    project.approve(*scope)
    repo.commit().git("merge", "main")
    follow(project, project.run(GATE))
    assert project.run(GATE).ret == 0


def test_one_command_records_a_change_that_git_merges_with_a_reverted_rename_and_change(project, repo):
    files = {"top.txt": "1", "bottom.txt": "1", "a.json": {"input": "-"}}
    project.suite("return [open('top.txt').read(), *x * 9, open('bottom.txt').read()]", files)
    project.approve()
    repo.commit().git("mv", "cases/s/a.json", "cases/s/b.json")
    project.write("cases/s/top.txt", "2")
    project.approve()
    repo.branch().git("checkout", "-q", "main")
    repo.git("revert", "HEAD")
    repo.git("checkout", "-q", "work")
    project.write("cases/s/bottom.txt", "2")
    project.approve()
    repo.commit().git("merge", "main")
    run = project.run(GATE)
    assert "Undo the edit" not in run.out
    follow(project, run)
    assert project.run(GATE).ret == 0


def test_a_golden_file_that_another_tool_rewrote_is_recorded_by_one_command(project, repo):
    settings = 'files = ["*.in"]\ngolden = "{stem}.out"\n[fields]\ninput = "$text"'
    project.suite("return x.upper()", {"a.in": "a", "a.out": "A"}, settings)
    repo.branch()
    project.subject("return x * 2")
    project.write("cases/s/a.out", "aa")
    follow(project, project.run(GATE))
    assert project.run(GATE).ret == 0


def test_a_base_that_is_head_itself_gets_a_note(scene, repo):
    assert len(findings_in(scene.run(GATE), "base-is-head")) == 1
    repo.commit()
    assert not findings_in(scene.run(GATE), "base-is-head")


@pytest.mark.parametrize("how", ["retired", "removed"])
def test_a_case_that_goes_and_comes_back_with_another_output_needs_a_reason(scene, project, how):
    if how == "retired":
        assert traceeval("retire", "s", "--reason=unused").ret == 0
    else:
        scene.remove("flat/a")
        scene.approve().edit("flat/a")
    scene.change("flat/a")
    assert scene.run("--snapshot-update").ret == 0
    run = scene.run(GATE)
    assert run.failing == {"flat/a": [UNRECORDED]}
    follow(project, run)
    assert scene.run(GATE).ret == 0


def test_so_does_a_case_that_comes_back_under_another_key_in_a_new_store(scene, project):
    for key in KEYS:
        scene.move(key, f"new-{key}")
    scene.change("flat/a")
    shutil.rmtree(scene.store)
    assert scene.run("--snapshot-update").ret == 0
    run = scene.run(GATE)
    assert run.failing == {"new-flat/a": [UNRECORDED]} and "moved from flat/a and changed" in run.out
    follow(project, run)
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("how", ["merged in turn", "squashed side by side", "one branch"])
def test_a_push_may_land_a_scoped_and_an_unscoped_pull_request(project, repo, how):
    files = {"a.txt": "1", "b.txt": "1", "c.json": [{"id": name, "input": name} for name in "ab"]}
    project.suite("return open(f'{x}.txt').read()", files)
    project.approve("--traceeval-in-process")
    repo.branch("start")
    for name, scope in (("a", ["--traceeval-scope=c/a"]), ("b", [])):
        repo.git("checkout", "-q", "-b", name, "start" if "side" in how else "main")
        project.write(f"cases/s/{name}.txt", "2")
        project.approve("--traceeval-in-process", *scope)
        repo.commit().git("checkout", "-q", "main")
        repo.git("merge", "--no-ff" if "merged" in how else "--squash", name)
        repo.commit()
    pushed, as_one = (
        project.run("--traceeval-in-process", f"--traceeval-against=git:{ref}")
        for ref in (repo.git("rev-parse", "start"), "start")
    )
    assert as_one.failing == {"c/b": [LEAK]}
    assert (pushed.ret, pushed.failing) == ((1, as_one.failing) if how == "one branch" else (0, {}))
