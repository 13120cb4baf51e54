import pytest
from hypothesis import given, settings

from pytest_traceeval.explore.strategies import boat_scenes, terrain_scenes
from pytest_traceeval.reference.boat_side_count import count
from pytest_traceeval.reference.terrain_elevation import select


@given(terrain_scenes(faults=False))
def test_a_sound_terrain_scene_has_its_extreme_tile_as_the_answer(scene):
    levels = {letter: scene["levels"][row][col] for letter, (col, row) in scene["candidates"].items()}
    extreme = max if scene["query_id"] == "highest_terrain_tile" else min
    assert select(scene)["answer"] == extreme(levels, key=levels.get)


@given(boat_scenes(faults=False))
def test_a_sound_boat_scene_has_the_boats_of_one_side_as_the_answer(scene):
    side = scene["query_id"].partition("_")[0]
    assert count(scene)["answer"] == sum(thing.get("dock_side") == side for thing in scene["entities"])


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize(
    ("scenes", "subject", "refusals"),
    [
        (terrain_scenes, select, ["tie for", "hidden tile", "not on grass", "occupied", "fewer than six"]),
        (boat_scenes, count, ["more than five", "lie on water", "beside its dock", "dock_side", "not drawn"]),
    ],
)
def test_faults_reach_each_rule_of_the_contract(scenes, subject, refusals):
    said = set()

    @settings(max_examples=500)
    @given(scenes())
    def ask(scene):
        try:
            subject(scene)
        except ValueError as error:
            said.add(str(error))

    ask()
    assert [rule for rule in refusals if not any(rule in message for message in said)] == []
