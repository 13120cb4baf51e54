"""Which of four lettered tiles of a farmstead is the highest, or the lowest."""

import re
from collections.abc import Iterator, Mapping

from ...findings import Finding, Rejected
from ...suites.picture import Shape
from ...values.canonical import Json
from ...values.text.one_line import brief, printable
from ..contract import Contract, Instance, Solution
from .farm import objects_on_their_tiles, patches_on_their_tiles
from .letters import badges_on_their_tiles, hidden_tiles, outlines
from .projection import PROJECTION, drawn_in_place
from .repeats import AnyOrder, facts_of_any_scene, repeats, tally
from .scene import Part, entities, name_of, numbers, tiles_by_id

EXTREMES = {"highest_terrain_tile": max, "lowest_terrain_tile": min}
LEAST_REGION = 6


def solve(instance: Instance) -> Solution:
    """Return the letter of the one highest or lowest candidate, and the box of its tile."""
    lettered = _candidates(instance, tiles_by_id(instance, "level"))
    winners = _winners(instance, _levels(lettered))
    if len(winners) > 1:
        level = lettered[winners[0]]["level"]
        message = f"No one tile is the answer: {', '.join(winners)} tie on level {level}."
        raise Rejected(Finding("trace-answer", message, paths=("$.answer_gt.value",)))
    return Solution(winners[0], numbers(lettered[winners[0]], "bbox", 4))


def scene(instance: Instance) -> Iterator[Finding]:
    """Check the levels, the candidates, and that the picture and the rest of the record agree with them."""
    tiles = tiles_by_id(instance, "level")
    active = sorted({tile["level"] for tile in tiles.values()})
    if active not in ([0, 1], [0, 1, 2]):
        yield Finding("trace-candidate", f"The tiles have levels {brief(active)}, not 0..1 or 0..2.")
    lettered, objects = _candidates(instance, tiles), entities(instance)
    yield from _allowed(lettered, tiles, objects)
    yield from _visible(instance, lettered, tiles)
    facts = facts_of_any_scene(instance, tiles, objects) | _facts_of_ground(instance, tiles, active)
    yield from repeats(instance, facts | _facts_of_candidates(instance, lettered))
    yield from badges_on_their_tiles(instance, lettered)
    yield from drawn_in_place(instance, tiles, levels=True)
    yield from objects_on_their_tiles(objects, tiles)
    yield from patches_on_their_tiles(instance, tiles)
    instance.require("execution_trace.renderer.layout_family", str)


def marks(instance: Instance) -> Iterator[Shape]:
    """Outline, on the page, the tiles and badges that `scene` finds hidden or astray."""
    tiles = tiles_by_id(instance, "level")
    return outlines(instance, _candidates(instance, tiles), tiles)


def wording(instance: Instance) -> Iterator[Finding]:
    """Check that each prompt asks about ground tiles, so that a tall object is not taken for high ground."""
    # The instructions below the first line always name a tile, so they prove nothing about the question.
    for place, text in instance.prompts.items():
        if not re.search("(ground|terrain)[ -]tile", text.partition("\n")[0]):
            message = f"The question in {printable(place)} does not speak of ground or terrain tiles."
            yield Finding("trace-prompt", message)


def _candidates(instance: Instance, tiles: Mapping[str, Part]) -> dict[str, Part]:
    ids = instance.require("scene_ir.relations.candidate_tile_ids_by_label", dict)
    if sorted(ids) != list("ABCD"):
        fault = f"The candidates are lettered {brief(sorted(ids))}, not A to D."
    elif unknown := [tile for tile in ids.values() if not isinstance(tile, str) or tile not in tiles]:
        fault = f"The candidate {brief(unknown[0])} is not a tile of the scene."
    elif len(set(ids.values())) < len(ids):
        fault = f"Two letters are on one tile: {brief(ids, 120)}."
    else:
        return {letter: tiles[ids[letter]] for letter in sorted(ids)}
    raise Rejected(Finding("trace-candidate", fault))


def _levels(lettered: Mapping[str, Part]) -> dict[str, int]:
    return {letter: tile["level"] for letter, tile in lettered.items()}


def _winners(instance: Instance, levels: Mapping[str, int]) -> list[str]:
    best = EXTREMES[instance.query_id](levels.values())
    return [letter for letter, level in levels.items() if level == best]


def _facts_of_ground(instance: Instance, tiles: Mapping[str, Part], active: list[int]) -> dict[str, Json]:
    return {
        "levels": AnyOrder(active),
        "active_max_level": active[-1],
        "level_tile_counts": tally(tile["level"] for tile in tiles.values()),
        "projection": instance.get(PROJECTION),
    }


def _facts_of_candidates(instance: Instance, lettered: Mapping[str, Part]) -> dict[str, Json]:
    facts = {
        "operation": "select_elevation_extremum",
        "extremum": instance.query_id.partition("_")[0],
        "candidate_count": len(lettered),
        "candidate_labels": AnyOrder(lettered),
        "candidate_tile_ids_by_label": {letter: tile["tile_id"] for letter, tile in lettered.items()},
        "candidate_tile_bboxes_px_by_label": {letter: tile.get("bbox") for letter, tile in lettered.items()},
        "candidate_levels_by_label": _levels(lettered),
        "type": "bbox",
        "count": 1,
    }
    letter, *tied = _winners(instance, _levels(lettered))
    if not tied:
        facts["selected_label"] = facts["answer"] = letter
        facts["selected_tile_id"] = lettered[letter]["tile_id"]
        facts["selected_tile_level"] = lettered[letter]["level"]
        facts["selected_tile_bbox_px"] = facts["pixel_bbox"] = lettered[letter].get("bbox")
    return facts


def _allowed(
    lettered: Mapping[str, Part], tiles: Mapping[str, Part], objects: list[Part]
) -> Iterator[Finding]:
    level_at = {(tile["col"], tile["row"]): tile["level"] for tile in tiles.values()}
    faults = []
    for letter, tile in lettered.items():
        col, row, level = tile["col"], tile["row"], tile["level"]
        found = [
            f"is occupied by {name_of(thing)}" for thing in objects if tile["tile_id"] in thing["tile_ids"]
        ]
        if tile.get("terrain") != "grass":
            found.append(f"is {brief(tile.get('terrain'))}, not grass")
        if (size := _region(level_at, col, row)) < LEAST_REGION:
            found.append(f"is in a same-level region of {size}, not at least {LEAST_REGION} tiles")
        for axis, across, down in (("col", 1, 0), ("row", 0, 1)):
            if level not in (
                level_at.get((col - across, row - down)),
                level_at.get((col + across, row + down)),
            ):
                found.append(f"has no same-level neighbour on the {axis} axis")
        faults += [f"{letter} ({name_of(tile)}) {fault}" for fault in found]
    if faults:
        yield Finding("trace-candidate", "A letter is on a tile that may not be a candidate:", tuple(faults))


def _region(level_at: Mapping[tuple[int, int], int], col: int, row: int) -> int:
    """The size of the same-level region, of any terrain. Counting stops once it is large enough."""
    cells = [(col, row)]
    for c, r in cells:
        beside = ((c - 1, r), (c + 1, r), (c, r - 1), (c, r + 1))
        cells += [cell for cell in beside if level_at.get(cell) == level_at[col, row] and cell not in cells]
        if len(cells) >= LEAST_REGION:
            break
    return len(cells)


def _visible(
    instance: Instance, lettered: Mapping[str, Part], tiles: Mapping[str, Part]
) -> Iterator[Finding]:
    """Report the letters that seem to stand on a higher tile, because that tile hides their own."""
    hidden = hidden_tiles(instance, lettered, tiles)
    if not hidden:
        return
    seen = _levels(lettered) | {one.letter: one.front["level"] for one in hidden}
    shown, real = _winners(instance, seen), _winners(instance, _levels(lettered))
    if shown == real:
        message = "A letter is on a hidden tile, though the picture gives the same answer:"
    else:
        reading = f"a tie of {', '.join(shown)}" if len(shown) > 1 else shown[0]
        message = f"A letter is on a hidden tile, so the picture shows {reading} and not {', '.join(real)}:"
    yield Finding("trace-candidate", message, tuple(map(str, hidden)), fails=shown != real)


CONTRACT = Contract(
    task="task_illustrations__isometric_farmstead__terrain_elevation_extremum_label",
    queries=tuple(EXTREMES),
    answer_type="option_letter",
    annotation_type="bbox",
    solve=solve,
    checks=(scene, wording),
    recorded=(
        "scene_ir.entities",
        *(
            f"execution_trace.renderer.{name}"
            for name in ("levels", "layout_family", "farm_patches", "projection")
        ),
        *(f"render_map.candidate_{name}_by_label" for name in ("tile_ids", "levels")),
        *(f"render_map.selected_{name}" for name in ("label", "tile_id", "tile_bbox_px")),
        "projected_annotation.bbox",
    ),
    prompt_bundle="illustrations_isometric_farmstead_v0",
    marks=marks,
)
