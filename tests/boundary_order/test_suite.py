import json

import pytest

from pytest_traceeval.reference.layouts import boundary_order, old_layered, reset, scc
from tests.layout.graphs import sampled
from tests.project import CHECKOUT

FIXTURES = {
    path.stem: json.loads(path.read_text())
    for path in sorted((CHECKOUT / "cases/boundary-order").glob("*.json"))
}
RUNS = {"reset": reset, "old-layered": old_layered, "run02": scc, "candidate2": boundary_order}
ONCE = ("--traceeval-repeat=1", "--traceeval-in-process")


def frozen(run, key):
    return json.loads((CHECKOUT / "snapshots/boundary-order" / run / f"{key}.json").read_text())["output"]


@pytest.mark.parametrize("run", sampled(RUNS, "run02"))
def test_each_frozen_run_is_what_its_engine_gives_today(run):
    # The controls were frozen before the two newest fixtures were written.
    newer = () if run == "candidate2" else ("folded-retrace", "free-ports")
    for key, fixture in FIXTURES.items():
        assert key in newer or RUNS[run].layout(fixture["input"]) == frozen(run, key), key


def test_the_corpus_has_fourteen_cases_and_sparse40_is_flat():
    assert sum("corpus" in fixture["tags"] for fixture in FIXTURES.values()) == 14
    assert ["children" in node for node in FIXTURES["sparse40"]["input"]["children"]] == [False] * 40


@pytest.mark.parametrize("key", ["sparse40", "mixed", "reversed-id"])
def test_a_preserved_case_is_exact_to_run02_but_for_its_diagnostics(key):
    output = frozen("candidate2", key)
    del output["diagnostics"]
    assert json.dumps(output) == json.dumps(frozen("run02", key))


def test_reversed_ids_change_the_layout_of_mixed():
    def placed(key):
        return {
            node["labels"][0]["text"]: (node["x"], node["y"]) for node in frozen("run02", key)["children"]
        }

    assert placed("mixed").keys() == placed("reversed-id").keys()
    assert placed("mixed") != placed("reversed-id")


@pytest.mark.parametrize("key", ["two-container", "three-parent", "multi-scc", "opposing-parents"])
def test_the_candidate_recognises_no_id(key):
    def prefixed(value, field=None):
        if isinstance(value, dict):
            return {name: prefixed(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [prefixed(member, field) for member in value]
        return f"~{value}" if field in ("id", "sources", "targets", "text") else value

    output = boundary_order.layout(prefixed(FIXTURES[key]["input"]))
    assert json.loads(json.dumps(output).replace("~", "")) == frozen("candidate2", key)


def test_scc_fails_the_witness_and_its_routes_share_a_lane(suite):
    settings = suite.path / "cases/boundary-order/traceeval.toml"
    settings.write_text(settings.read_text().replace("clearance = 4\n", ""))
    run = suite.run("cases/boundary-order/two-container.json", "--traceeval-subject=scc", *ONCE)
    assert {"layout-order", "layout-limit"} <= set(run.failing["two-container"])

    def along(edge, y):
        [section] = edge["sections"]
        line = [section["startPoint"], *section["bendPoints"], section["endPoint"]]
        start, end = sorted(point["x"] for point in line if point["y"] == y)
        return set(range(start, end))

    down, up = frozen("run02", "two-container")["edges"]
    rows = (down["sections"][0][end]["y"] for end in ("startPoint", "endPoint"))
    shared = sum(len(along(down, y) & along(up, y)) for y in rows)
    assert run.cases["two-container"]["metrics"]["shared"] == shared > 0


def test_old_layered_shows_that_the_witness_can_be_solved(suite):
    run = suite.run("cases/boundary-order/two-container.json", "--traceeval-subject=old-layered", *ONCE)
    assert run.failing == {"two-container": ["layout-hint", "unapproved-change"]}


def test_the_retrace_of_a_folded_view_is_in_the_report(suite):
    run = suite.run("cases/boundary-order/folded-retrace.json", *ONCE)
    # Two leads of 64 overlap in a gap of 80.
    assert (run.ret, run.cases["folded-retrace"]["metrics"]["retraced"]) == (0, 64 + 64 - 80)


def test_the_ledger_shows_the_controls_then_one_comparison_for_each_declaration(suite):
    entries = sorted(suite.ledger("boundary-order"), key=lambda entry: entry["sequence"])
    steps = [entry.get("run", "declare") for entry in entries if entry["action"] in ("freeze", "declare")]
    assert steps == ["run02", "reset", "old-layered", "declare", "candidate", "declare", "candidate2"]


def test_dropping_an_expectation_of_the_witness_breaks_the_declaration(suite):
    witness = FIXTURES["two-container"]
    suite.write(
        "cases/boundary-order/two-container.json", witness | {"layout": witness["layout"] | {"max": {}}}
    )
    run = suite.run("cases/boundary-order", "-k", "chain", *ONCE)
    assert (run.ret, run.failing, run.of_suites) == (1, {}, ["declaration-changed"])
    assert "two-container" in run.out
