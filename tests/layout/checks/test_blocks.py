import pytest

from tests.layout import graphs
from tests.layout.graphs import changed, control, edge, node, root

ARCS = ["X1 X2", "X2 X1", "Y1 Y2", "Y2 Y1", "X2 Z", "Y2 Z"]
CHILDREN = [node("Y1"), node("Y2", 50), node("X1", 0, 100), node("X2", 50, 100), node("Z", 200, 50)]
GRAPH = root(node("T", 0, 0, 500, 500, children=CHILDREN), edges=[edge(arc, *arc.split()) for arc in ARCS])
SCCS = {"T": [["X1", "X2"], ["Y2", "Y1"], ["Z"]]}


def failures(*args, **keywords):
    found = graphs.failures(*args, **keywords)
    return {name: lines for name, lines in found.items() if name != "layout-unrouted"}


def test_blocks_in_their_ranks_pass():
    assert failures(GRAPH, sccs=SCCS, before=[[["X1", "X2"], "Z"], ["Y1", "Z"]]) == {}


def test_blocks_are_not_held_unless_the_table_asks():
    assert failures(changed(GRAPH, Z={"x": 0}, X1={"y": 25})) == {}


def test_declared_blocks_must_be_those_that_the_edges_make():
    assert failures(GRAPH, sccs={"T": [["X1", "X2", "Z"], ["Y1", "Y2"]]})["layout-scc"] == [
        "in T, [X1, X2] is a block too",
        "in T, [X1, X2, Z] is expected, but the edges make no such block",
        "in T, Z is a block too",
    ]


def test_a_block_that_another_splits_fails():
    split = changed(GRAPH, Y2={"y": 150})
    assert failures(GRAPH, split, sccs=SCCS) == {
        "layout-scc": ["blocks [X1, X2] and [Y1, Y2] lie in each other's room"]
    }


def test_a_node_moved_into_the_rank_before_its_own_fails():
    found = failures(GRAPH, changed(GRAPH, Z={"x": 20}), sccs=SCCS)
    assert found == {"layout-rank": ["Z, of rank 1, starts before [X1, X2], of rank 0, ends"]}


def test_blocks_of_one_rank_share_a_column():
    found = failures(GRAPH, changed(GRAPH, X1={"x": 100}, X2={"x": 150}), sccs=SCCS)
    assert found == {
        "layout-rank": ["[Y1, Y2] and [X1, X2] both have rank 0, but share no stretch of the flow"]
    }


def test_before_holds_every_block_of_the_parent_that_it_compares():
    assert "layout-rank" in failures(GRAPH, changed(GRAPH, Y2={"x": 190}), before=[["X1", "Z"]])


def test_edges_between_descendants_rank_their_ancestors():
    parents = [node(name, x, children=[node(name.lower())]) for name, x in (("L", 0), ("R", 100))]
    graph = root(*parents, edges=[edge("e", "l", "r")])
    assert failures(graph, before=[["L", "R"], ["l", "r"]]) == {}
    swapped = failures(graph, changed(graph, L={"x": 200}), before=[["L", "R"]])
    assert swapped["layout-rank"][0] == (
        "L is not before R: it reaches 140 too far along the flow, which `elk.direction` makes RIGHT in root"
    )


def test_an_undirected_edge_gives_no_rank():
    graph = root(node("a"), node("b", 100), edges=[edge("e", "a", "b", traceeval={"directed": False})])
    assert failures(graph, before=[["a", "b"]]) == {
        "layout-rank": ["a is not before b: the edges give them ranks 0 and 0"]
    }


@pytest.mark.parametrize(
    ("flow", "x", "y"), [("RIGHT", 1, 0), ("LEFT", -1, 0), ("DOWN", 0, 1), ("UP", 0, -1)]
)
def test_ranks_run_along_the_direction_of_the_input(flow, x, y):
    def graph(sign):
        pair = node("a", 300, 300), node("b", 300 + sign * x * 100, 300 + sign * y * 100)
        return root(*pair, edges=[edge("e", "a", "b")], layoutOptions={"elk.direction": flow})

    assert failures(graph(1), before=[["a", "b"]]) == {}
    assert list(failures(graph(-1), before=[["a", "b"]])) == ["layout-rank"]


def test_two_members_keep_their_order_when_their_block_moves():
    baseline = control(GRAPH)
    assert failures(GRAPH, changed(GRAPH, Y1={"y": 300}, Y2={"y": 300}), baseline, sccs=SCCS) == {}
    found = failures(GRAPH, changed(GRAPH, X1={"x": 50}, X2={"x": 0}), baseline, sccs=SCCS)
    assert found == {"layout-scc": ["the order round block [X1, X2] was X1, X2, and is X2, X1"]}


def test_a_ring_may_turn_but_not_be_mirrored():
    ring = root(
        node("a"), node("b", 100), node("c", 50, 100), edges=[edge(e, *e) for e in ("ab", "bc", "ca")]
    )
    turned = changed(ring, a={"x": 100}, b={"x": 50, "y": 100}, c={"x": 0, "y": 0})
    table = {"sccs": {"root": [["a", "b", "c"]]}}
    assert failures(ring, turned, control(ring), **table) == {}
    assert "layout-scc" in failures(ring, changed(ring, a={"x": 100}, b={"x": 0}), control(ring), **table)


SQUARE, ROW = [(0, 0), (100, 0), (100, 100), (0, 100)], [(0, 0), (100, 0), (200, 0), (300, 0)]


@pytest.mark.parametrize("spots", [SQUARE, ROW])
@pytest.mark.parametrize(("order", "kept"), [("abcd", True), ("cdab", True), ("adcb", True), ("acbd", False)])
def test_without_a_baseline_a_simple_cycle_is_drawn_in_its_own_order(spots, order, kept):
    members = (node(name, *spot) for name, spot in zip(order, spots, strict=True))
    ring = root(*members, edges=[edge(arc, *arc) for arc in ("ab", "bc", "cd", "da")])
    assert list(failures(ring, ranks="all")) == ([] if kept else ["layout-scc"])
    assert failures(ring, ring, control(ring), ranks="all") == {}
    assert failures(ring | {"edges": [*ring["edges"], edge("chord", "a", "c")]}, ranks="all") == {}
