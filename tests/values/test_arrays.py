"""An array's element type and shape are part of the output, and a value is never built past the limit."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings

from pytest_traceeval.values.arrays import bare, typed_like
from pytest_traceeval.values.canonical import canonical, compact
from pytest_traceeval.values.convert import TooLarge, to_reply
from tests.values.strategies import values

TYPES = ["?", "i1", "u1", "i4", "i8", ">i8", "f2", "f4", "f8", "O", "U1", "U2", "M8[s]", "M8[D]", "i1,i1"]
SHAPES = [(), (0,), (1,), (2,), (0, 2), (0, 3), (2, 0), (2, 0, 1), (1, 2), (2, 1)]


def output(value, limit=10**6):
    return to_reply(value, 100, None, limit, tags=False)["output"]


def test_no_two_arrays_of_another_type_or_shape_are_the_same_output():
    arrays = [np.zeros(shape, dtype) for dtype, shape in itertools.product(TYPES, SHAPES)]
    assert len({canonical(output(array)) for array in arrays}) == len(arrays)


@pytest.mark.parametrize("members", [[], [[1, 2]], [1.5], [True], ["a", "bc"]])
def test_an_array_that_numpy_makes_from_its_members_is_those_members(members):
    assert canonical(output(np.array(members))) == canonical(members)


def test_lists_take_on_an_arrays_type_and_shape_and_nothing_else():
    now = output({"a": [np.array([1, 2], "i1")], "b": 1})
    assert now == {"a": [{"<array>": [1, 2], "dtype": "int8", "shape": "(2,)"}], "b": 1}
    assert bare(now) == {"a": [[1, 2]], "b": 1} and typed_like(bare(now), now) == now
    for old in ({"a": [[1, 3]], "b": 1}, {"a": [[1]], "b": 1}, {"a": [[1, 2]]}, {"a": [], "b": 1}):
        assert bare(typed_like(old, now)) == old
    typed = output({"a": [np.array([1, 2], "u1")], "b": 1})
    assert typed_like(typed, now) == typed


@pytest.mark.parametrize("wrap", [lambda v: [v, v], lambda v: (v, v), lambda v: {"a": v, "b": v}])
def test_shared_parts_are_refused_before_they_are_written_out(wrap):
    value = 1
    for _ in range(60):
        value = wrap(value)
    with pytest.raises(TooLarge):
        output(value, 2**28)


def test_shared_text_and_a_broadcast_array_are_refused_too():
    for value in (["x" * 10**4] * 10**3, [b"x" * 10**4] * 10**3, np.broadcast_to(0, (10**6, 10**6))):
        with pytest.raises(TooLarge):
            output(value)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(values)
def test_a_value_that_fits_the_limit_exactly_is_not_refused(value):
    value = [[value] * 50] * 2
    assert compact(output(value, len(compact(value)))) == compact(value)
