import random

import pytest

from pytest_traceeval.reference.layouts import boundary_order, scc
from tests.layout.graphs import failures
from tests.reference.layouts.graphs import downwards, graph, node, pair, places


def test_a_block_with_no_hint_keeps_its_slot():
    right = node("R", node("a"), node("b"), node("c"))
    assert downwards(boundary_order.layout(graph([pair("L"), right], "L.A>c L.B>a")), "c", "b", "a")


def test_edges_that_leave_a_parent_order_its_siblings():
    result = boundary_order.layout(graph([pair("L"), "y", "z"], "L.A>z L.B>y"))
    assert downwards(result, "z", "y")


def test_sources_in_two_parents_count_by_the_order_of_those_parents():
    result = boundary_order.layout(graph([pair("K"), pair("L"), pair("R")], "K.B>R.B L.A>R.A"))
    assert downwards(result, "K", "L")
    assert downwards(result, "R.B", "R.A")


def test_a_hint_names_its_edge_its_owner_and_each_block_that_it_enters():
    result = boundary_order.layout(graph([pair("L"), pair("R"), "s"], "L.A>R.A R.A>R.B R.B>R.A s>R.B"))
    assert [(hint["edge"], hint["owner"], hint["block"]) for hint in result["diagnostics"]["hints"]] == [
        ("e0", "L", ["R"]),
        ("e0", "L", ["R.A", "R.B"]),
        ("e3", "s", ["R.A", "R.B"]),
    ]


def test_equal_places_keep_their_order_and_are_reported():
    result = boundary_order.layout(graph([pair("L"), pair("R")], "L.B>R.B L.B>R.A"))
    assert downwards(result, "R.A", "R.B")
    assert result["diagnostics"]["ties"] == [{"parent": "R", "blocks": [["R.A"], ["R.B"]]}]


def test_outvoted_edges_are_reported_with_those_that_they_cross():
    result = boundary_order.layout(graph([pair("L"), pair("R")], "L.A>R.B L.A>R.B L.B>R.B L.A>R.A L.B>R.A"))
    assert downwards(result, "R.B", "R.A")
    assert [conflict["edges"] for conflict in result["diagnostics"]["conflicts"]] == [["e2", "e3"]]


def test_edges_back_to_an_ordered_parent_are_reported_and_move_nothing():
    result = boundary_order.layout(graph([pair("L"), pair("R")], "L.A>R.A R.A>L.B R.B>L.A"))
    assert downwards(result, "L.A", "L.B")
    assert [conflict["edges"] for conflict in result["diagnostics"]["conflicts"]] == [["e1", "e2"]]


def random_graph(seed, parents):
    chance = random.Random(seed)
    groups = [[f"n{group}{member}" for member in range(3)] for group in range(3)]
    names = [name for group in groups for name in group]
    children = [node(f"P{n}", *map(node, group)) for n, group in enumerate(groups)] if parents else names
    return graph(children, " ".join(chance.choice(">>>-").join(chance.choices(names, k=2)) for _ in range(9)))


@pytest.mark.parametrize("seed", range(10))
def test_a_flat_graph_is_laid_out_as_by_scc(seed):
    given = random_graph(seed, parents=False)
    nothing = {"hints": [], "conflicts": [], "ties": []}
    assert boundary_order.layout(given) == scc.layout(given) | {"diagnostics": nothing}


@pytest.mark.parametrize("seed", range(10))
def test_a_nested_graph_keeps_the_columns_of_scc_and_settles_at_once(seed):
    given = random_graph(seed, parents=True)
    result = boundary_order.layout(given)
    columns = [{name: x for name, (x, _) in places(each).items()} for each in (result, scc.layout(given))]
    assert columns[0] == columns[1]
    assert all(edge["sections"] for edge in result["edges"])
    assert boundary_order.layout(result) == result


@pytest.mark.parametrize("place", [{"x": 20, "elk.port.side": "NORTH"}, {"y": 8, "elk.port.side": "WEST"}])
@pytest.mark.parametrize("ends", [("a", "p"), ("p", "a")])
def test_a_port_on_a_header_is_reached_from_a_child_round_the_outside(place, ends):
    *offset, side = place.items()
    port = {"id": "p", "width": 8, "height": 8, "layoutOptions": dict([side]), "traceeval": {"lead": 20}}
    fixed = {"elk.portConstraints": "FIXED_POS"}
    parent = node("P", node("a"), ports=[port | dict(offset)], traceeval={"header": 28}, layoutOptions=fixed)
    given = graph([parent], ">".join(ends))
    assert failures(given, boundary_order.layout(given), traceable=True, exact=True, hints="exact") == {}


def test_late_edges_that_agree_with_the_order_are_hints_and_no_conflict():
    given = graph([pair("L"), pair("R")], "L.A>R.B L.B>R.A R.B>L.A R.A>L.B R.A>L")
    drawn = boundary_order.layout(given)
    assert drawn["diagnostics"]["conflicts"] == []
    assert "layout-hint" not in failures(given, drawn, hints="exact")
