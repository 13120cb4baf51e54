from copy import deepcopy

from pytest_traceeval.explore.shrink.reductions import smaller_values
from pytest_traceeval.values.spans import spans


def test_spans_go_from_the_whole_down_to_each_member():
    assert ["abcde"[span] for span in spans(5)] == ["abcde", "abc", "de", "ab", "cd", "e", *"abcde"]
    assert list(spans(0)) == []


def test_a_tree_gives_way_to_a_subtree_and_is_itself_left_alone():
    tree = {"op": "+", "args": [{"op": "*", "args": [1.5, -8]}, True]}
    before = deepcopy(tree)
    smaller = list(smaller_values(tree))
    assert smaller[0] == {"op": "*", "args": [1.5, -8]}
    assert {"op": "+", "args": [True]} in smaller
    assert tree == before


def test_a_number_keeps_its_type():
    assert {type(n) for n in smaller_values(-2.5)} == {float}
    assert {type(n) for n in smaller_values(10**400)} == {int}
    assert list(smaller_values(True)) == []
