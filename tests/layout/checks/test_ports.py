import pytest

from tests.layout.graphs import changed, edge, failures, node, root


def anchored(constraint, **port):
    east = {"id": "p", "width": 4, "height": 4, "layoutOptions": {"port.side": "EAST"}, **port}
    return root(node("a", 100, 100, ports=[east], properties={"portConstraints": constraint}))


FIXED = anchored("FIXED_POS", x=40, y=6)


def test_an_anchor_follows_its_node_as_it_moves_and_grows():
    assert failures(FIXED, changed(FIXED, a={"y": 300, "width": 60, "height": 90}, p={"x": 60})) == {}


@pytest.mark.parametrize(
    ("place", "line"),
    [
        ({"y": 7}, "port p of a moved along the EAST side: 6 -> 7"),
        ({"x": -4}, "port p of a is not on the EAST side, but at (-4, 6)"),
        ({"x": 50}, "port p of a is not on the EAST side, but at (50, 6)"),
    ],
)
def test_an_anchor_that_moves_fails(place, line):
    assert failures(FIXED, changed(FIXED, p=place)) == {"layout-anchor": [line]}


def test_an_anchor_with_no_side_is_on_the_side_nearest_to_it():
    given = changed(FIXED, p={"layoutOptions": {}})
    assert "EAST side" in failures(given, changed(given, p={"x": -4}))["layout-anchor"][0]


def test_a_fixed_side_holds_the_side_only_and_a_free_port_nothing():
    sided, free = anchored("FIXED_SIDE", x=40, y=6), anchored("FREE", x=40, y=6)
    assert failures(sided, changed(sided, p={"y": 12})) == {}
    assert list(failures(sided, changed(sided, p={"x": -4}))) == ["layout-anchor"]
    assert failures(free, changed(free, p={"x": -4})) == {}


def led(*points, target="b", reverse=False):
    port = node("p", 100, 50, 0, 0, traceeval={"lead": 12})
    parent = node("a", 0, 0, 100, 100, ports=[port], children=[node("inner", 10, 70)])
    link = edge("e", target, "p", *points[::-1]) if reverse else edge("e", "p", target, *points)
    return root(parent, node("b", 200, 70), edges=[link])


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(("turn", "run"), [((112, 50), None), ((111, 50), 11), ((80, 50), 0), ((130, 51), 0)])
def test_a_route_leaves_a_port_straight_outwards_for_its_lead(turn, run, reverse):
    found = failures(led((100, 50), turn, (turn[0], 80), (200, 80), reverse=reverse))
    line = f"edge e runs {run} out of the EAST side at port p, whose lead is 12"
    assert found == ({} if run is None else {"layout-lead": [line]})


def test_a_route_to_a_descendant_leads_inwards():
    assert failures(led((100, 50), (80, 50), (80, 80), (50, 80), target="inner")) == {}
    assert "layout-lead" in failures(led((100, 50), (120, 50), (120, 80), (50, 80), target="inner"))
