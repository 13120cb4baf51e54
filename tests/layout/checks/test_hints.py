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
