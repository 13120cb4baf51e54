"""What the page holds."""

import json
import re
import shutil

import pytest

from pytest_traceeval import Shape
from pytest_traceeval.report.html import document, sheet
from pytest_traceeval.subjects.process.shell import PowerShell
from tests.cli.calling import traceeval
from tests.project import CHECKOUT
from tests.report.html.pages import overview, read


def page_of(project, *args):
    run = project.run("--traceeval-html=page.html", *args)
    return run, read(project.path / "page.html")


def rows(table):
    return [(row["path"], row["before"], row["after"]) for row in table["rows"]]


def values(case):
    return {value["title"]: case["texts"][value["text"]] for value in case["values"]}


def kind(project, picture):
    source = f"from pytest_traceeval import *\nkind = Kind(picture=lambda evidence: {picture})\n"
    project.write("cases/s/own.py", source)


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("workers", [(), ("-n", "2")])
def test_leaks_come_first_and_are_told_from_what_the_scope_allows(project, workers):
    cases = [
        {"id": "a", "input": 1, "expected": 0},
        {"id": "b", "input": 2, "skip": "later"},
        {"id": "z", "input": 3},
    ]
    project.suite("return {'may': 0, 'must': 0}", {"c.json": cases[1:]})
    project.approve()
    project.suite("return {'may': 1, 'must': 2}", {"c.json": cases})
    _, page = page_of(project, "--traceeval-scope=path:$.may", *workers)
    assert list(page) == ["c/z", "c/a", "c/b"]
    leak = page["c/z"]
    assert rows(leak["findings"][0]["table"]) == [("$.must", "0", "2")]
    assert rows(leak["sides"][0]["table"]) == [("$.may", "0", "1")]
    assert [side["name"] for side in page["c/a"]["sides"]] == ["expected", "this run"]
    assert page["c/b"]["reason"] == "later"


def test_under_an_edit_scope_the_leak_is_a_diff_of_its_own_beside_the_whole_change(project):
    project.suite("return 'a || b\\nsame\\nf(1, 2)\\n'", {"c.json": [{"id": "a", "input": 1}]})
    project.approve()
    project.subject("return 'a + b\\nsame\\nf(1)\\n'")
    case = page_of(project, "--traceeval-scope=edit:||=>+")[1]["c/a"]
    [leak], [whole] = case["findings"][0]["table"]["rows"], case["sides"][0]["table"]["rows"]
    assert leak["diff"]["blocks"] == [[2, 3, 2, 3]]
    assert whole["diff"]["blocks"] == [[0, 1, 0, 1], [2, 3, 2, 3]]


def test_a_line_of_the_list_starts_with_the_edit_that_sets_its_case_apart(project):
    cases = [{"id": f"c{n}", "input": n, "expected": "a || b, 1"} for n in range(3)]
    project.suite("return 'a + b, ' + '112'[x]", {"c.json": cases})
    page_of(project, "--traceeval-in-process")
    [[_, _, gist]] = overview(project.path / "page.html")["cases"][0]["findings"]
    assert gist == 'replaced "1" with "2", replaced "||" with "+"'


def test_a_golden_files_case_shows_the_input_file_and_both_texts(project):
    settings = 'files = ["*.in"]\ngolden = "{stem}.json"\nfields.input = "$file"'
    project.suite("return '[2]\\n'", {"a.in": "the\tinput\n", "a.json": "[1]\n"}, settings)
    shown = values(page_of(project)[1]["a.in"])
    assert shown == {
        "Input: a.in": "the\tinput\n",
        "Output of approved": "[1]\n",
        "Output of this run": "[2]\n",
    }


def test_long_numbers_bytes_and_large_removed_objects_are_shown_in_full(project):
    gone = {f"key{n}": n for n in range(15)}
    project.suite(
        f"return {{'gone': {gone}, 'n': 2**64, 'file': b'\\0a'}}", {"c.json": [{"id": "a", "input": 1}]}
    )
    project.approve()
    project.subject("return {'n': 2**64 + 1, 'file': b'\\0bc'}")
    case = page_of(project)[1]["c/a"]
    file, removed, number = case["findings"][0]["table"]["rows"]
    assert "2 bytes" in file["before"] and "3 bytes" in file["after"] and "image" not in file
    assert json.loads(case["texts"][removed["diff"]["before"]]) == gone
    assert (number["before"], number["after"]) == (str(2**64), str(2**64 + 1))


def test_a_failing_suite_fails_the_page_though_every_case_passes(project):
    project.suite(files={"c.json": [{"id": "a", "input": 1}, {"id": "b", "input": 2}]})
    project.approve()
    assert page_of(project)[0].ret == 0
    assert "<h1>Passed</h1>" in (project.path / "page.html").read_text()
    project.write("cases/s/c.json", [{"id": "a", "input": 1}])
    _, page = page_of(project, "--traceeval-scope=c/a")
    assert page[None]["findings"][0]["name"] == "scope-leakage"
    assert "<h1>Failed</h1>" in (project.path / "page.html").read_text()


def test_a_passing_case_that_differs_from_a_control_shows_both(project):
    project.suite("return 1", {"c.json": [{"id": "a", "input": 0}]}, 'kind = "own:kind"')
    project.write(
        "cases/s/own.py", "class kind:\n    metrics = staticmethod(lambda n: {'size': n, 'none': 0})"
    )
    project.approve("--traceeval-freeze=old")
    project.subject("return 5")
    project.approve()
    case = page_of(project)[1]["c/a"]
    assert case["outcome"] == "passed" and rows(case["sides"][1]["table"]) == [("$", "1", "5")]
    assert case["metrics"] == {
        "columns": ["approved", "old", "this run"],
        "rows": [["size", ["5", ""], ["1", "+4"], ["5", ""]]],
        "zero": ["none"],
    }


def test_cases_with_no_output_and_damaged_snapshots_still_have_their_sheets(project):
    project.suite("return 1 / x", {"c.json": [{"id": "a", "input": 1}]})
    project.approve()
    project.write("snapshots/s/approved/c/a.json", "{")
    project.write("cases/s/d.json", [{"id": "zero", "input": 0}])
    project.write("cases/s/e.json", "[")
    page = page_of(project)[1]
    names = {key: case["findings"][0]["name"] for key, case in page.items() if key}
    assert names == {"c/a": "invalid-snapshot", "d/zero": "subject-error", "e": "invalid-case"}
    assert values(page["d/zero"]) == {"Input": "0"}


def test_shapes_are_asked_for_only_by_a_page_and_a_broken_one_leaves_the_verdict(project):
    project.suite(files={"c.json": [{"id": "a", "input": 1, "expected": 2}]}, settings='kind = "own:kind"')
    kind(project, "Picture('as text', lambda: [open('asked', 'w').close() or Shape('blob', [])])")
    assert "as text" in project.run().out and not (project.path / "asked").exists()
    run, page = page_of(project)
    assert run.failing == {"c/a": ["expected-mismatch"]}
    assert "Unknown form 'blob'" in page["c/a"]["sides"][-1]["trouble"]


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ("iter(lambda: Shape('point', [(0, 0)]), None)", "more than 50,000 shapes"),
        ("['<svg/>']", "not a Shape"),
        ("[Shape('image', [(0, 0), (1, 1)], image=b'<svg/>')]", "not PNG, JPEG or WebP"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_its_cause(project, shapes, words):
    project.suite(files={"c.json": [{"id": "a", "input": 1}]}, settings='kind = "own:kind"')
    kind(project, f"Picture(shapes=lambda: {shapes})")
    (side,) = page_of(project)[1]["c/a"]["sides"]
    assert words in side["trouble"] and "shapes" not in side


@pytest.mark.parametrize(
    ("form", "points", "style", "words"),
    [
        ("box", [(0, 0)], "plain", "takes 2"),
        ("point", [(0, 0), (1, 1)], "plain", "takes 1"),
        ("line", [(0, 0), (1, float("nan"))], "plain", "not a finite"),
        ("point", [(0, 0)], "red", "Unknown style"),
    ],
)
def test_a_malformed_shape_is_refused_where_it_is_made(form, points, style, words):
    with pytest.raises(ValueError, match=words):
        Shape(form, points, style=style)


def test_a_full_page_keeps_the_outputs_of_leaks_and_says_what_it_leaves_out(project, monkeypatch):
    project.suite(files={"c.json": [{"id": "a", "input": 1}, {"id": "z", "input": 2}]})
    project.approve()
    project.subject("return -x")
    monkeypatch.setattr(document, "_MOST_IN_FULL", 1)
    page = page_of(project, "--traceeval-scope=c/a")[1]
    assert page["c/z"]["sides"] and not page["c/z"]["crowded"]
    assert page["c/a"]["crowded"] and page["c/a"]["findings"][0]["lines"] == [["$   1 -> -1", []]]


def test_past_a_thousand_places_the_rest_are_counted(project):
    project.suite("return [0] * 2500", {"c.json": [{"id": "a", "input": 1}]})
    project.approve()
    project.subject("return [1] * 2500")
    case = page_of(project)[1]["c/a"]
    assert len(case["findings"][0]["table"]["rows"]) == 1000
    assert (len(case["sides"][0]["table"]["rows"]), case["sides"][0]["table"]["total"]) == (1000, 1500)


def test_an_output_is_whole_up_to_the_limit_and_past_it_the_page_says_so(project, monkeypatch):
    project.suite("return list(range(20_000))", {"c.json": [{"id": "a", "input": 1}]})
    assert json.loads(values(page_of(project)[1]["c/a"])["Output of this run"]) == list(range(20_000))
    monkeypatch.setattr(sheet, "MOST_CHARACTERS", 1000)
    case = page_of(project)[1]["c/a"]
    assert len(values(case)["Output of this run"]) == 1000
    assert case["values"][-1]["cut"].startswith("The page shows the first 1,000 of its")


def test_a_box_map_numbers_the_boxes_as_each_output_reads_them(project):
    boxes = [{"id": "low", "column": "l", "y": 9}, {"id": "high", "column": "r", "y": 1}]
    case = {
        "id": "a",
        "input": {"columns": ["l", "r"], "boxes": boxes},
        "expected": {"order": ["low", "high"]},
    }
    project.suite("return {'order': ['high', 'low', ['stray']]}", {"c.json": [case]}, 'kind = "box_map:kind"')
    shutil.copy(CHECKOUT / "cases/reading-order/box_map.py", project.path / "cases/s")
    sides = page_of(project)[1]["c/a"]["sides"]
    for side, order in zip(sides, (["low", "high"], ["high", "low"]), strict=True):
        corner = {s["label"]: s["points"][0] for s in side["shapes"] if s["form"] in ("box", "point")}
        assert [corner["1"], corner["2"]] == [corner[name] for name in order]
        assert corner["high"][0] > corner["low"][0] and corner["high"][1] < corner["low"][1]


def test_the_manuals_picture_draws(project):
    source = re.search("```python\n(.*?)```", (CHECKOUT / "docs/reference/page.md").read_text(), re.DOTALL)[1]
    files = {"c.json": [{"id": "a", "input": [10, 40]}], "bars.py": source}
    project.suite(files=files, settings='kind = "bars:kind"')
    run, page = page_of(project)
    assert "2 bars" in run.out
    assert [(s["path"], s["label"]) for s in page["c/a"]["sides"][0]["shapes"]] == [
        ("$[0]", "10"),
        ("$[1]", "40"),
    ]


def test_a_file_that_a_command_now_deletes_is_said_to_be_deleted(project):
    output = "return {'exit': 0, 'stdout': '', 'stderr': '', 'files': %s}"
    project.suite(output % "{}", {"c.json": [{"id": "a", "input": 1}]})
    project.approve()
    project.subject(output % "{'a.txt': None}")
    [row] = page_of(project)[1]["c/a"]["findings"][0]["table"]["rows"]
    assert (row["path"], row["remark"]) == ("$.files['a.txt']", "the call now deletes this file")


@pytest.mark.parametrize(("expected", "holds"), [(1, True), (2, False)])
def test_the_page_says_whether_each_declared_condition_holds(project, expected, holds):
    declaration = "[declaration]\npolicy = 'p'\nconditions = [{ name = 'It echoes', cases = '*' }]"
    project.suite("return x", {"c.json": [{"id": "a", "input": 1, "expected": expected}]}, declaration)
    assert traceeval("declare", "cases/s").ret == 0
    page_of(project)
    (suite,) = overview(project.path / "page.html")["suites"]
    assert suite["declared"]["viable"] is holds
    assert suite["declared"]["conditions"][-1] == ["It echoes", holds, "c/a" if holds else "c/a (failed)"]


def test_a_page_written_on_windows_doubles_the_quotes_in_a_reason(monkeypatch):
    monkeypatch.setattr(document, "shell", PowerShell())
    assert document._quote_escapes() == {mark: mark * 2 for mark in "'\u2018\u2019\u201a\u201b"}
