"""The `git:` gate, in real repositories."""

import json
import shutil

import pytest

from tests.gate.checkout import GATE
from tests.gate.scene import KEYS, LEAK, NESTED, Scene, changed

pytestmark = pytest.mark.usefixtures("quick")

UNRECORDED = "unapproved-change"


def edit_by_hand(scene, key):
    """Change the subject, and its snapshot to match."""
    scene.change(key)
    path = scene.file(key)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"output": changed(key)}))


def suite_findings(run, name):
    return [f for suite in run.report["suites"] for f in suite["findings"] if f["name"] == name]


def on_main(scene, repo, settings):
    repo.git("checkout", "-q", "main")
    if "run01" in settings:
        scene.freeze()
    scene.settings(settings)
    repo.branch("later")


def test_honest_approvals_pass_and_their_scopes_come_first(scene, repo, project):
    scene.change("nested/c")
    scene.approve(NESTED)
    scene.answer({"nested/c": 3})
    scene.edit("nested/new")
    scene.edit("nested/d", input="other")
    scene.remove("flat/b")
    scene.approve(NESTED, "--traceeval-scope=flat/b")
    repo.commit()
    run = scene.untouched(GATE, "--traceeval-markdown=out.md")
    assert (run.ret, run.failing, run.of_suites) == (0, {}, [])
    summary = run.out.partition("= traceeval =")[2].splitlines()[1:3]
    assert "nested/*" in summary[0] and "meant" in summary[0] and "flat/b" in summary[1]
    assert "scope declared" in (project.path / "out.md").read_text().split("\n\n")[1]


def test_an_approval_with_no_scope_passes(scene):
    scene.change("flat/a")
    assert scene.approve().run(GATE).ret == 0


@pytest.mark.parametrize("args", [(), ("-n", "1")])
def test_a_hand_edit_passes_a_plain_run_but_not_the_gate(scene, repo, args):
    edit_by_hand(scene, "flat/a")
    repo.commit()
    assert scene.run().ret == 0
    run = scene.run(GATE, *args)
    assert (run.ret, run.failing) == (1, {"flat/a": [UNRECORDED]})
    assert "traceeval why" not in run.out


def test_each_of_two_findings_of_one_name_keeps_its_own_remedy(scene):
    edit_by_hand(scene, "flat/a")
    scene.answer({"flat/a": 3})
    _, edited, differs, _ = scene.run(GATE).out.split("\nunapproved-change  s", 3)
    assert "Undo the edit" in edited and "cannot be approved" not in edited
    assert "the suite's own unapproved-change must be put right first" in differs


@pytest.mark.parametrize("cover", [{"skip": "later"}, {"xfail": "known"}, {"expected": changed("flat/a")}])
def test_no_field_of_a_case_hides_a_hand_edit(scene, cover):
    edit_by_hand(scene, "flat/a")
    scene.edit("flat/a", **cover)
    run = scene.run(GATE)
    assert (run.ret, run.of_suites) == (1, [UNRECORDED])


def test_deselecting_does_not_hide_a_hand_edit_and_an_update_does_not_bless_it(scene):
    edit_by_hand(scene, "flat/a")
    assert scene.run(GATE, "-k", "nested").of_suites == [UNRECORDED]
    scene.refused(GATE)


def test_an_entry_for_another_change_of_the_case_does_not_cover_a_hand_edit(scene):
    edit_by_hand(scene, "flat/a")
    scene.answer({"flat/a": 3})
    assert scene.approve().run(GATE).failing == {"flat/a": [UNRECORDED]}


def test_a_hand_edit_after_an_approval_fails(scene):
    scene.answer({"flat/a": 3})
    edit_by_hand(scene.approve(), "flat/a")
    assert scene.run(GATE).failing == {"flat/a": [UNRECORDED]}


def test_an_entry_that_the_base_has_does_not_cover_the_same_change_again(scene, repo):
    repo.git("checkout", "-q", "main")
    scene.change("flat/a")
    scene.approve().answer({"flat/a": {"of": "flat/a", "v": 1}})
    scene.approve()
    repo.branch("later")
    edit_by_hand(scene, "flat/a")
    assert scene.run(GATE).failing == {"flat/a": [UNRECORDED]}


def test_a_snapshot_deleted_with_its_case_fails_until_the_removal_is_approved(scene):
    scene.remove("flat/a")
    scene.file("flat/a").unlink()
    run = scene.run(GATE)
    assert run.ret == 1 and "flat/a: deleted" in suite_findings(run, UNRECORDED)[0]["message"]
    assert scene.approve().run(GATE).ret == 0


def test_deleting_the_store_and_approving_afresh_fails(scene):
    shutil.rmtree(scene.store)
    scene.change("flat/a")
    run = scene.approve().run(GATE)
    assert (run.failing, run.of_suites) == ({"flat/a": [UNRECORDED]}, ["invalid-snapshot", UNRECORDED])


def test_a_change_outside_the_ledgers_scope_leaks_though_it_was_approved(scene):
    scene.change("nested/c")
    scene.approve(NESTED).change("flat/a")
    run = scene.approve().run(GATE)
    assert (run.ret, run.failing) == (1, {"flat/a": [LEAK]})
    scene.edit("flat/a", skip="later")
    assert scene.run(GATE).failing == {"flat/a": [LEAK]}


def test_a_removal_outside_the_ledgers_scope_leaks_though_it_was_approved(scene):
    scene.change("nested/c")
    scene.approve(NESTED).remove("flat/a")
    assert scene.approve().run(GATE).of_suites == [LEAK]


def test_a_committed_scope_wins_over_the_ledgers(scene):
    scene.change("flat/a", "nested/c")
    scene.approve("--traceeval-scope=*")
    scene.settings('[scope]\nagainst = "git:main"\ncases = ["nested/*"]')
    run = scene.run()
    assert run.failing == {"flat/a": [LEAK]} and not suite_findings(run, "stale-scope")


def test_a_scope_that_the_base_has_gets_a_note(scene, repo):
    on_main(scene, repo, '[scope]\ncases = ["nested/*"]')
    run = scene.run(GATE)
    assert run.ret == 0 and [f["fails"] for f in suite_findings(run, "stale-scope")] == [False]


@pytest.mark.parametrize("setting", ['ignore = ["$.v"]', 'errors = "snapshot"', "snapshot = false"])
def test_a_setting_that_loosens_the_checks_gets_a_note(scene, setting):
    scene.settings(setting)
    (note,) = suite_findings(scene.run(GATE), "settings-changed")
    assert setting.split()[0] in note["message"] and not note["fails"]


@pytest.mark.parametrize("run", ["run01", "approved"])
def test_lifting_preserve_takes_a_pull_request_of_its_own(scene, repo, run):
    on_main(scene, repo, f'preserve = {{ {run} = ["flat/*"] }}')
    scene.settings("")
    assert scene.run(GATE).ret == 0
    repo.commit()
    scene.change("flat/a")
    assert scene.approve().run(GATE).failing == {"flat/a": [LEAK]}
    repo.git("branch", "-f", "main", "HEAD")
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("run", ["run01", "approved"])
def test_a_case_that_the_base_preserves_cannot_be_removed(scene, repo, run):
    on_main(scene, repo, f'preserve = {{ {run} = ["flat/*"] }}')
    scene.settings("")
    scene.remove("flat/a")
    gated = scene.approve().run(GATE)
    assert (gated.ret, gated.of_suites) == (1, [LEAK])


@pytest.mark.parametrize("again", [True, False])
def test_a_frozen_run_that_is_gone_or_frozen_again_is_invalid(scene, repo, again):
    on_main(scene, repo, "# run01")
    scene.forget("run01")
    if again:
        scene.change("flat/a")
        scene.approve().freeze()
    run = scene.run(GATE)
    assert run.ret == 1 and "snapshots/s/run01" in suite_findings(run, "invalid-snapshot")[0]["message"]


def test_rewriting_an_entry_of_the_base_is_invalid(scene):
    (entry,) = (scene.store / ".ledger").iterdir()
    entry.write_text(entry.read_text().replace("meant", "other"))
    assert scene.run(GATE).of_suites == ["invalid-snapshot"]


def test_two_branches_that_approve_different_cases_merge_and_pass(project, repo):
    project.suite("return int(open(f'{x}.txt').read())", {"a.txt": "1", "b.txt": "1"})
    project.write("cases/s/c.json", [{"id": name, "input": name} for name in "ab"])
    project.approve()
    for name in "ab":
        repo.branch(name, "main").path.joinpath(f"cases/s/{name}.txt").write_text("2")
        project.approve(f"--traceeval-scope=c/{name}")
    repo.commit().git("branch", "start", "main")
    repo.git("branch", "-f", "main", "a")
    # Main has moved on, and it is the merge base that counts.
    assert project.run(GATE).ret == 0
    repo.git("merge", "--no-edit", "main")
    assert project.stored() == {"c/a": 2, "c/b": 2}
    assert [project.run(f"--traceeval-against=git:{ref}").ret for ref in ("main", "start")] == [0, 0]


def test_a_suite_that_is_new_on_the_branch_passes(scene, project):
    Scene(project, name="t").approve()
    assert scene.run(GATE).ret == 0


def test_a_deleted_suite_fails(scene, project):
    shutil.rmtree(project.path / "cases/s")
    shutil.rmtree(scene.store)
    run = scene.run(GATE)
    assert (run.ret, run.of_suites) == (1, [UNRECORDED])


@pytest.mark.parametrize("move", ["name", "snapshots"])
def test_a_fresh_store_does_not_part_a_suite_from_its_past(scene, project, move):
    if move == "name":
        scene.settings('name = "t"')
        shutil.rmtree(scene.store)
    else:
        project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = elsewhere\n")
    scene.change("flat/a")
    run = scene.approve().run(GATE)
    assert (run.ret, run.failing) == (1, {"flat/a": [UNRECORDED]})


def test_moving_the_snapshots_whole_passes(scene, project, repo):
    project.write("pytest.ini", "[pytest]\ntraceeval_snapshots = elsewhere\n")
    repo.git("mv", "snapshots", "elsewhere")
    assert scene.run(GATE).ret == 0


def test_a_suite_keeps_its_past_in_a_new_folder(scene, repo):
    edit_by_hand(scene, "flat/a")
    repo.git("mv", "cases", "suites")
    assert scene.run(GATE).failing == {"flat/a": [UNRECORDED]}


def test_another_projects_store_of_the_same_name_is_not_this_suites_past(project, repo):
    scene = Scene(project).approve()
    shutil.copytree(project.path / "cases", project.path / "other/cases")
    shutil.move(project.path / "snapshots", project.path / "other")
    repo.branch()
    scene.change("flat/a")
    assert scene.approve("cases").run(GATE, "cases").ret == 0


def test_the_gate_holds_in_a_git_hook_which_sets_git_dir(scene, repo, monkeypatch):
    shutil.rmtree(scene.store)
    scene.change("flat/a")
    scene.approve()
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    assert scene.run(GATE).failing == {"flat/a": [UNRECORDED]}


def test_a_checkout_with_crlf_line_ends_passes(scene, repo, project):
    on_main(scene, repo, "# run01")
    for name, data in project.tree().items():
        project.write(f"snapshots/{name}", data.replace(b"\n", b"\r\n"))
    assert scene.run(GATE).outcomes == dict.fromkeys(KEYS, "passed")


@pytest.mark.parametrize(
    ("ref", "remedy"),
    [("origin/main", "`git fetch origin main:refs/remotes/origin/main`"), ("feature/x", "`git fetch`")],
)
def test_an_unknown_ref_gets_the_remedy(scene, repo, ref, remedy):
    repo.git("remote", "add", "origin", repo.path)
    run = scene.run(f"--traceeval-against=git:{ref}")
    assert run.ret == 4 and remedy in run.out


def test_a_shallow_clone_gets_a_remedy_that_works(scene, repo, tmp_path, monkeypatch):
    repo.commit().git("clone", "-q", "--depth=1", "--no-single-branch", repo.path.as_uri(), tmp_path / "ci")
    monkeypatch.chdir(tmp_path / "ci")
    run = scene.run("--traceeval-against=git:origin/main")
    assert run.ret == 4 and "git fetch --unshallow" in run.out and "fetch-depth: 0" in run.out
    repo.git("-C", tmp_path / "ci", "fetch", "-q", "--unshallow")
    assert scene.run("--traceeval-against=git:origin/main").ret == 0


def test_outside_a_repository_the_gate_says_so(project, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.path.parent))
    run = Scene(project).run(GATE)
    assert run.ret == 4 and "git checkout" in run.out


def test_a_hand_edit_of_the_format_does_not_make_a_set_of_a_dict(project, repo):
    test = "def test_it(traceeval): traceeval.check({})"
    project.write("test_it.py", test.format({1}))
    project.approve()
    repo.branch()
    project.write("test_it.py", test.format({"<set>": [1]}))
    (entry,) = project.path.glob("snapshots/pytest/approved/**/*.json")
    entry.write_text(entry.read_text().replace('"format": 3', '"format": 1'))
    run = project.run(GATE)
    assert run.failing == {"test_it.py::test_it": [UNRECORDED]} and "no ledger entry" in run.out
