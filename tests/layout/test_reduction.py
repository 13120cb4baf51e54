from copy import deepcopy

from hypothesis import example, given, settings

from pytest_traceeval.explore.strategies import graphs
from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.reduction import smaller_graphs

# What the strategy never makes: no root id, integer ids, legacy ends, a hyperedge and foreign containers.
FOREIGN = {
    "children": [
        {
            "id": 1,
            "ports": [{"id": 2}],
            "edges": [{"id": "far", "source": "a", "target": "b", "container": 1}],
        },
        {"id": "P", "children": [{"id": "a"}, {"id": "b", "ports": None}], "ports": [{"id": "p"}]},
    ],
    "edges": [
        {"id": "legacy", "source": 1, "sourcePort": 2, "target": "a"},
        {"id": "hyper", "sources": ["p"], "targets": ["a", "b"], "container": "P"},
    ],
}


@settings(max_examples=20)
@given(graphs())
@example(FOREIGN)
def test_every_reduction_is_a_valid_graph_with_nothing_new_in_it(value):
    before = deepcopy(value)
    whole = read_graph(value)
    for smaller in smaller_graphs(value):
        graph = read_graph(smaller)
        assert smaller != value
        assert graph.nodes.keys() <= whole.nodes.keys() and graph.edges.keys() <= whole.edges.keys()
    assert value == before


def outlines(value):
    def outline(graph):
        nodes = " ".join("/".join(node.lineage[1:]) for node in graph.nodes.values() if node.ancestors)
        return nodes, " ".join(f"{edge.sources[0].id}>{edge.targets[0].id}" for edge in graph.edges.values())

    return [outline(read_graph(smaller)) for smaller in smaller_graphs(value)]


def test_a_parent_is_opened_a_port_gives_way_to_its_node_and_a_path_is_shortened():
    inner = [{"id": "a", "ports": [{"id": "p"}]}, {"id": "b"}, {"id": "c"}]
    edges = [{"id": s + t, "sources": [s], "targets": [t]} for s, t in ("pb", "bc")]
    found = outlines({"id": "root", "children": [{"id": "P", "children": inner, "edges": edges}]})
    assert ("a b c", "p>b b>c") in found
    assert ("P P/a P/b P/c", "a>b b>c") in found
    assert ("P P/a P/c", "p>c c>c") in found
    assert ("P P/b P/c", "b>c") in found


def test_what_is_no_graph_has_no_reductions():
    assert list(smaller_graphs({"children": [{}]})) == []
