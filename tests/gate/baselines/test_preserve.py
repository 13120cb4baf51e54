import pytest

from tests.gate.scene import LEAK, Scene, first

PRESERVE = 'preserve = { run01 = ["flat/a"] }\n'


@pytest.fixture
def scene(project):
    scene = Scene(project).approve().freeze()
    scene.settings(PRESERVE)
    return scene


def test_other_cases_may_change(scene):
    scene.change("flat/b")
    assert scene.run().failing == {"flat/b": ["unapproved-change"]}
    assert scene.approve().run().ret == 0


def test_a_preserved_case_is_exact_whatever_any_scope_or_flag_says(scene):
    scene.change("flat/a")
    for flags in (
        [],
        ["--traceeval-scope=*"],
        ["--traceeval-scope=path:$.v"],
        ["--traceeval-scope=flat/a", "--traceeval-against=approved"],
        ["--snapshot-update-new-only"],
    ):
        assert scene.refused(*flags).failing == {"flat/a": [LEAK]}
    scene.settings(PRESERVE + '[scope]\ncases = ["flat/*"]')
    scene.edit("flat/a", xfail="known")
    assert scene.refused().outcomes["flat/a"] == "failed"
    assert scene.run("cases/s/flat.json::a").failing == {"flat/a": [LEAK]}


def test_of_the_scopes_keys_new_fields_applies(scene):
    scene.answer({"flat/a": first("flat/a") | {"extra": 1}})
    assert scene.run("--traceeval-scope=path:$.extra").failing == {"flat/a": [LEAK]}
    assert scene.run("--traceeval-scope=new:$.extra").failing == {"flat/a": ["unapproved-change"]}


@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(lambda scene: scene.edit("flat/a", skip="slow"), id="skipped"),
        pytest.param(lambda scene: scene.move("flat/a", "flat/z"), id="renamed"),
        pytest.param(lambda scene: scene.move("flat/a", "nested/a"), id="moved"),
        pytest.param(lambda scene: scene.remove("flat/a"), id="deleted"),
        pytest.param(lambda scene: scene.edit("flat/a", input="twin"), id="another-input"),
        pytest.param(
            lambda scene: (scene.edit("flat/a", skip="slow"), scene.move("flat/a", "flat/z")),
            id="renamed-and-skipped",
        ),
        pytest.param(
            lambda scene: (scene.move("flat/a", "flat/z"), scene.edit("flat/a", input="twin")), id="replaced"
        ),
    ],
)
def test_a_preserved_case_cannot_be_edited_away(scene, edit):
    scene.answer({"twin": first("flat/a")})
    scene.change("nested/c")
    edit(scene)
    run = scene.refused()
    assert LEAK in [*run.of_suites, *(name for names in run.failing.values() for name in names)]


@pytest.mark.parametrize("mark", ['skip(reason="slow")', 'xfail(reason="slow", run=False)'])
def test_a_mark_that_keeps_a_preserved_case_from_running_is_a_leak(scene, mark):
    hook = f"def pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.{mark})\n"
    scene.project.write("conftest.py", "import pytest\n" + hook)
    run = scene.run()
    assert (run.ret, run.failing) == (1, {"flat/a": [LEAK]})
    assert "scope-leakage  s/flat/a" in run.out


def test_a_glob_that_matches_nothing_is_a_leak(scene):
    scene.settings('preserve = { run01 = ["flat/*", "sparse40"] }')
    run = scene.run()
    assert (run.ret, run.of_suites) == (1, [LEAK])
    assert "sparse40" in run.out
    scene.change("nested/c")
    scene.refused()


def test_a_run_that_is_not_there_preserves_nothing_and_fails(scene):
    scene.forget("run01")
    scene.change("flat/a")
    assert "run01" in scene.refused().out
    assert scene.run("cases/s/flat.json::a").ret == 1


def test_a_case_with_an_expectation_is_preserved_beyond_its_tolerance(project):
    scene = Scene(project, ["flat/a"])
    scene.edit("flat/a", expected=1)
    scene.answer({"flat/a": 1})
    scene.freeze().settings(PRESERVE + "tolerance = 0.5")
    scene.answer({"flat/a": 1.25})
    assert scene.run().failing == {"flat/a": [LEAK]}


def test_each_run_that_preserves_a_case_holds_it(project):
    scene = Scene(project).freeze("run01")
    scene.change("flat/a")
    scene.approve().freeze("run02").settings('preserve = { run02 = ["flat/*"], run01 = ["flat/*"] }')
    run = scene.run()
    assert run.failing == {"flat/a": [LEAK]}
    assert "run01" in run.finding("flat/a", LEAK)["message"]


def test_a_case_preserved_from_the_approved_run_cannot_shed_its_snapshot(project):
    scene = Scene(project).approve()
    scene.settings('preserve = { approved = ["flat/*"] }')
    scene.change("flat/a")
    assert scene.refused().failing == {"flat/a": [LEAK]}
    scene.file("flat/a").unlink()
    assert LEAK in scene.refused().out
