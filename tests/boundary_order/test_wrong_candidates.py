import json
import re

import pytest

from tests.boundary_order import wrong_candidates
from tests.project import CHECKOUT

# What each gets is what the contract asks for. Any change also needs approval, which is left out here.
REJECTIONS = [
    ("swaps_both_groups", "two-container", {"layout-order", "layout-limit"}, set()),
    ("mirrors_the_layout", "two-container", {"layout-order"}, {"layout-limit"}),
    ("splits_blocks", "multi-scc", {"layout-scc"}, set()),
    ("turns_blocks_round", "multi-scc", {"layout-scc"}, {"layout-order", "layout-rank"}),
    ("merges_ranks", "multi-scc", {"layout-rank"}, {"layout-order"}),
    ("refuses_blocks", "multi-scc", {"unsupported"}, set()),
    ("ranks_by_undirected_edges", "undirected", {"layout-rank", "variant-mismatch"}, set()),
    ("oscillates", "opposing-parents", {"unsettled"}, {"nondeterminism"}),
    ("drops_conflicting_arcs", "opposing-parents", {"layout-conservation"}, set()),
    ("hides_conflicts", "opposing-parents", {"layout-hint"}, {"layout-conservation"}),
    ("drops_parallel_edges", "parallel-edges", {"layout-conservation"}, set()),
    (
        "counts_parallel_edges_once",
        "parallel-edges",
        {"layout-hint", "layout-order"},
        {"layout-conservation"},
    ),
    ("ignores_pins", "pinned", {"layout-conservation"}, set()),
    ("moves_anchors", "two-container-anchored", {"layout-anchor"}, {"layout-order", "layout-limit"}),
    ("shortens_leads", "two-container-anchored", {"layout-lead"}, {"layout-anchor"}),
    ("loses_folded_offsets", "folded", {"layout-fold"}, set()),
    ("loses_folded_sizes", "folded", {"layout-fold"}, set()),
    ("merges_routes", "two-container", {"layout-limit"}, {"layout-order"}),
    ("obstructs_labels", "two-container", {"layout-label"}, {"layout-order"}),
    ("depends_on_absolute_y", "two-container", {"variant-mismatch"}, {"layout-order", "layout-limit"}),
]


@pytest.mark.parametrize(
    ("candidate", "key", "named", "spared"), REJECTIONS, ids=[row[0] for row in REJECTIONS]
)
def test_a_wrong_candidate_is_rejected_by_the_right_name(trial, candidate, key, named, spared):
    run = trial(candidate, key)
    assert run.ret == 1, run.out
    found = set(run.failing[key])
    assert named <= found, run.out
    assert not found & (spared | {"subject-error", "invalid-output", "kind-error"}), run.out


def test_one_step_of_propagation_orders_the_witness_but_not_the_chain(trial):
    run = trial("propagates_one_step", "two-container", "three-parent")
    assert run.outcomes == {"two-container": "passed", "three-parent": "failed"}
    assert "layout-order" in run.failing["three-parent"]
    assert "R.A is not above R.B" in run.out
    assert "M.B is not above M.A" not in run.out


def test_an_accidental_improvement_outside_the_scope_is_a_leak(trial):
    keys = ("sparse40", "mixed", "reversed-id", "nested-local")
    run = trial("tightens_every_layout", *keys)
    assert all("scope-leakage" in run.failing[key] for key in keys), run.out
    stored = json.loads((CHECKOUT / "snapshots/boundary-order/run02/sparse40.json").read_text())["output"]
    assert run.cases["sparse40"]["metrics"]["area"] < stored["width"] * stored["height"]


def test_a_worse_realistic_view_is_noted_and_waits_for_approval(trial):
    run = trial("loosens_nested_layouts", "deep")
    assert run.failing == {"deep": ["unapproved-change"]}
    assert "layout-regression" in run.notes["deep"]


def test_ties_broken_by_hash_are_nondeterminism(trial):
    run = trial("breaks_ties_by_hash", "parallel-edges", flags=())
    assert "nondeterminism" in run.failing["parallel-edges"], run.out


def test_the_contract_names_every_wrong_candidate_and_no_other():
    page = (CHECKOUT / "docs/boundary-order-contract.md").read_text()
    built = {
        name
        for name, value in vars(wrong_candidates).items()
        if getattr(value, "__module__", None) == wrong_candidates.__name__ and name[0] != "_"
    }
    assert set(re.findall(r"\| `(\w+_\w+|oscillates)` \|$", page, re.MULTILINE)) == built
