import pytest

from pytest_traceeval.values.paths import select
from tests.layout.graphs import changed, control, edge, failures, findings, label, node, root, routes

THREE = root(node("a"), node("b", 100), node("c", 200))
A_ON_B, B_ON_C = changed(THREE, a={"x": 90}), changed(THREE, c={"x": 110})
APART = routes([(0, 0), (10, 0)], [(5, 5), (5, 9)])
CROSSED = routes([(0, 1), (10, 1)], [(5, 0), (5, 9)])


def verdict(*args, **keywords):
    return [(found.name, found.fails) for found in findings(*args, **keywords)]


def test_a_violation_that_the_baseline_has_is_a_note():
    assert verdict(THREE, changed(THREE, a={"x": 95}), control(THREE, A_ON_B)) == [("layout-overlap", False)]


def test_a_violation_is_told_apart_by_identity_and_not_by_count():
    assert failures(THREE, B_ON_C, control(THREE, A_ON_B)) == {
        "layout-overlap": ["node b overlaps node c, at (125, 10)"]
    }


def test_a_violation_that_only_a_control_has_still_fails():
    assert list(failures(THREE, A_ON_B, None, [control(THREE, A_ON_B, "run02")])) == ["layout-overlap"]


def test_the_other_end_of_a_detached_edge_is_a_new_violation():
    given = root(node("a"), node("b", 100), edges=[edge("e", "a", "b")])
    short = changed(given, e=edge("e", "a", "b", (50, 10), (100, 10)))
    shorter = changed(given, e=edge("e", "a", "b", (50, 10), (90, 10)))
    assert failures(given, shorter, control(given, short)) == {
        "layout-detached": ["edge e stops away from its target b, at (90, 10)"]
    }


def test_an_unrouted_edge_fails_even_if_it_always_was():
    graph = root(node("a"), node("b", 100), edges=[edge("e", "a", "b")])
    assert list(failures(graph, graph, control(graph))) == ["layout-unrouted"]


def test_a_finding_has_paths_that_select_the_elements():
    graph = root(node("P", 0, 0, 50, 50, children=[node("it's", 20)]))
    (found,) = findings(graph)
    assert found.name == "layout-escape"
    assert [element["id"] for path in found.paths for element in select(path, graph)] == ["it's", "P"]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"e": edge("e", "a", "b", (20, 40), (20, 10), (120, 10), (120, 40))}, "layout-penetration"),
        ({"a": {"y": 25, "height": 35}}, "layout-overlap"),
        ({"e": {"labels": [label("t", 50, 10)]}}, "layout-label"),
    ],
)
def test_nothing_may_enter_a_header(change, name):
    link = edge("e", "a", "b", (40, 50), (100, 50), labels=[label("t", 50, 60)])
    children = [node("a", 0, 40), node("b", 100, 40)]
    graph = root(node("P", 0, 0, 200, 100, children=children, edges=[link], traceeval={"header": 30}))
    assert failures(graph) == {}
    ((found, (line,)),) = failures(graph, changed(graph, **change)).items()
    assert found == name
    assert "the header of P" in line


def test_max_holds_a_metric_and_names_what_it_counted():
    assert failures(CROSSED, max={"crossings": 1}) == {}
    assert failures(CROSSED, max={"crossings": 0}) == {
        "layout-limit": ["crossings is 1, over the limit of 0 (e0 with e1)"]
    }


def test_a_wide_tolerance_does_not_hide_a_count():
    assert "layout-limit" in failures(
        routes([(0, 9), (90, 9)], [(50, 0), (50, 90)]), max={"crossings": 0}, tolerance=2
    )


def test_a_better_order_with_worse_tracing_does_not_pass():
    table = {"above": [["10", "00"]], "no_worse": ["crossings"]}
    assert list(failures(APART, **table)) == ["layout-order"]
    assert failures(APART, CROSSED, control(APART), **table) == {
        "layout-regression": ["crossings 0 in approved -> 1 (e0 with e1)"]
    }


def test_any_other_worsening_against_any_control_is_a_note():
    (note,) = findings(
        APART, CROSSED, control(APART, CROSSED), [control(APART, run="old")], no_worse=["crossings"]
    )
    assert (note.name, note.fails) == ("layout-regression", False)
    assert note.details == ("route_length 14 in old -> 19", "crossings 0 in old -> 1 (e0 with e1)")


def test_an_improvement_gives_no_finding():
    assert verdict(APART, APART, control(APART, CROSSED), no_worse=["crossings"]) == []
