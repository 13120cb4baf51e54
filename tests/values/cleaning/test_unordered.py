import copy
import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_traceeval.values.canonical import canonical
from pytest_traceeval.values.cleaning.scrub import rule, scrub
from pytest_traceeval.values.cleaning.unordered import in_fixed_order, shuffled_lists
from pytest_traceeval.values.diff.differences import diff

MEMBERS = st.lists(
    st.sampled_from([1, 1.0, True, None, "a", "b", [1, 2], [2, 1], {"id": 1}, {"id": 2, "x": 0}]), max_size=4
)
FAST = "--traceeval-in-process"


def changes(old, new):
    found = diff(in_fixed_order(["$"], old), in_fixed_order(["$"], new))
    return [(one.change, one.before, one.after) for one in found]


@given(MEMBERS, MEMBERS)
def test_two_lists_differ_exactly_when_their_multisets_do(old, new):
    assert (not changes(old, new)) == (sorted(map(canonical, old)) == sorted(map(canonical, new)))
    assert not changes(old, old[::-1])


def test_only_the_lists_that_are_named_are_sorted_and_the_argument_is_not():
    value = {"a": [{"b": [10, 9], "c": [2, 1]}, {"b": [1]}], "d": "ba"}
    before = copy.deepcopy(value)
    assert in_fixed_order(["$.a", "$.a[*].b", "$.d"], value) == {
        "a": [{"b": [1]}, {"b": [9, 10], "c": [2, 1]}],
        "d": "ba",
    }
    assert value == before


@pytest.mark.parametrize("size", [4, 200])
def test_a_member_that_changed_is_paired_with_itself_though_it_sorts_elsewhere(size):
    old = [{"amount": n, "name": f"n{n}", "unit": f"u{n}"} for n in range(size)]
    new = [row | {"amount": 1000 - row["amount"]} for row in old]
    assert sorted(changes(old, new)) == [("changed", n, 1000 - n) for n in range(size)]


def test_members_with_no_field_to_go_by_are_paired_by_likeness():
    old = [["a", 1, 2, 3, 4], ["b", 5, 6, 7, 8]]
    assert changes(old, [["z", 1, 2, 3, 4], ["y", 5, 6, 7, 8]]) == [
        ("changed", "a", "z"),
        ("changed", "b", "y"),
    ]


def test_a_string_comes_or_goes_and_a_second_copy_counts():
    assert changes(["a", "b", "c"], ["b", "c", "c"]) == [("removed", "a", None), ("added", None, "c")]


def test_scrubbed_numbers_do_not_depend_on_the_order():
    texts = set()
    for seed, order in itertools.product(range(3), itertools.permutations(range(3))):
        ids = [
            f"{random.Random(seed * 3 + n).getrandbits(32):08x}-0000-0000-0000-000000000000" for n in range(3)
        ]
        rows = [{"id": ids[n], "name": "aab"[n]} for n in order]
        value = scrub([rule("uuid")], {"members": rows, "owner": ids[1]}, ["$.members"])
        texts.add(canonical(in_fixed_order(["$.members"], value)))
    assert len(texts) == 1


@pytest.mark.parametrize(
    ("left", "right", "paths"),
    [
        ({"tags": [1, 2], "b": [1, 2]}, {"tags": [2, 1], "b": [1, 2]}, ["$.tags"]),
        ([{"t": [1, 2]}, {"t": [3]}], [{"t": [2, 1]}, {"t": [3]}], ["$[*].t"]),
        ([[1, 2], [3]], [[3], [2, 1]], ["$", "$[*]"]),
        ({"tags": [1, 2], "n": 1}, {"tags": [2, 1], "n": 2}, []),
        ([1, 1, 2], [2, 2, 1], []),
    ],
)
def test_the_lists_whose_order_alone_varies_are_found(left, right, paths):
    assert shuffled_lists(left, right) == paths


def test_the_key_that_the_failure_names_leads_to_green_and_still_sees_a_change(project):
    body = "f.n = getattr(f, 'n', 0) + 1\nreturn {'tags': ['b', 'a', 'a'][::(-1) ** f.n]}"
    project.suite(body, {"a.json": {"input": 0}}, repeat=2)
    assert '`unordered = ["$.tags"]`' in project.run().finding("a", "nondeterminism")["message"]
    project.settings('unordered = ["$.tags"]', repeat=2)
    project.approve(FAST)
    assert project.stored() == {"a": {"tags": ["a", "a", "b"]}}
    project.subject(body.replace("'a', 'a'", "'a', 'b'"))
    assert project.run(FAST).failing == {"a": ["unapproved-change"]}


def test_it_holds_for_expectations_and_for_outputs_stored_before_it_was_set(project):
    cases = [{"id": "stored", "input": 0}, {"id": "expected", "input": 0, "expected": [3, 1, 2]}]
    project.suite("return [3, 1, 2]", {"c.json": cases})
    project.approve(FAST)
    project.suite("return [2, 3, 1]", settings='unordered = ["$"]')
    assert project.run(FAST).ret == 0
