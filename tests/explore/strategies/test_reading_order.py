import pytest
from hypothesis import given, settings

from pytest_traceeval.explore.strategies import handouts
from pytest_traceeval.reference.reading_order import read
from tests.explore.exploration import FULL, copy_suite, explore, needs_node
from tests.project import CHECKOUT

TOP = 'strategy = "pytest_traceeval.explore.strategies:handouts"\nrepeat = 1\n'
BY_UNIT = '.encode("utf-16-be", "surrogatepass")'


def suite(project, subjects=""):
    def edit(settings):
        kept = [line for line in settings.splitlines() if not line.startswith("strategy")]
        return TOP + "\n".join([*kept, subjects])

    copy_suite(project, "reading-order", edit)


@settings(max_examples=50)
@given(handouts(faults=False, max_boxes=3))
def test_without_faults_every_handout_has_an_order(handout):
    assert len(handout["boxes"]) <= 3
    assert set(read(handout)["order"]) == {box["id"] for box in handout["boxes"]}


@pytest.mark.slow
@needs_node
def test_the_python_and_javascript_subjects_agree(project):
    suite(project)
    examples = 10_000 if FULL else 500
    run = explore("--examples", examples, suite="reading-order")
    assert (run.ret, run.count("compared with javascript")) == (0, examples)


@pytest.mark.slow
@needs_node
def test_sorting_ids_by_code_point_is_caught(project):
    source = (CHECKOUT / "pytest_traceeval/reference/reading_order.py").read_text()
    assert BY_UNIT in source
    suite(project, '[subjects.points]\npython = "points:read"')
    project.write("cases/reading-order/points.py", source.replace(BY_UNIT, ""))
    for seed in range(10 if FULL else 1):
        args = "--subject", "points", "--against-subject", "javascript", "--examples", 1000 if FULL else 300
        boxes = explore(*args, suite="reading-order", seed=seed).finds["scope-leakage"]["boxes"]
        low, high = sorted(box["id"] for box in boxes)
        assert low.encode("utf-16-be") > high.encode("utf-16-be")
