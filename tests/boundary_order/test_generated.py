import shutil
import tomllib

import pytest

from tests.boundary_order.edited_engines import cases, edited, findings, rejections
from tests.boundary_order.mistakes import MISTAKES, VALID
from tests.layout.graphs import sampled
from tests.project import CHECKOUT

FOLDER = CHECKOUT / "cases/boundary-order-generated"
LIMITS = tomllib.loads((FOLDER / "limits.toml").read_text(encoding="utf-8"))["limit"]
# These are tried in the default tier, each on one case that shows it.
SAMPLE = {
    "keeps a route that it is given": "declared/two-container",
    "orders by the stored ends of undirected edges": "written/undirected-witness",
    "orders only the first rank": "seeded/ranks-5",
    "keeps the authored order": "declared/two-container",
    "orders by hidden offsets": "written/fold-as-source",
    "reports one place for every hint": "two-container",
    "sorts the members of a cycle by id": "seeded/rings-1",
    "routes through a folded node": "written/in-the-way",
    "turns back along a lead": "written/odd-anchors",
}


@pytest.mark.parametrize("name", sampled(MISTAKES, *SAMPLE))
def test_a_mistake_in_the_code_gets_its_layout_finding(name):
    finding, *edits = MISTAKES[name]
    keys = [SAMPLE[name]] if name in SAMPLE else None
    assert any(finding in names for _, names in rejections(edited(*edits), keys))


@pytest.mark.parametrize("name", VALID)
@pytest.mark.parametrize(
    "keys",
    sampled([None, ("two-container", "seeded/deep-2")], ("two-container", "seeded/deep-2")),
    ids=["all", "some"],
)
def test_an_engine_that_the_contract_allows_passes(name, keys):
    assert list(rejections(edited(*VALID[name]), keys)) == []


@pytest.mark.parametrize(
    ("key", "finding"), [(key, one["finding"]) for one in LIMITS for key in one["cases"]]
)
def test_each_listed_limit_still_occurs(key, finding):
    assert next(one for one in findings(key, edited()) if one.name == finding).fails is False


def test_every_declared_fixture_gets_the_further_variants():
    declared = [key for key in cases() if "/" not in key]
    assert len(declared) == 23
    for key in declared:
        twin = cases()[f"declared/{key}"][1]
        assert twin.input == cases()[key][1].input
        assert {"reposition", "stale-geometry", "change-hidden", "reverse-undirected", "nest"} <= set(
            twin.variants
        )


def test_the_oracle_imports_nothing_of_the_engines():
    assert not any(
        "pytest_traceeval.reference" in file.read_text(encoding="utf-8") for file in FOLDER.glob("*.py")
    )


def test_under_pytest_the_engine_before_the_change_fails_the_declared_order(suite):
    shutil.copytree(FOLDER, suite.path / "cases" / FOLDER.name)
    flags = "--traceeval-subject=scc", "--traceeval-in-process"
    run = suite.run(f"cases/{FOLDER.name}", "-k", "flat-2 or column-2", *flags)
    assert run.outcomes == {"seeded/flat-2": "passed", "seeded/column-2": "failed"}
    assert "layout-order" in run.failing["seeded/column-2"]
