import json

from tests.gate.scene import LEAK, NESTED, Scene, first


def test_the_report_has_the_fields_of_the_design_sorted_by_suite_and_key(project):
    scene = Scene(project, ["flat/z", "flat/a", "nested/c"], name="x")
    Scene(project, ["only/one"], 'name = "a"', name="y")
    scene.answer({"flat/a": {"a": [1]}})
    scene.approve().answer({"flat/a": {"a": [2]}})
    scene.settings("", repeat=None)
    scene.edit("flat/skip", skip="slow")
    scene.edit("flat/xfail", expected=0, xfail="known")
    scene.move("nested/c", "nested/moved")
    run = scene.run(NESTED)
    report = run.report
    assert report["format"] == 1
    assert [(suite["name"], suite["findings"]) for suite in report["suites"]] == [("a", []), ("x", [])]
    fields = ("suite", "key", "nodeid", "outcome", "calls", "metrics")
    assert [tuple(case[field] for field in fields) for case in report["cases"]] == [
        ("a", "only/one", "cases/y/only.json::one", "passed", 1, {}),
        ("x", "flat/a", "cases/x/flat.json::a", "failed", 10, {}),
        ("x", "flat/skip", "cases/x/flat.json::skip", "skipped", 0, {}),
        ("x", "flat/xfail", "cases/x/flat.json::xfail", "xfailed", 10, {}),
        ("x", "flat/z", "cases/x/flat.json::z", "passed", 10, {}),
        ("x", "nested/moved", "cases/x/nested.json::moved", "passed", 10, {}),
    ]
    (leak,) = run.cases["flat/a"]["findings"]
    assert (leak["name"], leak["fails"], leak["paths"]) == (LEAK, True, ["$.a[0]"])
    assert "1 -> 2" in leak["message"]
    (moved,) = run.cases["nested/moved"]["findings"]
    assert (moved["name"], moved["fails"], moved["paths"]) == ("case-moved", False, [])


def test_a_findings_path_selects_the_place_that_differs(project):
    from jsonpath_rfc9535 import find

    def output(value):
        return {
            "it's": {"a.b": value, "two\nlines": value, "": value},
            "n": [{"id": "a'\\", "y": value}, {"id": 7}],
        }

    scene = Scene(project, ["flat/a"])
    scene.answer({"flat/a": output("old")})
    scene.approve().answer({"flat/a": output("new")})
    paths = scene.run().finding("flat/a", "unapproved-change")["paths"]
    assert [find(path, output("new")).values() for path in set(paths)] == [["new"]] * 4


def test_the_verdict_fails_whenever_the_gate_does(project):
    scene = Scene(project).approve()
    assert scene.run().report["verdict"] == "passed"
    refused = scene.run("--traceeval-scope=nestde/*")
    assert (refused.ret, refused.report["verdict"]) == (4, "failed")
    scene.answer({"flat/a": 2})
    run = scene.run("--snapshot-update")
    assert (set(run.outcomes.values()), run.report["verdict"]) == ({"passed"}, "failed")
    scene.answer({"flat/a": first("flat/a")})
    scene.remove("flat/b")
    assert scene.run().report["verdict"] == "failed"


def test_the_report_is_written_from_the_folder_that_pytest_started_in(project, monkeypatch):
    Scene(project).approve()
    monkeypatch.chdir(project.path / "cases")
    assert project.pytester.runpytest_inprocess("--traceeval-json=out/new/report.json").ret == 0
    assert len(json.loads((project.path / "cases/out/new/report.json").read_text())["cases"]) == 4


def test_a_report_that_cannot_be_written_fails_the_session(project):
    Scene(project).approve()
    done = project.pytester.runpytest_inprocess("--traceeval-json=pytest.ini/report.json")
    assert done.ret != 0
    assert "pytest.ini/report.json" in f"{done.stdout}{done.stderr}"
