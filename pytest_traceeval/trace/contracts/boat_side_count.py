"""How many boats are moored on one side of a harbor's main dock, as the image shows it."""

from collections.abc import Iterator, Mapping

from ...findings import Finding
from ...values.canonical import Json
from ...values.text import brief, printable
from ..contract import Contract, Instance, Solution
from .scene import Part, copies, entities, name_of, numbers, tiles_by_id

SIDES = {"left_side_boat_count": "left", "right_side_boat_count": "right"}
MOST_BOATS = 5


def solve(instance: Instance) -> Solution:
    counted = _counted(instance)
    return Solution(len(counted), [numbers(boat, "bbox", 4) for boat in counted])


def count(instance: Instance) -> Iterator[Finding]:
    total = len(_counted(instance))
    if total > MOST_BOATS:
        message = f"The scene has {total} boats on that side; the answer must be within 0..{MOST_BOATS}."
        yield Finding("trace-answer", message, paths=("$.answer_gt.value",))
    truths = {"render_map.target_side": SIDES[instance.query_id], "render_map.answer_count": total}
    yield from copies(instance, {**truths, "execution_trace.answer": total})


def moorings(instance: Instance) -> Iterator[Finding]:
    tiles = tiles_by_id(instance)
    faults = tuple(f"{name_of(boat)}: {fault}" for boat in _boats(instance) if (fault := _fault(boat, tiles)))
    if faults:
        yield Finding("trace-candidate", "A boat's dock_side does not follow from where it lies:", faults)


def wording(instance: Instance) -> Iterator[Finding]:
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


def _boats(instance: Instance) -> list[Part]:
    # Dock posts have a dock_side too.
    return [entity for entity in entities(instance) if entity["object_type"] == "boat"]


def _counted(instance: Instance) -> list[Part]:
    return [boat for boat in _boats(instance) if _metadata(boat, "dock_side") == SIDES[instance.query_id]]


def _metadata(boat: Part, name: str) -> Json:
    return boat["metadata"].get(name) if isinstance(boat.get("metadata"), dict) else None


def _fault(boat: Part, tiles: Mapping[str, Part]) -> str | None:
    """The dock runs diagonally across the image, so a boat is held against its own dock tile alone."""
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
    return None


CONTRACT = Contract(
    task="task_illustrations__isometric_harbor__boat_side_count",
    queries=tuple(SIDES),
    answer_type="integer",
    annotation_type="bbox_set",
    solve=solve,
    checks=(count, moorings, wording),
    prompt_bundle="illustrations_isometric_harbor_v1",
)
