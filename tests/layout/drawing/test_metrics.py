from math import hypot

import pytest

from pytest_traceeval.layout.drawing.metrics import measure, read_drawing
from pytest_traceeval.layout.graph import libraries
from pytest_traceeval.layout.graph.malformed import Malformed
from tests.layout.graphs import changed, edge, failures, label, metrics, node, root, routes, section

Z_ROUTES = [(0, 136), (50, 136), (50, 300), (100, 300)], [(100, 136), (50, 136), (50, 300), (0, 300)]
TRACING = ("crossings", "t_contacts", "bend_contacts", "shared_raw", "shared", "shared_related", "retraced")


def tracing(graph, tolerance=1e-6):
    return {name: value for name, value in metrics(graph, tolerance).items() if value and name in TRACING}


def test_two_opposed_z_routes_share_their_lane_and_touch_twice():
    assert tracing(routes(*Z_ROUTES)) == {"shared": 164, "shared_raw": 164, "bend_contacts": 2}


def test_a_metric_comes_with_its_pairs_and_places():
    found = measure(read_drawing(routes(*Z_ROUTES)))
    assert found["shared"].places == [
        {"edges": ["e0", "e1"], "length": 164, "runs": [((50, 136), (50, 300))]}
    ]
    assert [place["at"] for place in found["bend_contacts"].places] == [[50, 136], [50, 300]]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([(5, -5), (5, 5)], {"crossings": 1}),
        ([(5, -5), (5, 0), (5, 5)], {"crossings": 1}),
        ([(0, -5), (8, 3)], {"crossings": 1}),
        ([(5, 0), (5, 5)], {"t_contacts": 1}),
        ([(5, 1e-7), (5, 5)], {"t_contacts": 1}),
        ([(5, 1e-5), (5, 5)], {}),
        ([(10, 0), (20, 0)], {"bend_contacts": 1}),
        ([(0, 0), (0, 9)], {}),
        ([(4, 0), (10, 0), (10, 3)], {"shared": 9, "shared_raw": 9, "t_contacts": 2}),
        ([(2, 0), (8, 0), (4, 0)], {"shared": 6, "shared_raw": 10, "t_contacts": 2, "retraced": 4}),
    ],
)
def test_meetings_are_told_apart_by_whose_vertex_they_are(other, expected):
    assert tracing(routes([(0, 0), (10, 0), (10, 10)], other)) == expected


def test_the_tolerance_decides_what_touches():
    graph = routes([(0, 0), (10, 0)], [(2, 0.1), (8, 0.1)])
    assert (metrics(graph)["shared"], metrics(graph, 0.2)["shared"]) == (0, 6)


def test_edges_are_related_through_ports_but_not_through_nodes():
    def fan(source):
        ends = node("a", ports=[node("p", 40, 10, 0, 0)]), node("b", 100), node("c", 100, 50)
        down = edge("f", source, "c", (40, 10), (70, 10), (70, 60), (100, 60))
        return root(*ends, edges=[edge("e", source, "b", (40, 10), (100, 10)), down])

    assert tracing(fan("p")) == {"shared_related": 30}
    assert tracing(fan("a")) == {"shared": 30, "shared_raw": 30, "t_contacts": 1}


def test_sections_in_a_row_make_one_route():
    pieces = [section((0, 0), (5, 0)), section((5, 0), (10, 0), (10, 10))]
    found = metrics(changed(routes([(0, 0), (10, 10)]), e0={"sections": pieces}))
    assert (found["route_length"], found["bends"], found["detached"]) == (20, 1, 0)


def test_linked_sections_may_be_listed_in_any_order():
    pieces = [section((10, 0), (10, 10), incomingSections=["s"]), section((0, 0), (10, 0), id="s")]
    graph = changed(routes([(0, 0), (10, 10)]), e0={"sections": pieces})
    assert (metrics(graph)["route_length"], metrics(graph)["bends"], failures(graph)) == (20, 1, {})


def test_a_gap_between_sections_is_a_detached_route():
    graph = changed(
        routes([(0, 0), (10, 0)]), e0={"sections": [section((0, 0), (4, 0)), section((6, 0), (10, 0))]}
    )
    assert failures(graph) == {"layout-detached": ["edge e0 has a gap between its sections, at (4, 0)"]}


def hyperedge(*sections):
    fork = {"id": "h", "sources": ["a"], "targets": ["b", "c"], "sections": list(sections)}
    return root(node("a"), node("b", 100), node("c", 100, 50), edges=[fork])


def test_a_hyperedge_is_measured_as_a_tree():
    trunk, straight = section((40, 10), (70, 10)), section((70, 10), (100, 10))
    graph = hyperedge(trunk, straight, section((70, 10), (70, 60), (100, 60)))
    assert (metrics(graph)["route_length"], metrics(graph)["bends"], failures(graph)) == (140, 1, {})
    assert "away from its target c" in failures(hyperedge(trunk, straight))["layout-detached"][0]
    loose = hyperedge(trunk, straight, section((70, 60), (100, 60)))
    assert "has a gap" in failures(loose)["layout-detached"][0]


def test_the_bend_points_of_a_spline_are_control_points():
    # The arch peaks at three quarters of its control points' height, and is twice as long as it is wide.
    arch = routes([(0, 0), (0, 100), (100, 100), (100, 0)], [(50, 70), (50, 80)])
    arch["children"].append(node("clear", 30, 90))
    curved = metrics(changed(arch, root={"layoutOptions": {"elk.edgeRouting": "SPLINES"}}))
    assert curved["route_length"] == pytest.approx(200 + 10, rel=0.005)
    assert (curved["bends"], curved["crossings"], curved["t_contacts"], curved["penetrations"]) == (
        0,
        1,
        0,
        0,
    )
    assert (metrics(arch)["crossings"], metrics(arch)["penetrations"]) == (0, 1)


def test_a_route_along_a_border_or_past_a_corner_does_not_enter():
    graph = routes([(0, 100), (200, 100)], [(40, 110), (60, 90)], [(40, 115), (65, 90)])
    graph["children"].append(node("n", 50, 100))
    assert failures(graph)["layout-penetration"] == ["edge e2 enters node n, at (52.5, 102.5)"]
    assert metrics(graph)["route_length"] == pytest.approx(200 + hypot(45, 45))


def test_a_label_may_lie_on_an_ancestor_and_its_own_edge_but_on_nothing_else():
    def drawn(x, y):
        own = edge("e", "a", "b", (40, 10), (200, 10), labels=[label("t", x, y)])
        other = edge("f", "a", "b", (20, 20), (20, 80), (220, 80), (220, 20), labels=[label("u", 100, 100)])
        return root(node("P", 0, 0, 300, 300, children=[node("a"), node("b", 200)], edges=[own, other]))

    def hits(x, y):
        return {name: value for name, value in metrics(drawn(x, y)).items() if value and "label" in name}

    assert hits(100, 5) == {}
    assert hits(30, 5) == {"label_node": 1}
    assert hits(100, 75) == {"label_edge": 1}
    assert hits(110, 105) == {"label_label": 1}


def test_a_pile_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(libraries, "MAX_PAIRS", 40)
    with pytest.raises(Malformed, match="than the limit of 40"):
        read_drawing(root(*(node(f"n{i}") for i in range(10))))
