"""Turns ranks of blocks into coordinates: a column for each rank, and a parent just big enough."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .attachments import anchor
from .diagram import Diagram, Node, option, size, trait
from .geometry import Box
from .ranking import Block, Ranks

Arrangement = Mapping[Node, Ranks]
"""The ranks of each parent."""

_PADDING = 32


class _Gaps(NamedTuple):
    column: float
    row: float


def place(diagram: Diagram, arrangement: Arrangement) -> None:
    """Set the coordinates of each parent's children, from the innermost parent outwards."""
    root = diagram.root.element
    gaps = _Gaps(
        _number(option(root, "layered.spacing.nodeNodeBetweenLayers", 96)),
        _number(option(root, "spacing.nodeNode", 48)),
    )
    for parent in reversed(diagram.parents):
        _place_children(parent, arrangement[parent], gaps)


def rows(block: Block) -> list[Block]:
    """Returns a block's rows, each from left to right. Its members run clockwise round the two rows."""
    half = (len(block) + 1) // 2
    return [block] if len(block) < 3 else [block[:half], block[half:][::-1]]


def _place_children(parent: Node, ranks: Ranks, gaps: _Gaps) -> None:
    padding = _padding(parent)
    pins = [_local(child) for child in parent.children if trait(child.element, "pinned")]
    x = padding.left
    for rank in ranks:
        y, right = padding.top, x
        for block in rank:
            if not (free := tuple(node for node in block if not trait(node.element, "pinned"))):
                continue
            taken = _place_block(free, x, y, gaps)
            while hit := [pin for pin in pins if pin.grown(gaps.row).overlaps(taken)]:
                taken = _place_block(free, x, max(pin.bottom for pin in hit) + gaps.row, gaps)
            y, right = taken.bottom + gaps.row, max(right, taken.right)
        x = right + gaps.column
    extents = [_local(child) for child in parent.children]
    far = [
        max(box.right for box in extents) + padding.right,
        max(box.bottom for box in extents) + padding.bottom,
    ]
    for port in parent.element.get("ports", []):
        if held := anchor(parent, port):
            axis, offset = held
            far[axis] = max(far[axis], offset + size(port)[axis])
    parent.element["width"], parent.element["height"] = far


def _place_block(block: Block, x: float, y: float, gaps: _Gaps) -> Box:
    width, height = (max(size(node.element)[axis] for node in block) for axis in (0, 1))
    grid = rows(block)
    for row, nodes in enumerate(grid):
        for column, node in enumerate(nodes):
            node.element["x"] = x + column * (width + gaps.column)
            node.element["y"] = y + row * (height + gaps.row)
    return Box.at(
        x, y, len(grid[0]) * (width + gaps.column) - gaps.column, len(grid) * (height + gaps.row) - gaps.row
    )


def _local(node: Node) -> Box:
    return Box.at(node.element.get("x", 0), node.element.get("y", 0), *size(node.element))


def _padding(parent: Node) -> Box:
    """Reads ELK's `[top=8,left=8,…]`, and adds room for the header at the top."""
    given = dict(re.findall(r"(\w+)\s*=\s*([\d.]+)", option(parent.element, "padding", "")))
    padding = Box(*(_number(given.get(side, _PADDING)) for side in Box._fields))
    return padding._replace(top=max(padding.top, parent.header + _PADDING)) if parent.header else padding


def _number(value: str | float) -> float:
    """Reads an option, which may be a string. A whole number becomes an int, to keep coordinates whole."""
    number = float(value)
    return int(number) if number.is_integer() else number
