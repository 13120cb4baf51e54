"""`traceeval declare`, `declaration-changed`, and the verdict."""

import json

import pytest

from tests.cli.calling import traceeval
from tests.gate.scene import KEYS, Scene, sha256

CHANGED = "declaration-changed"
TERMS = """\
subject = "candidate"
ignore = ["$.time"]
[subjects.rival]
python = "subject:f"
[scope]
against = "run01"
when = "placing:inside"
[declaration]
candidate = "candidate"
policy = "by rank"
conditions = [{ name = "Keeps the flat ones", cases = ["flat/*"] }]
"""


@pytest.fixture
def scene(project):
    scene = Scene(project).approve().freeze()
    project.write("cases/s/placing.py", "def inside(x):\n    return x.startswith('nested')\n")
    scene.settings(TERMS)
    assert traceeval("declare", "s").ret == 0
    return scene


def compare(scene, *args, name="one"):
    scene.project.run(
        *([f"--traceeval-freeze={name}"] if name else []), "--traceeval-markdown=verdict.md", *args
    )
    return (scene.project.path / "verdict.md").read_text()


def unmet(text):
    assert ("Verdict: viable" in text) == ("| NO |" not in text) and "Verdict: " in text
    return [line.split(" | ")[0][2:] for line in text.splitlines() if "| NO |" in line]


def settings(old, new):
    return lambda scene: scene.settings(TERMS.replace(old, new))


def edit_control(scene):
    path = scene.file("nested/c", "run01")
    path.write_text(path.read_text().replace('"v": 1', '"v": 0'))


def widen_by_code(scene):
    scene.project.write("cases/s/placing.py", "def inside(x):\n    return True\n")


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda scene: scene.edit("nested/c", input="nested/other"), "nested/c"),
        (lambda scene: scene.edit("nested/c", expected=1), "nested/c"),
        (lambda scene: scene.edit("nested/c", xfail="hard"), "nested/c"),
        (lambda scene: scene.edit("nested/c", skip="hard"), "nested/c"),
        (lambda scene: scene.edit("nested/e"), "nested/e: added"),
        (lambda scene: scene.remove("nested/c"), "nested/c: removed"),
        (settings("[scope]", '[scope]\ncases = "*"'), "scope"),
        (widen_by_code, "flat/a"),
        (settings("$.time", "$.v"), "ignore"),
        (settings("ignore =", "noise = 5\nignore ="), "noise"),
        (settings("by rank", "by luck"), "declaration"),
        (settings('candidate = "candidate"', 'candidate = "rival"'), "declaration"),
        (edit_control, "control run01"),
        (lambda scene: scene.forget("run01"), "control run01"),
    ],
)
def test_any_edit_of_the_terms_is_named_and_fails_the_session(scene, edit, named):
    edit(scene)
    run = scene.run("-k", "flat")
    (finding,) = [f for f in run.report["suites"][0]["findings"] if f["name"] == CHANGED]
    assert run.ret == 1 and finding["fails"] and named in finding["message"]


def test_the_subject_the_layout_of_a_file_and_a_later_run_are_no_terms(scene, project):
    scene.change("nested/c")
    scene.settings("# a comment\ntimeout = 9\n" + TERMS)
    path = project.path / "cases/s/flat.json"
    path.write_text(json.dumps([case | {"description": "x"} for case in json.loads(path.read_text())][::-1]))
    assert scene.freeze("later").approve().run().ret == 0


def test_an_edit_blocks_approval_until_it_is_declared_and_the_ledger_keeps_both(scene, project):
    scene.settings(TERMS.replace("by rank", "by luck"))
    scene.change("nested/c")
    assert CHANGED in scene.refused().out
    assert traceeval("review", "--accept=*", "--reason=x").ret == 1
    assert traceeval("declare", "cases/s").ret == 0
    scene.approve()
    declared = [entry for entry in project.ledger() if entry["action"] == "declare"]
    assert [(one["candidate"], one["policy"]) for one in declared] == [
        ("candidate", "by rank"),
        ("candidate", "by luck"),
    ]
    assert traceeval("log").out.count("declared the candidate candidate") == 2


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (lambda scene: scene.edit("flat/a", expceted=1), "expceted"),
        (lambda scene: scene.remove(*KEYS), "no case"),
        (settings("flat/*", "flta/*"), "flta/*"),
        (settings('candidate = "candidate"', 'candidate = "rivl"'), "rival"),
        (edit_control, "edited"),
        (lambda scene: scene.forget("run01"), "no such run"),
    ],
)
def test_a_suite_that_is_not_whole_is_not_declared(scene, project, edit, why):
    edit(scene)
    before, done = project.tree(), traceeval("declare", "s")
    assert done.ret == 4 and why in done.out and project.tree() == before


def test_a_comparison_freezes_the_run_and_is_viable_before_any_approval(scene):
    scene.change("nested/c")
    text = compare(scene)
    assert unmet(text) == [] and "| Keeps the flat ones | yes |" in text and "by rank" in text
    assert "against this declaration: 1" in text and "not counted" not in text
    assert scene.stored("one")["nested/c"]["v"] == 2 and scene.stored()["nested/c"]["v"] == 1


def test_every_candidate_is_counted_and_declaring_again_hides_none(scene):
    scene.change("flat/a")
    assert unmet(compare(scene)) == ["Every case ran, and nothing fails", "Keeps the flat ones"]
    assert "against this declaration: 2" in compare(scene, name="two")
    traceeval("declare", "s")
    text = compare(scene, name="three")
    assert "against this declaration: 1" in text and "earlier declarations: 2" in text
    assert "not counted" in compare(scene, name=None)


@pytest.mark.parametrize(
    ("flag", "condition"),
    [
        ("--traceeval-scope=*", "The terms are as declared"),
        ("--traceeval-against=approved", "The terms are as declared"),
        ("--traceeval-in-process", "The terms are as declared"),
        ("--traceeval-subject=rival", "The subject is the declared candidate"),
        ("-kflat", "Every case ran, and nothing fails"),
    ],
)
def test_no_flag_eases_a_comparison(scene, flag, condition):
    assert unmet(compare(scene, flag)) == [condition]


@pytest.mark.parametrize("mark", ["skip", "xfail"])
def test_a_mark_is_not_among_the_declared_terms(scene, project, mark):
    scene.answer({"nested/c": "raise"})
    hook = f"""
        def pytest_itemcollected(item):
            if item.name == "c":
                item.add_marker({mark!r})
    """
    project.write("conftest.py", hook)
    assert unmet(compare(scene)) == ["Every case ran, and nothing fails"]


def test_a_declared_skip_is_shown_and_meets_no_condition(scene):
    scene.edit("flat/a", skip="later")
    traceeval("declare", "s")
    text = compare(scene)
    assert unmet(text) == ["Keeps the flat ones"] and "1 of them skipped" in text


def test_the_order_check_must_run_too(scene):
    scene.settings("order_check = true\n" + TERMS)
    traceeval("declare", "s")
    assert unmet(compare(scene, "-k", "flat or nested")) == ["Every case ran, and nothing fails"]


def test_a_suite_that_was_never_declared_has_no_verdict_and_says_so(project):
    scene = Scene(project, settings='[declaration]\npolicy = "by rank"')
    text = compare(scene)
    assert "viable" not in text and "traceeval declare" in text


def test_metrics_stand_beside_every_control_and_a_regression_is_kept(project):
    kind = """
        from pytest_traceeval import Finding
        def metrics(output):
            return {"size": output["v"]}
        def grows(evidence):
            if evidence.baseline and evidence.metrics["size"] > evidence.baseline.metrics["size"]:
                yield Finding("grew", "It grew.", fails=False)
        checks = [grows]
        import sys
        kind = sys.modules[__name__]
    """
    project.write("cases/s/mine.py", kind)
    scene = Scene(project, ["c/a"], 'kind = "mine:kind"').approve().freeze("old")
    scene.answer({"c/a": {"v": 5}})
    scene.freeze("older").answer({"c/a": {"v": 7}})
    traceeval("declare", "s")
    text = compare(scene)
    assert "| c/a | this run | old | older |" in text and "| size | 7 | 1 | 5 |" in text
    assert unmet(text) == [] and "**grew** (note) in c/a" in text


def test_a_declaration_records_each_cases_place_in_the_scope_as_format_1_does(scene):
    recorded = json.dumps(scene.project.ledger()[-1])
    assert f'"flat/a": "{sha256([])}"' in recorded and f'"nested/c": "{sha256(["$"])}"' in recorded
