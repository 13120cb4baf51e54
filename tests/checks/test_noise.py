import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_traceeval.checks.expected import check_expected
from pytest_traceeval.checks.noise import sift
from pytest_traceeval.suites.settings.tables import Margin
from pytest_traceeval.values.diff.differences import diff


def counted(before, after, *noise):
    return [one.path for one in sift(diff(before, after), noise, "approved", after)[0]]


def test_the_last_entry_that_holds_a_place_applies():
    before, after = {"a": 100, "t": [1.0, 1.0], "z": 1}, {"a": 101, "t": [1.05, 1.2], "z": 2}
    wide, narrow = Margin(relative=0.3), Margin("$.t", absolute=0.1)
    assert counted(before, after, wide, narrow) == ["$.z", "$.t[1]"]
    assert counted(before, after, narrow, wide) == ["$.z"]
    assert counted(before, after, narrow) == ["$.a", "$.z", "$.t[1]"]


@pytest.mark.parametrize(
    ("before", "after"),
    [(10**400, 10**401), (10**400, 1), (1, True), ({"exit": 100, "stdout": ""}, {"exit": 101, "stdout": ""})],
    ids=range(4),
)
def test_a_share_excuses_no_huge_gap_no_other_type_and_no_exit_code(before, after):
    assert counted(before, after, Margin(relative=0.5))
    assert list(check_expected(after, [before], (Margin(relative=0.5),), "here"))


@given(st.integers(-40, 40), st.integers(-40, 40), st.sampled_from([0, 0.25]), st.sampled_from([0, 3]))
def test_tolerance_agrees_with_isclose(one, other, relative, absolute):
    missed = list(check_expected([one], [[other]], (Margin("$", absolute, relative),), "here"))
    assert (not missed) == math.isclose(one, other, rel_tol=relative, abs_tol=absolute)


def test_repeated_calls_must_agree_exactly(project):
    body = "f.n = getattr(f, 'n', 0) + 1\nreturn 1 + f.n * 1e-12"
    project.suite(
        body,
        {"a.json": {"input": 1, "expected": 1}},
        "tolerance = [{ relative = 1e-9 }]\nnoise = [{ relative = 1e-9 }]",
        repeat=2,
    )
    assert project.run().failing == {"a": ["nondeterminism"]}
