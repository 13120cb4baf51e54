"""Which cases and paths a scope lets change."""

import pytest

from tests.gate.scene import KEYS, LEAK, NESTED, RAISES, UPDATE, Scene, changed, first

CHANGE = ["unapproved-change"]
WHEN = "def is_c(value):\n    return value.endswith('c')\n"


@pytest.fixture
def scene(project):
    scene = Scene(project)
    scene.edit("nested/d", tags=["compound"])
    project.write("cases/s/tests_of_input.py", WHEN)
    return scene.approve()


def test_with_no_scope_any_case_may_be_approved(scene):
    scene.change(*KEYS)
    assert scene.untouched().failing == dict.fromkeys(KEYS, CHANGE)
    assert scene.approve().stored() == {key: changed(key) for key in KEYS}


@pytest.mark.parametrize(
    ("table", "flags", "inside"),
    [
        ('cases = ["nested/*"]', ["nested/*"], {"nested/c", "nested/d"}),
        ('cases = ["*a"]', ["*a"], {"flat/a"}),
        ('cases = ["s/flat/b"]', ["s/flat/b"], {"flat/b"}),
        ('tags = ["compound"]', ["tag:compound"], {"nested/d"}),
        ('when = "tests_of_input:is_c"', ["when:tests_of_input:is_c"], {"nested/c"}),
        (
            'cases = ["flat/a"]\ntags = ["compound"]\nwhen = "tests_of_input:is_c"',
            ["flat/a", "tag:compound", "when:tests_of_input:is_c"],
            {"flat/a", "nested/c", "nested/d"},
        ),
        ('paths = ["$.v"]', ["path:$.v"], set(KEYS)),
        ('paths = ["$.of"]', ["path:$.of"], set()),
        ('cases = ["flat/*"]\npaths = ["$.v"]', ["flat/*", "path:$.v"], {"flat/a", "flat/b"}),
        ('new_fields = ["$.v"]', ["new:$.v"], set()),
    ],
)
def test_a_key_and_its_flag_put_the_same_cases_in_scope(scene, table, flags, inside):
    scene.change(*KEYS)
    wanted = {key: CHANGE if key in inside else [LEAK] for key in KEYS}
    assert scene.run(*(f"--traceeval-scope={flag}" for flag in flags)).failing == wanted
    scene.settings(f"[scope]\n{table}")
    assert scene.run().failing == wanted


def test_a_change_within_the_scope_is_approved(scene):
    scene.change("nested/c")
    run, written = scene.writes(*UPDATE, NESTED)
    assert (run.ret, written) == (0, {"approved/nested/c.json": "changed", ".ledger": "added"})
    assert scene.run(NESTED).ret == 0


def test_one_leak_keeps_the_changes_in_scope_from_being_written_too(scene):
    scene.change("nested/c", "flat/a")
    scene.edit("nested/new")
    assert scene.refused(NESTED).failing == {"flat/a": [LEAK]}


def test_paths_let_only_what_they_select_change(project):
    before = {"children": [{"id": "n", "x": 1}], "size": 1}
    after = {
        "p/inside": {"children": [{"id": "n", "x": 2}, {"id": "m"}], "size": 1},
        "p/inside-gone": {"size": 1},
        "p/beside": {"children": [], "size": 2},
        "p/beside-gone": {"children": []},
        "p/beside-added": {**before, "childrenx": 1},
        "p/retyped": {**before, "size": 1.0},
        "p/replaced": [],
        "p/raises": RAISES,
    }
    scene = Scene(project, after)
    scene.answer(dict.fromkeys(after, before))
    scene.approve().answer(after)
    run = scene.run("--traceeval-scope=path:$.children")
    assert {key for key, names in run.failing.items() if LEAK not in names} == {"p/inside", "p/inside-gone"}
    assert run.failing.keys() == after.keys()
    assert run.finding("p/beside", LEAK)["paths"] == ["$.size"]


def test_a_filter_in_paths_does_not_cover_a_member_that_changed_to_fit_it(project):
    scene = Scene(project, ["p/a", "p/b"])
    scene.answer(dict.fromkeys(["p/a", "p/b"], [{"t": "x", "n": 1}, {"t": "y", "n": 1}]))  # noqa: RUF024
    scene.approve().answer(
        {"p/a": [{"t": "x", "n": 2}, {"t": "y", "n": 1}], "p/b": [{"t": "x", "n": 1}, {"t": "x", "n": 2}]}
    )
    assert scene.run("--traceeval-scope=path:$[?@.t=='x']").failing == {"p/a": CHANGE, "p/b": [LEAK]}


def test_a_new_field_may_appear_only_where_the_run_has_nothing(project):
    before = {"n/appears": {}, "n/had": {"d": 1}, "n/null": {"d": None}, "n/grows": {"d": {}}}
    before |= {"n/goes": {"d": 1}, "n/other": {}, "n/both": {"v": 1}}
    after = {"n/appears": {"d": [1]}, "n/had": {"d": 2}, "n/null": {"d": 1}, "n/goes": {}}
    after |= {"n/grows": {"d": {"k": 1}}, "n/other": {"e": 1}, "n/both": {"v": 2, "d": 1}}
    scene = Scene(project, before)
    scene.answer(before)
    scene.approve().answer(after)
    run = scene.run("--traceeval-scope=new:$.d")
    assert run.failing == {key: [LEAK] for key in before} | {"n/appears": CHANGE}


def test_outside_the_scope_a_comparison_is_exact_but_for_key_order(project):
    pairs = {
        "e/float": (1, 1.0),
        "e/bool": (1, True),
        "e/zero": (0.0, -0.0),
        "e/tiny": (1.0, 1.0 + 1e-12),
        "e/big": (2**64, 2**64 + 1),
        "e/null": ({}, {"a": None}),
        "e/private": ({"__x": 1}, {"__x": 2}),
        "e/order": ([{"id": "a"}, {"id": "b"}], [{"id": "b"}, {"id": "a"}]),
        "e/keys": ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
    }
    scene = Scene(project, [*pairs, "nested/c"])
    scene.answer({key: pair[0] for key, pair in pairs.items()})
    scene.approve().answer({key: pair[1] for key, pair in pairs.items()})
    run = scene.run(NESTED)
    assert run.failing == {key: [LEAK] for key in pairs if key != "e/keys"}
    assert "tiny" in run.finding("e/tiny", LEAK)["message"]
    assert scene.run().failing == {key: CHANGE for key in pairs if key != "e/keys"}


def test_a_change_for_the_better_is_a_leak_too(project):
    scene = Scene(project)
    scene.edit("flat/a", expected=changed("flat/a"))
    scene.freeze().change("flat/a")
    run = scene.refused(NESTED, "--traceeval-against=run01")
    assert run.failing == {"flat/a": [LEAK]}


def test_against_a_frozen_run_an_earlier_approval_hides_no_leak(scene):
    scene.freeze().change("flat/a", "nested/c")
    scene.approve()
    assert scene.run(NESTED).ret == 0
    assert scene.run(NESTED, "--traceeval-against=run01").failing == {"flat/a": [LEAK]}
    scene.settings('[scope]\nagainst = "run01"\ncases = ["nested/*"]')
    assert scene.run().failing == {"flat/a": [LEAK]}
    assert scene.run("--traceeval-against=approved").ret == 0


def test_the_flag_stands_in_for_the_table(scene):
    scene.settings('[scope]\ncases = ["flat/*"]')
    scene.change("flat/a", "nested/c")
    assert scene.run(NESTED).failing == {"flat/a": [LEAK], "nested/c": CHANGE}


def test_a_run_to_compare_against_alone_lets_nothing_change(scene):
    scene.freeze().change("nested/c")
    assert scene.run("--traceeval-against=run01").failing == {"nested/c": [LEAK]}


def test_a_flags_scope_holds_for_every_suite_and_a_leak_stops_only_its_own(project):
    one, two = Scene(project, name="one"), Scene(project, name="two")
    one.approve()
    one.change("nested/c")
    two.change("nested/c")
    run, written = one.writes(*UPDATE, "--traceeval-scope=one/nested/*")
    assert (run.ret, written) == (1, {"approved/nested/c.json": "changed", ".ledger": "added"})
    assert [(c["suite"], c["key"]) for c in run.report["cases"] if c["outcome"] == "failed"] == [
        ("two", "nested/c")
    ]


def test_a_glob_need_select_a_case_in_one_suite_only(project):
    Scene(project, ["other/x"], name="two")
    assert Scene(project).approve().run(NESTED).ret == 0


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--traceeval-scope=nestde/*"], "nestde/*"),
        ([NESTED, "--traceeval-scope=nested"], "'nested'"),
        (["--traceeval-scope=NESTED/*"], "NESTED/*"),
        (["--traceeval-scope="], "--traceeval-scope"),
        (["--traceeval-scope=tag:compund"], "Did you mean 'compound'?"),
        (["--traceeval-scope=when:nowhere:f"], "nowhere"),
        (["--traceeval-scope=when:cross-boundary"], "cross-boundary"),
        (["--traceeval-scope=path:children["], "children["),
        (["--traceeval-scope=new:$"], "--traceeval-scope"),
        ([NESTED, "--traceeval-against=run09"], "run09"),
    ],
)
def test_a_scope_that_selects_nothing_is_a_usage_error(project, flags, named):
    scene = Scene(project)
    scene.edit("nested/d", tags=["compound"])
    run = scene.refused(*flags, ret=4)
    assert named in run.out
    assert run.cases == {}


@pytest.mark.parametrize("line", ['cases = ["nestde/*"]', 'tags = ["nestde"]', 'when = "nestde:f"'])
def test_a_table_that_selects_nothing_is_a_usage_error(project, line):
    run = Scene(project, settings=f"[scope]\n{line}").refused(ret=4)
    assert "nestde" in run.out
    assert "cases/s/traceeval.toml" in run.out


def test_a_table_against_a_run_that_is_not_there_fails(scene):
    scene.settings('[scope]\nagainst = "run09"\ncases = ["nested/*"]')
    scene.change("flat/a")
    run = scene.untouched(*UPDATE)
    assert (run.ret, run.of_suites) == (1, ["invalid-snapshot"])
    assert run.failing == {key: ["invalid-snapshot"] for key in ("flat/a", "flat/b", "nested/c", "nested/d")}
    assert "snapshots/s/run09: there is no such run" in run.out


def test_a_deleted_frozen_run_is_not_replaced_by_the_approved_one_in_silence(project):
    one, _ = Scene(project, name="one"), Scene(project, name="two")
    one.approve().freeze().change("flat/a")
    one.approve().forget("run01")
    run = one.run(NESTED, "--traceeval-against=run01")
    assert run.ret != 0
    assert "snapshots/one/run01" in run.out


def test_a_test_of_the_input_that_raises_fails_the_case(scene):
    scene.project.write("cases/s/tests_of_input.py", "def is_c(value):\n    return 1 / (value != 'flat/a')\n")
    scene.change("flat/a")
    run = scene.untouched(*UPDATE, "--traceeval-scope=when:tests_of_input:is_c")
    assert list(run.failing) == ["flat/a"]
    assert "ZeroDivisionError" in run.out


def test_a_case_newer_than_the_frozen_run_is_held_to_its_approved_output(scene):
    scene.freeze().settings('[scope]\nagainst = "run01"\ncases = ["nested/*"]')
    scene.edit("flat/new")
    scene.edit("nested/new")
    assert scene.run().failing == {"flat/new": ["missing-snapshot"], "nested/new": ["missing-snapshot"]}
    run = scene.approve().run()
    assert (run.ret, run.notes) == (0, {"flat/new": ["new-case"], "nested/new": ["new-case"]})
    scene.change("flat/new", "nested/new")
    assert scene.run().failing == {"flat/new": [LEAK], "nested/new": CHANGE}


@pytest.mark.parametrize(
    "selection",
    [
        ["-k", "nested"],
        ["cases/s/nested.json"],
        ["--deselect=cases/s/flat.json::b"],
        ["--ignore=cases/s/flat.json"],
    ],
)
def test_an_update_that_deselects_a_case_outside_the_scope_is_refused(scene, selection):
    scene.change("nested/c")
    assert "flat/b" in scene.refused(NESTED, *selection).out


def test_an_update_may_deselect_a_case_in_scope(scene):
    scene.change("nested/c", "nested/d")
    scene.approve(NESTED, "--deselect=cases/s/nested.json::d")
    assert scene.stored() == {key: first(key) for key in KEYS} | {"nested/c": changed("nested/c")}


def test_a_skipped_case_outside_the_scope_goes_into_the_ledger_as_unchecked(scene):
    scene.change("nested/c", "flat/a")
    scene.edit("flat/a", skip="slow")
    scene.approve(NESTED)
    assert scene.project.ledger()[-1]["unchecked"] == ["flat/a"]
    assert scene.stored()["flat/a"] == first("flat/a")
