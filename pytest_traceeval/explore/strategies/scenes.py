"""Small scenes for the two Trace contracts, in the form that their reference subjects describe."""

from hypothesis import strategies as st

from ...values.canonical import Json

_MOST_BOATS = 5
_TERRACE = 3
"""A terrace's least width in columns. With two rows, it has the six tiles that a candidate's region needs."""


def _fault(draw: st.DrawFn, allowed: bool, *faults: str) -> str | None:
    """One of the faults, for about one scene in three."""
    return draw(st.sampled_from([*[None] * 2 * len(faults), *faults])) if allowed else None


@st.composite
def terrain_scenes(draw: st.DrawFn, *, faults: bool = True) -> Json:
    """Terraces with four lettered tiles, of which one is the answer.

    With `faults`, some have a tie, a hidden tile, or a letter on a tile that may not be a candidate.
    """
    fault = _fault(draw, faults, "tie", "moved", "occupied", "stone", "rising", "pit")
    highest = not draw(st.booleans())
    top, rows = draw(st.integers(1, 2)), draw(st.integers(3, 5))
    # Ground that falls towards the viewer hides nothing.
    line = "".join(str(level) * draw(st.integers(_TERRACE, _TERRACE + 1)) for level in range(top, -1, -1))
    cells = [(col, row) for row in range(rows) for col in range(len(line))]
    level = str(draw(st.integers(1, top) if highest else st.integers(0, top - 1)))
    beaten = [cell for cell in cells if (line[cell[0]] < level if highest else line[cell[0]] > level)]
    chosen = [draw(st.sampled_from([cell for cell in cells if line[cell[0]] == level]))]
    chosen += draw(st.lists(st.sampled_from(beaten), min_size=3, max_size=3, unique=True))
    free = [cell for cell in cells if cell not in chosen]
    objects, stones = (draw(st.lists(st.sampled_from(free), max_size=3, unique=True)) for _ in range(2))
    levels = [line] * rows
    if fault:
        col, row = cell = draw(st.sampled_from(chosen))
        if fault == "tie":
            chosen[1] = (chosen[0][0], (chosen[0][1] + 1) % rows)
        elif fault == "moved":
            chosen[chosen.index(cell)] = draw(st.sampled_from([*cells, (len(line), 0)]))
        elif fault == "rising":
            levels = [line[::-1]] * rows
            chosen, objects, stones = (
                [(len(line) - 1 - c, r) for c, r in some] for some in (chosen, objects, stones)
            )
        elif fault == "pit":
            levels[row] = (
                f"{line[:col]}{(int(line[col]) + draw(st.integers(1, top))) % (top + 1)}{line[col + 1 :]}"
            )
        else:
            (objects if fault == "occupied" else stones).append(cell)
    scene: Json = {
        "query_id": "highest_terrain_tile" if highest else "lowest_terrain_tile",
        "levels": levels,
        "candidates": dict(zip("ABCD", map(list, draw(st.permutations(chosen))), strict=True)),
    }
    if objects:
        scene["objects"] = list(map(list, objects))
    if stones:
        scene["terrain"] = ["".join("gs"[(c, r) in stones] for c in range(len(line))) for r in range(rows)]
    if draw(st.booleans()):
        scene["origin"] = [draw(st.integers(200, 600)), draw(st.integers(100, 200))]
        scene |= {"tile_width": draw(st.integers(40, 90)), "level_step": draw(st.integers(12, 36))}
    return scene


@st.composite
def boat_scenes(draw: st.DrawFn, *, faults: bool = True) -> Json:
    """A dock with up to five boats on each side, and some things that are no boats.

    With `faults`, some have six boats on a side, or one that is adrift, aground, or marked or drawn wrongly.
    """
    fault = _fault(draw, faults, "six", "adrift", "aground", "marked", "drawn")
    rows, width = draw(st.integers(1, 8)), draw(st.integers(1, 3))
    rows = max(rows, _MOST_BOATS + 1) if fault == "six" else rows
    lines = [f"~~{'#' * width}~~"] * rows
    boats: list[Json] = []
    for side, col, way in (("left", 2, -1), ("right", 1 + width, 1)):
        berths = st.lists(st.integers(0, rows - 1), max_size=min(rows, _MOST_BOATS), unique=True)
        for row in range(_MOST_BOATS + 1) if fault == "six" else draw(berths):
            mooring = {"dock_side": side, "water": [col + way, row], "dock": [col, row]}
            boats.append({"object_type": "boat", **mooring, "bbox": _box(col + way, row)})
    if boats and fault:
        boat = boats[draw(st.integers(0, len(boats) - 1))]
        (col, row), (dock, _) = boat["water"], boat["dock"]
        if fault == "adrift":
            boat["water"] = [2 * col - dock, row]
        elif fault == "aground":
            lines[row] = f"{lines[row][:col]}.{lines[row][col + 1 :]}"
        elif fault == "marked":
            boat["dock_side"] = "left" if col > dock else "right"
        elif fault == "drawn":
            boat["bbox"] = _box(2 * dock - col, row)
    others = st.tuples(
        st.sampled_from(["crate", "buoy"]), st.integers(0, width + 3), st.integers(0, rows - 1)
    )
    things = [
        {"object_type": sort, "bbox": _box(col, row)} for sort, col, row in draw(st.lists(others, max_size=2))
    ]
    return {
        "query_id": draw(st.sampled_from(["left_side_boat_count", "right_side_boat_count"])),
        "map": lines,
        "entities": draw(st.permutations(boats + things)),
    }


def _box(col: int, row: int) -> list[int]:
    """Return a box around the centre of a tile, in the default projection."""
    x, y = 300 + 30 * (col - row), 100 + 15 * (col + row)
    return [x - 20, y - 15, x + 20, y + 15]
