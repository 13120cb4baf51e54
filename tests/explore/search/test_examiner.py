"""What is a find, and what is none."""

import pytest

from tests.explore.exploration import explore, pair

NEGATIVE = "def negative(x):\n    return any(n < 0 for n in x)\n"
SCOPE = '[scope]\nwhen = "scope:negative"\n'
REFUSING = "if any(n < 0 for n in x): raise ValueError('negative')\nreturn x"


def scoped(project, new, old="return x", settings=SCOPE):
    pair(project, new, old, settings=settings)
    project.write("cases/s/scope.py", NEGATIVE)


def test_a_change_within_the_scope_is_no_find_and_the_inputs_outside_it_are_counted(project):
    scoped(project, "return [abs(n) for n in x]")
    run = explore("--examples", 60)
    assert (run.ret, run.finds) == (0, {})
    assert run.count("inputs") == run.count("usable") == 60
    assert 0 < run.count("of them outside the scope") == run.count("compared with old") < 60


def test_a_change_outside_the_scope_is_a_leak(project):
    scoped(project, "return [abs(n) or 1 for n in x]")
    run = explore("--examples", 100)
    assert (run.ret, run.finds) == (1, {"scope-leakage": [0]})
    assert "outside the scope (when:scope:negative), but differs from old" in run.out


def test_paths_and_new_fields_allow_what_they_allow_in_a_case(project):
    scope = '[scope]\npaths = ["$.a"]\nnew_fields = ["$.new"]'
    pair(
        project,
        "return {'a': 2, 'b': len(x) or None, 'new': 0}",
        "return {'a': 1, 'b': len(x)}",
        settings=scope,
    )
    assert explore("--examples", 60).finds == {"scope-leakage": []}


def test_a_mutation_is_placed_by_the_key_of_its_case(project):
    pair(project, "return 1", "return 0", settings='[scope]\ncases = ["cases/*"]')
    run = explore("--examples", 10)
    assert (run.ret, run.count("of them outside the scope")) == (0, 0)
    assert "leaks not looked for: the scope let every usable input change" in run.out
    project.write("cases/s/other.json", {"input": [7]})
    run = explore("--examples", 10)
    assert "Smallest input, from other:" in run.out
    assert "the scope has no `when`" in run.out


def test_an_input_that_both_refuse_is_no_find(project):
    pair(project, REFUSING, REFUSING.replace("ValueError", "KeyError"))
    run = explore("--examples", 60)
    assert run.ret == 0
    assert run.count("refused by both subjects") == 60 - run.count("usable") > 0


@pytest.mark.parametrize(("new", "old"), [(REFUSING, "return x"), ("return x", REFUSING)], ids=["new", "old"])
def test_an_input_that_only_one_refuses_is_a_leak(project, new, old):
    pair(project, new, old)
    run = explore("--examples", 60)
    assert run.finds == {"scope-leakage": [-1]}
    assert "raised ValueError: negative" in run.out


def test_a_new_refusal_in_the_scope_is_an_error_unless_a_case_expects_one(project):
    scoped(project, REFUSING)
    assert explore("--examples", 60).finds == {"subject-error": [-1]}
    project.write("cases/s/refused.json", {"input": [-5], "error": True})
    run = explore("--examples", 60)
    assert run.ret == 0
    assert run.count("refused by candidate") > 0


@pytest.mark.slow
def test_each_finding_name_gets_its_own_smallest_input(project):
    body = """
        import os, time
        if not x: time.sleep(30)
        if x == [0]: os._exit(3)
        if min(x) < 0: return float("nan")
        return [os.getpid()] if len(x) > 3 else x
    """
    project.suite(body, {"a.json": [{"input": [1]}, {"input": [1, 2, 3]}]}, "timeout = 2", repeat=3)
    run = explore("--examples", 50)
    assert run.finds == {
        "nondeterminism": [0] * 4,
        "subject-timeout": [],
        "subject-crash": [0],
        "invalid-output": [-1],
    }
    assert "leaks not looked for" in run.out


def test_an_unsteady_old_subject_is_not_blamed_on_the_new_one(project):
    pair(project, "return x", "import time\nreturn x or time.time_ns()", repeat=2)
    run = explore("--examples", 40)
    assert (run.ret, run.count("not answered steadily by old")) == (0, 1)


@pytest.mark.slow
def test_the_suites_settle_is_checked(project):
    project.suite(
        "return x[1:] if x[:1] == [0] else x[::-1] if len(x) == 2 else x",
        {"a.json": {"input": [1]}},
        "settle = true",
    )
    assert list(explore("--examples", 100).finds) == ["unsettled"]


def test_a_kind_checks_the_input_and_the_output_and_has_the_old_output_as_its_baseline(project):
    pair(project, "return x * 3", "return x", settings='kind = "sized:kind"\n[scope]\npaths = ["$"]')
    kind = """
        from pytest_traceeval import Finding, Kind

        def check_input(suite, case):
            return [] if all(case.input) else [Finding("invalid-case", "It holds a zero.")]

        def check(seen):
            if any(n < 1 for n in seen.output):
                yield Finding("not-positive", "A number is not positive.")
            if seen.baseline and len(seen.output) > len(seen.baseline.output) + 7:
                yield Finding("grew", "It has grown.")
            yield Finding("remark", "A note is no find.", fails=False)

        kind = Kind(check_input=check_input, checks=[check])
    """
    project.write("cases/s/sized.py", kind)
    run = explore("--examples", 100)
    assert run.finds == {"not-positive": [-1], "grew": [1, 1, 1, 1]}
    assert "not valid for the suite. The first: It holds a zero." in run.out


@pytest.mark.parametrize(
    ("new", "old", "said"),
    [
        (
            "raise KeyError('no')",
            "raise KeyError('no')",
            "none of the 5 inputs from mutations of 1 case was usable",
        ),
        ("return x", "return {1}", "could be compared with old"),
        ("return x", "return (", "The subject old could not be called"),
    ],
    ids=["all refused", "never compared", "cannot start"],
)
def test_a_search_that_could_judge_nothing_is_an_error(project, new, old, said):
    pair(project, new, old)
    run = explore("--examples", 5)
    assert run.ret == 4
    assert said in run.err
