import pytest

from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.graph.malformed import Malformed
from pytest_traceeval.layout.graph.model import End
from tests.layout.graphs import changed, edge, label, node, root

NESTED = root(
    node(
        "P",
        100,
        200,
        300,
        300,
        children=[node("a", 10, 20, ports=[node("p", 40, 5, 4, 4)]), node("b", 110, 20)],
        edges=[edge("e", "p", "b", (1, 2), (3, 2), labels=[label("t", 5, 6)])],
    ),
    node("Q", 500, 0, 100, 100, children=[node("c", 10, 10)]),
)


def start(graph):
    return read_graph(graph).edges["e"].route.starts[0]


def test_shapes_are_relative_to_their_parents():
    graph = read_graph(NESTED)
    assert graph.nodes["a"].box == (110, 220, 150, 240)
    assert graph.ports["p"].box == (150, 225, 154, 229)


def test_sections_and_labels_are_relative_to_the_container_and_not_to_the_listing_node():
    found = read_graph(changed(NESTED, e={"container": "Q"})).edges["e"]
    assert found.route.starts == ((501, 2),)
    assert found.labels[0].box[:2] == (505, 6)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("a", "b", (101, 202)),
        ("a", "c", (1, 2)),
        ("Q", "c", (501, 2)),
        ("c", "c", (501, 2)),
        ("Q", "Q", (1, 2)),
    ],
)
def test_without_a_container_an_edge_lies_in_the_lowest_common_ancestor(source, target, expected):
    assert start(changed(NESTED, e={"sources": [source], "targets": [target]})) == expected


@pytest.mark.parametrize("table", ["properties", "layoutOptions"])
@pytest.mark.parametrize("key", ["org.eclipse.elk.json.edgeCoords", "elk.json.edgeCoords", "edgeCoords"])
@pytest.mark.parametrize(
    ("mode", "expected"), [("ROOT", (1, 2)), ("PARENT", (101, 202)), ("CONTAINER", (501, 2))]
)
def test_edge_coordinates_follow_the_inherited_option(table, key, mode, expected):
    assert start(changed(NESTED, root={table: {key: mode}}, e={"container": "Q"})) == expected


def test_shape_coordinates_are_inherited_until_a_node_says_otherwise():
    world, local = ({"layoutOptions": {"json.shapeCoords": mode}} for mode in ("ROOT", "PARENT"))
    graph = read_graph(changed(NESTED, root=world, Q=local))
    assert graph.nodes["a"].box[:2] == (10, 20)
    assert graph.ports["p"].box[:2] == (40, 5)
    assert graph.nodes["c"].box[:2] == (510, 10)


def test_legacy_ends_and_integer_ids_are_read():
    legacy = {"id": 9, "source": 1, "sourcePort": "3", "target": "2"}
    graph = read_graph(root(node(1, ports=[{"id": 3}]), node(2), edges=[legacy]))
    assert graph.edges["9"].ends == (End("1", "3"), End("2", None))
    assert graph.port_path("3") == "$.children[?@.id==1].ports[?@.id==3]"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"a": {"x": "12"}}, 'node a: `x` is "12", not a number'),
        ({"a": {"y": True}}, "node a: `y` is true, not a number"),
        ({"a": {"x": 10**400}}, "node a: `x` is 1000"),
        ({"a": {"width": -1}}, "node a: its size, -1 by 20, is negative"),
        ({"a": {"id": None}}, "one node of P: `id` is missing"),
        ({"b": {"id": "a"}}, "node a: another node or port has this id"),
        ({"p": {"id": "P"}}, "port P: another node or port has this id"),
        ({"Q": {"edges": [edge("e", "a", "b")]}}, "edge e: another edge has this id"),
        ({"Q": {"children": {}}}, "node Q: `children` is {}, not a list"),
        ({"Q": {"ports": [3]}}, "node Q: `ports` holds 3, not an object"),
        ({"p": {"layoutOptions": [1]}}, "port p: `layoutOptions` is [1], not an object"),
        ({"e": {"targets": ["z"]}}, "edge e: its target z is neither a node nor a port"),
        ({"e": {"sources": []}}, "edge e: `sources` is [], not a list of ids"),
        ({"e": {"container": "z"}}, "edge e: its container z is not a node"),
        ({"e": {"sections": [{}]}}, "edge e: `startPoint` is missing"),
        ({"e": {"sections": [{"startPoint": [1, 2]}]}}, "edge e: `startPoint` is [1, 2]"),
        ({"e": {"sections": [{"startPoint": {"X": 1, "y": 2}}]}}, 'edge e: `startPoint` is {"X": 1, "y": 2}'),
        ({"e": {"labels": [{"id": "l", "x": None}]}}, "edge e: label l: `x` is null"),
        ({"e": {"traceeval": {"directd": False}}}, "Did you mean 'directed'?"),
        ({"a": {"traceeval": {"lead": 5}}}, "node a: traceeval.lead: unknown key"),
        ({"a": {"traceeval": {"folded": {"width": 5}}}}, "node a: traceeval.folded: needs the key 'height'"),
        ({"root": {"traceeval": {"folded": True}}}, "the root cannot be folded"),
        (
            {"root": {"edges": [{"id": "f", "source": "b", "sourcePort": "p", "target": "a"}]}},
            "not a port of b",
        ),
    ],
)
def test_a_malformed_graph_is_refused_with_the_element_and_the_cause(change, message):
    with pytest.raises(Malformed) as error:
        read_graph(changed(NESTED, **change))
    assert message in str(error.value)


@pytest.mark.parametrize("value", [None, [], "graph", {"nodes": []}])
def test_what_is_no_graph_at_all_is_refused(value):
    with pytest.raises(Malformed, match="not an object with an `id` or `children`"):
        read_graph(value)
