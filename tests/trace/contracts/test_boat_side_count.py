"""The sound instance asks for the left side, which has three boats. The right has none."""

import copy

from tests.trace.planting import assert_caught, forget, put


def boxes(sample):
    return [boat["bbox"] for boat in sample.boats]


def agree(sample, counted):
    """Make the answer, the annotation and their copies those of these boxes."""
    sample.answer(len(counted))
    sample.annotate(counted)
    sample.record["render_map"]["answer_count"] = sample.record["execution_trace"]["answer"] = len(counted)
    forget(sample.record, "counted_entity_ids", "counted_entity_bboxes_px", "target_count")
    sample.record["witness_symbolic"] = {}
    for place in (sample.record["scene_ir"].get("relations"), sample.record["query_spec"].get("params")):
        forget(place, "answer_count")


def fleet_of(size):
    def change(sample):
        first = sample.boats[0]
        sample.entities[:] = [entity for entity in sample.entities if entity["object_type"] != "boat"]
        sample.entities.extend({**copy.deepcopy(first), "entity_id": f"boat_{n}"} for n in range(size))
        agree(sample, boxes(sample))
        forget(sample.record, "boat_sides_by_id", "boat_bboxes_px_by_id", "boat_counts_by_side")
        forget(sample.record, "entity_count", "context_object_counts")

    return change


def moored(**metadata):
    return lambda sample: sample.boats[0]["metadata"].update(metadata)


def mislabelled_and_left_out(sample):
    moored(dock_side="right")(sample)
    agree(sample, boxes(sample)[1:])


def drawn_across_the_dock(sample):
    x0, y0, x1, y1 = sample.boats[0]["bbox"]
    sample.boats[0]["bbox"] = [x0 + 90, y0, x1 + 90, y1]
    agree(sample, boxes(sample))


def tied_further_down(sample):
    moored(dock_tile_id=sample.boats[1]["metadata"]["dock_tile_id"])(sample)


def on_the_dock(sample):
    moored(water_tile_id=sample.boats[0]["metadata"]["dock_tile_id"])(sample)


def boxes_for_none(sample):
    kept = boxes(sample)
    fleet_of(0)(sample)
    sample.annotate(kept[:1])


def test_each_fault_is_caught(suite, sound):
    post = next(entity["bbox"] for entity in sound[1].entities if entity["object_type"] == "dock_post")
    phrase = "image-left side of the main dock"
    faults = {
        "miscount": (lambda s: s.answer(4), "trace-answer", "is 4, but the scene gives 3"),
        "miscount in every copy": (
            lambda s: agree(s, [*boxes(s), post]),
            "trace-answer",
            "the scene gives 3",
        ),
        "other branch": (lambda s: s.ask("right_side_boat_count"), "trace-answer", "the scene gives 0"),
        "six": (fleet_of(6), "trace-answer", "within 0..5"),
        "answer type": (lambda s: s.answer(3, "number"), "trace-answer", "the contract says integer"),
        "side against tiles": (
            mislabelled_and_left_out,
            "trace-candidate",
            "is right, but its water tile is left",
        ),
        "side against box": (drawn_across_the_dock, "trace-candidate", "is not drawn left"),
        "world frame": (moored(dock_side="west"), "trace-candidate", "not left or right"),
        "not adjacent": (tied_further_down, "trace-candidate", "is not beside its dock tile"),
        "adrift": (moored(mooring_status="open_water"), "trace-candidate", "is not at the dock"),
        "not on water": (on_the_dock, "trace-candidate", "is not a water tile"),
        "no such tile": (moored(dock_tile_id="tile_99_99"), "trace-candidate", "is not a dock tile"),
        "box missing": (lambda s: s.annotate(boxes(s)[1:]), "trace-annotation", "recomputed"),
        "box twice": (lambda s: s.annotate([*boxes(s), boxes(s)[0]]), "trace-annotation", "recomputed"),
        "box on a post": (lambda s: s.annotate([*boxes(s)[1:], post]), "trace-annotation", "recomputed"),
        "box for none": (boxes_for_none, "trace-annotation", "recomputed  []"),
        "annotation type": (
            lambda s: s.annotate(boxes(s), "bbox_sequence"),
            "trace-annotation",
            "says bbox_set",
        ),
        "query": (lambda s: s.ask("moored_boat_count"), "trace-query", "is not one of"),
        "no image side": (
            lambda s: s.reword("image-left", "port", slots=True),
            "trace-prompt",
            "does not say",
        ),
        "other side": (
            lambda s: s.reword("image-left", "image-right", slots=True),
            "trace-prompt",
            "does not say",
        ),
        "both sides": (
            lambda s: s.reword(phrase, f"{phrase} or image-right", slots=True),
            *("trace-prompt", "names image-right"),
        ),
        "not the template": (lambda s: s.reword("boats", "ships"), "trace-prompt", "the bundle gives"),
        "recorded count": (put("render_map.answer_count", 2), "trace-record", "the scene gives 3"),
        "no entities": (put("scene_ir.entities", ...), "trace-record", "has no scene_ir.entities"),
        "twin boats": (lambda s: s.entities.append(s.boats[0]), "trace-record", "the same entity_id"),
        "no box": (lambda s: s.boats[0].pop("bbox"), "trace-record", "not 4 numbers"),
    }
    allowed = {
        "none": fleet_of(0),
        "five": fleet_of(5),
        "a set has no order": lambda s: s.annotate(boxes(s)[::-1]),
    }
    assert_caught(suite, sound[1], faults, allowed)
