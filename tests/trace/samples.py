"""Small instances in Trace's format, so that the kind is tested where no real dataset is at hand."""

import copy
import hashlib
import io
import json

from PIL import Image

from tests.trace.datasets import Sample

TERRAIN = "task_illustrations__isometric_farmstead__terrain_elevation_extremum_label"
HARBOR = "task_illustrations__isometric_harbor__boat_side_count"
DOTS = "task_toys__dots__count"

_OUTPUTS = {
    "answer_only": ["Use a valid JSON object with key answer.\nGive {hint}."],
    "answer_and_annotation": ["Give {hint}, and boxes."],
}
BUNDLES = {
    "illustrations_isometric_farmstead_v0": {
        "scene_templates": {"scene": ["A farm."]},
        "task_templates": {"task": [""]},
        "query_templates": {
            f"{end}_terrain_tile": [f"Name the {end} ground tile."] for end in ("highest", "lowest")
        },
        "answer_or_annotation_templates": _OUTPUTS,
    },
    "illustrations_isometric_harbor_v1": {
        "templates": {
            "scene": {"scene": ["A harbor."]},
            "task": {"task": [""]},
            "query": {f"{side}_side_boat_count": [f"Count the {side} boats."] for side in ("left", "right")},
            "output": _OUTPUTS,
        }
    },
}


def write_bundles(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, bundle in BUNDLES.items():
        (folder / f"{name}.json").write_text(json.dumps(bundle, indent=1))
    return folder


def picture(size=(600, 400), sort="PNG"):
    data = io.BytesIO()
    Image.new("L", size).save(data, sort)
    return data.getvalue()


def _sample(task, query_id, question, hint, bundle_id=None, **parts):
    prompts = {
        "answer_only": f"{question}\nGive {hint}.",
        "answer_and_annotation": f"{question}\nGive {hint}, and boxes.",
    }

    def source(variant):
        return {
            "prompt_bundle_id": bundle_id,
            "prompt_bundle_hash": hashlib.sha256(
                json.dumps(BUNDLES.get(bundle_id), indent=1).encode()
            ).hexdigest(),
            "selected_keys": {"scene": "scene", "task": "task", "query": query_id, "output": variant},
            "selected_indices": {"scene": 0, "task": 0, "query": 0, "output": 0},
            "slot_values_rendered": {"hint": hint},
        }

    domain, scene_id, _ = task.removeprefix("task_").split("__")
    row = {"instance_version": "v0", "instance_seed": 1, "versions": {"code_hash": "1.0"}, "task": task}
    row |= {"domain": domain, "scene_id": scene_id, "query_id": query_id}
    row |= {"prompt": prompts["answer_and_annotation"], "prompt_variants": prompts}
    record = {
        name: {} for name in ("scene_ir", "render_spec", "render_map", "execution_trace", "witness_symbolic")
    }
    record["taxonomy"] = {"task_id": task, "domain": domain, "scene_id": scene_id}
    record["query_spec"] = {
        "query_id": query_id,
        "prompt_variant_active_key": "answer_and_annotation",
        "prompt_variant": source("answer_and_annotation"),
        "prompt_variants": {
            name: {"prompt": text, "metadata": source(name)} for name, text in prompts.items()
        },
    }
    record |= parts
    for place in (row, record):
        place["reward_contract"] = {"answer": {}, "annotation": {}}
    return Sample(row, record, picture())


PROJECTION = {"type": "2:1_isometric", "origin_xy": [300.0, 100.0], "tile_size_px": [60.0, 30.0]}
TERRACED = PROJECTION | {"level_step_px": 24.5}


def drawn(col, row, level, projection):
    """A tile's centre, box and polygon."""
    (x, y), (across, down) = projection["origin_xy"], (side / 2 for side in projection["tile_size_px"])
    x, y = x + across * (col - row), y + down * (col + row) - projection.get("level_step_px", 0) * level
    return {
        **{"center": [x, y], "bbox": [x - across, y - down, x + across, y + down]},
        "polygon": [[x, y - down], [x + across, y], [x, y + down], [x - across, y]],
    }


def _tile(col, row, terrain, level=0):
    cell = {"tile_id": f"tile_{col:02}_{row:02}", "col": col, "row": row, "level": level, "terrain": terrain}
    return cell | drawn(col, row, level, TERRACED)


def dots(seed=1, count=2):
    """Of a task that has no contract."""
    points = [[20.0 + 50 * n, 30.5] for n in range(count)]
    sample = _sample(DOTS, "single", "How many dots?", "a number", scene_ir={"dots": points})
    sample.answer(count, "integer")
    sample.annotate(points, "point_set")
    return sample.reseeded(seed)


def terrain():
    """The lowest is A, on level 0. B and D are on level 2, and C on level 1."""
    levels = ["222110", "222110", "111110", "111110", "000000", "000000"]
    tiles = [
        _tile(c, r, "grass", int(level)) for r, line in enumerate(levels) for c, level in enumerate(line)
    ]
    letters = {"A": "tile_02_04", "B": "tile_00_00", "C": "tile_03_02", "D": "tile_02_01"}
    centres = {letter: t["center"] for letter, id in letters.items() for t in tiles if t["tile_id"] == id}
    badges = {letter: [x - 18, y - 15, x + 18, y + 13] for letter, (x, y) in centres.items()}
    renderer = {"levels": [0, 1, 2], "layout_family": "steps", "farm_patches": [], "projection": TERRACED}
    renderer |= {"tile_count": len(tiles), "context_object_counts": {"domestic_animal": 1}}
    box = [210.0, 175.0, 270.0, 205.0]
    sheep = {"entity_id": "animal_00", "object_type": "domestic_animal", "tile_ids": ["tile_05_05"]}
    sample = _sample(
        *(TERRAIN, "lowest_terrain_tile", "A farm. Name the lowest ground tile.", "a letter"),
        "illustrations_isometric_farmstead_v0",
        scene_ir={
            "tiles": tiles,
            "entities": [{**sheep, "bbox": [285.0, 230.0, 315.0, 255.0], "point": [300.0, 242.5]}],
            "relations": {"candidate_tile_ids_by_label": dict(letters)},
        },
        render_map={
            "candidate_tile_ids_by_label": dict(letters),
            "candidate_levels_by_label": {"A": 0, "B": 2, "C": 1, "D": 2},
            "candidate_label_bboxes_px_by_label": badges,
            **{"selected_label": "A", "selected_tile_id": letters["A"], "selected_tile_bbox_px": list(box)},
        },
        execution_trace={"renderer": copy.deepcopy(renderer)},
        render_spec={"style": {"projection": copy.deepcopy(TERRACED)}},
    )
    sample.answer("A", "option_letter")
    sample.annotate(box, "bbox")
    return sample


def harbor():
    """Three boats on the left, which is asked for, and a dock post."""
    tiles = [_tile(col, row, "dock" if col in (2, 3) else "water") for col in range(6) for row in range(6)]
    boats = [
        {
            **{"entity_id": f"boat_{n:02}", "object_type": "boat", "tile_ids": []},
            "bbox": [310.0 - 30 * row, 100.0 + 15 * row, 350.0 - 30 * row, 130.0 + 15 * row],
            "metadata": {
                "dock_side": "left",
                "water_tile_id": f"tile_01_0{row}",
                "dock_tile_id": f"tile_02_0{row}",
            },
        }
        for n, row in enumerate((0, 2, 4))
    ]
    post = {"entity_id": "post_00", "object_type": "dock_post", "tile_ids": [], "bbox": [325, 130, 335, 150]}
    sample = _sample(
        *(HARBOR, "left_side_boat_count", "A harbor. Count the left boats."),
        *("the count on the image-left side of the main dock", "illustrations_isometric_harbor_v1"),
        scene_ir={"tiles": tiles, "entities": [*boats, {**post, "metadata": {"dock_side": "left"}}]},
        render_map={"answer_count": 3},
        execution_trace={"renderer": {"projection": copy.deepcopy(PROJECTION)}},
    )
    sample.answer(3, "integer")
    sample.annotate([list(boat["bbox"]) for boat in boats], "bbox_set")
    return sample
