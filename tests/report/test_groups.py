import pytest

from pytest_traceeval.gate.review import Change
from pytest_traceeval.report.groups import group
from pytest_traceeval.runs.stored import Stored


def change(key, before, after, failure=None):
    return Change(
        "s", str(key), "changed", Stored(str(key), "", before), Stored(str(key), "", after, failure)
    )


def test_cases_that_gained_the_same_field_are_one_group():
    changes = [change(n, {"n": n, "meta": {}}, {"n": n, "meta": {"version": 2}}) for n in range(212)]
    assert [one.title for one in group(changes)] == ["212 cases gained `$.meta.version`"]


@pytest.mark.parametrize("odd", [{"v": 2, "w": 0}, {"v": 3}, {"v": "2"}, {"v": None}, {}, {"v": 9 + 1e-9}])
def test_the_odd_one_stands_alone_and_first(odd):
    usual = [change(n, {"v": 10 + n}, {"v": 2}) for n in range(5)]
    groups = group([*usual, change("odd", {"v": 9}, odd)])
    assert [[member.key for member in one.changes] for one in groups] == [["odd"], list("01234")]


def test_a_lost_value_unlike_the_others_stands_alone():
    groups = group(change(n, {"v": n == 3}, {}) for n in range(5))
    assert [[member.key for member in one.changes] for one in groups] == [["3"], list("0124")]


def test_the_member_of_a_list_that_changed_does_not_part_cases():
    changes = [change(n, [{"id": n, "y": 0}], [{"id": n, "y": n}]) for n in range(1, 4)]
    assert [one.title for one in group(changes)] == ["3 cases changed `$[*].y`"]


def test_an_error_is_not_shown_as_null():
    groups = group([change("a", 1, None, "subject-error"), change("b", 1, None)])
    assert [one.title for one in groups] == ["1 case now ending in an error", "1 case changed `$` to null"]
