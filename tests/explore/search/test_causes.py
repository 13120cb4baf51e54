import json
import re

from tests.explore.exploration import explore, pair
from tests.versions.repository import repo  # noqa: F401


def inputs(run):
    return sorted(map(json.loads, re.findall(r"Smallest input[^\n]*\n    ([^\n]*)", run.out)))


def test_leaks_in_different_places_are_two_finds_and_each_is_shrunk_on_its_own(project):
    new = "return {'size': len(set(x)), 'sum': sum(map(abs, x))}"
    pair(project, new, "return {'size': len(x), 'sum': sum(x)}")
    repeated, negative = sorted(inputs(explore("--examples", 150)), key=len, reverse=True)
    assert negative == [-1]
    assert len(repeated) == 2 and repeated[0] == repeated[1] >= 0


def test_two_refusals_that_are_raised_at_different_lines_are_two_finds(project):
    pair(project, "if not x:\n    raise ValueError\nif min(x) < 0:\n    raise ValueError\nreturn x")
    assert inputs(explore("--examples", 100)) == [[], [-1]]


def test_against_a_commit_each_hunk_that_leaks_has_a_find_that_names_it(project, repo):  # noqa: F811
    body = "if not x:\n    return {}\nif min(x) < 0:\n    return {}\nreturn sum(x)"
    project.suite(body.format(0, -1), {"cases.json": [{"id": "a", "input": [1, 2, 3]}]}, repeat=1)
    repo.commit()
    project.subject(body.format(7, "sum(x) * 100"))
    run = explore("--against-subject=code:HEAD", "--examples=100")
    assert inputs(run) == [[], [-1]]
    assert sorted(re.findall(r"Caused by \S+\.py:(\d+)", run.out)) == ["3", "5"]
