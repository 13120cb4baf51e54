"""`.dot` and `.gv` files as fixtures."""

import pytest

from tests.layout.graphs import elements, find

SETTINGS = 'kind = "layout"\nengine = "dot"\nrepeat = 1\nlayout = { before = [["in", "out"]] }\n'
PIPELINE = """\ufeffdigraph "a pipeline" {
    rankdir = LR; compound = true
    in [width=2, height=1]; root [label="a long name, in full"]
    subgraph cluster_work { label = "Work"; a; subgraph cluster_inner { b } subgraph { rank=same; "é" } }
    in -> a [label="first"]; in -> a; a -> b -> out
    root -> b [lhead=cluster_inner]; out -> in [constraint=false]
}
"""


def test_a_dot_file_is_read_with_its_sizes_clusters_and_direction(project, need):
    need("dot")
    files = {"pipeline.dot": PIPELINE, "pair.GV": "graph { a -- b }"}
    project.suite(
        files=files,
        settings='kind = "layout"\nallow = ["layout-unrouted", "layout-overlap", "layout-escape"]',
    )
    project.approve()
    graph, pair = (project.stored()[key] for key in ("pipeline", "pair"))
    assert [graph["layoutOptions"]["elk.direction"], pair["layoutOptions"]["elk.direction"]] == [
        "RIGHT",
        "DOWN",
    ]
    assert (find(graph, "in")["width"], find(graph, "in")["height"], find(graph, "a")["width"]) == (
        144,
        72,
        54,
    )
    assert find(graph, "root")["width"] > 100
    assert [one["id"] for one in elements(find(graph, "cluster_work"))] == [
        "cluster_work",
        "cluster_inner",
        "b",
        "a",
        "é",
    ]
    named = "a->b b->out in->a in->a~2 out->in root->cluster_inner"
    assert sorted(edge["id"] for edge in graph["edges"]) == named.split()
    assert find(graph, "in->a")["labels"][0]["text"] == "first"
    assert find(graph, "out->in")["traceeval"] == pair["edges"][0]["traceeval"] == {"directed": False}


@pytest.mark.parametrize("engine", ["dot", "elkjs"])
def test_an_engine_lays_out_a_dot_file_and_passes(project, need, engine):
    need("dot"), need(engine)
    project.write("cases/s/traceeval.toml", SETTINGS.replace('"dot"', f'"{engine}"'))
    project.write(
        "cases/s/g.dot",
        'digraph { subgraph cluster_0 { a -> b [label="x"]; a -> c } in -> a; b -> out; c -> out }',
    )
    assert project.run("--snapshot-update").outcomes == {"g": "passed"}


def test_a_file_that_dot_cannot_read_is_an_invalid_case_with_the_cause(project, need, monkeypatch):
    need("dot")
    files = {"bad.dot": "digraph {\n a -> -> b }", "two.dot": "graph { a } graph { b }", "none.gv": ""}
    project.suite(files=files, settings='kind = "layout"')
    run = project.run()
    assert run.failing == {key: ["invalid-case"] for key in ("bad", "two", "none")}
    assert "cases/s/bad.dot: dot cannot read it: Error: syntax error in line 2" in run.out
    assert "cases/s/two.dot: it must hold exactly one graph" in run.out
    monkeypatch.setenv("PATH", "")
    assert "`dot` is not on the PATH" in project.run().out
