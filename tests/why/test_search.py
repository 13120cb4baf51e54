"""The search alone, on made-up programs whose causes are known."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_traceeval.why.search import Effect, HunkSearch


def search(size, causes, tied=()):
    """A goal is reached once its cause is undone. Undoing only a part of a tied group breaks the program."""
    trials = []

    def trial(undone, goals):
        trials.append(undone)
        if any(group & undone and not group <= undone for group in tied):
            return dict.fromkeys(goals, Effect.BROKEN)
        return {goal: Effect.REACHED if causes[goal] <= undone else Effect.MISSED for goal in goals}

    files = [f"file{hunk // 3}" for hunk in range(size)]
    return dict(HunkSearch(files, trial).causes(range(len(causes)), frozenset(range(size)))), trials


@settings(max_examples=200)
@given(
    st.lists(st.frozensets(st.integers(0, 29), min_size=1, max_size=4), max_size=5),
    st.permutations(range(30)),
)
def test_each_cause_is_exact_and_was_undone_alone(causes, order):
    tied = [frozenset(order[:2]), frozenset(order[2:5])]
    found, trials = search(30, causes, tied)
    for goal, cause in enumerate(causes):
        assert found[goal] == cause.union(*(group for group in tied if group & cause))
        assert found[goal] in trials


def test_cases_with_different_causes_share_trials():
    causes = [frozenset({hunk}) for hunk in range(7, 1024, 64)]
    found, trials = search(1024, causes)
    assert list(map(found.get, range(16))) == causes
    # Sixteen separate searches would take ten halvings each, at the least.
    assert len(trials) < 16 * 10 / 3


def test_a_rename_over_many_hunks_is_not_blamed():
    assert search(60, [frozenset({31})], [frozenset(range(0, 60, 2))])[0] == {0: {31}}


def test_a_goal_that_no_hunks_reach_has_no_cause():
    assert search(4, [frozenset({9})])[0] == {0: frozenset()}
