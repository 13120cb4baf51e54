"""How many boats are moored on one side of a harbor's main dock, as the image shows it."""

from collections.abc import Iterator, Mapping

from ...findings import Finding
from ...values.canonical import Json
from ...values.text.one_line import brief, printable
from ..contract import Contract, Instance, Solution
from .projection import PROJECTION, drawn_in_place
from .repeats import AnyOrder, facts_of_any_scene, repeats, tally
from .scene import Part, entities, holds, name_of, numbers, tiles_by_id

SIDES = {"left_side_boat_count": "left", "right_side_boat_count": "right"}
MOST_BOATS = 5


def solve(instance: Instance) -> Solution:
    """Return the number of boats on the side that is asked about, and their boxes."""
    counted = _counted(instance, entities(instance))
    return Solution(len(counted), [numbers(boat, "bbox", 4) for boat in counted])


def count(instance: Instance) -> Iterator[Finding]:
    """Check that the count is within the task's range."""
    total = len(_counted(instance, entities(instance)))
    if total > MOST_BOATS:
        message = f"The scene has {total} boats on that side; the answer must be within 0..{MOST_BOATS}."
        yield Finding("trace-answer", message, paths=("$.answer_gt.value",))


def scene(instance: Instance) -> Iterator[Finding]:
    """Check that each boat lies on the side that it states, and that the rest of the record agrees."""
    tiles, objects = tiles_by_id(instance), entities(instance)
    boats = _boats(objects)
    faults = tuple(f"{name_of(boat)}: {fault}" for boat in boats if (fault := _fault(boat, tiles)))
    if faults:
        yield Finding("trace-candidate", "A boat's dock_side does not follow from where it lies:", faults)
    yield from repeats(
        instance, facts_of_any_scene(instance, tiles, objects) | _facts(instance, tiles, boats)
    )
    yield from drawn_in_place(instance, tiles, levels=False)


def wording(instance: Instance) -> Iterator[Finding]:
    """Check that each prompt names the side as the image shows it, and never the other side."""
    side = SIDES[instance.query_id]
    phrase, opposite = (
        f"image-{side} side of the main dock",
        "image-right" if side == "left" else "image-left",
    )
    for place, text in instance.prompts.items():
        if phrase not in text:
            yield Finding("trace-prompt", f'The {printable(place)} does not say "{phrase}".')
        elif opposite in text.lower():
            yield Finding(
                "trace-prompt", f"The {printable(place)} names {opposite}, and the query is about the {side}."
            )


def _facts(instance: Instance, tiles: Mapping[str, Part], boats: list[Part]) -> dict[str, Json]:
    side, counted = SIDES[instance.query_id], _counted(instance, boats)
    return {
        "operation": "count_boats_on_main_dock_side",
        "target_side": side,
        "target_side_label": f"image-{side} side",
        **dict.fromkeys(("answer", "answer_count", "target_count", "count"), len(counted)),
        "type": "bbox_set",
        "counted_entity_ids": AnyOrder(boat["entity_id"] for boat in counted),
        "counted_entity_bboxes_px": AnyOrder(boat.get("bbox") for boat in counted),
        "boat_sides_by_id": {boat["entity_id"]: _metadata(boat, "dock_side") for boat in boats},
        "boat_bboxes_px_by_id": {boat["entity_id"]: boat.get("bbox") for boat in boats},
        "boat_counts_by_side": tally(_metadata(boat, "dock_side") for boat in boats),
        "terrain_tile_counts": tally(tile.get("terrain") for tile in tiles.values()),
        "projection": instance.get(PROJECTION),
    }


def _boats(objects: list[Part]) -> list[Part]:
    # Dock posts have a dock_side too.
    return [entity for entity in objects if entity["object_type"] == "boat"]


def _counted(instance: Instance, objects: list[Part]) -> list[Part]:
    return [boat for boat in _boats(objects) if _metadata(boat, "dock_side") == SIDES[instance.query_id]]


def _metadata(boat: Part, name: str) -> Json:
    return boat["metadata"].get(name) if isinstance(boat.get("metadata"), dict) else None


def _fault(boat: Part, tiles: Mapping[str, Part]) -> str | None:
    """Return why a boat's `dock_side` is wrong, or None.

    The dock runs diagonally across the image, so a boat is compared only with its own dock tile.
    """
    stated = _metadata(boat, "dock_side")
    if stated not in ("left", "right"):
        return f"dock_side is {brief(stated)}, not left or right"
    ends = []
    for terrain in ("water", "dock"):
        tile_id = _metadata(boat, f"{terrain}_tile_id")
        if not isinstance(tile_id, str) or tiles.get(tile_id, {}).get("terrain") != terrain:
            return f"{terrain}_tile_id {brief(tile_id)} is not a {terrain} tile of the scene"
        ends.append(tiles[tile_id])
    water, dock = ends
    if water["row"] != dock["row"] or abs(water["col"] - dock["col"]) != 1:
        return f"its water tile {name_of(water)} is not beside its dock tile {name_of(dock)}"
    if stated != (side := "left" if water["col"] < dock["col"] else "right"):
        return f"dock_side is {stated}, but its water tile is {side} of its dock tile"
    (x0, _, x1, _), (centre, _) = numbers(boat, "bbox", 4), numbers(dock, "center", 2)
    if not (x0 + x1 < 2 * centre if stated == "left" else x0 + x1 > 2 * centre):
        return f"dock_side is {stated}, but its box is not drawn {stated} of its dock tile"
    if not holds(boat["bbox"], numbers(water, "center", 2)):
        return f"its box is not drawn over its water tile {name_of(water)}"
    if set(boat["tile_ids"]) not in (set(), {water["tile_id"], dock["tile_id"]}):
        return f"its tile_ids {brief(boat['tile_ids'])} are not its water tile and its dock tile"
    if _metadata(boat, "mooring_status") not in (None, "moored"):
        return f"its mooring_status is {brief(_metadata(boat, 'mooring_status'))}, so it is not at the dock"
    return None


CONTRACT = Contract(
    task="task_illustrations__isometric_harbor__boat_side_count",
    queries=tuple(SIDES),
    answer_type="integer",
    annotation_type="bbox_set",
    solve=solve,
    checks=(count, scene, wording),
    prompt_bundle="illustrations_isometric_harbor_v1",
)
