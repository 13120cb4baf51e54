"""Which of four lettered tiles is the highest or the lowest, in a small isometric scene.

A scene is drawn in text, one string a row and one character a column:

    {"query_id": "highest_terrain_tile",
     "levels": ["110", "110"],              each tile's level
     "terrain": ["gsg", "ggg"],             optional; "g" is grass, and anything else is not
     "objects": [[2, 1]],                   optional; the [col, row] of each occupied tile
     "candidates": {"A": [0, 0], ...},
     "origin": [300, 100], "tile_width": 60, "level_step": 24}    optional; in pixels

A tile is a diamond, half as high as it is wide, whose centre is at
`origin + (tile_width / 2 * (col - row), tile_width / 4 * (col + row) - level_step * level)`.
"""

from typing import Any

Cell = tuple[int, int]

_SIGNS = {"highest_terrain_tile": 1, "lowest_terrain_tile": -1}


def select(scene: dict[str, Any]) -> dict[str, Any]:
    """Return the letter and its tile's box. Raises ValueError for a scene that the contract forbids."""
    if scene["query_id"] not in _SIGNS:
        raise ValueError(f"unknown query id {scene['query_id']!r}")
    levels = {(c, r): int(digit) for r, line in enumerate(scene["levels"]) for c, digit in enumerate(line)}
    if set(levels.values()) not in ({0, 1}, {0, 1, 2}):
        raise ValueError("the levels must be 0..1 or 0..2")
    cells = {letter: (col, row) for letter, (col, row) in scene["candidates"].items()}
    if set(cells) != set("ABCD") or len(set(cells.values())) != 4:
        raise ValueError("A, B, C and D must be on four tiles")
    for letter in sorted(cells):
        if objection := _objection(scene, levels, cells[letter]):
            raise ValueError(f"{letter} {objection}")

    sign = _SIGNS[scene["query_id"]]
    answer = _leader({letter: sign * levels[cell] for letter, cell in cells.items()})
    if answer is None:
        raise ValueError("two candidates tie for the extremum")
    if answer != _leader({letter: sign * _level_seen(scene, levels, cell) for letter, cell in cells.items()}):
        raise ValueError("a hidden tile makes the picture show a tie or another answer")
    (x, y), reach = _centre(scene, levels, cells[answer]), _reach(scene)
    box = (x - reach, y - reach / 2, x + reach, y + reach / 2)
    return {"answer": answer, "annotation": [round(edge, 3) for edge in box]}


def _objection(scene: dict[str, Any], levels: dict[Cell, int], cell: Cell) -> str | None:
    if cell not in levels:
        return "is outside the scene"
    col, row = cell
    if "terrain" in scene and scene["terrain"][row][col] != "g":
        return "is not on grass"
    if [col, row] in scene.get("objects", []):
        return "is on an occupied tile"
    flat = {other for other, level in levels.items() if level == levels[cell]}
    region: set[Cell] = set()
    edge = {cell}
    while edge:
        region |= edge
        edge = {n for c, r in edge for n in ((c - 1, r), (c + 1, r), (c, r - 1), (c, r + 1))} & flat - region
    if len(region) < 6:
        return "is in a region of fewer than six tiles"
    if not (flat & {(col - 1, row), (col + 1, row)} and flat & {(col, row - 1), (col, row + 1)}):
        return "needs a same-level neighbour on both axes"
    return None


def _leader(heights: dict[str, int]) -> str | None:
    first, second, *_ = sorted(heights, key=heights.__getitem__, reverse=True)
    return first if heights[first] > heights[second] else None


def _reach(scene: dict[str, Any]) -> float:
    return float(scene.get("tile_width", 60)) / 2


def _centre(scene: dict[str, Any], levels: dict[Cell, int], cell: Cell) -> tuple[float, float]:
    (x, y), (col, row) = scene.get("origin", (300, 100)), cell
    lift = scene.get("level_step", 24) * levels[cell]
    return x + _reach(scene) * (col - row), y + _reach(scene) / 2 * (col + row) - lift


def _level_seen(scene: dict[str, Any], levels: dict[Cell, int], cell: Cell) -> int:
    """The level of the highest tile that is drawn under this one's letter."""
    x, y = _centre(scene, levels, cell)
    centres = {other: _centre(scene, levels, other) for other in levels}
    return max(
        levels[other] for other, (cx, cy) in centres.items() if abs(cx - x) + 2 * abs(cy - y) <= _reach(scene)
    )
