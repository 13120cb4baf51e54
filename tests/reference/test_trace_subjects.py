"""The two subjects refuse each scene for its stated reason, and agree with Trace on real scenes."""

import json
from pathlib import Path

import pytest

from pytest_traceeval.reference import boat_side_count, terrain_elevation
from tests.trace.datasets import load

CASES = Path(__file__).parents[2] / "cases"
SUBJECTS = {"terrain-elevation": terrain_elevation.select, "boat-side-count": boat_side_count.count}


@pytest.mark.parametrize(
    ("subject", "case"),
    [
        pytest.param(subject, case, id=f"{suite}/{case['id']}")
        for suite, subject in SUBJECTS.items()
        for case in json.loads((CASES / suite / "refusals.json").read_text())
    ],
)
def test_a_refusal_is_for_the_reason_that_its_case_states(subject, case):
    with pytest.raises(ValueError, match=case["x-reason"]):
        subject(case["input"])


def drawn(sample, mark):
    tiles = sorted(sample.record["scene_ir"]["tiles"], key=lambda tile: tile["col"])
    rows = range(max(tile["row"] for tile in tiles) + 1)
    return ["".join(mark(tile) for tile in tiles if tile["row"] == row) for row in rows]


def cell(sample, tile_id):
    return [sample.tile(tile_id)["col"], sample.tile(tile_id)["row"]]


def stored(sample):
    return {"answer": sample.row["answer_gt"]["value"], "annotation": sample.row["annotation_gt"]["value"]}


def test_terrain_subject_gives_the_real_answers_and_refuses_the_two_misleading_pictures(shared):
    refused = []
    for number, sample in enumerate(load(shared / "data/trace/two-tasks")[:20]):
        projection = sample.record["execution_trace"]["renderer"]["projection"]
        scene = {
            "query_id": sample.row["query_id"],
            "levels": drawn(sample, lambda tile: str(tile["level"])),
            "terrain": drawn(sample, lambda tile: tile["terrain"][0]),
            "objects": [cell(sample, tile) for entity in sample.entities for tile in entity["tile_ids"]],
            "candidates": {letter: cell(sample, tile) for letter, tile in sample.letters.items()},
            "origin": projection["origin_xy"],
            "tile_width": projection["tile_size_px"][0],
            "level_step": projection["level_step_px"],
        }
        # The record rounds the tile's size to a thousandth, and that adds up over sixteen columns.
        expected = stored(sample) | {"annotation": pytest.approx(stored(sample)["annotation"], abs=0.02)}
        try:
            assert terrain_elevation.select(scene) == expected
        except ValueError as error:
            refused.append((number, "hidden" in str(error)))
    assert refused == [(3, True), (19, True)]


def test_boat_subject_gives_the_real_answers(shared):
    for sample in load(shared / "data/trace/two-tasks")[20:]:
        projection = sample.record["execution_trace"]["renderer"]["projection"]
        scene = {
            "query_id": sample.row["query_id"],
            "map": drawn(sample, lambda tile: {"water": "~", "dock": "#", "land": "."}[tile["terrain"]]),
            "origin_x": projection["origin_xy"][0],
            "tile_width": projection["tile_size_px"][0],
            "entities": [
                {
                    **boat,
                    "dock_side": boat["metadata"]["dock_side"],
                    "water": cell(sample, boat["metadata"]["water_tile_id"]),
                    "dock": cell(sample, boat["metadata"]["dock_tile_id"]),
                }
                for boat in sample.boats
            ],
        }
        assert boat_side_count.count(scene) == stored(sample)
