"""Other projects' suites run unchanged, and give the counts that a plain loop over them gives."""

import json
from collections import Counter

import pytest


def run_suite(project, folder, fields, source):
    subject = '[subjects.library]\npython = "subject:f"\ncall = "kwargs"\nvary = true'
    project.write(
        "cases/s/traceeval.toml", f"root = {json.dumps(str(folder))}\n{subject}\n[fields]\n{fields}"
    )
    project.write("cases/s/subject.py", source)
    return project.run("-q")


PATCH_FIELDS = 'id = "comment"\ninput = ["doc", "patch"]\nskip = "disabled"'
PATH_FIELDS = """
cases = "tests"
id = "name"
input = ["selector", "document"]
expected = "result"
any_of = "results"
error = "invalid_selector"
"""
SCHEMA_FIELDS = 'cases = "tests"\nid = "description"\ninput = ["schema", "data"]\nexpected = "valid"'


def test_json_patch_has_108_passed_and_4_skipped(project, shared):
    source = "from jsonpatch import apply_patch as f"
    run = run_suite(project, shared / "data/suites/json-patch", PATCH_FIELDS, source)
    assert run.ret == 0
    assert Counter((key.partition("/")[0], outcome) for key, outcome in run.outcomes.items()) == {
        ("tests", "passed"): 92,
        ("tests", "skipped"): 3,
        ("spec_tests", "passed"): 16,
        ("spec_tests", "skipped"): 1,
    }


@pytest.mark.slow
def test_a_subject_that_refuses_everything_passes_only_the_cases_that_expect_an_error(project, shared):
    source = "def f(selector, document=None): raise ValueError"
    run = run_suite(project, shared / "data/suites/jsonpath", PATH_FIELDS, source)
    assert Counter(run.outcomes.values()) == {"passed": 247, "failed": 447 + 9}


@pytest.mark.slow
def test_jsonpath_has_703_passed(project, shared):
    source = """
        from jsonpath_rfc9535 import find

        def f(selector, document=None):
            return find(selector, document).values()
    """
    run = run_suite(project, shared / "data/suites/jsonpath", PATH_FIELDS, source)
    assert (run.ret, Counter(run.outcomes.values())) == (0, {"passed": 703})


@pytest.mark.slow
def test_json_schema_has_1214_passed_and_5_subject_errors(project, shared):
    source = """
        from jsonschema import Draft202012Validator
        from referencing import Registry

        def f(schema, data):
            return Draft202012Validator(schema, registry=Registry()).is_valid(data)
    """
    run = run_suite(project, shared / "data/suites/json-schema", SCHEMA_FIELDS, source)
    assert (run.ret, Counter(run.outcomes.values())) == (1, {"passed": 1214, "failed": 5})
    pattern = "pattern/pattern with Unicode property escape requires unicode mode"
    properties = "patternProperties/patternProperties with Unicode property escape"
    keys = [
        f"{pattern}/ASCII letters match",
        f"{pattern}/Non-ASCII letters match",
        f"{pattern}/Digits do not match",
        f"{properties}/Unicode letter property name matches",
        f"{properties}/Non-letter property name does not match pattern",
    ]
    assert run.failing == {key: ["subject-error"] for key in keys}
    assert all("bad escape \\p" in run.finding(key, "subject-error")["message"] for key in keys)
