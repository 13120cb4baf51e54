import random
from itertools import pairwise

import pytest

from pytest_traceeval.reference.layouts.geometry import Box
from pytest_traceeval.reference.layouts.labels import place_label
from pytest_traceeval.reference.layouts.router import Connection, End, route

PAGE = Box(-100, -100, 700, 700)


def across(start, end, *obstacles, lead=16, bounds=PAGE):
    return Connection(End(start, (1, 0), lead), End(end, (-1, 0), lead), bounds, obstacles)


def cells(points):
    """Each unit step of a route whose corners are whole numbers."""
    for (x0, y0), (x1, y1) in pairwise(points):
        assert x0 == x1 or y0 == y1, "a slanted segment"
        yield from ((x + 0.5, y0) for x in range(min(x0, x1), max(x0, x1)))
        yield from ((x0, y + 0.5) for y in range(min(y0, y1), max(y0, y1)))


def test_level_ends_get_a_straight_line():
    assert route([across((0, 0), (200, 0))]) == [[(0, 0), (200, 0)]]


def test_ends_in_different_rows_get_a_z_on_the_middle_lane():
    assert route([across((0, 0), (200, 80))]) == [[(0, 0), (100, 0), (100, 80), (200, 80)]]


def test_a_second_route_takes_another_lane():
    first, second = route([across((0, 0), (200, 100)), across((0, 20), (200, 120))])
    assert not set(cells(first)) & set(cells(second))


def test_routes_that_swap_rows_share_some_line():
    first, second = route([across((0, 0), (200, 100)), across((0, 100), (200, 0))])
    assert set(cells(first)) & set(cells(second))


def test_a_route_runs_out_its_lead_before_it_turns_back():
    [points] = route([across((200, 0), (0, 100), lead=40)])
    assert points[1][0] >= 240
    assert points[-2][0] <= -40


def test_a_walled_in_end_has_no_route():
    assert route([across((0, 0), (200, 0), Box(90, -200, 110, 800))]) == [None]


def test_a_gap_too_narrow_for_the_clearance_is_still_used():
    wall = Box(90, -200, 110, 45), Box(90, 55, 110, 800)
    [points] = route([across((0, 0), (200, 0), *wall)])
    assert any(x == 100.5 and 45 <= y <= 55 for x, y in cells(points))


@pytest.mark.parametrize("seed", range(10))
def test_a_route_through_scattered_boxes_enters_none(seed):
    chance = random.Random(seed)
    boxes = [Box.at(chance.randrange(40, 480), chance.randrange(-60, 540), 70, 70) for _ in range(25)]
    [points] = route([across((0, 100), (600, 400), *boxes)])
    assert (points[0], points[-1]) == ((0, 100), (600, 400))
    for x, y in cells(points):
        assert not any(box.left < x < box.right and box.top < y < box.bottom for box in boxes)


def test_a_label_sits_above_the_middle_of_its_route():
    assert place_label(40, 10, [(0, 0), (200, 0)], []) == Box(80, -14, 120, -4)


def test_a_label_moves_off_what_is_occupied():
    occupied = [Box(-50, -100, 250, 0), Box(60, 0, 140, 100)]
    spot = place_label(40, 10, [(0, 0), (200, 0)], occupied)
    assert spot.top == 4
    assert spot.right <= 60 or spot.left >= 140
