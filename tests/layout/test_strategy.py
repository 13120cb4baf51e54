from collections import Counter

import pytest
from hypothesis import given, settings

from pytest_traceeval.explore.strategies import graphs
from pytest_traceeval.layout.drawing.metrics import read_drawing
from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.graph.topology import blocks_of
from tests.layout.graphs import sampled

FEATURES = ["nesting", "cycles", "ports", "anchors", "parallel", "undirected", "folding", "labels"]


def features(value):
    graph = read_graph(value)
    nodes, edges = graph.nodes.values(), graph.edges.values()
    pairs = [frozenset(end.node for end in edge.ends) for edge in edges]
    present = {
        "nesting": any(len(node.ancestors) > 1 for node in nodes),
        "cycles": any(len(pair) == 1 for pair in pairs)
        or any(len(block.members) > 1 for block in blocks_of(graph).values()),
        "ports": any(end.port for edge in edges for end in edge.ends),
        "anchors": any("x" in port.raw for port in graph.ports.values()),
        "parallel": len(set(pairs)) < len(pairs),
        "undirected": not all(edge.directed for edge in edges),
        "folding": any(node.folded for node in nodes),
        "labels": any(edge.labels for edge in edges),
    }
    return {name for name in FEATURES if present[name]}


def test_graphs_are_soundly_drawn_and_have_each_feature_and_lack_it():
    seen = Counter()

    @settings(max_examples=200)
    @given(graphs(max_nodes=6, max_edges=7))
    def check(value):
        drawing = read_drawing(value, 1e-6)
        assert len(drawing.graph.nodes) - 1 <= 6 and len(drawing.graph.edges) <= 7
        assert {violation.finding for violation in drawing.violations} <= {"layout-unrouted", "layout-label"}
        seen.update(features(value))

    check()
    assert all(0 < seen[name] < 150 for name in FEATURES), seen


@pytest.mark.parametrize("feature", sampled(FEATURES, "cycles", "nesting"))
def test_a_feature_that_is_turned_off_never_appears(feature):
    @settings(max_examples=60)
    @given(graphs(**{feature: False}))
    def check(value):
        assert feature not in features(value)

    check()
