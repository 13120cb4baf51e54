import jsonpath_rfc9535
import pytest
from hypothesis import example, given, settings

from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.explain import explain
from tests.values.strategies import exact, pairs


def told(before, after):
    explanation = explain(diff(before, after))
    return "\n".join([explanation.extent, *(" ".join(line.split()) for line in explanation.details)])


def nodes(*ids):
    return [{"id": id, "y": 0} for id in ids]


@settings(max_examples=300)
@given(pairs)
@example(([{"id": 1}], [{"id": True}]))
@example(([{"id": 1}, {"id": "1"}], [{"id": "1"}, {"id": 1}]))
@example(({"__x": 1}, {"__x": 2}))
def test_there_is_no_difference_exactly_when_the_values_are_the_same(pair):
    before, after = pair
    differences = diff(before, after)
    assert (not differences) == (exact(before) == exact(after))
    explanation = explain(differences)
    assert len(explanation.paths) == len(differences) <= len(explanation.details)
    assert all(line.isprintable() for line in explanation.details)


def assert_paths_select(before, after):
    for difference in diff(before, after):
        if difference.change != "added":
            assert exact(jsonpath_rfc9535.find(difference.path, before).values()) == [
                exact(difference.before)
            ]
        if difference.change != "removed":
            assert exact(jsonpath_rfc9535.find(difference.path, after).values()) == [exact(difference.after)]


@settings(max_examples=300)
@given(pairs)
def test_each_path_selects_the_values_that_it_reports(pair):
    assert_paths_select(*pair)


@pytest.mark.parametrize("id", [2**53 + 1, -(2**63) + 1, "\x00", "\u2028", "a'\\"])
def test_the_path_of_a_member_with_an_unusual_id_selects_it(id):
    assert [difference.after for difference in diff(nodes(id), [{"id": id, "y": 1}])] == [1]
    assert_paths_select(nodes(id), [{"id": id, "y": 1}])


@pytest.mark.parametrize("index", [0, 63, 64, 4095, 4096, 4097, 8999])
def test_one_change_in_a_long_list_is_found_wherever_it_lies(index):
    after = [1] * 9000
    after[index] = 1.0
    assert [difference.path for difference in diff([1] * 9000, after)] == [f"$[{index}]"]


def test_members_are_aligned_by_id_and_the_path_names_it():
    after = [*nodes("new", "a"), {"id": "n17", "y": 300}]
    assert set(told(nodes("a", "gone", "n17"), after).split("\n")) == {
        "in 3 places",
        '$[?@.id==\'new\'] added {"id": "new", "y": 0} at index 0',
        '$[?@.id==\'gone\'] removed {"id": "gone", "y": 0}',
        "$[?@.id=='n17'].y 0 -> 300",
    }


def test_a_change_of_order_alone_is_one_difference():
    assert told(nodes("a", "b"), nodes("b", "a")) == 'in 1 place\n$ reordered ["a", "b"] -> ["b", "a"]'


def test_an_insertion_at_the_head_of_a_list_without_ids_is_one_difference():
    assert told(list(range(100)), [-1, *range(100)]) == "in 1 place\n$[0] added -1"


def test_a_resized_list_shows_what_changed_in_it_even_under_a_dunder_key():
    assert "1 item -> 2 items\n[0].__x 1 -> 2" in told([{"__x": 1}], [{"__x": 2}, 3])


@pytest.mark.parametrize(
    ("before", "after", "tiny"),
    [
        ([1.0], [1.0 + 1e-10], True),
        ([1e12], [1e12 + 1e-3], True),
        ([1e-9], [1e-7], False),
        ([0.0], [1e-12], False),
        ([1234567.89], [1234567.88], False),
        ([1], [1.0], True),
        ([0.0], [-0.0], True),
        ([1.0], [1.00001], False),
        ([1.0, "a"], [1.0 + 1e-10, "b"], False),
        ([1], [True], False),
        ([2**53], [2**53 + 1], False),
        ([10**400], [0.5], False),
    ],
)
def test_a_difference_is_called_tiny_only_where_all_of_it_is_numbers_alike_in_nine_digits(
    before, after, tiny
):
    assert ("tiny" in told(before, after)) == tiny


def test_text_is_shown_as_a_line_diff():
    lines = [f"line {number}\n" for number in range(1, 5001)]
    text = told("".join(lines), "".join([*lines[:4000], "other\n", *lines[4001:]]))
    assert "-line 4001\n+other\n" in text
    assert "line 17\n" not in text


@pytest.mark.parametrize(
    ("after", "shown"), [("a", "no newline at the end"), ("a \n", "ends in a space"), ("a\r\n", "+a\\r")]
)
def test_a_difference_in_white_space_is_made_visible(after, shown):
    assert shown in told("a\n", after)


@pytest.mark.parametrize("start", [0, 35, 40, 41, 59, 500])
def test_a_long_string_is_shown_where_it_differs(start):
    before, after = told("x" * start + "OLD" + "x" * 99, "x" * start + "NEW" + "x" * 99).split(" -> ")
    assert "OLD" in before
    assert "NEW" in after


def test_a_reordering_late_in_a_long_list_names_the_members_that_moved():
    ids = [f"n{number}" for number in range(50)]
    assert "n49" in told(nodes(*ids), nodes(*ids[:48], "n49", "n48"))


def test_a_great_many_differences_are_counted_in_full():
    assert told([0] * 1500, [1] * 1500).startswith("in 1,500 places")
