"""`sccs` and `before`: works out blocks and ranks from the input's edges, and checks the drawing by them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import atan2, dist

from ..graph.geometry import Box, Point, distance_to, shown
from ..graph.libraries import Index
from ..graph.model import Graph, Node
from ..graph.topology import Block, columns, flow_in, named, parting
from ..observing import Observed
from ..table import Group
from .faults import Fault
from .order import extent, paths_of


def check_blocks(seen: Observed, baseline: Graph | None) -> Iterator[Fault]:
    """Yields the faults of blocks and ranks in the parents that the table covers."""
    parents = list(seen.table.sccs)
    for parent, declared in seen.table.sccs.items():
        yield from _membership(seen, parent, declared)
    for chain in seen.table.before:
        for first, second in pairwise(chain):
            yield from _before(seen, first, second, parents)
    every = seen.given.children if seen.table.ranks == "all" else ()
    for parent in dict.fromkeys([*parents, *every]):
        # A pin overrules the ranks, unless the table names this very parent.
        held = [b for b in _blocks_in(seen, parent) if parent in parents or not seen.is_pinned(b)]
        boxes = {block: box for block in held if (box := extent(seen.drawn, block.members))}
        yield from _apart(seen, boxes)
        yield from _ranked(seen, seen.given.nodes[parent], boxes)
        for block in boxes:
            if baseline and extent(baseline, block.members):
                yield from _perimeter(seen, block, baseline)
            elif every and len(block.members) > 3 and not seen.is_pinned(block):
                yield from _ring(seen, block)


def _blocks_in(seen: Observed, parent: str) -> list[Block]:
    children = seen.given.children.get(parent, ())
    return sorted(seen.blocks[child] for child in children if seen.blocks[child].members[0] == child)


def _span(box: Box, parent: Node) -> tuple[float, float]:
    """Returns where `box` starts and ends along the flow inside `parent`."""
    axis, sign = flow_in(parent)
    return (box[axis], box[axis + 2]) if sign > 0 else (-box[axis + 2], -box[axis])


def _membership(seen: Observed, parent: str, declared: Sequence[Group]) -> Iterator[Fault]:
    wanted = {tuple(sorted(group)) for group in declared}
    rebuilt = {block.members for block in _blocks_in(seen, parent)}
    for group in sorted(wanted ^ rebuilt):
        what = "is expected, but the edges make no such block" if group in wanted else "is a block too"
        yield Fault("layout-scc", f"in {parent}, {named(group)} {what}", paths_of(seen.drawn, group))


def _before(seen: Observed, first: Group, second: Group, parents: list[str]) -> Iterator[Fault]:
    """Yields a fault unless `first` is before `second`. Appends to `parents` each parent that it looks in."""
    nodes, paths = seen.given.nodes, paths_of(seen.drawn, first, second)
    claim = f"{named(first)} is not before {named(second)}"
    frame = seen.given.root
    for a, b in ((nodes[a], nodes[b]) for a in first for b in second):
        if (depth := parting(a, b)) is None:
            yield Fault(
                "layout-rank", f"{claim}: {a.id} and {b.id} are one node, or one holds the other", paths
            )
            return
        frame = nodes[a.lineage[depth - 1]]
        parents.append(frame.id)
        low, high = seen.blocks[a.lineage[depth]].rank, seen.blocks[b.lineage[depth]].rank
        if low >= high:
            yield Fault("layout-rank", f"{claim}: the edges give them ranks {low} and {high}", paths)
            return
    one, other = extent(seen.drawn, first), extent(seen.drawn, second)
    if one and other and (over := _span(one, frame)[1] - _span(other, frame)[0]) > seen.table.tolerance:
        yield Fault(
            "layout-rank",
            f"{claim}: it reaches {shown(over)} too far along the flow, which `elk.direction` makes "
            f"{frame.options.get('direction', 'RIGHT')} in {frame.id}",
            paths,
        )


def _apart(seen: Observed, boxes: Mapping[Block, Box]) -> Iterator[Fault]:
    blocks, tolerance = list(boxes), seen.table.tolerance
    if all(len(block.members) == 1 for block in blocks):
        return
    index = Index(list(boxes.values()), tolerance)
    for i, j in index.near(index):
        a, b = blocks[i], blocks[j]
        if len(a.members) + len(b.members) > 2 and boxes[a].overlap(boxes[b], tolerance):
            line = f"blocks {a} and {b} lie in each other's room"
            yield Fault("layout-scc", line, paths_of(seen.drawn, a.members, b.members))


def _ranked(seen: Observed, parent: Node, boxes: Mapping[Block, Box]) -> Iterator[Fault]:
    start = {block: _span(box, parent)[0] for block, box in boxes.items()}
    end = {block: _span(box, parent)[1] for block, box in boxes.items()}
    # Demands compare any two blocks of one rank, whether or not arcs connect them.
    for ranks in columns(boxes, together=seen.table.hints == "exact"):
        for column in ranks:
            a, b = min(column, key=end.__getitem__), max(column, key=start.__getitem__)
            if start[b] - end[a] > seen.table.tolerance:
                line = f"{a} and {b} both have rank {a.rank}, but share no stretch of the flow"
                yield Fault("layout-rank", line, paths_of(seen.drawn, a.members, b.members))
        for lower, higher in pairwise(ranks):
            a = max(lower, key=end.__getitem__)
            for b in higher:
                if end[a] - start[b] > seen.table.tolerance:
                    line = f"{b}, of rank {b.rank}, starts before {a}, of rank {a.rank}, ends"
                    yield Fault("layout-rank", line, paths_of(seen.drawn, b.members, a.members))


def _perimeter(seen: Observed, block: Block, baseline: Graph) -> Iterator[Fault]:
    if len(block.members) < 2:
        return
    old, new = ({m: graph.nodes[m].box.centre for m in block.members} for graph in (baseline, seen.drawn))
    if line := _line_through(list(old.values()), seen.table.tolerance):
        was, now = _along(old, line), _along(new, line)
    else:
        was, now = _clockwise(old), _clockwise(new)
    if was != now:
        text = f"the order round block {block} was {', '.join(was)}, and is {', '.join(now)}"
        yield Fault("layout-scc", text, paths_of(seen.drawn, block.members))


def _ring(seen: Observed, block: Block) -> Iterator[Fault]:
    """Yields a fault if a block is one simple cycle, and its members do not follow it either way round."""
    arcs = {(a, b) for a in block.members for b in seen.arcs[a] if seen.blocks[b] is block}
    if len(arcs) > len(block.members):
        return
    centres = {member: seen.drawn.nodes[member].box.centre for member in block.members}
    line = _line_through(list(centres.values()), seen.table.tolerance)
    ring = _along(centres, line) if line else _clockwise(centres)
    for a, b in pairwise(ring):
        if arcs.isdisjoint({(a, b), (b, a)}):
            text = f"{a} and {b} are neighbours round block {block}, but not on its cycle"
            yield Fault("layout-scc", text, paths_of(seen.drawn, (a, b)))


def _line_through(points: Sequence[Point], tolerance: float) -> tuple[Point, Point] | None:
    """Returns the two outermost points, if all the others lie between them."""
    one = max(points, key=lambda point: dist(point, points[0]))
    line = max(points, key=lambda point: dist(point, one)), one
    return line if all(distance_to(point, line) <= tolerance for point in points) else None


def _along(centres: Mapping[str, Point], line: tuple[Point, Point]) -> list[str]:
    dx, dy = line[1][0] - line[0][0], line[1][1] - line[0][1]
    return sorted(centres, key=lambda name: round(centres[name][0] * dx + centres[name][1] * dy, 6))


def _clockwise(centres: Mapping[str, Point]) -> list[str]:
    """Returns the ids in clockwise order round their middle, starting from the least id."""
    mx, my = (sum(values) / len(centres) for values in zip(*centres.values(), strict=True))
    # Rounded, so that moving the whole block cannot reorder members that lie on one ray.
    rays = {name: (round(x - mx, 6) + 0.0, round(y - my, 6) + 0.0) for name, (x, y) in centres.items()}
    ring = sorted(rays, key=lambda name: (round(atan2(*rays[name][::-1]), 6), dist(rays[name], (0, 0))))
    first = ring.index(min(ring))
    return ring[first:] + ring[:first]
