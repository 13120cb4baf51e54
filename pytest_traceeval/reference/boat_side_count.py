"""How many boats are moored on the image-left or image-right side of a dock, in a small isometric scene.

    {"query_id": "left_side_boat_count",
     "map": ["~##~", "~##~"],      one string a row; "~" is water, "#" dock, and anything else land
     "entities": [{"object_type": "boat", "dock_side": "left",
                   "water": [0, 1], "dock": [1, 1], "bbox": [250, 100, 290, 130]}]}

`water` and `dock` are the [col, row] of a boat's mooring. The centre of a tile is drawn at
`x = origin_x + tile_width / 2 * (col - row)`. Unless the scene gives them, those two are 300 and 60.
"""

from typing import Any

_ASKED = {"left_side_boat_count": "left", "right_side_boat_count": "right"}


def count(scene: dict[str, Any]) -> dict[str, Any]:
    """Return the count and each boat's box. Raises ValueError for a scene that the contract forbids."""
    if scene["query_id"] not in _ASKED:
        raise ValueError(f"unknown query id {scene['query_id']!r}")
    boats = [entity for entity in scene["entities"] if entity["object_type"] == "boat"]
    boxes = [boat["bbox"] for boat in boats if _side(scene, boat) == _ASKED[scene["query_id"]]]
    if len(boxes) > 5:
        raise ValueError("more than five boats are on the side that was asked")
    return {"answer": len(boxes), "annotation": boxes}


def _side(scene: dict[str, Any], boat: dict[str, Any]) -> str:
    marks = {(c, r): mark for r, line in enumerate(scene["map"]) for c, mark in enumerate(line)}
    (water_col, water_row), (col, row) = boat["water"], boat["dock"]
    if marks.get((water_col, water_row)) != "~" or marks.get((col, row)) != "#":
        raise ValueError("a boat must lie on water and be tied to the dock")
    side = {(-1, 0): "left", (1, 0): "right"}.get((water_col - col, water_row - row))
    if side is None:
        raise ValueError("a boat must lie beside its dock tile, in the same row")
    if boat.get("dock_side") != side:
        raise ValueError(f"a boat on the {side} has the dock_side {boat.get('dock_side')!r}")
    dock_x = scene.get("origin_x", 300) + scene.get("tile_width", 60) / 2 * (col - row)
    offset = (boat["bbox"][0] + boat["bbox"][2]) / 2 - dock_x
    if offset * (water_col - col) <= 0:
        raise ValueError(f"a boat on the {side} is not drawn on the {side} of its dock tile")
    return side
