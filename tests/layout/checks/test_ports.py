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


def port_lines(given, drawn=None):
    return failures(given, drawn, traceable=True).get("layout-port", [])


@pytest.mark.parametrize(("x", "y", "away"), [(40, 8, False), (18, -4, False), (-4, 8, True)])
def test_a_free_port_may_not_face_away_from_all_that_it_connects_to(x, y, away):
    owner = node("a", 100, 100, ports=[node("p", x, y, 4, 4)])
    graph = root(owner, node("east", 300, 100), node("west", 0, 100), edges=[edge("e", "p", "east")])
    line = "port p of a is on the WEST side, away from all that it connects to, at (98, 110)"
    assert port_lines(graph) == [line] * away
    assert port_lines(graph | {"edges": [*graph["edges"], edge("f", "west", "p")]}) == []
    assert port_lines(changed(graph, a={"properties": {"portConstraints": "FIXED_SIDE"}})) == []
    assert "layout-port" not in failures(graph)


def test_an_end_without_a_port_may_not_face_away_either():
    def graph(*points):
        return root(node("a", 100, 100), node("b", 100, 300), edges=[edge("e", "a", "b", *points)])

    assert port_lines(graph((120, 120), (120, 300))) == []
    assert port_lines(graph((120, 100), (120, 80), (80, 80), (80, 310), (100, 310))) == [
        "edge e meets a on the NORTH side, away from its other end, at (120, 100)"
    ]


@pytest.mark.parametrize(("height", "fits"), [(94, True), (92, False), (60, False)])
def test_a_parent_must_be_long_enough_for_its_anchors(height, fits):
    given = changed(anchored("FIXED_POS", x=40, y=90), a={"height": 100, "children": [node("b")]})
    line = "port p of a is anchored beyond the end of its side, which is too short, at (142, 192)"
    assert port_lines(given, changed(given, a={"height": height})) == ([] if fits else [line])


def test_a_leaf_cannot_be_blamed_for_an_anchor_beyond_its_corner():
    assert port_lines(anchored("FIXED_POS", x=40, y=90)) == []
