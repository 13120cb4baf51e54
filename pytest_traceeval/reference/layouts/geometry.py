"""Points, boxes and the sides of a box. Y grows downwards."""

from collections.abc import Iterable
from typing import NamedTuple

Point = tuple[float, float]

OUTWARD: dict[str, Point] = {"NORTH": (0, -1), "EAST": (1, 0), "SOUTH": (0, 1), "WEST": (-1, 0)}


class Box(NamedTuple):
    """A rectangle, by its four sides."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, x: float, y: float, width: float, height: float) -> "Box":
        """Returns the box with this top left corner and size."""
        return cls(x, y, x + width, y + height)

    @classmethod
    def between(cls, a: Point, b: Point) -> "Box":
        """Returns the box with these opposite corners."""
        return cls(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]))

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def span(self, axis: int) -> tuple[float, float]:
        """Its extent along X (axis 0) or Y (axis 1)."""
        return self[axis], self[axis + 2]

    def grown(self, margin: float) -> "Box":
        """Returns it with a margin all round."""
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def encloses(self, inner: "Box") -> bool:
        """Returns whether all of `inner` is in it."""
        return all(self[axis] <= inner[axis] and inner[axis + 2] <= self[axis + 2] for axis in (0, 1))

    def overlaps(self, other: "Box") -> bool:
        """Returns whether the boxes share some area. Boxes that only touch do not."""
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )


def heading(a: Point, b: Point) -> Point:
    """Returns the signs of the step from `a` to `b`."""
    return (b[0] > a[0]) - (b[0] < a[0]), (b[1] > a[1]) - (b[1] < a[1])


def corners(points: Iterable[Point]) -> list[Point]:
    """Returns the same line without repeated and straight-through points."""
    kept: list[Point] = []
    for point in points:
        if kept and point == kept[-1]:
            continue
        if len(kept) > 1 and heading(kept[-2], kept[-1]) == heading(kept[-1], point):
            kept.pop()
        kept.append(point)
    return kept
