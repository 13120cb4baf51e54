"""Points, segments and boxes. Two things that are at most `tolerance` apart count as touching."""

from collections.abc import Iterable, Sequence
from math import dist, hypot
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]
Segment: TypeAlias = tuple[Point, Point]

TOLERANCE = 1e-6
SIDES = ("WEST", "NORTH", "EAST", "SOUTH")
"""In the order of a `Box`. A side's index, modulo two, is the axis that crosses it."""
_PARALLEL = 0.25
"""The sine of the widest angle, about 15 degrees, at which two lines still run side by side."""


class Box(NamedTuple):
    """`box[axis]` is where it starts along an axis (0 for x, 1 for y), and `box[axis + 2]` where it ends."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def offset_in(self, outer: "Box") -> Point:
        """Returns its top left corner, relative to that of `outer`."""
        return self.left - outer.left, self.top - outer.top

    def holds(self, point: Point, tolerance: float) -> bool:
        """Returns whether `point` is in the box or on its border."""
        (left, top, right, bottom), (x, y) = self, point
        return left - tolerance <= x <= right + tolerance and top - tolerance <= y <= bottom + tolerance

    def encloses(self, inner: "Box", tolerance: float) -> bool:
        """Returns whether all of `inner` is in the box."""
        (left, top, right, bottom), (x0, y0, x1, y1) = self, inner
        return (
            left - tolerance <= x0
            and x1 <= right + tolerance
            and top - tolerance <= y0
            and y1 <= bottom + tolerance
        )

    def overlap(self, other: "Box", tolerance: float) -> "Box | None":
        """Returns the intersection of two boxes, or None if they only touch or lie apart."""
        left, right = max(self.left, other.left), min(self.right, other.right)
        top, bottom = max(self.top, other.top), min(self.bottom, other.bottom)
        return Box(left, top, right, bottom) if right - left > tolerance < bottom - top else None

    def gap_to(self, other: "Box") -> float:
        """Returns the distance between the nearest points of two boxes."""
        return hypot(*(max(0, self[axis] - other[axis + 2], other[axis] - self[axis + 2]) for axis in (0, 1)))

    def gap_to_line(self, segment: Segment) -> float:
        """Returns the distance between the box and the nearest point of `segment`."""
        if self.part_inside(segment, 0):
            return 0
        corners = [(x, y) for x in self[::2] for y in self[1::2]]
        tips = [self.gap_to(Box(*tip, *tip)) for tip in segment]
        return min(*tips, *(distance_to(corner, segment) for corner in corners))

    def entered_at(self, segment: Segment, tolerance: float) -> Point | None:
        """Returns a point of `segment` that is more than `tolerance` inside."""
        part = self.part_inside(segment, tolerance)
        return part and _between(segment, sum(part) / 2)

    def part_inside(self, segment: Segment, tolerance: float) -> tuple[float, float] | None:
        """Returns where `segment` enters and leaves the box, as fractions of its length, or None."""
        first, last = 0.0, 1.0
        for axis in (0, 1):
            low, high = self[axis] + tolerance, self[axis + 2] - tolerance
            start = segment[0][axis]
            step = segment[1][axis] - start
            if low >= high or (step == 0 and not low < start < high):
                return None
            if step:
                a, b = (low - start) / step, (high - start) / step
                first, last = max(first, min(a, b)), min(last, max(a, b))
        return (first, last) if first < last else None


def hull(boxes: Iterable[Box]) -> Box:
    """Returns the smallest box that holds them all."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def distance_to(point: Point, segment: Segment) -> float:
    """Returns the distance from a point to the nearest point of a segment."""
    (ax, ay), (bx, by) = segment
    dx, dy, px, py = bx - ax, by - ay, point[0] - ax, point[1] - ay
    along, square = px * dx + py * dy, dx * dx + dy * dy
    if along <= 0:
        return hypot(px, py)
    if along >= square:
        return hypot(px - dx, py - dy)
    return abs(px * dy - py * dx) / hypot(dx, dy)


def simplified(points: Iterable[Point], tolerance: float) -> tuple[Point, ...]:
    """Returns a polyline without repeated and straight-through points. A turn of 180 degrees stays."""
    kept: list[Point] = []
    for point in points:
        if kept and dist(kept[-1], point) <= tolerance:
            continue
        if len(kept) > 1 and distance_to(kept[-1], (kept[-2], point)) <= tolerance:
            kept.pop()
        kept.append(point)
    return tuple(kept)


def common_stretch(one: Segment, other: Segment, tolerance: float) -> Segment | None:
    """Returns the part that two collinear segments share, or None if that is at most a point."""
    (ax, ay), (bx, by) = one
    (px, py), (qx, qy) = other
    if (bx - ax) * (qx - px) + (by - ay) * (qy - py) == 0:
        return None
    length = hypot(bx - ax, by - ay)
    if length < hypot(qx - px, qy - py):
        return common_stretch(other, one, tolerance)
    ux, uy = (bx - ax) / length, (by - ay) / length
    if abs((px - ax) * uy - (py - ay) * ux) > tolerance or abs((qx - ax) * uy - (qy - ay) * ux) > tolerance:
        return None
    p, q = (px - ax) * ux + (py - ay) * uy, (qx - ax) * ux + (qy - ay) * uy
    start, end = (p, q) if p < q else (q, p)
    start, end = start if start > 0 else 0.0, end if end < length else length
    if end - start <= tolerance:
        return None
    return (ax + ux * start, ay + uy * start), (ax + ux * end, ay + uy * end)


def stretch_beside(one: Segment, other: Segment, clearance: float, tolerance: float) -> Segment | None:
    """Returns the stretch of `one` that runs side by side with `other`, nearer than `clearance`."""
    (ax, ay), (bx, by) = other
    length = hypot(bx - ax, by - ay)
    if length <= tolerance:
        return None
    ux, uy = (bx - ax) / length, (by - ay) / length
    start, end = (((x - ax) * ux + (y - ay) * uy, (y - ay) * ux - (x - ax) * uy) for x, y in one)
    if abs(end[1] - start[1]) > _PARALLEL * dist(start, end):
        return None
    lane = Box(0, tolerance - clearance, length, clearance - tolerance)
    part = lane.part_inside((start, end), 0)
    if part is None or (part[1] - part[0]) * dist(start, end) <= tolerance:
        return None
    return _between(one, part[0]), _between(one, part[1])


def meeting(one: Segment, other: Segment, tolerance: float) -> Point | None:
    """Returns the point where two segments touch or cross, or None. They must share no stretch."""
    for ends, segment in ((one, other), (other, one)):
        for end in ends:
            if distance_to(end, segment) <= tolerance:
                return end
    (ax, ay), (bx, by) = one
    (px, py), (qx, qy) = other
    turn = (bx - ax) * (qy - py) - (by - ay) * (qx - px)
    if turn == 0:
        return None
    on_one = ((px - ax) * (qy - py) - (py - ay) * (qx - px)) / turn
    on_other = ((px - ax) * (by - ay) - (py - ay) * (bx - ax)) / turn
    return _between(one, on_one) if 0 < on_one < 1 and 0 < on_other < 1 else None


def united(segments: Sequence[Segment], tolerance: float) -> list[Segment]:
    """Returns the segments with those that overlap merged, so that no stretch counts twice."""
    kept: list[Segment] = []
    for segment in segments:
        apart = []
        for other in kept:
            if common_stretch(segment, other, tolerance):
                ends = (*segment, *other)
                segment = max(((a, b) for a in ends for b in ends), key=lambda pair: dist(*pair))
            else:
                apart.append(other)
        kept = [*apart, segment]
    return kept


def length_of(segments: Iterable[Segment]) -> float:
    return sum([dist(a, b) for a, b in segments], 0.0)


def shown(*numbers: float) -> str:
    """Formats a number or a point for a message."""
    text = ", ".join(f"{round(number, 6) + 0.0:.12g}" for number in numbers)
    return text if len(numbers) == 1 else f"({text})"


def _between(segment: Segment, share: float) -> Point:
    (ax, ay), (bx, by) = segment
    return ax + (bx - ax) * share, ay + (by - ay) * share
