"""A kind that adds one thing to plain: a map of the boxes by column and height."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from pytest_traceeval import Evidence, Kind, Picture, Shape

WIDTH, HEIGHT, GAP, PITCH = 110, 34, 36, 52


Grid = dict[str, list[list[str]]]
"""For each height from the top down, the ids in each column."""


def picture(evidence: Evidence) -> Picture:
    boxes, declared = evidence.case.input["boxes"], evidence.case.input["columns"]
    columns = list(dict.fromkeys([*declared, *(box.get("column") for box in boxes)]))
    names = [str(column) if column in declared else f"{column} (undeclared)" for column in columns]
    grid: Grid = {}
    for box in sorted(boxes, key=_top_down):
        cells = grid.setdefault(_height(box), [[] for _ in columns])
        cells[columns.index(box.get("column"))].append(str(box["id"]))
    return Picture(_text(names, grid, evidence), partial(_shapes, names, grid, evidence.output))


def _text(names: list[str], grid: Grid, evidence: Evidence) -> str:
    rows = [["y", *names], *([y, *(" ".join(ids) or "." for ids in cells)] for y, cells in grid.items())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    lines += [f"expected: {_order(value)}" for value in getattr(evidence.case.expectation, "values", ())]
    return "\n".join([*lines, f"actual:   {_order(evidence.output)}"])


def _shapes(names: list[str], grid: Grid, output: Any) -> Iterator[Shape]:
    """The boxes, each numbered by its place in the output's order, and the path that a reader takes."""
    top, placed = HEIGHT, []
    for height, cells in grid.items():
        yield Shape("text", [(-WIDTH - GAP / 2, top), (-GAP / 2, top + HEIGHT)], f"y = {height}")
        for column, ids in enumerate(cells):
            placed += [(id, column * (WIDTH + GAP), top + row * PITCH) for row, id in enumerate(ids)]
        top += max(map(len, cells)) * PITCH
    for column, name in enumerate(names):
        x = column * (WIDTH + GAP)
        yield Shape("box", [(x - GAP / 3, 0), (x + WIDTH + GAP / 3, top)], name, style="faint")
    corners = {id: (x, y) for id, x, y in placed}
    order = output.get("order") if isinstance(output, dict) else None
    read = [
        (n, id) for n, id in enumerate(map(str, order) if isinstance(order, list) else ()) if id in corners
    ]
    if len(read) > 1:
        yield Shape("line", [(corners[id][0] + WIDTH / 2, corners[id][1] + HEIGHT / 2) for _, id in read])
    for id, x, y in placed:
        yield Shape("box", [(x, y), (x + WIDTH, y + HEIGHT)], id, f"box {id}")
    for n, id in read:
        yield Shape("point", [corners[id]], str(n + 1), f"{id} is read as number {n + 1}", f"$.order[{n}]")


def _height(box: dict[str, Any]) -> str:
    return json.dumps(box["y"]) if "y" in box else "absent"


def _top_down(box: dict[str, Any]) -> tuple[bool, float]:
    return (False, box["y"]) if type(box.get("y")) in (int, float) else (True, 0)


def _order(output: Any) -> str:
    if isinstance(output, dict) and isinstance(output.get("order"), list):
        return " ".join(map(str, output["order"])) or "(no boxes)"
    return json.dumps(output)


kind = Kind(picture=picture)
