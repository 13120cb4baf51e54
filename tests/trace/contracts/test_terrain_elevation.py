"""The sound instance asks for the lowest tile: A is on level 0, C on level 1, and B and D on level 2."""

import pytest

from tests.trace.planting import assert_caught, forget, plant, put
from tests.trace.samples import drawn

RECORDED = (
    *(
        f"execution_trace.renderer.{name}"
        for name in ("levels", "layout_family", "farm_patches", "projection")
    ),
    *(
        "render_map.candidate_tile_ids_by_label",
        "render_map.candidate_levels_by_label",
        "render_map.selected_label",
    ),
    *("render_map.selected_tile_id", "render_map.selected_tile_bbox_px", "projected_annotation.bbox"),
    *("scene_ir.entities", "scene_ir.tiles", "scene_ir.relations.candidate_tile_ids_by_label"),
)


def tiles(sample):
    return sample.record["scene_ir"]["tiles"]


def spare(sample, level):
    return [t for t in tiles(sample) if t["level"] == level and t["tile_id"] not in sample.letters.values()][
        -1
    ]


def beside(sample, tile, *steps):
    cells = [(tile["col"] + across, tile["row"] + down) for across, down in steps]
    return [t for t in tiles(sample) if (t["col"], t["row"]) in cells and t["level"] == tile["level"]]


def redraw(sample):
    """Make the rest of the record agree with the tiles, as a generator of such ground would."""
    renderer = sample.record["execution_trace"]["renderer"]
    for tile in tiles(sample):
        place = drawn(tile["col"], tile["row"], tile["level"], renderer["projection"])
        if abs(place["center"][1] - tile["center"][1]) > 1:
            tile.update(place)
            sample.entities[:] = [one for one in sample.entities if tile["tile_id"] not in one["tile_ids"]]
    renderer["farm_patches"] = [
        {
            "rect": [tile["col"], tile["row"], 1, 1],
            **{name: tile[name] for name in ("level", "terrain", "bbox")},
        }
        for tile in tiles(sample)
        if tile["terrain"] != "grass"
    ]
    forget(sample.record, "level_tile_counts", "tile_count", "entity_count", "context_object_counts")


def raise_neighbours(*steps):
    def change(sample):
        for tile in beside(sample, sample.tile("A"), *steps):
            tile["level"] = 1

    return change


def region_of(size):
    def change(sample):
        region = [sample.tile("A")]
        for tile in region:
            region += [t for t in beside(sample, tile, (1, 0), (-1, 0), (0, 1), (0, -1)) if t not in region]
        assert len(region) > size
        for tile in region[size:]:
            # Raised by one level, the tile in front of a candidate would hide it.
            tile["level"] = 2 if tile in beside(sample, region[0], (1, 1)) else 1
        redraw(sample)

    return change


def hide(letter, level):
    """Raise the tile that then stands in front of the letter's."""

    def change(sample):
        tile = sample.tile(letter)
        steps = level - tile["level"]
        cell = (tile["col"] + steps, tile["row"] + steps)
        front = next((t for t in tiles(sample) if (t["col"], t["row"]) == cell), None)
        if front is None:
            front = {**tile, "tile_id": "tile_in_front", "col": cell[0], "row": cell[1]}
            tiles(sample).append(front)
        front["level"] = level
        redraw(sample)

    return change


def badges(sample):
    return sample.record["render_map"]["candidate_label_bboxes_px_by_label"]


def swap_badges(sample):
    badges(sample).update(A=badges(sample)["C"], C=badges(sample)["A"])


def shift_badge(across):
    def change(sample):
        x0, y0, x1, y1 = badges(sample)["A"]
        badges(sample)["A"] = [x0 + across, y0, x1 + across, y1]

    return change


def draw_letters(**moved):
    def change(sample):
        records = [{"text": name, "bbox_px": badges(sample)[moved.get(name, name)]} for name in "ABCD"]
        sample.record["render_spec"]["drawn_text"] = {"text_legibility": {"records": records}}

    return change


def soil_but_for_the_candidates(sample):
    for tile in tiles(sample):
        if tile["tile_id"] not in sample.letters.values():
            tile["terrain"] = "soil"
    redraw(sample)


def flatten(sample):
    for tile in tiles(sample):
        tile["level"] = 0


def wrong_everywhere(sample):
    tile = sample.tile("C")
    sample.answer("C")
    sample.annotate(tile["bbox"])
    sample.record["execution_trace"]["answer"] = "C"
    sample.record["render_map"].update(
        selected_label="C", selected_tile_id=tile["tile_id"], selected_tile_bbox_px=tile["bbox"]
    )


def in_sources(part, **values):
    def change(sample):
        for source in sample.sources:
            (source[part] if part else source).update(values)

    return change


def test_each_fault_of_the_candidates_is_caught(suite, sound):
    faults = {
        "three": (lambda s: s.letters.pop("D"), "not A to D"),
        "five": (lambda s: s.letters.update(E=spare(s, 2)["tile_id"]), "not A to D"),
        "one tile twice": (lambda s: s.letters.update(D=s.letters["B"]), "Two letters are on one tile"),
        "no such tile": (lambda s: s.letters.update(D="tile_99_99"), "not a tile of the scene"),
        "soil": (lambda s: s.tile("C").update(terrain="soil"), '"soil", not grass'),
        "occupied": (lambda s: s.entities[0]["tile_ids"].append(s.letters["B"]), "occupied by animal_00"),
        "region of five": (region_of(5), "region of 5"),
        "col axis": (raise_neighbours((1, 0), (-1, 0)), "on the col axis"),
        "row axis": (raise_neighbours((0, 1), (0, -1)), "on the row axis"),
        "level three": (lambda s: spare(s, 2).update(level=3), "[0, 1, 2, 3], not 0..1 or 0..2"),
        "level below zero": (lambda s: spare(s, 0).update(level=-1), "not 0..1 or 0..2"),
        "flat": (flatten, "[0], not 0..1 or 0..2"),
        "hidden, a tie": (hide("A", 1), "shows a tie of A, C and not A"),
        "hidden, another answer": (hide("A", 2), "shows C and not A"),
    }
    allowed = {"region of six": region_of(6), "neighbours of any terrain": soil_but_for_the_candidates}
    named = {name: (change, "trace-candidate", words) for name, (change, words) in faults.items()}
    assert_caught(suite, sound[0], named, allowed)


def test_each_letter_must_be_drawn_on_its_own_tile(suite, sound):
    faults = {
        "on another's tile": (lambda s: badges(s).update(A=badges(s)["B"]), "is on the tile of B"),
        "swapped": (swap_badges, "is on the tile of A"),
        "on plain ground": (shift_badge(60), "is not on that tile"),
        "over every tile": (lambda s: badges(s).update(A=[0, 0, 600, 400]), "larger than a tile"),
        "letter in another badge": (draw_letters(A="B", B="A"), "outside its badge"),
    }
    named = {name: (change, "trace-candidate", words) for name, (change, words) in faults.items()}
    named["no badge"] = (lambda s: badges(s).pop("D"), "trace-record", "not one box for each of A to D")
    assert_caught(suite, sound[0], named, {"a little off centre": shift_badge(4), "letters": draw_letters()})


def test_a_hidden_tile_that_leaves_the_answer_is_a_note(suite, sound):
    [finding] = plant(suite, sound[0], {"hidden": hide("C", 2)})["hidden"]
    assert (finding["name"], finding["fails"]) == ("trace-candidate", False)
    assert "level 1) is behind" in finding["message"]


def test_each_fault_of_the_answer_annotation_query_and_prompt_is_caught(suite, sound):
    badge = sound[0].record["render_map"]["candidate_label_bboxes_px_by_label"]["A"]
    box = sound[0].tile("A")["bbox"]
    faults = {
        "wrong answer": (lambda s: s.answer("B"), "trace-answer", 'is "B", but the scene gives "A"'),
        "wrong in every copy": (wrong_everywhere, "trace-answer", 'is "C", but the scene gives "A"'),
        "tie": (lambda s: s.tile("C").update(level=0), "trace-answer", "A, C tie on level 0"),
        "other branch": (lambda s: s.ask("highest_terrain_tile"), "trace-answer", "B, D tie on level 2"),
        "answer type": (lambda s: s.answer("A", "string"), "trace-answer", "the contract says option_letter"),
        "badge": (lambda s: s.annotate(badge), "trace-annotation", "recomputed"),
        "object": (lambda s: s.annotate(s.entities[0]["bbox"]), "trace-annotation", "recomputed"),
        "a pixel off": (lambda s: s.annotate([box[0] + 1, *box[1:]]), "trace-annotation", "recomputed"),
        "annotation type": (
            lambda s: s.annotate([box], "bbox_set"),
            "trace-annotation",
            "the contract says bbox",
        ),
        "render attribute as query": (lambda s: s.ask("landscape"), "trace-query", "is not one of"),
        "no ground tile": (lambda s: s.reword(" tile", " spot"), "trace-prompt", "does not speak of ground"),
        "not the template": (
            lambda s: s.reword("lowest", "highest"),
            "trace-prompt",
            "the bundle gives 'lowest",
        ),
        "other bundle": (in_sources("", prompt_bundle_id="mine"), "trace-prompt", 'takes it from "mine"'),
        "other bundle file": (in_sources("", prompt_bundle_hash="0" * 64), "trace-prompt", "SHA-256"),
        "other question": (
            in_sources("selected_keys", query="highest_terrain_tile"),
            "trace-prompt",
            "it asks",
        ),
        "other output": (
            in_sources("selected_keys", output="answer_only"),
            "trace-prompt",
            "output instructions",
        ),
        "no such template": (
            in_sources("selected_indices", query=-1),
            "trace-prompt",
            "has no query template",
        ),
        "no slots": (in_sources("", slot_values_rendered={}), "trace-prompt", "no value for the slot"),
    }
    assert_caught(suite, sound[0], faults)


@pytest.mark.slow(sample=1)
def test_each_field_that_is_absent_malformed_or_untrue_is_caught(suite, sound):
    faults = {path: (put(path, ...), f"has no {path}") for path in RECORDED}
    faults |= {
        "active levels": (put("execution_trace.renderer.levels", [0, 1]), "the scene gives [0, 1, 2]"),
        "levels": (put("render_map.candidate_levels_by_label.C", 2), "candidate_levels_by_label is"),
        "ids": (put("render_map.candidate_tile_ids_by_label.C", "x"), "candidate_tile_ids_by_label is"),
        "label": (put("render_map.selected_label", "B"), 'selected_label is "B"'),
        "tile id": (put("render_map.selected_tile_id", "x"), "selected_tile_id is"),
        "tile box": (put("render_map.selected_tile_bbox_px", [0, 0, 1, 1]), "selected_tile_bbox_px is"),
        "no level": (lambda s: spare(s, 0).pop("level"), "no valid level"),
        "tiles as an object": (put("scene_ir.tiles", {}), "not a list"),
        "twin tiles": (lambda s: tiles(s).append(dict(spare(s, 0))), "the same tile_id"),
        "polygon": (lambda s: spare(s, 2).update(polygon=[1, 2]), "not a list of points"),
        "centre": (lambda s: s.tile("A").update(center="middle"), "not 2 numbers"),
        "tile drawn too high": (lambda s: spare(s, 0).update(level=1), "The projection does not give"),
        "no origin": (put("execution_trace.renderer.projection.origin_xy", ...), "needs the type"),
        "sheep elsewhere": (lambda s: s.entities[0].update(bbox=s.tile("A")["bbox"]), "which is not over"),
        "soil in no patch": (lambda s: spare(s, 0).update(terrain="soil"), "is in no patch"),
        "entity": (lambda s: s.entities[0].pop("tile_ids"), "no valid tile_ids"),
    }
    assert_caught(
        suite, sound[0], {name: (change, "trace-record", words) for name, (change, words) in faults.items()}
    )
