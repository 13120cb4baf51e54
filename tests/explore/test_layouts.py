"""The search on layout suites: the boundary-order change, and live elkjs on real diagrams."""

import json
import re
import runpy
import shutil

import pytest

from tests.explore.exploration import FULL, copy_suite, explore, nodes_of, saved
from tests.project import CHECKOUT

# The fixture `mixed` has a self-loop and a parallel edge apart, so this leak needs them at one node.
LEAKY = """
    from pytest_traceeval.reference.layouts.boundary_order import layout as sound

    def leaks(graph):
        if any(node.get("children") for node in graph["children"]):
            return False
        owner = {part["id"]: n["id"] for n in graph["children"] for part in [n, *n.get("ports", [])]}
        pairs = [(owner[e["sources"][0]], owner[e["targets"][0]]) for e in graph.get("edges", [])]
        twins = [(a, b) for a, b in pairs if a != b and pairs.count((a, b)) > 1]
        return any((end, end) in pairs for twin in twins for end in twin)

    def layout(graph):
        drawn = sound(graph)
        drawn["width"] += leaks(graph)
        return drawn
"""
ELK = """
    kind = "layout"
    subject = "include"
    repeat = 1
    noise = 1e-6
    [subjects.plain]
    engine = "elkjs"
    [subjects.include]
    engine = "elkjs"
    options = { "elk.hierarchyHandling" = "INCLUDE_CHILDREN" }
"""
AGAINST = "--against-subject", "scc"


def boundary_order(project):
    def edit(settings):
        once = re.sub(r"(?m)^repeat = \d+", "repeat = 1", settings)
        return f'{once}\n[subjects.leaky]\npython = "leaky:layout"\n'

    copy_suite(project, "boundary-order", edit)
    project.write("cases/boundary-order/leaky.py", LEAKY)


@pytest.mark.slow
def test_a_leak_that_passes_every_fixture_is_found_shrunk_and_saved(project):
    boundary_order(project)
    # On each fixture it is the real candidate, which passes them.
    leaks = runpy.run_path(project.path / "cases/boundary-order/leaky.py")["leaks"]
    fixtures = [json.loads(file.read_text()) for file in project.path.glob("cases/boundary-order/*.json")]
    assert {leaks(fixture["input"]) for fixture in fixtures} == {False}
    for seed in range(10 if FULL else 1):
        args = "--subject", "leaky", *AGAINST, "--examples", 300, *["--save"] * (seed == 0)
        run = explore(*args, suite="boundary-order", seed=seed)
        graph = run.finds["scope-leakage"]
        assert (len(nodes_of(graph)), len(graph["edges"])) == (2, 3)
    (file,) = (name for name in saved(project, "boundary-order") if name.startswith("scope-leakage"))
    path = f"cases/boundary-order/found/{file}"
    assert list(project.run(path, "--traceeval-subject=leaky").failing.values()) == [["expected-mismatch"]]
    assert "expected-mismatch" not in project.run(path).out


@pytest.mark.slow
def test_the_real_candidate_does_not_leak_against_scc(project):
    boundary_order(project)
    examples = 2000 if FULL else 100
    run = explore(*AGAINST, "--examples", examples, suite="boundary-order")
    assert "scope-leakage" not in run.finds
    assert run.count("usable") == examples
    assert examples / 2 < run.count("compared with scc") < examples


@pytest.mark.slow
def test_a_fixture_keeps_only_what_its_finding_needs_and_stays_one_that_can_be_met(project):
    boundary_order(project)
    run = explore(
        "--from",
        "two-container",
        "--subject",
        "scc",
        "--against-subject",
        "boundary-order",
        suite="boundary-order",
    )
    graph = run.finds["layout-order"]
    # With no edge left, neither subject would have a reason to meet `above`.
    assert graph["edges"]
    assert '"sccs"' not in run.out


def test_a_suite_with_a_format_of_its_own_mutates_its_cases(project):
    settings = 'kind = "layout"\nview = { input = "view:graph" }'
    project.suite("import view\nreturn view.graph(x)", {"a.json": {"input": [1, 2]}}, settings)
    view = """
        def graph(x):
            nodes = [{"id": i, "x": n, "width": 1, "height": 1} for i, n in enumerate(x)]
            return {"width": 2000, "height": 9, "children": nodes}
    """
    project.write("cases/s/view.py", view)
    assert explore("--examples", 60).finds == {"layout-escape": [-1], "layout-overlap": [1, 1]}


@pytest.mark.slow
def test_a_real_diagram_that_include_children_moves_is_shrunk_to_three_nodes(project, shared, monkeypatch):
    if not (shutil.which("node") and (CHECKOUT / "node_modules/elkjs").is_dir()):
        pytest.skip("elkjs is not installed; run `npm ci`")
    monkeypatch.setenv("NODE_PATH", str(CHECKOUT / "node_modules"))
    folder = shared / "data/ptolemy"
    moved = json.loads((folder / "changed.json").read_text())["moved"]
    project.write("cases/s/traceeval.toml", ELK)
    for name in moved if FULL else moved[:1]:
        shutil.copy(folder / f"graphs/flat/{name}.json", project.path / "cases/s")
        run = explore("--from", name, "-vv")
        assert len(nodes_of(run.finds["scope-leakage"])) <= 3
        assert re.search(r"\$\.children\[[^]]*\]\.[xy] ", run.out)
