import copy

import pytest
from hypothesis import given

from pytest_traceeval.values.paths import compiled, without
from tests.values.strategies import exact, values


@pytest.mark.parametrize(
    ("paths", "value", "left"),
    [
        (["$..['$H']"], {"$H": 1, "a": [{"$H": {"$H": 2}, "b": 3}]}, {"a": [{"b": 3}]}),
        (["$[0]", "$[2]"], [0, 1, 2, 3], [1, 3]),
        (["$[0]", "$[0]", "$[:1]"], [0, 1], [1]),
        (["$[-1]", "$[2]"], [0, 1, 2], [0, 1]),
        (["$[-1]", "$[0]"], [0, 1, 2], [1]),
        (["$[-1]", "$[-2]"], [0, 1, 2], [0]),
        (["$[-1].a", "$[0].b"], [{"a": 1, "b": 2, "c": 3}], [{"c": 3}]),
        (["$[::-2]"], [0, 1, 2], [1]),
        (["$[0]", "$[1].a"], [0, {"a": 1, "b": 2}], [{"b": 2}]),
        (["$.a", "$.a.b"], {"a": {"b": 1}, "c": 2}, {"c": 2}),
        (["$[?@.id=='b']"], [{"id": "a"}, {"id": "b"}], [{"id": "a"}]),
        (["$.a", "$[0]"], '{"a": 1}', '{"a": 1}'),
        (["$..a"], None, None),
    ],
)
def test_exactly_what_the_paths_select_is_removed(paths, value, left):
    assert without(paths, value) == left


def less(name, value):
    if isinstance(value, dict):
        return {key: less(name, member) for key, member in value.items() if key != name}
    return [less(name, member) for member in value] if isinstance(value, list) else value


@given(values)
def test_removal_agrees_with_a_plain_walk_and_leaves_its_argument_alone(value):
    before = copy.deepcopy(value)
    assert exact(without(["$..a", "$..['$H']"], value)) == exact(less("a", less("$H", before)))
    assert exact(value) == exact(before)


def test_a_path_reaches_below_a_hundred_levels():
    value, left = {"t": 1}, {}
    for _ in range(300):
        value, left = [value], [left]
    assert without(["$..t"], value) == left


@pytest.mark.parametrize("path", ["a.b", "$.", "$[", "$.$H", "/a/b", "$[?nosuch(@)]"])
def test_a_path_that_is_not_rfc_9535_is_refused_with_an_example(path):
    with pytest.raises(ValueError, match="not an RFC 9535 path such as"):
        compiled(path)
