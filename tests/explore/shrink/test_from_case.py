import pytest

from tests.explore.exploration import explore, pair, saved

LARGE = {"title": "a long list", "rows": [{"n": n * 37 % 1000, "note": "x" * 20} for n in range(300)]}
TOTAL = "return sum(row['n'] for row in x['rows'])"


def test_a_large_case_is_reduced_to_the_threshold_of_its_fault(project):
    pair(project, TOTAL.replace("row['n']", "min(row['n'], 900)"), TOTAL, [LARGE])
    run = explore("--from", "s/cases/c0", "--save")
    assert (run.ret, run.finds) == (1, {"scope-leakage": {"rows": [{"n": 901}]}})
    assert [case["expected"] for case in saved(project).values()] == [901]


def test_a_case_stays_within_the_schema_and_the_project_is_not_littered(project):
    schema = 'schema = { type = "string", minLength = 3, pattern = "^\\\\w" }'
    pair(project, "return 0", inputs=["aaaaaaaa"], settings=schema)
    before = project.tree(".")
    assert '\n    "aaa"\n' in project.traceeval("explore", "s", "--from", "cases/c0").stdout
    assert project.tree(".") == before


def test_an_error_does_not_slide_into_another(project):
    body = "rows = x['rows']\nfirst = rows[0]['n']\nreturn [1 / (row['n'] - 37) for row in rows]"
    project.suite(body, {"a.json": {"input": LARGE}})
    run = explore("--from", "a")
    assert run.finds == {"subject-error": {"rows": [{"n": 37}]}}
    assert "ZeroDivisionError" in run.out


def test_a_real_difference_does_not_slide_into_rounding(project):
    pair(project, "return len(x) + (1 if len(x) > 2 else 1e-12)", "return len(x)", [[0] * 20])
    assert explore("--from", "cases/c0").finds == {"scope-leakage": [0, 0, 0]}


def test_a_preserved_case_is_held_although_it_is_in_the_scope(project):
    pair(project, "return x", settings='preserve = { run1 = ["*"] }\n[scope]\ncases = ["*"]')
    project.run("--traceeval-freeze", "run1")
    project.subject("return x[:1]")
    run = explore("--from", "cases/c0")
    assert run.finds == {"scope-leakage": [0, 0]}
    assert "preserved from run1" in run.out


def test_only_the_fields_that_the_finding_needs_are_kept(project):
    case = {"input": [5, 6, 7], "settle": True, "variants": [{"input": [5, 6, 7]}], "tags": ["slow"]}
    project.suite("return x[::-1]", {"a.json": case})
    explore("--from", "a", "--save")
    (kept,) = saved(project).values()
    assert (kept["settle"], kept["tags"], sorted(kept["input"]), "variants" in kept) == (
        True,
        ["slow"],
        [0, 1],
        False,
    )


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ("a/right", "a/right does not fail"),
        (
            "a/wrong",
            "fails with expected-mismatch, and nothing says what a smaller input should give. Name a subject",
        ),
        ("a/wrang", "has no case 'a/wrang'. Did you mean 'a/wrong'?"),
        ("a/bad", "unknown field 'expceted'"),
    ],
)
def test_a_case_that_cannot_be_reduced_is_an_error(project, key, said):
    cases = [
        {"id": "right", "input": 1, "expected": 1},
        {"id": "wrong", "input": 1, "expected": 2},
        {"id": "bad", "input": 1, "expceted": 2},
    ]
    project.suite(files={"a.json": cases})
    run = explore("--from", key)
    assert run.ret == 4
    assert said in run.err
