import re

import pytest

from tests.explore.exploration import explore, pair

TABLE = 'snapshot = false\n[explore]\nseed = 3\nexamples = 40\nagainst_subject = "old"'


def test_the_item_fails_on_a_find_with_the_command_that_saves_it(project):
    pair(project, "return [abs(n) for n in x]", settings=TABLE)
    run = project.run()
    assert (run.ret, run.failing) == (1, {"explore": ["scope-leakage"]})
    assert re.search(r"Smallest input, from cases/c0:\n +\[-1\]\n", run.out)
    assert "traceeval explore cases/s --against-subject old --seed 3 --examples 40 --save" in run.out
    assert not list(project.path.rglob(".hypothesis"))
    again = explore(seed=None)
    assert again.finds == {"scope-leakage": [-1]}
    assert "in 40 inputs from mutations of 1 case, with seed 3" in again.out


@pytest.mark.slow
def test_the_item_passes_within_its_bound_under_xdist_too(project):
    pair(project, "return x", settings=TABLE)
    run = project.run("-n", "1", "-W", "error")
    assert (run.ret, run.cases["explore"]["calls"]) == (0, 40)


def test_the_item_fails_where_no_input_was_usable(project):
    pair(project, "raise ValueError", "raise ValueError", settings=TABLE)
    assert "was usable" in project.run("-k", "explore").finding("explore", "invalid-case")["message"]


def test_the_item_is_skipped_for_the_subject_that_it_compares_with(project):
    pair(project, "return 0", settings=TABLE)
    assert project.run("--traceeval-subject", "old").outcomes["explore"] == "skipped"
