import pytest

from tests.explore.exploration import explore, pair, saved

NO_EMPTY = "return sum(x) if x else None"


def found(project, *args):
    """The names of the failing findings of each saved case, under plain pytest."""
    run = project.run(*args)
    return [run.failing.get(key, []) for key in run.cases if key.startswith("found/")]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("new", "old", "expectation", "failing"),
    [
        (NO_EMPTY, "return sum(x)", {"expected": 0}, "expected-mismatch"),
        ("return max(x)", "return max(x, default=0)", {"expected": 0}, "subject-error"),
        ("return max(x, default=0)", "return max(x)", {"error": True}, "expected-mismatch"),
        ("return sum(x) if x else 0.0", "return sum(x)", {"expected": 0, "exact": True}, "expected-mismatch"),
    ],
    ids=["another output", "a new refusal", "a lost refusal", "0.0 for 0"],
)
def test_pytest_fails_on_a_saved_find_until_it_is_fixed(project, new, old, expectation, failing):
    pair(project, new, old)
    run = explore("--examples", 40, "--save")
    ((file, case),) = saved(project).items()
    assert f"Saved cases/s/found/{file}" in run.out
    assert "Warning" not in run.out
    assert case == {"description": case["description"], "input": [], **expectation}
    assert found(project) == [[failing]]
    project.subject(old)
    assert found(project) == [[]]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("settings", "new", "old"),
    [
        ('errors = "snapshot"', "return max(x)", "return x[0] and max(x) or max(x)"),
        ('errors = "snapshot"', "return {'raised': sum(x) or None}", "return {'raised': sum(x)}"),
        ('ignore = ["$[0]"]', "return [9, len(x) or None]", "return [8, len(x)]"),
    ],
    ids=["a stored error", "a lookalike", "ignored by position"],
)
def test_an_expectation_survives_the_suites_cleaning(project, settings, new, old):
    pair(project, new, old, settings=settings)
    assert list(explore("--examples", 40, "--save").finds) == ["scope-leakage"]
    assert found(project) == [["expected-mismatch"]]
    project.subject(old)
    assert found(project) == [[]]


def test_a_find_is_a_case_whatever_the_root_the_files_and_the_fields(project):
    settings = 'root = "../../data"\nfiles = ["*.in"]\n[fields]\ninput = "$"'
    pair(project, NO_EMPTY, "return sum(x)", (), settings)
    project.write("data/a.in", [4, 5])
    explore("--examples", 40, "--save")
    assert found(project) == found(project, "cases/s/found") == [["expected-mismatch"]]


def test_what_the_scope_allows_is_not_held_against_the_fix(project):
    scope = '[scope]\npaths = ["$.a", "$.gone"]\nnew_fields = ["$.new"]'
    fixed = "return {'a': 2, 'b': len(x), 'new': 0}"
    pair(
        project,
        fixed.replace("len(x)", "len(x) or 7"),
        "return {'a': 1, 'b': len(x), 'gone': 0}",
        settings=scope,
    )
    explore("--examples", 40, "--save")
    assert found(project) == [["expected-mismatch"]]
    project.subject(fixed)
    assert found(project) == [[]]


def test_a_find_that_may_change_is_not_held_to_the_old_output(project):
    pair(project, "return x or {1}", settings='[scope]\ncases = ["*"]')
    explore("--examples", 40, "--save")
    assert [list(case) for case in saved(project).values()] == [["description", "input"]]
    assert found(project) == [["invalid-output"]]


@pytest.mark.slow
def test_nothing_is_overwritten_and_a_case_that_would_not_fail_is_told(project):
    pair(project, NO_EMPTY, "return sum(x)")
    explore("--examples", 40, "--save")
    (file,) = saved(project)
    project.write(f"cases/s/found/{file}", {"input": [], "expected": None})
    run = explore("--examples", 40, "--save")
    assert saved(project) == {file: {"input": [], "expected": None}}
    assert f"{file} exists, and is left as it is" in run.out
    assert f"Warning: cases/s/found/{file} does not fail" in run.out


def test_a_folder_that_cannot_be_made_is_an_error_after_the_find_is_shown(project):
    pair(project, NO_EMPTY, "return sum(x)")
    project.write("cases/s/found", "a file")
    run = explore("--examples", 40, "--save")
    assert (run.ret, run.finds) == (4, {"scope-leakage": []})
    assert "cannot be written" in run.err


def test_awkward_text_stays_text_on_the_terminal_and_in_the_file(project):
    text = "\x1b[2J\ud800\u2028\x85\U000e0001é"
    pair(project, f"return x == {text!a}", "return False", [text])
    run = explore("--from", "cases/c0", "--save")
    assert run.finds == {"scope-leakage": text}
    assert run.out.replace("\n", "").isprintable()
    assert [case["input"] for case in saved(project).values()] == [text]
