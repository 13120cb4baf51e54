"""A branch's outputs, judged by the base's settings and case fields."""

import pytest

from tests.cli.calling import traceeval
from tests.gate.checkout import GATE, findings_in, follow
from tests.gate.scene import LEAK, NESTED, RAISES, UPDATE, Scene, changed
from tests.project import PYTHON

WEAKENED = "checks-weakened"
IGNORE = 'ignore = ["$.v"]'


def weakened_then_approved(scene, key, hides, *flags):
    """The gate fails by that finding, until its command is followed. That only adds to the ledger."""
    run = scene.run(GATE, *flags)
    assert (run.ret, list(run.failing)) == (1, [key]), run.out
    assert hides in run.finding(key, WEAKENED)["message"]
    before = scene.stored()
    follow(scene.project, run)
    assert scene.stored() == before
    assert [record["case"] for record in scene.project.ledger()[-1]["weakened"]] == [key]
    run = scene.run(GATE, *flags)
    assert run.ret == 0 and WEAKENED in run.notes[key]


@pytest.mark.parametrize("setting", [IGNORE, "noise = 2", "snapshot = false"])
def test_a_setting_that_hides_a_change(scene, setting):
    scene.change("flat/a")
    scene.settings(setting)
    weakened_then_approved(scene, "flat/a", "$.v")


@pytest.mark.parametrize("field", [{"skip": True}, {"xfail": "later"}])
def test_a_field_that_hides_a_change(scene, field):
    scene.change("flat/a")
    scene.edit("flat/a", **field)
    weakened_then_approved(scene, "flat/a", "$.v")


def test_an_expectation_that_takes_the_place_of_an_approved_output(scene):
    scene.change("flat/a")
    scene.edit("flat/a", expected=changed("flat/a"))
    run = scene.run(GATE)
    assert run.failing == {"flat/a": [WEAKENED]}
    follow(scene.project, run)
    assert scene.run(GATE).ret == 0


def test_a_tag_that_hides_a_leak_needs_an_approval_under_that_scope(scene):
    scene.change("flat/a")
    scene.edit("flat/a", tags=["t"])
    assert scene.approve(GATE).run(GATE).ret == 0
    weakened_then_approved(scene, "flat/a", LEAK, "--traceeval-scope=tag:t")


@pytest.mark.parametrize("edit", ["expected", "tolerance", "moved"])
def test_an_expectation_that_is_bent_to_fit(scene, repo, edit):
    scene.edit("flat/x", input="x", expected={"of": "x", "v": 1})
    repo.land()
    scene.change("x")
    key = "nested/y" if edit == "moved" else "flat/x"
    scene.move("flat/x", key)
    if edit == "tolerance":
        scene.settings("tolerance = 1")
    else:
        scene.edit(key, expected=changed("x"))
    weakened_then_approved(scene, key, "expected-mismatch")


def test_storing_errors_hides_one(scene):
    scene.answer({"flat/a": RAISES})
    scene.settings('errors = "snapshot"')
    weakened_then_approved(scene.approve(), "flat/a", "subject-error")


def test_fewer_calls_hide_nondeterminism(project, repo):
    scene = Scene(project, ["flat/a"])
    scene.settings("", repeat=2)
    scene.approve()
    repo.branch()
    project.subject("f.calls = getattr(f, 'calls', 0) + 1\nreturn {'of': x, 'v': f.calls}")
    scene.settings("", repeat=1)
    weakened_then_approved(scene, "flat/a", "nondeterminism")


def test_a_scrub_hides_a_change_though_every_output_is_approved_again(scene):
    scene.answer({"flat/a": {"of": "flat/zzz", "v": 1}})
    scene.settings("scrub = [{ match = 'flat/[a-z]+' }]")
    weakened_then_approved(scene.approve(), "flat/a", "flat/zzz")


def test_a_new_ignore_that_hides_nothing_passes_beside_an_approved_change(scene):
    scene.settings(IGNORE)
    scene.edit("flat/b", skip=True)
    scene.answer({"nested/c": {"of": "other", "v": 1}})
    run = scene.approve("--traceeval-scope=path:$.of").run(GATE)
    assert run.ret == 0 and not findings_in(run, WEAKENED)


def test_an_approval_of_another_part_does_not_cover_what_is_ignored(scene):
    scene.settings(IGNORE)
    scene.answer({"flat/a": {"of": "other", "v": 2}})
    run = scene.approve().run(GATE)
    assert run.finding("flat/a", WEAKENED)["paths"] == ["$.v"]


def test_stricter_checks_are_not_weaker(scene, repo):
    scene.settings("scrub = [{ match = 'fl.t' }]")
    scene.edit("nested/c", skip=True)
    scene.approve()
    repo.land()
    scene.settings("")
    scene.edit("nested/c", skip=False)
    scene.answer({"flat/a": {"of": "flat/other", "v": 1}, "nested/c": 3})
    assert scene.approve().run(GATE).ret == 0


def test_an_approval_needs_a_reason_and_covers_only_those_terms_and_that_case(scene, project):
    scene.change("flat/a")
    scene.settings(IGNORE)
    assert "needs --traceeval-reason" in scene.untouched(GATE, "--snapshot-update").out
    assert scene.approve(GATE).run(GATE).ret == 0
    assert "weakened flat/a  ignore hides unapproved-change" in traceeval("log", "flat/a").out
    scene.answer({"flat/a": {"of": "flat/a", "v": 3}})
    scene.change("flat/b")
    assert scene.run(GATE).failing == {"flat/b": [WEAKENED]}
    scene.settings('ignore = ["$.v", "$.of"]')
    assert scene.run(GATE).failing == {"flat/a": [WEAKENED], "flat/b": [WEAKENED]}


def test_an_approval_that_the_base_has_does_not_cover_the_same_edit_again(scene, repo):
    scene.change("flat/a")
    scene.edit("flat/a", skip=True)
    scene.approve(GATE).edit("flat/a", skip=False)
    scene.approve()
    repo.land()
    scene.answer({"flat/a": 3})
    scene.edit("flat/a", skip=True)
    assert scene.run(GATE).failing == {"flat/a": [WEAKENED]}


def test_reverting_a_cases_first_approval_does_not_let_a_skip_hide_its_change(scene, repo):
    scene.edit("flat/new")
    scene.approve()
    repo.land().git("revert", "HEAD")
    scene.change("flat/new")
    scene.edit("flat/new", skip=True)
    assert scene.run(GATE, "--traceeval-freeze=later").failing == {"flat/new": [WEAKENED]}


def test_a_saved_case_has_fields_though_the_other_files_are_whole_inputs(project, repo):
    files = {"a.json": 1, "found/b.json": {"input": 2, "expected": 2}}
    project.suite(files=files, settings='[fields]\ninput = "$"')
    project.approve()
    repo.branch()
    project.subject("return 1")
    project.write("cases/s/found/b.json", {"input": 2, "expected": 1})
    assert project.run(GATE).failing == {"found/b": [WEAKENED]}


def test_review_approves_outputs_and_never_weaker_checks(scene):
    scene.settings(IGNORE)
    scene.answer({"flat/a": {"of": "other", "v": 2}})
    scene.run(GATE, "--snapshot-update")
    assert traceeval("review", "--accept", "*", "--reason", "meant").ret == 0
    assert scene.run(GATE).failing == {"flat/a": [WEAKENED]}


def test_what_the_base_preserves_cannot_be_hidden_even_with_a_reason(scene, repo):
    preserve = 'preserve = { approved = ["flat/a"] }\n'
    scene.settings(preserve)
    repo.land()
    scene.change("flat/a")
    scene.settings(preserve + IGNORE)
    assert scene.refused(GATE).failing == {"flat/a": [WEAKENED, LEAK]}


@pytest.mark.parametrize("how", ["deleted", "another input", "left out of files"])
def test_a_case_that_is_taken_away_because_it_fails(scene, repo, project, how):
    scene.edit("more/x", input="x", expected={"of": "x", "v": 1})
    repo.land()
    if how == "deleted":
        scene.remove("more/x")
    elif how == "another input":
        scene.edit("more/x", input="y", expected={"of": "y", "v": 1})
    else:
        scene.settings('files = ["*.json", "!more.json"]')
    assert scene.run(GATE).ret == 0
    scene.change("x")
    run = scene.run(GATE)
    assert run.of_suites == [WEAKENED] and "more/x" in run.out
    follow(project, run)
    assert scene.run(GATE).ret == 0


def test_turning_the_order_check_off_hides_order_dependence(project, repo):
    files = {"a.json": [{"input": 1, "expected": 1}, {"input": 2, "expected": 2}]}
    project.suite(files=files, settings="order_check = true")
    repo.branch()
    project.suite("f.most = max(getattr(f, 'most', 0), x)\nreturn f.most")
    run = project.run(GATE)
    assert (run.failing, run.of_suites) == ({}, [WEAKENED]) and "order-dependence" in run.out


def test_settings_of_the_base_that_cannot_be_used_fail_until_approved(scene, repo, project):
    scene.settings('kind = "lost:kind"')
    repo.land()
    scene.settings("")
    run = scene.run(GATE)
    assert "cannot be used" in run.finding("flat/a", WEAKENED)["message"]
    follow(project, run)
    assert scene.run(GATE).ret == 0


def test_a_suite_without_a_store_is_known_by_its_name_in_a_new_folder(project, repo):
    project.suite(files={"a.json": {"input": 1, "expected": 1}})
    repo.branch()
    project.suite("return 2", {"a.json": {"input": 1, "expected": 1, "skip": True}})
    repo.git("mv", "cases", "elsewhere")
    assert project.run(GATE).failing == {"a": [WEAKENED]}


def test_the_fixtures_checks_are_judged_by_the_bases_settings_too(project, repo):
    test = "def test_it(traceeval): traceeval.check({{'v': {}}})"
    project.write("test_it.py", test.format(1))
    project.approve()
    repo.branch()
    project.write("test_it.py", test.format(22))
    project.write("traceeval-tests.toml", IGNORE)
    run = project.run(GATE)
    assert run.failing == {"test_it.py::test_it": [WEAKENED]}
    follow(project, run)
    assert project.run(GATE).ret == 0


def test_workers_and_helper_processes_give_the_same_verdict_and_record(scene, project):
    scene.change("flat/a", "nested/c")
    scene.edit("flat/a", skip=True)
    assert project.run(GATE, NESTED).failing == {"flat/a": [WEAKENED], "nested/c": ["unapproved-change"]}
    assert project.run(GATE, NESTED, *UPDATE, "-n", "1").ret == 0
    assert scene.run(GATE).ret == 0


@pytest.mark.parametrize("how", ["skip", "xfail", "snapshot = false"])
def test_an_approval_of_an_output_that_nothing_checks_covers_no_later_one(scene, how):
    scene.change("flat/a")
    scene.settings(how) if "=" in how else scene.edit("flat/a", **{how: True})
    scene.approve(GATE).answer({"flat/a": {"of": "other", "v": 2}})
    weakened_then_approved(scene, "flat/a", "$.of")


def call_a_copy(project):
    """Keep the subject as it is under another name, and make that the suite's own."""
    project.write("cases/s/kept.py", (project.path / "cases/s/subject.py").read_text())
    project.settings('subject = "kept"\n[subjects.kept]\npython = "kept:f"')


def test_another_subject_hides_a_change_in_that_of_the_base(scene, project):
    call_a_copy(project)
    scene.change("flat/a")
    weakened_then_approved(scene, "flat/a", "`subject`")


def test_another_subject_may_give_approved_outputs_and_take_new_inputs(scene, project):
    scene.answer({"new": RAISES})
    before = (project.path / "cases/s/subject.py").read_text()
    scene.answer({"new": 1, "flat/a": 2})
    scene.edit("flat/new", input="new")
    call_a_copy(project)
    project.write("cases/s/subject.py", before)
    run = scene.approve().run(GATE)
    assert run.ret == 0 and not findings_in(run, WEAKENED), run.out


def test_a_renamed_subject_passes_and_is_still_held_to_the_bases_checks(scene, project, repo):
    scene.change("flat/a")
    repo.git("mv", "cases/s/subject.py", "cases/s/renamed.py")
    project.write("cases/s/traceeval.toml", f'repeat = 1\n{IGNORE}\n[subjects.c]\npython = "renamed:f"')
    assert scene.run(GATE).failing == {"flat/a": [WEAKENED]}


def test_a_command_whose_script_is_renamed_passes(project, repo):
    settings = f'repeat = 1\n[subjects.c]\ncommand = [{PYTHON}, "-S", "%s.py"]'
    project.write("cases/s/traceeval.toml", settings % "old")
    project.write("cases/s/old.py", "print(1)")
    project.write("cases/s/a.json", {"input": 1, "expected": 1})
    repo.branch().git("mv", "cases/s/old.py", "cases/s/new.py")
    project.write("cases/s/traceeval.toml", settings % "new")
    assert project.run(GATE).ret == 0


def test_fewer_processes_hide_nondeterminism(project, repo):
    project.suite("return 1", {"a.json": {"input": 1, "expected": 1}}, repeat=3)
    repo.branch()
    project.subject("import os\nreturn 1 if os.environ['PYTHONHASHSEED'] == '1' else 2")
    project.settings("processes = 1", repeat=3)
    assert "nondeterminism" in project.run(GATE).finding("a", WEAKENED)["message"]


@pytest.mark.parametrize("place", ["beside the graph", "within it"])
def test_a_new_allow_hides_a_layout_fault(project, repo, place):
    graph = {"id": "g", "children": [{"id": id, "width": 10, "height": 10} for id in "ab"]}
    body = (
        "nodes = [node | {{'x': {} * at, 'y': 0}} for at, node in enumerate(x['children'])]\n"
        "return x | {{'width': 99, 'height': 99, 'children': nodes}}"
    )
    project.suite(body.format(50), {"a.json": {"input": graph}}, 'kind = "layout"\nsnapshot = false')
    repo.branch()
    allow = {"layout": {"allow": ["layout-overlap"]}}
    project.write(
        "cases/s/a.json", {"input": graph | allow} if place == "within it" else {"input": graph} | allow
    )
    assert project.run(GATE, "--traceeval-in-process").ret == 0
    project.subject(body.format(5))
    run = project.run(GATE, "--traceeval-in-process")
    assert run.ret == 1 and "layout-overlap" in findings_in(run, WEAKENED)[0]["message"]


def test_a_subject_of_the_base_that_now_raises_is_not_taken_for_gone(scene, project):
    call_a_copy(project)
    scene.answer({"flat/a": RAISES})
    weakened_then_approved(scene, "flat/a", "raised ValueError")


@pytest.mark.parametrize("subject", ['python = "old:f"', f'command = [{PYTHON}, "-S", "old.py"]'])
def test_recorded_outputs_do_not_take_the_place_of_a_subject_that_is_gone(project, repo, subject):
    project.write("cases/s/traceeval.toml", f"repeat = 1\n[subjects.c]\n{subject}")
    project.write("cases/s/old.py", "f = int\nprint(1)")
    project.write("cases/s/a.json", {"input": 1, "expected": 1})
    repo.branch().git("rm", "cases/s/old.py")
    project.write("cases/s/traceeval.toml", 'repeat = 1\n[subjects.c]\noutputs = "{key}.out"')
    project.write("cases/s/a.out", "1")
    run = project.run(GATE)
    assert run.failing == {"a": [WEAKENED]} and "could not be called" in run.out
    follow(project, run)
    assert project.run(GATE).ret == 0


def test_what_is_hidden_only_in_ci_is_approved_from_its_pending_folder(project, repo, monkeypatch):
    test = "import os, pytest\n{}\ndef test_it(traceeval): traceeval.check(1)"
    project.write("test_it.py", test.format(""))
    project.suite("import os\nreturn 1.5 if 'CI' in os.environ else 1.0", {"a.json": {"input": 0}})
    project.approve()
    repo.branch()
    project.settings("noise = 1")
    project.write("test_it.py", test.format("@pytest.mark.skipif('CI' in os.environ, reason='no')"))
    review = ("review", "--from=pending", "--weakened")
    monkeypatch.setenv("CI", "1")
    run = project.run(GATE, "--traceeval-pending=pending", "-n", "1")
    assert (run.failing, run.of_suites) == ({"a": [WEAKENED]}, [WEAKENED])
    assert "`traceeval review --from DIR --weakened`" in run.out
    before = project.tree()
    assert traceeval(*review, "--reason=meant").ret == 4
    monkeypatch.delenv("CI")
    assert traceeval(*review, "--reason=meant", "--accept=*").ret == 4
    assert "s: weakened a  noise hides unapproved-change" in traceeval(*review).out
    assert project.tree() == before
    assert traceeval(*review, "--reason=meant").ret == 0
    monkeypatch.setenv("CI", "1")
    assert project.run(GATE).ret == 0


def test_an_update_of_new_cases_only_approves_no_weaker_check(scene):
    scene.change("flat/a")
    scene.settings(IGNORE)
    run = scene.untouched(GATE, "--snapshot-update-new-only", "--traceeval-reason=meant")
    assert run.failing == {"flat/a": [WEAKENED]}
