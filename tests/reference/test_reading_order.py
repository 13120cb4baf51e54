import json
import shutil

import pytest

from pytest_traceeval.reference.reading_order import read
from tests.project import CHECKOUT

POSITION, ASSOCIATION = {"error": "box-position"}, {"error": "box-association"}


def handout(*boxes, columns=("a",)):
    return {
        "columns": list(columns),
        "boxes": [dict(zip(("id", "column", "y"), b, strict=False)) for b in boxes],
    }


EDGES = [
    *((handout(("A", "a", y)), {"order": ["A"]}) for y in (2**53 - 1, 1 - 2**53, 1.0, -0.0)),
    *((handout(("A", "a", y)), POSITION) for y in (2**53, -(2**53), 1e300, 1.5, True, "1", None, [1])),
    (handout(("A", "a")), POSITION),
    (handout(("A", "undeclared", 1), ("B", "a", 0.5)), POSITION),
    (handout(("A", "a", 1), ("A", "a", 2), ("B", "a", 0.5)), POSITION),
    (handout(("A", "a", 1), ("A", "b", 2), columns="ab"), ASSOCIATION),
    (handout(("A", "a", 1), columns=""), ASSOCIATION),
    (handout(("A", "a", 10), ("B", "a", 9), ("C", "a", -1)), {"order": ["C", "B", "A"]}),
    (handout(*((id, "a", 0) for id in ("\uff5e", "😀", "a", "B"))), {"order": ["B", "a", "😀", "\uff5e"]}),
    (handout(), {"order": []}),
    (handout(("A", "a", 0), ("C", "c", 9), columns="cba"), {"order": ["C", "A"]}),
    (handout(("A", "a", 0), ("B", "b", 0), columns="aba"), {"order": ["A", "B", "A"]}),
]


@pytest.fixture
def suites(project):
    """A copy of the project's own suites, with the conftest that goes with them."""
    for folder in ("cases/reading-order", "cases/reading-order-js", "snapshots/reading-order"):
        shutil.copytree(CHECKOUT / folder, project.path / folder)
    shutil.copy(CHECKOUT / "conftest.py", project.path)
    return project


def outcomes(run, suite):
    return {case["outcome"] for case in run.report["cases"] if case["suite"] == suite}


@pytest.mark.parametrize(("given", "expected"), EDGES)
def test_the_python_subject_keeps_the_edges_of_the_rule(given, expected):
    assert read(given) == expected


@pytest.mark.skipif(shutil.which("node") is None, reason="node is not installed")
def test_the_javascript_subject_keeps_the_same_edges_and_cases(suites):
    suites.write("cases/reading-order/edges.json", [{"input": i, "expected": e} for i, e in EDGES])
    run = suites.run("cases/reading-order-js", "--traceeval-repeat=2")
    assert (run.ret, outcomes(run, "reading-order-js")) == (0, {"passed"})
    assert len(run.cases) >= len(EDGES) + 4


def test_without_node_the_javascript_suite_is_skipped_and_the_python_one_passes(
    suites, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    run = suites.run()
    assert (run.ret, outcomes(run, "reading-order")) == (0, {"passed"})
    assert outcomes(run, "reading-order-js") == {"skipped"}


def test_the_suite_holds_the_four_published_cases(shared):
    [source] = (shared / "seeds").glob("000_*.txt")
    rows = [line.split(" | ") for line in source.read_text().splitlines() if ' | {"columns"' in line]
    ours = json.loads((CHECKOUT / "cases/reading-order/contract.json").read_text())
    assert [(case["input"], case["expected"]) for case in ours] == [
        (json.loads(row[1]), json.loads(row[2])) for row in rows
    ]


def test_a_subject_that_reads_across_columns_fails_with_a_map_of_the_boxes(suites):
    source = "def read(x): return {'order': [box['id'] for box in sorted(x['boxes'], key=lambda b: b['y'])]}"
    suites.write("cases/reading-order/wrong.py", source)
    with open(suites.path / "cases/reading-order/traceeval.toml", "a") as settings:
        settings.write('\n[subjects.wrong]\npython = "wrong:read"\n')
    run = suites.run("cases/reading-order", "--traceeval-subject=wrong", "--traceeval-repeat=1")
    assert "expected-mismatch" in run.failing["contract/staggered-columns"]
    drawn = [
        "y | left | right",
        "5 | L1 | .",
        "10 | . | R1",
        "20 | . | R2",
        "30 | L2 | .",
        "expected: L1 L2 R1 R2",
        "actual: L1 R1 R2 L2",
    ]
    assert "\n".join(drawn) in "\n".join(" ".join(line.split()) for line in run.out.split("\n"))
    assert "middle (undeclared)" in run.out
    assert "The kind's picture raised" not in run.out
