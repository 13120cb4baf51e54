"""The judge on 123 real diagrams, as elkjs laid them out and with a fault planted."""

import pickle
from itertools import combinations

import pytest

from pytest_traceeval.layout import observing
from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.graph.options import Dialect
from pytest_traceeval.layout.judging import judge
from pytest_traceeval.layout.table import Table
from tests.layout.graphs import control, edge, elements, label, observed, sampled, section


@pytest.mark.parametrize("every", sampled([1, 10], 10))
def test_every_metric_equals_the_reference_with_no_false_alarm(ptolemy, every):
    assert len(ptolemy) == 123
    for key, (given, drawn, expected) in list(ptolemy.items())[::every]:
        seen = observed(given, drawn)
        assert {name: seen.metrics[name].value for name in expected} == pytest.approx(expected, abs=1e-6), key
        assert list(judge(seen)) == [], key


@pytest.mark.slow
def test_read_as_elkjs_reads_them_the_diagrams_are_conserved_exactly(ptolemy):
    for key, (given, drawn, _) in list(ptolemy.items())[::3]:
        seen = observing.observed(Table(exact=True), read_graph(given, dialect=Dialect("elkjs")), drawn)
        assert list(judge(seen)) == [], key


def level(graph):
    """The first node that lists two edges and holds three nodes."""
    return next(n for n in elements(graph) if len(n.get("edges", ())) > 1 and len(n["children"]) > 2)


def owns(child, route):
    return any(port["id"] in route["sources"] + route["targets"] for port in child.get("ports", ()))


def tips(route):
    return [tuple(route["sections"][0][key].values()) for key in ("startPoint", "endPoint")]


def move_a_node_onto_another(given, drawn):
    a, b = level(drawn)["children"][:2]
    a.update(x=b["x"], y=b["y"])
    return a["id"]


def drop_an_edge(given, drawn):
    return level(drawn)["edges"].pop()["id"]


def reverse_an_edge(given, drawn):
    route = next(e for e in level(drawn)["edges"] if e["sources"] != e["targets"])
    route.update(sources=route["targets"], targets=route["sources"])
    return route["id"]


def drop_one_of_two_parallel_edges(given, drawn):
    route = level(given)["edges"][0]
    level(given)["edges"].append(edge("twin", *route["sources"], *route["targets"]))
    return "twin"


def reparent_a_child(given, drawn):
    children = level(drawn)["children"]
    children[0].setdefault("children", []).append(children.pop())
    return children[0]["children"][-1]["id"]


def detach_a_route(given, drawn):
    route = level(drawn)["edges"][0]
    route["sections"][0]["endPoint"]["y"] += 9
    return route["id"]


def cut_through_a_node(given, drawn):
    route = level(drawn)["edges"][0]
    other = next(child for child in level(drawn)["children"] if not owns(child, route))
    start, end = tips(route)
    route["sections"] = [section(start, (other["x"] + 2, other["y"] + 2), end)]
    return other["id"]


def merge_two_routes(given, drawn):
    nets = observed(given, drawn).drawing.sharings
    fanned = {name for sharing in nets for name in sharing.edges}
    a, b = next(pair for pair in combinations(level(drawn)["edges"], 2) if pair[0]["id"] not in fanned)
    lane = [
        b["sections"][0]["startPoint"],
        *b["sections"][0].get("bendPoints", ()),
        b["sections"][0]["endPoint"],
    ]
    a["sections"][0]["bendPoints"] = lane
    return a["id"]


def move_a_label_onto_a_node(given, drawn):
    child = level(drawn)["children"][0]
    level(given)["edges"][0]["labels"] = [label("planted")]
    level(drawn)["edges"][0]["labels"] = [label("planted", child["x"], child["y"])]
    return child["id"]


FAULTS = {
    move_a_node_onto_another: "layout-overlap",
    drop_an_edge: "layout-conservation",
    reverse_an_edge: "layout-conservation",
    drop_one_of_two_parallel_edges: "layout-conservation",
    reparent_a_child: "layout-conservation",
    detach_a_route: "layout-detached",
    cut_through_a_node: "layout-penetration",
    merge_two_routes: "layout-regression",
    move_a_label_onto_a_node: "layout-label",
}


@pytest.mark.slow
@pytest.mark.parametrize("third", range(3))
def test_a_planted_fault_is_caught_by_name(ptolemy, third):
    planted = dict.fromkeys(list(FAULTS)[third::3], 0)
    for key, (*graphs, _) in list(ptolemy.items())[third::3]:
        baseline, pickled = control(*graphs), pickle.dumps(graphs)
        for plant in planted:
            given, drawn = pickle.loads(pickled)
            try:
                culprit = plant(given, drawn)
            except StopIteration:
                continue
            planted[plant] += 1
            read = baseline.observed.given if given == graphs[0] else read_graph(given)
            seen = observing.observed(Table(no_worse=("shared",)), read, drawn)
            found = {one.name: one.details for one in judge(seen, baseline) if one.fails}
            assert any(culprit in line for line in found.get(FAULTS[plant], ())), (plant.__name__, key)
    assert min(planted.values()) >= 30


@pytest.mark.slow
def test_live_elkjs_reproduces_the_stored_layouts(ptolemy, ask):
    # benchmarks/layout.py lays out all of them.
    sample = list(ptolemy.values())[::12]
    assert ask("elkjs", [given for given, _, _ in sample]) == [{"output": drawn} for _, drawn, _ in sample]
