import json
import re
import shlex

import pytest

from pytest_traceeval.findings import Finding
from pytest_traceeval.gate.results import Result
from pytest_traceeval.report.github import annotations
from pytest_traceeval.report.groups import group_results
from pytest_traceeval.report.session import Row, Session
from pytest_traceeval.values.cleaning.unordered import Unordered
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.edits import edits_of, outline
from tests.cli.calling import traceeval

HERE = "--traceeval-in-process"


def changed(key, before, after, name="unapproved-change"):
    finding = Finding(name, "It differs:", edits=edits_of(diff(before, after)))
    return Result.decode(Result("s", str(key), "failed", (finding,)).encode())


def raised(key, message):
    return Result("s", str(key), "failed", (Finding("subject-error", f"The subject raised {message}"),))


def titles(results):
    return [one.title for one in group_results(results)]


def test_cases_that_gained_the_same_field_are_one_group():
    results = [changed(n, {"n": n, "meta": {}}, {"n": n, "meta": {"version": 2}}) for n in range(212)]
    assert titles(results) == ["212 cases gained `$.meta.version` as 2"]


@pytest.mark.parametrize("value", [[1, 2], Unordered([1, 2])])
def test_a_list_is_called_a_list_whether_or_not_its_order_counts(value):
    assert outline({"a": value}).after == "{a: a list}"
    assert [edit.sort for edit in edits_of(diff({"a": 5}, {"a": value}))] == ["changed {} to a list"]


@pytest.mark.parametrize("odd", [{"v": 2, "w": 0}, {"v": 3}, {"v": "2"}, {"v": None}, {}, {"v": 9 + 1e-9}])
def test_the_odd_one_stands_alone_and_first(odd):
    usual = [changed(n, {"v": 10 + n}, {"v": 2}) for n in range(5)]
    groups = group_results([*usual, changed("odd", {"v": 9}, odd)])
    assert [one.cases for one in groups] == [("odd",), tuple("01234")]


def test_a_title_starts_with_the_value_that_sets_its_case_apart():
    def order(n, unit):
        return dict.fromkeys("abcd", n) | {"unit": unit}

    results = [changed(n, order(n, 5), order(n + 1, 70 if n == 4 else 7)) for n in range(9)]
    assert titles(results)[0].startswith("1 case changed `$.unit` from 5 to 70, changed `$.a`")


def test_a_lost_value_unlike_the_others_stands_alone():
    groups = group_results(changed(n, {"v": n == 3}, {}) for n in range(5))
    assert [one.cases for one in groups] == [("3",), tuple("0124")]


def test_leaks_come_first_and_share_no_group_with_the_same_edit_in_scope():
    leaks = [changed(key, "a || b", "a + b", "scope-leakage") for key in "yz"]
    groups = group_results([changed("a", "a || b", "a + b"), *leaks])
    assert [(one.cases, one.leaks, one.scope) for one in groups] == [
        (("y", "z"), True, ()),
        (("a",), False, ("edit:||=>+",)),
    ]


def test_errors_are_alike_but_for_their_particulars_and_the_odd_error_stands_alone():
    results = [raised(n, f"KeyError: 'k{n}'") for n in range(4)] + [raised("odd", "TypeError: no")]
    assert titles(results) == [
        "1 case with subject-error: The subject raised TypeError: no",
        "4 cases with subject-error: The subject raised KeyError: ...",
    ]


@pytest.fixture
def mixed(project):
    """Nine cases under a scope: 3 changed alike, 1 otherwise, 2 leak, 1 raises, 1 is new and 1 is gone."""
    keys = ["in/a", "in/b", "in/c", "in/odd", "in/raises", "in/gone", "out/a", "out/b"]

    def write(keys):
        for file in ("in", "out"):
            cases = [{"id": key.partition("/")[2], "input": key} for key in keys if key.startswith(file)]
            project.write(f"cases/s/{file}.json", cases)

    project.suite("return f'{x} || 1'")
    write(keys)
    project.approve(HERE)
    write([*(key for key in keys if key != "in/gone"), "in/new"])
    project.subject("assert x != 'in/raises'\nreturn f'{x} + 2' if 'odd' in x else f'{x} + 1'")
    return project


def test_the_json_list_holds_every_case_in_exactly_one_group(mixed):
    mixed.run(HERE, "--traceeval-scope=in/*")
    done = mixed.traceeval("review", "--list", "--json")
    groups = json.loads(done.stdout)["groups"]
    assert [one["cases"] for one in groups] == [
        ["out/a", "out/b"],
        ["in/gone"],
        ["in/new"],
        ["in/odd"],
        ["in/raises"],
        ["in/a", "in/b", "in/c"],
    ]
    assert groups[-1] == {
        "suite": "s",
        "title": '3 cases replaced "||" with "+"',
        "cases": groups[-1]["cases"],
    }
    assert "nothing can be approved" in done.stderr


def test_markdown_has_the_same_groups(mixed):
    mixed.run(HERE, "--traceeval-markdown=out.md")
    assert '| 5 cases replaced "\\|\\|" with "+" | in/a |' in (mixed.path / "out.md").read_text()


def test_an_update_shows_what_it_changed_by_groups(mixed):
    out = mixed.run(HERE, "--snapshot-update", "--traceeval-reason=x").out
    odd, usual = (
        's: 1 case replaced "1" with "2", replaced "||" with "+"',
        's: 5 cases replaced "||" with "+"',
    )
    assert 0 < out.index(odd) < out.index(usual)


def test_the_scope_that_review_offers_covers_its_group_and_no_other(mixed):
    mixed.run(HERE)
    offer = traceeval("review", "--list").out.rpartition("To allow only this: pytest ")[2]
    failing = mixed.run(HERE, *shlex.split(offer)).failing
    assert {key for key, names in failing.items() if "scope-leakage" in names} == {"in/odd", "in/raises"}


def test_no_example_stands_for_other_first_outputs_and_the_one_of_another_form_stands_alone(project):
    cases = [{"id": f"c{n:02}", "input": n} for n in range(60)]
    project.suite("return {'exit': int(x == 55), 'stdout': f'line {x}' * (x != 57)}", {"c.json": cases})
    out = project.run(HERE).out
    title = "s: 58 cases with a first output: {exit: 0, stdout: text}. They differ, so read each"
    assert out.index("{exit: 1, stdout: text}") < out.index("stdout: empty text}") < out.index(title)
    listed = traceeval("review", "--list").out.partition(title)[2]
    assert re.findall(r'"line (\d+)"', listed) == [str(n) for n in range(50)]
    assert "8 more outputs, not shown" in listed


def test_githubs_ten_annotations_start_with_the_odd_case():
    results = [*(changed(n, 1, 2) for n in range(20)), changed("odd", 1, None)]
    assert "s/odd" in next(annotations(Session([], [Row(result, "") for result in results])))


def test_two_runs_that_differ_in_many_cases_are_compared_by_groups(project):
    project.suite("return f'{x} || 1'", {"c.json": [{"id": f"c{n}", "input": n} for n in range(12)]})
    project.approve(HERE, "--traceeval-freeze=v1")
    project.subject("return f'{x} + 1'")
    project.approve(HERE)
    short, whole = (traceeval("diff", "s", "v1", "approved", *flag).out for flag in ([], ["-v"]))
    assert '12 cases replaced "||" with "+"' in short
    assert [text.count("changed  s/c/") for text in (short, whole)] == [1, 12]


def test_a_title_starts_with_the_edit_that_few_cases_have_and_review_names_the_rest(project):
    project.suite(
        "return 'a\\n' * 40 + 'b c d e ' + x", {"c.json": [{"id": id, "input": id} for id in "xyz"]}
    )
    project.approve(HERE)
    project.subject("return 'A\\n' * 40 + 'B C D e ' + x.replace('z', 'slip')")
    project.run(HERE)
    out = traceeval("review", "--list").out
    assert (
        's: 1 case replaced "z" with "slip", replaced "a" with "A", replaced "b" with "B" and 2 more' in out
    )
    assert out.count('also replaced "d" with "D"') == 2


def test_a_change_that_has_a_message_and_no_edit_is_titled_by_its_name():
    result = Result("s", "a", "failed", (Finding("unapproved-change", "It was edited by hand."),))
    assert titles([result]) == ["1 case with unapproved-change: It was edited by hand"]


@pytest.mark.parametrize("message", ["no file {}/x.txt here", "no file at={}/x", "got 'a'{}/x"])
def test_errors_that_differ_only_in_a_path_are_one_group(message):
    results = [raised(name, message.format(name)) for name in ("ab", "cd", "ef")]
    assert [one.cases for one in group_results(results)] == [("ab", "cd", "ef")]
