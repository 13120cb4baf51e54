import copy

import pytest

from pytest_traceeval.reference.layouts import old_layered, reset, scc
from tests.reference.layouts.graphs import downwards, graph, node, pair, places, points

CROSSED = graph([pair("L"), pair("R")], "L.A>R.B L.B>R.A")


def test_reset_keeps_the_authored_placement_and_replaces_the_route():
    given = graph([node("a", x=20, y=20), node("b", x=300, y=20)], "a>b") | {"width": 500, "height": 100}
    given["edges"][0]["sections"] = [{"id": "stale"}]
    before = copy.deepcopy(given)
    result = reset.layout(given)
    assert given == before
    assert places(result) == {"a": (20, 20), "b": (300, 20)}
    assert points(result["edges"][0]) == [(120, 50), (300, 50)]


def test_old_layered_follows_a_source_in_another_parent():
    result = old_layered.layout(CROSSED)
    assert downwards(result, "L.A", "L.B")
    assert downwards(result, "R.B", "R.A")


def test_old_layered_spreads_a_cycle_over_ranks():
    at = places(old_layered.layout(graph("abc", "a>b b>c c>a")))
    assert at["a"][0] < at["b"][0] < at["c"][0]


def test_scc_ignores_a_source_in_another_parent():
    assert downwards(scc.layout(CROSSED), "R.A", "R.B")


def test_scc_follows_a_source_among_siblings():
    assert downwards(scc.layout(graph("abcd", "a>d b>c")), "d", "c")


def test_scc_lays_a_cycle_clockwise_round_one_block():
    at = places(scc.layout(graph("abcdz", "a>c c>b b>d d>a a>z")))
    (left, top), (right, bottom) = at["a"], at["b"]
    assert left < right < at["z"][0]
    assert top < bottom
    assert (at["c"], at["d"]) == ((right, top), (left, bottom))


def test_an_undirected_edge_gives_no_rank_and_is_drawn_the_same_either_way():
    one, other = (scc.layout(graph("abc", edge)) for edge in ("a-c", "c-a"))
    assert downwards(one, "a", "b", "c")
    assert points(one["edges"][0]) == points(other["edges"][0])[::-1]


def test_gaps_and_padding_come_from_the_graph():
    options = {
        "spacing.nodeNode": "20",
        "elk.layered.spacing.nodeNodeBetweenLayers": 70,
        "org.eclipse.elk.padding": "[top=25,left=35,bottom=45,right=55]",
    }
    result = scc.layout(graph("abc", "a>c") | {"properties": options})
    assert places(result) == {"a": (35, 25), "b": (35, 105), "c": (205, 25)}
    assert (result["width"], result["height"]) == (360, 210)


def test_a_pinned_node_stays_and_the_others_make_way():
    at = places(scc.layout(graph(["a", node("b", x=40, y=40, traceeval={"pinned": True})])))
    assert at["b"] == (40, 40)
    assert at["a"][1] >= 100


def test_an_anchor_keeps_its_offset_on_a_parent_that_is_resized():
    port = {"id": "p", "x": 0, "y": 400, "width": 8, "height": 8, "layoutOptions": {"port.side": "EAST"}}
    parent = pair("P", ports=[port], layoutOptions={"portConstraints": "FIXED_POS"})
    [laid_out, _] = scc.layout(graph([parent, "z"], "p>z"))["children"]
    assert (laid_out["ports"][0]["x"], laid_out["ports"][0]["y"]) == (laid_out["width"], 400)
    assert laid_out["height"] >= 408


def test_a_folded_node_is_a_leaf_whose_insides_come_back_untouched():
    inside = [node("x", x=7, y=500), node("y", x=300, y=9)]
    folded = node("F", *inside, width=80, height=40, traceeval={"folded": {"width": 450, "height": 600}})
    given = graph(["a", folded], "x>y a>y")
    result = scc.layout(given)
    x, y = places(result)["F"]
    assert result["children"][1] == folded | {"x": x, "y": y}
    assert result["edges"][0] == given["edges"][0]
    assert points(result["edges"][1])[-1] == (x, y + 20)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (graph("a", "a>ghost"), "edge e0: its target must be one node or port"),
        (graph("a") | {"layoutOptions": {"elk.direction": "DOWN"}}, "to the RIGHT only"),
    ],
)
def test_what_the_engines_cannot_lay_out_is_refused_by_id(given, message):
    with pytest.raises(ValueError, match=message):
        scc.layout(given)
