import pytest

from tests.layout.graphs import changed, edge, failures, label, metrics, node, root

GRAPH = root(
    node("a"),
    node(
        "F",
        100,
        children=[node("x", 200, 200, ports=[node("p")], labels=[label("X")]), node("y", 210, 200)],
        edges=[edge("inside", "x", "y")],
        traceeval={"folded": {"width": 400, "height": 300}},
    ),
    edges=[edge("e", "a", "p", (40, 10), (100, 10))],
)


def test_what_is_hidden_is_neither_judged_nor_counted():
    moved = changed(GRAPH, F={"x": 150}, e=edge("e", "a", "p", (40, 10), (150, 10)))
    assert failures(GRAPH, moved) == {}
    assert (metrics(moved)["nodes"], metrics(moved)["edges"]) == (2, 1)


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"x": {"x": 0}}, "hidden node x: offset (200, 200) -> (0, 200)"),
        ({"y": {"width": 50}}, "hidden node y: size (40, 20) -> (50, 20)"),
        ({"x": {"labels": [label("X", 3)]}}, "hidden node x: offset of label 0 (0, 0) -> (3, 0)"),
        ({"p": {"y": 5}}, "hidden port p: offset (0, 0) -> (0, 5)"),
        ({"inside": edge("inside", "x", "y", (0, 0), (1, 1))}, "hidden edge inside: its sections changed"),
        (
            {"F": {"traceeval": {"folded": True}}},
            'node F: traceeval.folded {"width": 400, "height": 300} -> true',
        ),
        ({"a": {"traceeval": {"folded": True}}}, "node a: traceeval.folded false -> true"),
        ({"e": edge("e", "a", "p", (40, 10), (120, 10))}, "edge e enters folded node F, at (110, 10)"),
    ],
)
def test_a_folded_node_is_opaque(change, line):
    assert failures(GRAPH, changed(GRAPH, **change)) == {"layout-fold": [line]}


def test_a_route_that_doubles_back_on_a_folded_view_has_a_metric_of_its_own():
    drawn = changed(GRAPH, e=edge("e", "a", "p", (40, 10), (80, 10), (60, 10), (100, 10)))
    assert (metrics(drawn)["retraced"], metrics(drawn)["shared"]) == (40, 0)
