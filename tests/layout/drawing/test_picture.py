from pytest_traceeval.layout.drawing.metrics import read_drawing
from pytest_traceeval.layout.drawing.picture import shapes_of
from pytest_traceeval.values.paths import select
from tests.layout.graphs import edge, label, node, root, routes


def drawn(graph):
    return list(shapes_of(read_drawing(graph)))


def marked(graph, legend):
    return [[tuple(point) for point in shape.points] for shape in drawn(graph) if shape.legend == legend]


def test_parts_are_in_world_coordinates_and_their_paths_select_them():
    child = node("a", 10, 20, ports=[node("p", 40, 8, 4, 4)], labels=[label("name", 0, -10)])
    parent = node("P", 100, 200, 300, 100, children=[child, node(7, 200, 20)])
    graph = root(parent, edges=[edge("e", "p", 7, (54, 30), (200, 30), container="P")])
    found = [(select(s.path, graph)[0]["id"], s.form, s.label, list(s.points)) for s in drawn(graph)]
    assert found == [
        ("root", "box", "", [(0, 0), (1000, 1000)]),
        ("P", "box", "P", [(100, 200), (400, 300)]),
        ("a", "box", "a", [(110, 220), (150, 240)]),
        ("a", "text", "name", [(110, 210), (140, 220)]),
        (7, "box", "7", [(300, 220), (340, 240)]),
        ("e", "arrow", "", [(154, 230), (300, 230)]),
        ("p", "box", "", [(150, 228), (154, 232)]),
    ]


def test_crossings_shared_runs_and_violations_are_marked_where_they_are():
    assert marked(routes([(0, 5), (10, 5)], [(4, 0), (4, 10)]), "crossings") == [[(4, 5)]]
    lanes = routes([(0, 136), (50, 136), (50, 300), (100, 300)], [(100, 136), (50, 136), (50, 300), (0, 300)])
    assert [sorted(run) for run in marked(lanes, "shared")] == [[(50, 136), (50, 300)]]
    assert sorted(marked(lanes, "bend_contacts")) == [[(50, 136)], [(50, 300)]]
    assert marked(root(node("a"), node("b", 20, 10)), "overlaps") == [[(30, 15)]]


def test_an_unrouted_edge_is_a_guide_and_what_is_folded_away_is_not_drawn():
    folded = node("F", children=[node("hidden", ports=[node("p")])], traceeval={"folded": True})
    graph = root(folded, node("b", 100), edges=[edge("e", "p", "b")])
    assert marked(graph, "no route") == [[(20, 10), (120, 10)]]
    assert [shape.label for shape in drawn(graph) if shape.form == "box"] == ["", "F (folded)", "b"]


def test_a_route_of_one_point_and_an_undirected_one_have_no_head():
    plain = edge("u", "a", "b", (40, 10), (100, 10), traceeval={"directed": False})
    graph = root(node("a"), node("b", 100), edges=[plain, edge("dot", "a", "a", (0, 0), (0, 0))])
    assert [shape.form for shape in drawn(graph) if shape.title.startswith("edge")] == ["line", "line"]
