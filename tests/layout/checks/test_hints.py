import pytest

from tests.layout.graphs import edge, failures, node, root

ARCS = {"e": "a x", "twin": "a x", "xy": "x y", "yx": "y x"}
GRAPH = root(
    node("L", children=[node("a")]),
    node("R", 100, children=[node("x"), node("y"), node("z")]),
    edges=[
        *(edge(name, *ends.split()) for name, ends in ARCS.items()),
        edge("loose", "a", "z", traceeval={"directed": False}),
        edge("own", "R", "z"),
    ],
)
HINT = {"edge": "e", "owner": "L", "block": ["y", "x"]}
TWIN = HINT | {"edge": "twin"}


def lines(required=True, **diagnostics):
    return failures(GRAPH, GRAPH | {"diagnostics": diagnostics}, hints=required).get("layout-hint", [])


def test_a_hint_or_a_conflict_for_each_directed_cross_boundary_edge_passes():
    assert lines(hints=[HINT, TWIN]) == []
    assert lines(hints=[HINT | {"owner": "a"}], conflicts=[{"edges": ["twin"]}]) == []


def test_each_parallel_edge_needs_its_own_hint():
    assert lines(hints=[HINT, HINT]) == [
        "hint 1: edge e already has a hint for [x, y]",
        "edge twin crosses a boundary, but has neither a hint nor a conflict",
    ]


def test_hints_are_needed_only_where_the_table_asks():
    assert (len(lines()), lines(required=False)) == (2, [])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"edge": "ghost"}, "ghost is not an edge"),
        ({"edge": "xy"}, "edge xy is not a directed edge across a boundary"),
        ({"edge": "loose"}, "edge loose is not a directed edge across a boundary"),
        ({"owner": "R"}, "edge e comes from a in L, not from R"),
        ({"owner": "root"}, "edge e comes from a in L, not from root"),
        ({"block": ["x"]}, "edge e leads to block [x, y], not to x"),
        ({"block": "z"}, "edge e leads to block [x, y], not to z"),
        ({"block": None}, "does not give an `edge`, an `owner` and a `block`"),
    ],
)
def test_a_hint_that_is_reported_must_be_true(change, problem):
    (line,) = lines(required=False, hints=[HINT | change])
    assert line.endswith(problem)


def test_diagnostics_of_the_wrong_shape_fail():
    assert lines(required=False, hints={}) == ["`hints` is {}, not a list"]
    assert lines(hints=[HINT, TWIN], conflicts=[{"edges": ["ghost"]}, 3]) == [
        "conflict 0: ghost is not an edge",
        "conflict 1: it names no `edges`",
    ]


def columns(arcs, left="ab", right="xy"):
    """Two parents with their children from top to bottom. "ax" is an edge from a to x."""
    parents = (
        node(name, x, 0, 100, 500, children=[node(child, 0, 100 * row) for row, child in enumerate(children)])
        for name, x, children in (("L", 0, left), ("R", 200, right))
    )
    return root(*parents, edges=[edge(arc, *arc) for arc in arcs.split()])


def exact_lines(graph, unhinted="", conflicts=(), ties=()):
    arcs = [edge["id"] for edge in graph["edges"] if edge["id"] not in unhinted]
    blocks = ["R"] if all(edge["id"][0] in "abc" for edge in graph["edges"]) else []
    hints = [{"edge": arc, "owner": arc[0], "block": block} for arc in arcs for block in (arc[1], *blocks)]
    said = {
        "hints": hints,
        "conflicts": [{"edges": edges.split()} for edges in conflicts],
        "ties": [{"blocks": [[one] for one in tie]} for tie in ties],
    }
    return failures(graph, graph | {"diagnostics": said}, hints="exact").get("layout-hint", [])


def test_demands_that_agree_must_be_met_and_are_neither_a_conflict_nor_a_tie():
    assert exact_lines(columns("ax by")) == []
    assert exact_lines(columns("ax by"), conflicts=["ax by"]) == [
        "conflict 0: no other demand opposes [ax, by]"
    ]
    assert exact_lines(columns("ax by"), ties=["xy"]) == [
        "tie 0: x and y are not tied: their edges agree on an order"
    ]
    assert exact_lines(columns("ay bx")) == [
        "edges bx and ay ask for the other order of x and y, and nothing opposes them"
    ]


def test_opposed_demands_need_a_conflict_or_a_tie_for_the_one_that_loses():
    graph = columns("ax by cx", left="abc")
    assert exact_lines(graph, conflicts=["cx"]) == exact_lines(graph, ties=["xy"]) == []
    line = "edges cx and by ask for the other order of x and y, but no conflict or tie says so"
    assert exact_lines(graph) == exact_lines(graph, conflicts=["ax"]) == [line]


def test_blocks_with_the_same_sources_are_a_tie():
    assert exact_lines(columns("ax ay"), ties=["xy"]) == []
    assert exact_lines(columns("ax ay")) == ["x and y have the same sources, but no tie says so"]
    assert exact_lines(columns("ax by"), ties=["xq"]) == ['tie 0: ["q"] is not a block']
    assert "not two blocks of one rank" in exact_lines(columns("ax by"), ties=["ax"])[0]


@pytest.mark.parametrize(("right", "losers"), [("xy", "ay bx"), ("yx", "xa yb")])
def test_either_side_of_a_contradiction_round_a_cycle_may_win(right, losers):
    graph = columns("ay bx xa yb", right=right)
    assert exact_lines(graph, unhinted=losers, conflicts=[losers]) == []
    assert len(exact_lines(graph)) == 1


def test_a_cycle_alone_is_no_conflict():
    graph = columns("ax by xa yb")
    assert exact_lines(graph) == []
    assert exact_lines(graph, unhinted="xa yb", conflicts=["xa yb"]) == [
        "conflict 0: no other demand opposes [xa, yb]"
    ]


def said_lines(graph, *hints):
    """Each hint is an edge, a block and perhaps a place."""
    listed = [dict(zip(("edge", "block", "place"), hint, strict=False), owner="L") for hint in hints]
    return failures(graph, graph | {"diagnostics": {"hints": listed}}, hints="exact").get("layout-hint", [])


def test_only_the_hint_at_the_destination_is_required_but_the_others_come_for_all_edges_or_none():
    graph, inner = columns("ax by"), (("ax", "x"), ("by", "y"))
    assert said_lines(graph, *inner) == said_lines(graph, *inner, ("ax", "R"), ("by", "R")) == []
    assert said_lines(graph, *inner, ("ax", "R")) == ["edge by enters R, but has no hint for it"]
    assert said_lines(graph, ("ax", "x")) == ["edge by enters y, but has no hint for it"]


def test_an_edge_whose_ends_lift_into_one_group_of_siblings_needs_no_hint():
    assert said_lines(columns("aR bR")) == []


@pytest.mark.parametrize("places", [(0, 1), (12.5, 300), ("1/4", "3/4"), ("0.25", 1)])
def test_a_place_may_be_on_any_scale_that_follows_the_order_of_the_sources(places):
    assert said_lines(columns("ax by"), ("ax", "x", places[0]), ("by", "y", places[1])) == []


@pytest.mark.parametrize("place", [1, 0])
def test_a_place_that_contradicts_the_order_of_the_sources_fails(place):
    assert said_lines(columns("ax by"), ("ax", "x", 1), ("by", "y", place)) == [
        f"hint 1: its `place` is {place}, but b comes after a, whose place is 1 for edge ax"
    ]


def test_one_source_has_one_place():
    graph = columns("ax")
    graph["edges"].append(edge("twin", "a", "x"))
    assert "a is level with a" in said_lines(graph, ("ax", "x", 1), ("twin", "x", 2))[0]


@pytest.mark.parametrize("place", ["top", None, True, "1/0", "nan", "1e999999999", [1]])
def test_a_place_must_be_a_number(place):
    assert said_lines(columns("ax"), ("ax", "x", place))[0].endswith("not a number or a fraction")
