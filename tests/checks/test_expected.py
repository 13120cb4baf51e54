import pytest
from hypothesis import given, settings

from pytest_traceeval.checks.expected import check_expected
from tests.values.strategies import pairs


def equal(left, right):
    """Equality of JSON values: one type of number, which `true` is not."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and left == right


@settings(max_examples=300)
@given(pairs)
def test_an_output_passes_exactly_when_it_is_equal_as_a_json_value(pair):
    expected, output = pair
    assert (not list(check_expected(output, [expected], 0, "f.json:1"))) == equal(expected, output)


@pytest.mark.parametrize(
    ("expected", "output", "tolerance", "passes"),
    [
        ([{"id": 1}, {"id": 2}], [{"id": 1.0}, {"id": 2}], 0, True),
        (0, -0.0, 0, True),
        (0, 5e-324, 0, False),
        (2**53 + 1, 2.0**53, 0, False),
        ({"a": [1]}, {"a": [1.25]}, 0.25, True),
        ({"a": [1]}, {"a": [0.7]}, 0.25, False),
        (1, True, 5, False),
        (0, None, 5, False),
        ("1", "2", 5, False),
        ([1], [1, 1], 5, False),
        ({}, {"a": 0}, 5, False),
    ],
)
def test_tolerance_is_for_numbers_alone(expected, output, tolerance, passes):
    assert (not list(check_expected(output, [expected], tolerance, "f.json:1"))) == passes


def test_expectations_have_their_precedence_and_presence_counts(project):
    cases = {
        "null": ({"input": None, "expected": None}, None),
        "not-null": ({"input": 0, "expected": None}, "expected-mismatch"),
        "true-for-one": ({"input": True, "expected": 1}, "expected-mismatch"),
        "float": ({"input": {"a": 1.0, "b": 2}, "expected": {"b": 2.0, "a": 1}}, None),
        "among": ({"input": 2, "any_of": [1, 2]}, None),
        "not-among": ({"input": [1, 4], "any_of": [[1, 2], [3, 4]]}, "expected-mismatch"),
        "any-of-first": ({"input": 1, "any_of": [2], "expected": 1}, "expected-mismatch"),
        "any-of-alone": ({"input": 2, "any_of": [2], "expected": 1}, None),
        "error-first": ({"input": 1, "error": True, "any_of": [1], "expected": 1}, "expected-mismatch"),
        "error-prose": ({"input": "raise", "error": "any words", "expected": 1}, None),
        "error-empty": ({"input": 1, "error": "", "expected": 1}, "expected-mismatch"),
        "error-false": ({"input": 1, "error": False, "skip": False, "expected": 1}, None),
        "error-false-raises": ({"input": "raise", "error": False}, "subject-error"),
        "raises-for-null": ({"input": "raise", "expected": None}, "subject-error"),
        "none": ({"input": 1}, "missing-snapshot"),
        "misspelt": ({"input": 1, "expceted": 1}, "invalid-case"),
    }
    group = [{"id": "heir"}, {"id": "own", "expected": 1}, {"id": "off", "error": False}]
    files = {f"{key}.json": case for key, (case, _) in cases.items()}
    files["g.json"] = {"input": 1, "error": True, "cases": group}
    project.suite("assert x != 'raise'\nreturn x", files)
    run = project.run()
    assert len(run.cases) == len(cases) + 3
    assert run.failing == {key: [name] for key, (_, name) in cases.items() if name} | {
        "g/heir": ["expected-mismatch"],
        "g/off": ["missing-snapshot"],
    }


def test_a_mismatch_reads_name_case_difference_and_remedy(project):
    project.suite(files={"f.json": '[\n{"id": "a", "input": {"y": 300}, "expected": {"y": 136}}]'})
    run = project.run()
    pytest.LineMatcher(run.out.split("\n")).fnmatch_lines(
        ["expected-mismatch  s/f/a", "  *in 1 place*", "    $.y   136 -> 300", "  *cases/s/f.json:2*"],
        consecutive=True,
    )
    assert run.finding("f/a", "expected-mismatch")["paths"] == ["$.y"]


def test_ignore_and_tolerance_apply_to_the_expectation(project):
    files = {
        "near.json": {"input": {"t": 1, "v": 1.05}, "expected": {"t": 9, "v": 1}},
        "unstated.json": {"input": {"t": 1, "v": 1}, "expected": {"v": 1}},
        "far.json": {"input": {"t": 1, "v": 1.2}, "expected": {"t": 1, "v": 1}},
    }
    project.suite(files=files, settings='ignore = ["$.t"]\ntolerance = 0.1\nnoise = 5')
    assert project.run().outcomes == {"near": "passed", "unstated": "passed", "far": "failed"}


@pytest.mark.parametrize(("setting", "unapproved"), [("true", ["with", "without"]), ("false", [])])
def test_the_snapshot_key_overrides_which_cases_are_held_to_an_approved_output(project, setting, unapproved):
    files = {"with.json": {"input": 1, "expected": 1}, "without.json": {"input": 1}}
    project.suite(files=files, settings=f"snapshot = {setting}")
    run = project.run()
    assert (len(run.cases), run.failing) == (2, {key: ["missing-snapshot"] for key in unapproved})


def test_a_mapped_expectation_that_no_case_has_is_not_a_pass(project):
    settings = 'snapshot = false\n[fields]\nexpected = "vaild"'
    project.suite(files={"f.json": [{"input": 1, "valid": 2}]}, settings=settings)
    run = project.run()
    assert run.ret != 0
    assert "vaild" in run.out
