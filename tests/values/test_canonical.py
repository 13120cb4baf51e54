import collections
import enum
import hashlib
import json

import pytest
from hypothesis import given

from pytest_traceeval.values.canonical import canonical, digest, indented, same
from pytest_traceeval.values.convert import NotJson, to_json
from tests.values.strategies import any_values, exact, pairs


@pytest.mark.parametrize(
    ("left", "right"),
    [(1, 1.0), (1, True), (0, False), (0.0, -0.0), (1, "1"), ([], {}), ("é", "e\u0301"), ([1, 2], [2, 1])],
)
def test_lookalikes_are_not_the_same_at_any_depth(left, right):
    assert not same(left, right)
    assert not same({"a": [left]}, {"a": [right]})
    assert digest(left) != digest(right)


def test_a_digest_is_the_sha256_of_key_sorted_text():
    assert digest({"b": [1.0], "a": None}) == "sha256:" + hashlib.sha256(b'{"a":null,"b":[1.0]}').hexdigest()


@given(pairs)
def test_texts_are_equal_exactly_when_only_key_order_differs(pair):
    left, right = pair
    assert (canonical(left) == canonical(right)) == same(left, right) == (exact(left) == exact(right))


@given(any_values)
def test_both_written_forms_read_back_exactly(value):
    assert exact(json.loads(canonical(value))) == exact(json.loads(indented(value))) == exact(value)


def test_the_form_on_disk_is_indented_sorted_utf8_even_with_a_lone_surrogate():
    assert indented({"b": "\ud800", "a": "é"}).decode() == '{\n  "a": "é",\n  "b": "\\ud800"\n}\n'


def test_tuples_and_subclasses_become_plain_values():
    colour = enum.StrEnum("Colour", "red")
    value = (collections.Counter("aa"), collections.namedtuple("Point", "x y")(1, 2.0), colour.red)
    assert canonical(to_json(value, 10)) == '[{"a":2},[1,2.0],"red"]'


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (float("nan"), "NaN"),
        (float("-inf"), "infinity"),
        ({1: 2}, "key 1"),
        ({None: 2}, "key None"),
        ({1}, "set"),
        (b"x", "bytes"),
        (range(2), "range"),
    ],
)
def test_what_json_cannot_hold_is_refused_with_its_place(bad, cause):
    with pytest.raises(NotJson, match=cause) as caught:
        to_json({"a": [0, (bad,)]}, 10)
    assert caught.value.location == ["a", 1, 0]


def test_a_value_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(NotJson, match="holds itself"):
        to_json(loop, 500)
