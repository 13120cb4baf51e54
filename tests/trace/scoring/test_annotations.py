import json

import pytest

from pytest_traceeval.trace.scoring import score_annotation

BOX = [0, 0, 10, 10]


def test_traces_own_scores_run_as_a_suite_and_pass(project, shared):
    settings = f"""
        root = {json.dumps(str(shared / "data/trace"))}
        files = ["scoring.json"]
        tolerance = 1e-6
        repeat = 2
        [subjects.scorer]
        python = "pytest_traceeval.trace.scoring:score_annotation"
        call = "kwargs"
    """
    project.write("cases/scoring/traceeval.toml", settings)
    run = project.run()
    assert (run.ret, list(run.outcomes.values())) == (0, ["passed"] * 35), run.out


@pytest.mark.parametrize(
    ("size", "half_life"), [(None, 32), ((600, 800), 35), ((30, 40), 20), ((3000, 4000), 80)]
)
def test_a_point_scores_a_half_at_a_distance_set_by_the_image(size, half_life):
    assert score_annotation("point", [0, 0], [half_life, 0], size) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("sort", "gold", "predicted", "score"),
    [
        ("bbox", BOX, "(10, 5, 0, 0)", 0.5),
        ("bbox_set", [BOX], {"bboxes": [BOX]}, 1),
        ("bbox_set", [BOX, [20, 0, 30, 10]], [[20, 0, 30, 5], BOX, BOX], 0.5),
        ("bbox_set", [], None, 0),
        ("bbox_sequence", [BOX, [20, 0, 30, 10]], BOX, 0.5),
        ("bbox_map", {}, {}, 1),
        ("bbox_map", {"1": BOX}, "{1: [0, 0, 10, 10]}", 1),
        ("bbox_set_map", {"a": [BOX], "b": []}, {"a": BOX}, 0.5),
        ("point_set", [[0, 0], [64, 0]], [[0, 0], [1e307, -1e307]], 0.5),
        ("point_sequence", [[0, 0], [64, 0]], [[64, 0], [0, 0]], 0.5**4),
        ("point_map", {"a": [0, 0]}, {"a": [0, 0], " a": [0, 0]}, 0),
        ("point_map", {"a": [0, 0]}, {"a": [0, 0], " ": [0, 0]}, 0),
        ("point_set_map", {"a": [[0, 0]]}, {"a": [0, 32]}, 0.5),
        ("segment", [[0, 0], [100, 0]], [[100, 32], [0, 1]], 0.5),
        ("segment_set", [[[0, 0], [9, 9]]], [[[9, 9], [0, 0]], [[50, 50], [60, 60]]], 0.5),
    ],
)
def test_each_type_scores_by_its_rule(sort, gold, predicted, score):
    assert score_annotation(sort, gold, predicted) == pytest.approx(score)


@pytest.mark.parametrize("bad", [True, "1", None, float("nan"), float("inf"), 10**400, [1]], ids=range(7))
def test_one_bad_coordinate_spoils_the_whole_annotation(bad):
    assert score_annotation("point_set", [[0, 0], [1, 1]], [[0, 0], [1, bad]]) == 0
