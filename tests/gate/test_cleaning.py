from tests.gate.scene import LEAK, NESTED, UPDATE, Scene

IGNORE = """ignore = ["$..['$H']"]\n"""


def test_only_a_difference_in_numbers_below_noise_is_a_note(project):
    pairs = {
        "n/below": (1.0, 1.125),
        "n/at": (1.0, 1.25),
        "n/above": (1.0, 0.5),
        "n/mixed": ([1.0, 1.0], [1.125, 2.0]),
        "n/bool": (1, True),
        "n/text": ("1.0", "1.1"),
        "n/added": ([1.0], [1.0, 0.0]),
        "n/huge": (2**70, 2**70 + 1),
        "n/huge-float": (2**70 + 1, float(2**70)),
    }
    scene = Scene(project, [*pairs, "nested/c"], "noise = 0.25")
    scene.answer({key: pair[0] for key, pair in pairs.items()})
    scene.approve().answer({key: pair[1] for key, pair in pairs.items()})
    for flags, name in (([], "unapproved-change"), ([NESTED], LEAK)):
        run = scene.run(*flags)
        assert run.failing == {key: [name] for key in pairs if key != "n/below"}
        assert [finding["name"] for finding in run.cases["n/below"]["findings"]] == ["numeric-noise"]


def test_noise_rewrites_nothing_so_it_cannot_add_up(project):
    scene = Scene(project, ["n/a"], "noise = 0.25")
    scene.answer({"n/a": 1.0})
    scene.approve().answer({"n/a": 1.2})
    assert scene.untouched(*UPDATE).ret == 0
    scene.answer({"n/a": 1.4})
    assert scene.run().failing == {"n/a": ["unapproved-change"]}


def test_noise_is_for_runs_and_tolerance_for_expectations(project):
    scene = Scene(project, ["n/stored", "n/expected"])
    scene.edit("n/expected", expected=1.0)
    scene.answer({"n/stored": 1.0, "n/expected": 1.0})
    scene.approve().answer({"n/stored": 1.1, "n/expected": 1.1})
    scene.settings("noise = 0.25")
    assert scene.run().failing == {"n/expected": ["expected-mismatch"]}
    scene.settings("tolerance = 0.25")
    assert scene.run().failing == {"n/stored": ["unapproved-change"]}


def test_what_is_ignored_is_neither_stored_nor_compared(project):
    scene = Scene(project, ["flat/a", "flat/b", "nested/c"], IGNORE)
    scene.edit("flat/b", expected={"x": 1})
    scene.answer({"flat/a": {"$H": 1, "in": [{"$H": 2, "x": 1}]}, "flat/b": {"$H": 1, "x": 1}})
    scene.approve().freeze()
    assert scene.stored()["flat/a"] == scene.stored("run01")["flat/a"] == {"in": [{"x": 1}]}
    scene.settings(IGNORE + 'preserve = { run01 = ["flat/*"] }')
    scene.answer({"flat/a": {"in": [{"$H": 3, "x": 1}]}, "flat/b": {"$H": 4, "x": 1}})
    assert scene.untouched(*UPDATE, NESTED).ret == 0
    scene.answer({"flat/a": {"in": [{"$H": 3, "x": 2}]}})
    assert scene.run().failing == {"flat/a": [LEAK]}


def test_a_path_that_is_ignored_later_is_taken_from_the_stored_outputs_too(project):
    scene = Scene(project).approve().freeze()
    scene.settings('ignore = ["$.v"]')
    scene.change("flat/a")
    assert scene.run(NESTED, "--traceeval-against=run01").ret == 0


def test_a_frozen_run_lacks_what_was_ignored_so_a_narrower_ignore_differs_from_it(project):
    scene = Scene(project, settings='ignore = ["$.v"]').freeze()
    assert '"v"' not in scene.file("flat/a", "run01").read_text()
    scene.settings('snapshot = false\npreserve = { run01 = ["*"] }')
    assert scene.run().failing["flat/a"] == [LEAK]


def test_ignoring_a_position_hides_only_that_member(project):
    scene = Scene(project, ["p/head", "p/next"], 'ignore = ["$[0]"]')
    scene.answer({"p/head": [0, 1, 2], "p/next": [0, 1, 2]})
    scene.approve().answer({"p/head": [9, 1, 2], "p/next": [0, 2]})
    assert scene.run().failing == {"p/next": ["unapproved-change"]}
