"""A kind that adds one thing to plain: a map of the boxes by column and height."""

import json
from typing import Any

from pytest_traceeval import Evidence, Kind, Picture


def picture(evidence: Evidence) -> Picture:
    handout = evidence.case.input
    boxes, declared = handout["boxes"], handout["columns"]
    columns = list(dict.fromkeys([*declared, *(box.get("column") for box in boxes)]))
    rows = [["y", *(str(column) if column in declared else f"{column} (undeclared)" for column in columns)]]
    for height in dict.fromkeys(map(_height, sorted(boxes, key=_top_down))):
        level = [box for box in boxes if _height(box) == height]
        cells = (
            " ".join(str(box["id"]) for box in level if box.get("column") == column) for column in columns
        )
        rows.append([height, *(cell or "." for cell in cells)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    lines += [f"expected: {_order(value)}" for value in getattr(evidence.case.expectation, "values", ())]
    return Picture("\n".join([*lines, f"actual:   {_order(evidence.output)}"]))


def _height(box: dict[str, Any]) -> str:
    return json.dumps(box["y"]) if "y" in box else "absent"


def _top_down(box: dict[str, Any]) -> tuple[bool, float]:
    return (False, box["y"]) if type(box.get("y")) in (int, float) else (True, 0)


def _order(output: Any) -> str:
    if isinstance(output, dict) and isinstance(output.get("order"), list):
        return " ".join(map(str, output["order"])) or "(no boxes)"
    return json.dumps(output)


kind = Kind(picture=picture)
