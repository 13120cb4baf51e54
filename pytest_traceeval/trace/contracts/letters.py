"""Where the picture shows each letter of a terrain question: on its tile, on another, or behind a terrace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...findings import Finding
from ...suites.picture import Shape, Style
from ...values.canonical import Json
from ...values.text.one_line import brief
from ..contract import Instance
from ..value_types import is_numbers
from .scene import Part, covers, holds, malformed, middle, name_of, numbers

BADGES = "render_map.candidate_label_bboxes_px_by_label"
_DRAWN_TEXT = "render_spec.drawn_text.text_legibility.records"


@dataclass(frozen=True)
class Hidden:
    """A lettered tile, and the higher tile in front of it on which its letter appears to stand."""

    letter: str
    tile: Part
    front: Part

    def __str__(self) -> str:
        return (
            f"{self.letter} ({name_of(self.tile)}, level {self.tile['level']}) "
            f"is behind {name_of(self.front)}, level {self.front['level']}"
        )


@dataclass(frozen=True)
class Stray:
    """A letter's badge, or the letter itself, drawn away from its tile."""

    letter: str
    tile: Part
    box: list[float]
    fault: str

    def __str__(self) -> str:
        return f"{self.letter} ({name_of(self.tile)}): {self.fault}"


def hidden_tiles(instance: Instance, lettered: Mapping[str, Part], tiles: Mapping[str, Part]) -> list[Hidden]:
    """Find the candidates whose centre, or whose badge, has higher ground in front of it."""
    found = []
    for letter, tile in lettered.items():
        spots = [numbers(tile, "center", 2)]
        badge = instance.get(f"{BADGES}.{letter}")
        if is_numbers(badge, 4) and list(middle(badge)) not in spots and covers(tile, *middle(badge)):
            spots.append(list(middle(badge)))
        higher = [other for other in tiles.values() if other["level"] > tile["level"]]
        if fronts := [other for x, y in spots for other in higher if covers(other, x, y)]:
            found.append(Hidden(letter, tile, max(fronts, key=lambda other: other["level"])))
    return found


def strays(instance: Instance, lettered: Mapping[str, Part]) -> Iterator[Stray]:
    """Find the badges that are not on their own tiles, and the letters that are not in their own badges."""
    badges = instance.require(BADGES, dict)
    if badges.keys() != lettered.keys() or not all(is_numbers(badge, 4) for badge in badges.values()):
        raise malformed(f"{BADGES} is {brief(badges)}, not one box for each of A to D.")
    for letter, tile in lettered.items():
        badge = badges[letter]
        left, _, right, _ = numbers(tile, "bbox", 4)
        if not all(0 < side <= right - left for side in (badge[2] - badge[0], badge[3] - badge[1])):
            yield Stray(
                letter, tile, badge, f"its badge {brief(badge)} has no area, or is larger than a tile"
            )
        elif not covers(tile, *middle(badge)):
            others = [name for name, other in lettered.items() if covers(other, *middle(badge))]
            where = f"on the tile of {others[0]}" if others else "not on that tile"
            yield Stray(letter, tile, badge, f"its badge {brief(badge)} is {where}")
    for letter, box in _drawn_letters(instance, lettered):
        if not holds(badges[letter], middle(box)):
            yield Stray(
                letter, lettered[letter], box, f"the letter is drawn at {brief(box)}, outside its badge"
            )


def badges_on_their_tiles(instance: Instance, lettered: Mapping[str, Part]) -> Iterator[Finding]:
    """Report the letters that a model would read off another tile than their own."""
    if faults := tuple(map(str, strays(instance, lettered))):
        yield Finding("trace-candidate", "A letter is not drawn on its own tile:", faults)


def outlines(instance: Instance, lettered: Mapping[str, Part], tiles: Mapping[str, Part]) -> Iterator[Shape]:
    """Outline each hidden tile with the one that hides it, and each stray badge with its tile."""
    for hidden in hidden_tiles(instance, lettered, tiles):
        yield _outline(hidden.front, str(hidden), "fault", "tile that hides it")
        yield _outline(hidden.tile, str(hidden), "guide", "hidden tile")
    for stray in strays(instance, lettered):
        corners = [stray.box[:2], stray.box[2:]]
        yield Shape("box", corners, title=str(stray), style="fault", legend="stray letter")
        yield _outline(stray.tile, str(stray), "guide", "its own tile")


def _outline(tile: Part, title: str, style: Style, legend: str) -> Shape:
    corners = tile.get("polygon")
    if not (isinstance(corners, list) and corners and all(is_numbers(corner, 2) for corner in corners)):
        raise malformed(f"The polygon of {name_of(tile)} is not a list of points.")
    return Shape("line", [*corners, corners[0]], title=title, style=style, legend=legend)


def _drawn_letters(instance: Instance, lettered: Mapping[str, Part]) -> list[tuple[str, Json]]:
    """Return each letter's box from the generator's log of drawn text, if the record has that log."""
    records = instance.get(_DRAWN_TEXT)
    if records is None:
        return []
    if isinstance(records, list) and all(isinstance(record, dict) for record in records):
        drawn = [(record.get("text"), record.get("bbox_px")) for record in records]
        letters = [(text, box) for text, box in drawn if isinstance(text, str) and text in lettered]
        if {text for text, _ in letters} == lettered.keys() and all(is_numbers(box, 4) for _, box in letters):
            return letters
    raise malformed(f"{_DRAWN_TEXT} does not give a box for each of the letters A to D.")
