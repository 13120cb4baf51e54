import pytest

from tests.layout.graphs import changed, edge, failures, find, label, node, root

LINE = (40, 10), (100, 10)
GRAPH = root(
    node("a", ports=[node("p", 40, 10, 0, 0), node("q", 40, 10, 0, 0)], labels=[label("A")], owner={"n": 1}),
    node("b", 100, layoutOptions={"elk.priority": 2}),
    node("pin", 300, 300, traceeval={"pinned": True}),
    edges=[edge("e", "p", "b", *LINE), edge("f", "p", "b", *LINE)],
)
A, B, PIN = GRAPH["children"]
E, F = GRAPH["edges"]


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"root": {"children": [A, B]}}, "node pin is gone"),
        ({"root": {"children": [A, B, PIN, node("new", 500)]}}, "node new is not in the input"),
        ({"root": {"children": [A, B | {"children": [PIN]}]}}, "node pin: parent root -> b"),
        ({"root": {"edges": [E]}}, "edge f is gone"),
        ({"root": {"edges": [F, E]}}, "edge e was listed before f, and is listed after it"),
        ({"e": {"sources": ["b"], "targets": ["p"]}}, "edge e: it is reversed, and runs from b to p"),
        ({"e": {"sources": ["q"]}}, "edge e: ends p to b -> q to b"),
        ({"e": {"sources": ["a"]}}, "edge e: ends p to b -> a to b"),
        ({"a": {"ports": A["ports"][:1]}}, "port q is gone"),
        ({"a": {"ports": A["ports"][:1]}, "b": {"ports": A["ports"][1:]}}, "port q: node a -> b"),
        ({"a": {"labels": [label("B")]}}, 'node a: labels ["A"] -> ["B"]'),
        ({"a": {"labels": [label("A", width=1)]}}, 'node a: label "A": width shrank 30 -> 1'),
        ({"a": {"owner": {"n": True}}}, 'node a: owner {"n": 1} -> {"n": true}'),
        ({"b": {"layoutOptions": {}}}, "node b: layoutOptions.elk.priority 2 -> nothing"),
        ({"b": {"height": 15}}, "node b: height shrank 20 -> 15"),
        ({"pin": {"y": 301}}, "node pin: it is pinned, but moved (300, 300) -> (300, 301)"),
        ({"pin": {"traceeval": {}}}, "node pin: traceeval.pinned true -> nothing"),
        ({"e": {"traceeval": {"directed": False}}}, "edge e: traceeval.directed nothing -> false"),
    ],
)
def test_a_change_to_anything_but_geometry_fails(change, line):
    assert failures(GRAPH, changed(GRAPH, **change))["layout-conservation"] == [line]


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"root": {"children": [PIN, B, A]}},
        {"a": {"$H": 7, "owner": {"n": 1.0}, "rank": 0}},
        {"b": {"height": 50, "layoutOptions": {"elk.priority": 2, "resolved": True}}},
    ],
)
def test_storage_order_growth_and_added_keys_pass(change):
    assert failures(GRAPH, changed(GRAPH, **change)) == {}


def test_an_undirected_edge_may_swap_its_ends():
    given = changed(GRAPH, e={"traceeval": {"directed": False}})
    assert failures(given, changed(given, e=edge("e", "b", "p", *LINE[::-1]))) == {}


def test_legacy_ends_may_come_back_in_the_current_form():
    given = changed(GRAPH, e={"source": "a", "sourcePort": "p", "target": "b"})
    del find(given, "e")["sources"], find(given, "e")["targets"]
    assert failures(given, GRAPH) == {}


def test_diagnostics_that_were_fed_back_may_be_replaced():
    assert failures(GRAPH | {"diagnostics": {"passes": 2}}, GRAPH | {"diagnostics": {"passes": 1}}) == {}
