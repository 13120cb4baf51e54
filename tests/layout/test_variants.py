import pytest

from pytest_traceeval.layout import variants
from pytest_traceeval.layout.graph.elk import read_graph
from tests.layout.graphs import changed, edge, find, node, root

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
    fixture = {"input": GRAPH, "layout": {"above": [["a", "b"]]}, "variants": list(variants.VARIANTS)}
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
    moved = dict(variants.translated(read_graph(world)))
    assert list(moved) == ["L moved up", "L moved down"]
    assert [find(graph, "b")["y"] - find(graph, "L")["y"] for graph in moved.values()] == [105, 105]


def test_legacy_ends_are_reversed_with_their_ports():
    legacy = {"id": "u", "source": "a", "sourcePort": "p", "target": "b", "traceeval": {"directed": False}}
    ((_, graph),) = variants.reversed_undirected(
        read_graph(root(node("a", ports=[node("p")]), node("b"), edges=[legacy]))
    )
    assert [end.id for end in read_graph(graph).edges["u"].ends] == ["b", "p"]
