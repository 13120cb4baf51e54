import signal
import tomllib
from pathlib import Path

import pytest

from tests.boundary_order.mutants import MUTATED, SURVIVED, mutants, outcomes
from tests.project import CHECKOUT

LISTED = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text(encoding="utf-8"))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1800),
    pytest.mark.skipif(not hasattr(signal, "SIGVTALRM"), reason="it stops a mutant that loops by a signal"),
]


@pytest.mark.parametrize("module", MUTATED)
def test_the_mutants_that_survive_are_those_listed_with_a_reason(module):
    survivors = [name for name, outcome in outcomes(module) if outcome == SURVIVED]
    assert sorted(survivors) == sorted(name for group in LISTED[module] for name in group["mutants"])


def test_the_manual_gives_the_counts():
    def listed(verdict):
        groups = (group for module in MUTATED for group in LISTED[module])
        return sum(len(group["mutants"]) for group in groups if group["verdict"] == verdict)

    total, equivalent, allowed = (
        sum(1 for one in MUTATED for _ in mutants(one)),
        *map(listed, ("equivalent", "allowed")),
    )
    page = " ".join((CHECKOUT / "docs/kinds/boundary-order.md").read_text(encoding="utf-8").split())
    assert f"Of {total:,} mutants, {total - equivalent - allowed:,} raise or get a `layout-…` finding" in page
    assert f"{equivalent} are equivalent, and the contract allows {allowed}" in page
