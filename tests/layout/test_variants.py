import pytest

from pytest_traceeval.layout import changed_inputs
from pytest_traceeval.layout.graph.elk import read_graph
from tests.layout.graphs import changed, edge, failures, find, label, node, root

GRAPH = root(
    node("L", 0, 0, 100, 200, children=[node("a", 5, 5), node("b", 5, 105)]),
    node("R", 200, 0, 100, 200, children=[node("c", 5, 5), node("d", 5, 105)]),
    edges=[edge("e", "a", "d"), edge("u", "b", "c", traceeval={"directed": False})],
)
BODY = """
parents = {{parent["id"]: parent for parent in x["children"]}}
edges = {{edge["id"]: edge for edge in x["edges"]}}
flipped = {flipped}
spot = {{}}
for name, parent in parents.items():
    parent["y"] = 0
    folded = parent.get("traceeval", {{}}).get("folded")
    for child in parent["children"]:
        if not folded or {unfolds}:
            child["y"] = 10 if (child["id"] in "ac") != flipped else 110
        inside = (0, 0) if folded else (child["x"], child["y"])
        spot[child["id"]] = {{"x": parent["x"] + inside[0], "y": inside[1]}}
for edge in x["edges"]:
    start, end = spot[edge["sources"][0]], spot[edge["targets"][0]]
    bends = [
        {{"x": tip["x"] - 1, "y": y}}
        for tip, y in ((start, start["y"]), (start, -9), (end, -9), (end, end["y"]))
    ]
    edge["sections"] = [{{"startPoint": start, "bendPoints": bends, "endPoint": end}}]
return x
"""


def run(project, flipped="False", unfolds=False):
    names = ["translate", "reverse-undirected", "permute-storage", "permute-ids", "fold"]
    fixture = {"input": GRAPH, "layout": {"above": [["a", "b"]]}, "variants": names}
    body = BODY.format(flipped=flipped, unfolds=unfolds)
    project.suite(body, {"g.json": fixture}, 'kind = "layout"\nsnapshot = false')
    done = project.run()
    return [found for found in done.cases["g"]["findings"] if found["name"] != "input-mutation"]


def test_a_subject_that_heeds_only_structure_passes_every_variant(project):
    assert run(project) == []


@pytest.mark.parametrize(
    ("flipped", "label", "fails"),
    [
        ('parents["L"]["y"] > 0', "L moved down", True),
        ('any(e["sources"] == ["c"] for e in x["edges"])', "undirected edges reversed", True),
        ('x["children"][0]["id"] == "R"', "nodes and edges stored in reverse", False),
        ('edges["e"]["sources"] != ["a"]', "edge ids dealt out in reverse", False),
    ],
)
def test_an_order_that_follows_what_should_not_matter_is_reported(project, flipped, label, fails):
    found, *others = run(project, flipped)
    assert [other["name"] for other in others] == ["layout-order"] * fails
    assert (found["name"], found["fails"]) == ("variant-mismatch", fails)
    assert label in found["message"]
    assert found["paths"][0] == "$.children[?@.id=='L'].children[?@.id=='a']"


def test_a_subject_that_lays_out_what_is_folded_loses_its_offsets(project):
    assert [(found["name"], found["fails"]) for found in run(project, unfolds=True)] == [
        ("layout-fold", True)
    ] * 2


def test_a_parent_is_translated_whole_in_world_coordinates_and_not_at_all_if_pinned():
    world = changed(
        GRAPH, root={"layoutOptions": {"elk.json.shapeCoords": "ROOT"}}, R={"traceeval": {"pinned": True}}
    )
    moved = dict(changed_inputs.translated(read_graph(world)))
    assert list(moved) == ["L moved up", "L moved down"]
    assert [find(graph, "b")["y"] - find(graph, "L")["y"] for graph in moved.values()] == [105, 105]


def test_legacy_ends_are_reversed_with_their_ports():
    legacy = {"id": "u", "source": "a", "sourcePort": "p", "target": "b", "traceeval": {"directed": False}}
    ((_, graph),) = changed_inputs.reversed_undirected(
        read_graph(root(node("a", ports=[node("p")]), node("b"), edges=[legacy]))
    )
    assert [end.id for end in read_graph(graph).edges["u"].ends] == ["b", "p"]


WORLD = {"layoutOptions": {"elk.json.shapeCoords": "ROOT", "elk.json.edgeCoords": "ROOT"}}


def boxes(value):
    return {name: one.box[:2] for name, one in read_graph(value).nodes.items()}


@pytest.mark.parametrize("options", [{}, WORLD])
def test_repositioning_mirrors_or_heaps_every_node_but_a_pinned_one(options):
    given = changed(GRAPH, root=options, b={"traceeval": {"pinned": True}})
    turned, heaped = (boxes(graph) for _, graph in changed_inputs.repositioned(read_graph(given)))
    assert (turned["L"], turned["a"], turned["b"]) == ((900, 800), (955, 975), (905, 905))
    assert (heaped["R"], heaped["a"], heaped["d"], heaped["b"]) == ((0, 0), (0, 0), (0, 0), (5, 105))


@pytest.mark.parametrize("options", [{}, WORLD])
def test_stale_routes_still_join_their_ends_and_only_free_ports_move(options):
    fixed = node("b", 250, 50, ports=[node("q", 40, 5, 4, 4)], properties={"portConstraints": "FIXED_POS"})
    inner = [node("a", 150, 150, ports=[{"id": "p", "width": 4, "height": 4}]), fixed]
    links = [edge("e", "p", "q", labels=[label("text")])]
    given = root(node("P", 100, 20, 500, 500, children=inner, edges=links), **options)
    ((_, stale),) = changed_inputs.with_stale_geometry(read_graph(given))
    assert not failures(given, stale, exact=True).keys() & {
        "layout-detached",
        "layout-unrouted",
        "layout-conservation",
    }
    graph = read_graph(stale)
    assert graph.ports["p"].box.right == graph.nodes["a"].box.left
    assert find(stale, "q") == find(given, "q")
    assert find(stale, "e")["junctionPoints"]
    assert find(stale, "e")["labels"] != links[0]["labels"]


def test_what_a_fold_hides_is_moved_and_then_taken_out_with_its_edges_kept():
    assert list(changed_inputs.with_other_hidden(read_graph(GRAPH))) == []
    legacy = {"id": "old", "source": "b", "target": "d"}
    fold = {"traceeval": {"folded": {"width": 1, "height": 2}}, "edges": [edge("in", "a", "b"), legacy]}
    (_, moved), (_, emptied) = changed_inputs.with_other_hidden(read_graph(changed(GRAPH, L=fold)))
    assert find(moved, "a")["y"] > find(moved, "b")["y"]
    assert find(moved, "L")["traceeval"]["folded"] != {"width": 1, "height": 2}
    assert find(moved, "R") == find(GRAPH, "R")
    graph = read_graph(emptied)
    assert sorted(graph.nodes) == ["L", "R", "c", "d", "root"]
    ends = {name: [end.id for end in one.ends] for name, one in graph.edges.items()}
    assert ends == {"e": ["L", "d"], "u": ["L", "c"], "old": ["L", "d"]}


def test_nesting_keeps_every_id_and_moves_the_table_and_options_to_a_new_root():
    given = root(node("outer"), layout={"hints": True}, layoutOptions={"elk.direction": "DOWN"})
    ((_, deeper),) = changed_inputs.nested(read_graph(given))
    assert read_graph(deeper).nodes["outer"].ancestors == ("outer~", "root")
    assert (deeper["layout"], deeper["layoutOptions"]) == (given["layout"], given["layoutOptions"])


@pytest.mark.parametrize(("allow", "fails"), [([], True), (["layout-unsteady"], False)])
def test_a_subject_that_keeps_the_authored_positions_is_unsteady(project, allow, fails):
    fixture = {"input": root(node("a")), "layout": {"allow": allow}, "variants": ["reposition"]}
    project.suite("return x", {"g.json": fixture}, 'kind = "layout"\nsnapshot = false')
    [found] = project.run("--traceeval-in-process").cases["g"]["findings"]
    assert (found["name"], found["fails"]) == ("layout-unsteady", fails)
    assert "node a is drawn differently" in found["message"]
