"""Checks a farmstead's objects and patches against its tiles, since they decide which may be candidates."""

from collections.abc import Iterator, Mapping
from math import dist

from ...findings import Finding
from ...values.canonical import Json, equal
from ...values.text.one_line import brief
from ..contract import Instance
from ..value_types import is_numbers
from .projection import ROUNDING
from .scene import Part, holds, middle, name_of, numbers

_PATCHES = "execution_trace.renderer.farm_patches"


def objects_on_their_tiles(objects: list[Part], tiles: Mapping[str, Part]) -> Iterator[Finding]:
    """Report the objects that are not drawn on the tiles that they are said to occupy."""
    faults = tuple(f"{name_of(thing)} {fault}" for thing in objects if (fault := _object_fault(thing, tiles)))
    if faults:
        yield Finding("trace-record", "An object does not stand where the record says:", faults)


def patches_on_their_tiles(instance: Instance, tiles: Mapping[str, Part]) -> Iterator[Finding]:
    """Report the farm patches that the tiles contradict, and the farmed tiles that are in no patch."""
    faults, farmed = [], set()
    for index, patch in enumerate(instance.require(_PATCHES, list)):
        if not (isinstance(patch, dict) and is_numbers(patch.get("rect"), 4)):
            faults.append(f"patch {index} has no rect of four numbers")
            continue
        col, row, cols, rows = patch["rect"]
        inside = [
            tile
            for tile in tiles.values()
            if col <= tile["col"] < col + cols and row <= tile["row"] < row + rows
        ]
        farmed |= {tile["tile_id"] for tile in inside}
        if fault := _patch_fault(patch, inside):
            faults.append(f"patch {index} {fault}")
    for tile_id, tile in tiles.items():
        if tile.get("terrain") != "grass" and tile_id not in farmed:
            faults.append(f"{name_of(tile)} is {brief(tile.get('terrain'))}, and is in no patch")
    if faults:
        yield Finding("trace-record", f"The tiles disagree with {_PATCHES}:", tuple(faults))


def _object_fault(thing: Part, tiles: Mapping[str, Part]) -> str | None:
    if not thing["tile_ids"]:
        return "is on no tile"
    for tile_id in thing["tile_ids"]:
        if tile_id not in tiles:
            return f"is on {brief(tile_id)}, which is not a tile of the scene"
        tile = tiles[tile_id]
        if not equal(thing.get("level", tile["level"]), tile["level"]):
            return f"has level {brief(thing['level'])}, and {name_of(tile)} has level {tile['level']}"
        if not holds(numbers(thing, "bbox", 4), numbers(tile, "center", 2)):
            return f"has the box {brief(thing['bbox'])}, which is not over {name_of(tile)}"
    if "point" in thing and dist(numbers(thing, "point", 2), middle(thing["bbox"])) > ROUNDING:
        return f"has the box {brief(thing['bbox'])}, whose middle is not its point {brief(thing['point'])}"
    return None


def _patch_fault(patch: Mapping[str, Json], inside: list[Part]) -> str | None:
    if not inside or len(inside) != patch["rect"][2] * patch["rect"][3]:
        return f"has the rect {brief(patch['rect'])}, which is not within the grid"
    for name in ("terrain", "level"):
        if other := next((tile for tile in inside if not equal(tile.get(name), patch.get(name))), None):
            return f"has {name} {brief(patch.get(name))}, and {name_of(other)} has {brief(other.get(name))}"
    lefts, tops, rights, bottoms = zip(*(numbers(tile, "bbox", 4) for tile in inside), strict=True)
    hull = [min(lefts), min(tops), max(rights), max(bottoms)]
    if not is_numbers(patch.get("bbox"), 4) or dist(patch["bbox"], hull) > ROUNDING:
        return f"has the box {brief(patch.get('bbox'))}, and its tiles have {brief(hull)}"
    return None
