import pytest

from tests.boundary_order.corruptions import KEYS, MISSED, is_sound, outcomes
from tests.layout.graphs import changed, edge, node, root, sampled


@pytest.mark.parametrize("key", sampled(KEYS, "two-container-anchored", "opposing-parents"))
def test_each_corruption_is_caught_by_a_layout_finding_or_leaves_a_valid_layout(key):
    tried = list(outcomes(key, per_shape=1))
    assert [(corruption.verb, corruption.path) for corruption, outcome in tried if outcome == MISSED] == []
    assert {corruption.verb for corruption, _ in tried} >= {"move", "resize", "drop", "add", "swap", "rename"}


def test_the_second_opinion_refuses_unsound_geometry():
    graph = root(
        node("a"), node("b", 200), node("c", 100, 50), edges=[edge("e", "a", "b", (40, 9), (200, 9))]
    )
    assert is_sound(graph)
    assert not any(
        is_sound(changed(graph, **c)) for c in ({"c": {"y": 0}}, {"b": {"x": 201}}, {"c": {"y": -90}})
    )
