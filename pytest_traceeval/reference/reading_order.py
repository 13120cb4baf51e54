"""The reading order of a handout's text boxes: column by column, and each from the top down."""

from typing import Any

_LARGEST_SAFE_INTEGER = 2**53 - 1


def read(handout: dict[str, Any]) -> dict[str, Any]:
    """Return {"order": ids}, or {"error": why} for a handout whose order would be a guess."""
    columns, boxes = handout["columns"], handout["boxes"]
    if not all(_is_height(box.get("y")) for box in boxes):
        return {"error": "box-position"}
    ids = [box["id"] for box in boxes]
    if len(set(ids)) < len(ids) or not all("column" in box and box["column"] in columns for box in boxes):
        return {"error": "box-association"}
    # Ties go by UTF-16 code unit, as strings compare in JavaScript, and not by code point as in Python.
    top_down = sorted(boxes, key=lambda box: (box["y"], box["id"].encode("utf-16-be", "surrogatepass")))
    return {"order": [box["id"] for column in columns for box in top_down if box["column"] == column]}


def _is_height(y: object) -> bool:
    """Whether `y` is a safe integer. JSON has one type of number, so 1.0 is one. `true` is not."""
    return (
        isinstance(y, int | float)
        and not isinstance(y, bool)
        and abs(y) <= _LARGEST_SAFE_INTEGER
        and y == int(y)
    )
