from pathlib import Path

import pytest
from hypothesis import given, settings

from pytest_traceeval import Case
from pytest_traceeval.explore.inputs.mutations import mutations
from tests.explore.exploration import FULL, explore, pair

ORDERS = [
    {"customer": "Ada", "amounts": [3, 14, 15], "rush": True},
    {"customer": "Bo", "amounts": [9, 2], "rush": False, "discount": 0.5},
]


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("condition", "smallest"),
    [("not amounts", []), ("any(n < 0 for n in amounts)", [-1]), ("len(set(amounts)) < len(amounts)", None)],
    ids=["empty list", "negative number", "repeated element"],
)
def test_what_no_case_has_is_found_with_no_set_up(project, condition, smallest):
    pair(
        project,
        f"amounts = x['amounts']\nreturn sum(amounts) + ({condition})",
        "return sum(x['amounts'])",
        ORDERS,
    )
    for seed in range(10 if FULL else 1):
        (found,) = explore("--examples", 100, seed=seed).finds["scope-leakage"].values()
        assert found == (found[:1] * 2 if smallest is None else smallest)


@settings(max_examples=200)
@given(mutations([Case(str(n), order, Path()) for n, order in enumerate(ORDERS)]))
def test_a_mutation_keeps_types_and_the_keys_that_every_case_has(mutant):
    types = {key: type(value) for key, value in mutant.input.items()}
    assert types | {"discount": float} == {"customer": str, "amounts": list, "rush": bool, "discount": float}
    assert all(type(amount) is int for amount in mutant.input["amounts"])
    assert ORDERS[1] == {"customer": "Bo", "amounts": [9, 2], "rush": False, "discount": 0.5}


def test_text_is_mutated_and_shrunk_by_line_and_by_character(project):
    pair(project, "return x.splitlines()", "return [*filter(None, x.splitlines())]", ["one\ntwo\nthree"])
    assert [len(text) for text in explore("--examples", 100).finds.values()] == [1]
