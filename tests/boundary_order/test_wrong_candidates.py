import json
import re

import pytest

from tests.boundary_order import wrong_candidates
from tests.layout.graphs import sampled
from tests.project import CHECKOUT

# What each gets is what the contract asks for. Any change also needs approval, which is left out here.
REJECTIONS = [
    ("swaps_both_groups", "two-container", {"layout-order", "layout-limit"}, set()),
    ("mirrors_the_layout", "two-container", {"layout-order"}, {"layout-limit"}),
    ("splits_blocks", "multi-scc", {"layout-scc"}, set()),
    ("turns_blocks_round", "multi-scc", {"layout-scc"}, {"layout-order", "layout-rank"}),
    ("merges_ranks", "multi-scc", {"layout-rank"}, {"layout-order"}),
    ("staggers_a_rank", "two-container", {"layout-rank"}, {"layout-order"}),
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
    ("depends_on_absolute_y", "two-container", {"variant-mismatch", "layout-order"}, set()),
    ("drops_edges_when_fed_back", "two-container", {"layout-conservation"}, {"unapproved-change"}),
    ("relapses_when_fed_back", "two-container", {"layout-order"}, {"unapproved-change", "unsettled"}),
    ("turns_blocks_when_fed_back", "multi-scc", {"layout-scc"}, {"unapproved-change", "unsettled"}),
    ("routes_nothing_when_translated", "two-container", {"layout-unrouted"}, {"unapproved-change"}),
    ("reverses_unlisted_ranks", "folded", {"layout-rank"}, set()),
    ("calls_every_edge_a_conflict", "two-container", {"layout-hint"}, set()),
    ("reports_no_opposition", "opposing-parents", {"layout-hint"}, set()),
    ("ties_unknown_nodes", "two-container", {"layout-hint"}, set()),
    ("names_only_outer_blocks", "two-container", {"layout-hint"}, set()),
    ("grows_leaves", "two-container", {"layout-conservation"}, {"layout-order"}),
    ("sinks_anchors", "two-container-anchored", {"layout-anchor"}, set()),
    ("stretches_ports", "two-container-anchored", {"layout-conservation"}, set()),
    ("reorders_ports", "free-ports", {"layout-conservation"}, set()),
    ("marks_nodes_deleted", "two-container", {"layout-conservation"}, set()),
    ("swaps_labels", "two-container", {"layout-label"}, set()),
    ("exiles_labels", "two-container", {"layout-label", "layout-escape"}, set()),
    ("drops_node_labels_on_routes", "free-ports", {"layout-label"}, set()),
    ("ends_deep_in_targets", "multi-scc", {"layout-detached"}, set()),
    ("routes_outside_the_root", "three-parent", {"layout-escape"}, set()),
    ("runs_routes_side_by_side", "two-container", {"layout-limit"}, set()),
    ("strands_ports", "free-ports", {"layout-port"}, set()),
    ("stacks_ports", "free-ports", {"layout-port"}, set()),
]
SAMPLE = ("mirrors_the_layout", "oscillates", "depends_on_absolute_y", "relapses_when_fed_back")


@pytest.mark.parametrize("candidate", sampled([row[0] for row in REJECTIONS], *SAMPLE))
def test_a_wrong_candidate_is_rejected_by_the_right_name(trial, candidate):
    [(key, named, spared)] = (row[1:] for row in REJECTIONS if row[0] == candidate)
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


@pytest.mark.slow
def test_answers_that_vary_between_processes_or_from_the_third_call_in_a_row_fail(trial):
    by_hash, mirrored, widened = keys = "parallel-edges", "two-container", "two-container-anchored"
    run = trial("_unsteady_in_three_ways", *keys, flags=())
    assert "nondeterminism" in run.failing[by_hash], run.out
    assert {"nondeterminism", "layout-order"} <= set(run.failing[mirrored]), run.out
    assert run.cases[mirrored]["calls"] == 10 + 4 * 2
    # Each of these layouts is valid by itself.
    assert run.failing[widened] == ["layout-unsteady", "nondeterminism"], run.out


def test_the_contract_names_every_wrong_candidate_and_no_other():
    page = (CHECKOUT / "docs/kinds/boundary-order.md").read_text()
    built = {
        name
        for name, value in vars(wrong_candidates).items()
        if getattr(value, "__module__", None) == wrong_candidates.__name__ and name[0] != "_"
    }
    rows = page[page.index("| Requirement |") : page.index("The fixtures and")].splitlines()
    assert {name for row in rows if row for name in re.findall(r"`(\w+)`", row.split("|")[-2])} == built
