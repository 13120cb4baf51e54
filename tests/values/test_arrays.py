"""An array's element type and shape are part of the output, and a value is never built past the limit."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings

from pytest_traceeval.values.arrays import bare, typed_like
from pytest_traceeval.values.canonical import canonical, compact
from pytest_traceeval.values.cleaning.unordered import in_fixed_order
from pytest_traceeval.values.convert import NotJson, TooLarge, to_json, to_reply
from pytest_traceeval.values.paths import without
from tests.values.strategies import values

TYPES = ["?", "i1", "u1", "i4", "i8", ">i8", "f2", "f4", "f8", "O", "U1", "U2", "M8[s]", "M8[D]", "i1,i1"]
SHAPES = [(), (0,), (1,), (2,), (0, 2), (0, 3), (2, 0), (2, 0, 1), (1, 2), (2, 1)]


def output(value, limit=10**6):
    return to_reply(value, 100, None, limit, tags=False)["output"]


def test_no_two_arrays_of_another_type_or_shape_are_the_same_output():
    arrays = [np.zeros(shape, dtype) for dtype, shape in itertools.product(TYPES, SHAPES)]
    assert len({canonical(output(array)) for array in arrays}) == len(arrays)


@pytest.mark.parametrize("members", [[], [[1, 2]], [1.5], [True], ["a", "bc"]])
def test_an_array_is_not_the_list_of_its_members(members):
    assert output(np.array(members)) != members == bare(output(np.array(members)))


def test_no_two_missing_or_odd_members_are_the_same_output():
    odd = [np.nan, np.inf, -np.inf, 0.0, 1j, complex(np.nan, 1), complex(1, np.nan)]
    arrays = [np.array([one], object) for one in (*odd, None, "NaN", "inf")]
    arrays += [np.array([one]) for one in odd] + [np.array([one], "M8[s]") for one in ("NaT", 0)]
    arrays += [np.array([(one, [1, 2])], [("a", "c16"), ("b", "m8[ns]", 2)]) for one in odd]
    for members in ([np.nan], [None], np.zeros(1, "i1,f4"), np.zeros((1, 1), "M8[ns]")):
        arrays += [np.ma.array(members, mask=mask) for mask in (True, False)]
    arrays += [np.ma.array([0.0]), np.ma.array([0.0], fill_value=1), np.ma.masked]
    assert len({canonical(output(array)) for array in arrays}) == len(arrays)


def test_nan_is_still_refused_beside_an_array_and_still_offered_to_encode():
    with pytest.raises(NotJson, match="NaN"):
        output([np.array([np.nan]), np.nan])
    assert bare(to_json(np.array([np.nan]), 9, lambda _: None, blobs=True)) == [None]


@pytest.mark.parametrize("path", ["$.a[0]", "$.a[*][0]", "$..[1]", "$.a[?@[0] > 1]", "$.a"])
def test_a_path_selects_in_an_array_what_it_does_in_lists(path):
    lists = {"a": [[2, 1], [1, 0]]}
    typed = output({"a": np.array(lists["a"])})
    assert bare(without([path], typed)) == without([path], lists) != lists
    assert bare(in_fixed_order([path], typed)) == in_fixed_order([path], lists)


def test_a_path_can_name_the_parts_of_an_array():
    left = without(["$.dtype", "$['<array>'][0]"], output(np.array([1, 2])))
    assert left == {"<array>": [2], "shape": "(2,)"}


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
