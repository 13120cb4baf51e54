"""Live engines, on what the real diagrams lack: labels, legacy ends, foreign containers and curves."""

import os
import subprocess

import pytest

from pytest_traceeval.layout.engines import engine_subject
from tests.layout.graphs import changed, edge, failures, find, label, metrics, node, observed, root
from tests.project import CHECKOUT

INCLUDE = {"elk.hierarchyHandling": "INCLUDE_CHILDREN"}
NESTED = root(
    {"id": "L", "children": [node("LA"), node("LB", ports=[node("p", width=4, height=4)])]},
    {"id": "R", "children": [node("RA"), node("RB"), node(7)]},
    edges=[
        edge("across", "LA", "RB", labels=[label("one")]),
        {"id": "legacy", "source": "LB", "sourcePort": "p", "target": "RA"},
        edge(8, "RA", 7, labels=[label("two"), label("three")]),
    ],
    note={"kept": [1, "é\u2028"]},
)
TO_A_PARENT = root({"id": "P", "children": [node("a")]}, node("b"), edges=[edge("e", "P", "b")])
FOLDED = changed(TO_A_PARENT, P={"traceeval": {"folded": True}})
HYPER = root(node("a"), node("b"), node("c"), edges=[edge("h", "a", "b") | {"targets": ["b", "c"]}])


def test_elkjs_leaves_cross_parent_edges_unrouted_unless_told_to_include_children(ask):
    (answer,) = ask("elkjs", [NESTED])
    found = failures(NESTED, answer["output"])
    assert list(found) == ["layout-unrouted"]
    assert [line.split()[1] for line in found["layout-unrouted"]] == ["across", "legacy"]


def test_every_coordinate_mode_of_elkjs_reads_as_the_same_drawing(ask):
    modes = [("shapeCoords", "ROOT"), ("edgeCoords", "ROOT"), ("edgeCoords", "PARENT")]
    graphs = [NESTED, *(NESTED | {"layoutOptions": {f"elk.json.{key}": mode}} for key, mode in modes)]
    outputs = [answer["output"] for answer in ask("elkjs", graphs, INCLUDE)]
    assert find(outputs[0], 8)["container"] == "R"
    assert find(outputs[0], 8)["sections"] != find(outputs[2], 8)["sections"]
    assert find(outputs[0], 7)["x"] != find(outputs[1], 7)["x"]

    def world(given, drawn):
        found = observed(given, drawn).drawn
        assert failures(given, drawn) == {}
        labels = [text for link in found.edges.values() for text in link.labels]
        boxes = [shape.box for shape in (*found.nodes.values(), *found.ports.values(), *labels)]
        points = [point for link in found.edges.values() for point in link.route.vertices]
        return [number for numbers in boxes + points for number in numbers]

    plain, *others = map(world, graphs, outputs)
    assert others == [pytest.approx(plain)] * 3


def test_options_that_change_how_routes_read_are_kept_in_the_output(ask):
    (answer,) = ask("elkjs", [NESTED], {"elk": {"edgeRouting": "SPLINES"}} | INCLUDE)
    assert find(answer["output"], "across")["sections"][0]["bendPoints"]
    assert (failures(NESTED, answer["output"]), metrics(answer["output"])["bends"]) == ({}, 0)


def test_faults_planted_in_a_live_layout_raise_the_metrics_that_real_ones_leave_at_zero(ask):
    (answer,) = ask("elkjs", [NESTED], INCLUDE)
    drawn = answer["output"]
    seven, route = find(drawn, 7), find(drawn, "legacy")["sections"][0]
    spot = {"x": route["endPoint"]["x"] - 20, "y": route["endPoint"]["y"] - 5, "width": 15}
    on_a_node = changed(drawn)
    find(on_a_node, 8)["labels"][0].update(x=seven["x"], y=seven["y"])
    faults = {
        "label_node": on_a_node,
        "label_edge": changed(drawn, across={"labels": [label("one") | spot]}),
        "escapes": changed(drawn, LA={"x": -5}),
        "detached": changed(drawn, p={"y": 500}),
        "unrouted": changed(drawn, legacy={"sections": []}),
    }
    assert {
        name: (metrics(drawn)[name], metrics(faulty)[name]) for name, faulty in faults.items()
    } == dict.fromkeys(faults, (0, 1))


@pytest.mark.parametrize("engine", ["dagre", "dot"])
def test_an_engine_of_boxes_and_links_gives_a_sound_layout(ask, engine):
    down = NESTED | {"layoutOptions": {"elk.direction": "DOWN"}}
    graphs = [NESTED, down, root()]
    for graph, answer in zip(graphs, ask(engine, graphs), strict=True):
        table = {"before": [["L", "R"]]} if graph["children"] else {}
        assert failures(graph, answer["output"], **table) == {}


@pytest.mark.parametrize(
    ("engine", "option", "value"), [("dagre", "ranksep", 300), ("dot", "ranksep", 300 / 72)]
)
def test_options_reach_the_engine(ask, engine, option, value):
    (answer,) = ask(engine, [root(node("a"), node("b"), edges=[edge("e", "a", "b")])], {option: value})
    assert metrics(answer["output"])["route_length"] == pytest.approx(300, abs=1.5)


@pytest.mark.parametrize(
    ("engine", "at_a_parent"), [("elkjs", "output"), ("dagre", "unsupported"), ("dot", "output")]
)
def test_what_an_engine_cannot_do_is_unsupported_and_the_server_goes_on(ask, engine, at_a_parent):
    broken = root(edges=[{"id": "e"}])
    answers = ask(engine, [FOLDED, HYPER, broken, TO_A_PARENT])
    assert [key for answer in answers for key in answer] == [
        "unsupported",
        "unsupported",
        "error",
        at_a_parent,
    ]
    if at_a_parent == "output":
        assert failures(TO_A_PARENT, answers[-1]["output"]) == {}


def test_a_curved_back_edge_of_dot_starts_at_its_source(ask):
    given = root(*map(node, "abc"), edges=[edge(ends, *ends) for ends in ("ab", "bc", "ca")])
    [answer] = ask("dot", [given], {"splines": "curved"})
    assert "layout-detached" not in failures(given, answer["output"], tolerance=0.2)


def test_dot_leaves_room_for_a_header(ask):
    graph = changed(NESTED, L={"traceeval": {"header": 30}})
    assert failures(graph, ask("dot", [graph])[0]["output"]) == {}


def start(engine, folder, **environment):
    command = engine_subject({"engine": engine})["server"]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, input="", capture_output=True, text=True
    )


@pytest.mark.parametrize(("engine", "remedy"), [("dot", "apt install graphviz"), ("elkjs", "nodejs.org")])
def test_a_missing_program_says_how_to_install_it(tmp_path, engine, remedy):
    done = start(engine, tmp_path, PATH=str(tmp_path))
    assert done.returncode == 127
    assert remedy in done.stderr


@pytest.mark.parametrize(("engine", "package"), [("elkjs", "elkjs"), ("dagre", "@dagrejs/dagre")])
def test_a_missing_package_says_how_to_install_it(need, tmp_path, engine, package):
    need(engine)
    done = start(engine, tmp_path, NODE_PATH="")
    assert done.returncode == 127
    assert f"npm install --save-dev {package}" in done.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"engine": "elk"}, "Did you mean 'elkjs'"),
        ({"engine": "dot", "option": {}}, "Did you mean 'options'"),
        ({"engine": "dot", "options": "fast"}, "must be a table"),
        ({"engine": "dot", "options": {"size": [1, 2]}}, "'size' must be a string"),
    ],
)
def test_a_mistake_in_an_engine_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        engine_subject(table)


def test_the_older_package_named_dagre_serves_too(project, monkeypatch):
    if not (CHECKOUT / "node_modules/dagre").is_dir():
        pytest.skip("dagre is not installed; run `npm ci`")
    monkeypatch.delenv("NODE_PATH", raising=False)
    (project.path / "node_modules").mkdir()
    (project.path / "node_modules/dagre").symlink_to(CHECKOUT / "node_modules/dagre")
    project.write(
        "cases/s/traceeval.toml", 'kind = "layout"\nengine = "dagre"\nrepeat = 1\nlayout.ranks = "all"'
    )
    project.write("cases/s/g.json", root(node("a"), node("b"), edges=[edge("e", "a", "b")]))
    assert project.approve().outcomes == {"g": "passed"}
