"""Layout suites, run by real pytest."""

import json
import re

import pytest

from tests.layout.graphs import changed, edge, node, root, routes
from tests.project import CHECKOUT

KIND = 'kind = "layout"\n'
PAIR = root(node("a"), node("b", 100, 100))
NESTED = root(
    node("L", 0, 0, 90, 90, children=[node("a")]),
    node("b", 100),
    edges=[edge("e", "a", "b", (40, 9), (100, 9))],
)


def test_bare_graphs_and_fixtures_are_judged_by_their_own_and_the_suite_table(project):
    files = {
        "bare.json": PAIR,
        "bare-with-table.json": PAIR | {"layout": {"above": [["b", "a"]]}},
        "fixture.json": {"input": PAIR, "layout": {"above": [["b", "a"]]}},
        "crossed.json": routes([(0, 5), (9, 5)], [(5, 0), (5, 9)]),
        "grazing.json": root(node("a"), node("b", 39.9)),
    }
    project.suite(
        files=files, settings=KIND + "snapshot = false\nlayout = { tolerance = 0.2, max = { crossings = 0 } }"
    )
    run = project.run()
    assert run.failing == {
        "bare-with-table": ["layout-order"],
        "fixture": ["layout-order"],
        "crossed": ["layout-limit"],
    }
    assert run.cases["crossed"]["metrics"]["crossings"] == 1
    assert run.cases["crossed"]["places"]["crossings"] == [{"edges": ["e0", "e1"], "at": [5, 5]}]


def test_a_malformed_graph_or_table_is_invalid_and_named(project):
    files = {
        "input.json": root(edges=[edge("e", "a", "b")]),
        "output.json": PAIR | {"break": True},
        "table.json": {"input": PAIR, "layout": {"above": [["a", "ghost"]]}},
        "key.json": {"input": PAIR, "layout": {"abve": []}},
        "stray.json": PAIR | {"settle": True},
    }
    project.suite('x["children"][1]["x"] = "far"\nreturn x', files, KIND + "snapshot = false")
    run = project.run()
    assert run.failing == {
        key[:-5]: ["invalid-output" if key == "output.json" else "invalid-case"] for key in files
    }
    assert "edge e: its source a" in run.finding("input", "invalid-case")["message"]
    assert "node b: `x`" in run.finding("output", "invalid-output")["message"]
    assert "`above` names ghost" in run.out


def test_xfail_records_a_known_violation_and_only_a_new_one_fails_afterwards(project):
    graph = root(node("a"), node("b", 30), node("c", 200))
    project.suite(files={"g.json": {"input": graph, "xfail": "known"}}, settings=KIND)
    project.approve()
    project.write("cases/s/g.json", {"input": graph})
    run = project.run()
    assert (run.failing, run.notes) == ({}, {"g": ["layout-overlap"]})
    project.subject('x["children"][1]["x"] = 190\nreturn x')
    assert "layout-overlap" in project.run("--snapshot-update", "--traceeval-reason=no").failing["g"]
    assert project.stored() == {"g": graph}


def test_the_scope_is_the_cross_boundary_cases_and_metrics_stand_beside_the_frozen_run(project):
    project.suite(files={"flat.json": PAIR, "nested.json": NESTED}, settings=KIND + "snapshot = false")
    assert project.run("--traceeval-freeze=run02").ret == 0
    scope = '[scope]\nagainst = "run02"\nwhen = "cross-boundary"'
    project.settings(KIND + 'snapshot = false\nlayout = { no_worse = ["area"] }\n' + scope)
    project.subject('return x | {"width": 2000}')
    run = project.run()
    assert run.failing == {"flat": ["layout-regression", "scope-leakage"], "nested": ["layout-regression"]}
    assert "area 1000000 in run02 -> 2000000" in run.out


VIEW = """
def graph(rows):
    boxes = [{"id": name, "y": y, "width": 10, "height": 10} for name, y in rows.items()]
    rows.clear()
    return {"id": "root", "width": 99, "height": 99, "children": boxes}
"""


def test_an_engine_with_its_own_format_is_stored_as_it_is_and_judged_through_its_view(project):
    files = {
        "view.py": VIEW,
        "good.json": {"input": {"a": 0, "b": 20}, "layout": {"above": [["a", "b"]]}},
    }
    view = KIND + 'view = { input = "view:graph", output = "view:graph" }'
    project.suite("return {name: y + 1 for name, y in x.items()}", files, view)
    project.approve()
    assert project.stored() == {"good": {"a": 1, "b": 21}}
    project.subject("return {name: 50 - y for name, y in x.items()}")
    assert project.run().failing == {"good": ["layout-order", "unapproved-change"]}
    project.subject("return []")
    assert "view:graph raised AttributeError" in project.run().finding("good", "invalid-output")["message"]


@pytest.mark.slow
def test_elkjs_settles_on_a_flat_diagram_and_oscillates_on_its_nested_form(project, need, ptolemy):
    need("elkjs")
    project.write(
        "cases/s/traceeval.toml", KIND + 'engine = "elkjs"\nrepeat = 1\nsnapshot = false\nsettle = true'
    )
    for form in ("flat", "nested"):
        project.write(f"cases/s/{form}.json", ptolemy[f"{form}/algebraic_heateropentank_HeaterOpenTank"][0])
    run = project.run()
    assert run.failing == {"nested": ["unsettled"]}
    assert re.search(r"period (of )?2\b", run.finding("nested", "unsettled")["message"])


@pytest.mark.parametrize("engine", ["elkjs", "dagre", "dot"])
def test_the_example_in_the_manual_passes(project, need, engine):
    need(engine)
    page = (CHECKOUT / "docs/kinds/layout.md").read_text(encoding="utf-8")
    settings, fixture = (re.search(rf"```{sort}\n(.*?)```", page, re.DOTALL)[1] for sort in ("toml", "json"))
    project.write("cases/s/traceeval.toml", "repeat = 2\n" + settings.replace('"elkjs"', json.dumps(engine)))
    project.write("cases/s/fork.json", fixture)
    assert project.approve().outcomes == {"fork": "passed"}


def test_the_engine_table_in_the_manual_routes_between_parents(project, need):
    need("elkjs")
    page = (CHECKOUT / "docs/kinds/layout-engines.md").read_text(encoding="utf-8")
    project.write(
        "cases/s/traceeval.toml",
        "repeat = 1\nsnapshot = false\n" + re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1],
    )
    project.write("cases/s/g.json", changed(NESTED, e={"sections": []}))
    assert project.run().outcomes == {"g": "passed"}
    assert project.run("--traceeval-subject=plain").failing == {"g": ["layout-unrouted"]}
