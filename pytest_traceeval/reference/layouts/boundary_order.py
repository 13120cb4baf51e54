"""`scc`, with the blocks of each rank ordered by the edges that reach them across a boundary.

Each rank is ordered once, upstream first, so contradictory edges cannot make it go round in circles. A source
counts by its ordinal place and never by a coordinate, so it does not matter where a parent was put before.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from statistics import mean
from typing import NamedTuple

from .diagram import Diagram, Edge, Element, Node, read
from .drawing import draw
from .placement import place, rows
from .ranking import Block, Ranks, by_feeders, ranked, strong_components


class _Band(NamedTuple):
    """A node's share of the diagram's height, if all the rows of each rank were equally tall."""

    top: Fraction
    height: Fraction

    @property
    def middle(self) -> Fraction:
        """Its place, halfway down."""
        return self.top + self.height / 2

    def row(self, index: int, count: int) -> "_Band":
        """Returns the band of one of `count` equal rows within this one."""
        return _Band(self.top + self.height * index / count, self.height / count)


_WHOLE = _Band(Fraction(0), Fraction(1))


@dataclass(frozen=True)
class Hint:
    """An edge across a boundary that influences where a block goes."""

    edge: Edge
    block: Block
    place: Fraction
    """Where the edge's source is, from 0 at the top to 1 at the bottom."""


@dataclass(frozen=True)
class OrderedRank:
    """The blocks of one rank from top to bottom, with the hints that ordered them."""

    parent: Node
    blocks: list[Block]
    hints: list[Hint]


def layout(graph: Element) -> Element:
    """Returns the graph laid out, with its hints, conflicts and ties under `diagnostics`."""
    diagram = read(graph)
    ordered = order(diagram)
    place(diagram, arrangement(ordered))
    # A graph with no edge across a boundary has to come out exactly as `scc` draws it.
    drawn = draw(diagram, labels_inside=bool(_crossing(diagram)))
    return drawn | {"diagnostics": diagnostics(diagram, ordered)}


def order(diagram: Diagram) -> list[OrderedRank]:
    """Returns every rank of every parent in order, upstream first."""
    crossing = _crossing(diagram)
    bands = {diagram.root: _WHOLE}

    def visit(parent: Node) -> Iterator[OrderedRank]:
        arcs = diagram.arcs(parent)
        earlier: Ranks = []
        for rank in ranked(strong_components(parent.children, arcs), arcs):
            hints = [hint for block in rank for hint in _hints(parent, block, crossing, bands)]
            blocks = _traded(by_feeders(rank, earlier, arcs), _mean_places(hints))
            earlier.append(blocks)
            yield OrderedRank(parent, blocks, hints)
            bands.update(_rows_of(blocks, bands[parent]))
            for block in blocks:
                for node in block:
                    yield from visit(node)

    return list(visit(diagram.root))


def _rows_of(blocks: Sequence[Block], band: _Band) -> Iterator[tuple[Node, _Band]]:
    for slot, block in enumerate(blocks):
        grid = rows(block)
        for row, nodes in enumerate(grid):
            yield from ((node, band.row(slot, len(blocks)).row(row, len(grid))) for node in nodes)


def arrangement(ordered: Sequence[OrderedRank]) -> dict[Node, Ranks]:
    """Returns the ranks of each parent."""
    ranks = defaultdict(list)
    for rank in ordered:
        ranks[rank.parent].append(rank.blocks)
    return ranks


def diagnostics(diagram: Diagram, ordered: Sequence[OrderedRank]) -> Element:
    """Returns the hints, conflicts and ties behind an order."""
    hints = [hint for rank in ordered for hint in rank.hints]
    conflicts = [
        {"edges": edges, "reason": f"no order of the blocks in {rank.parent.id} suits them all"}
        for rank in ordered
        if (edges := _inverted(rank))
    ]
    late, unmet = _heard_late(diagram, ordered)
    hints += [hint for hint in late if hint.edge.id not in unmet]
    if unmet:
        conflicts.append(
            {"edges": sorted(unmet), "reason": "on a cycle, their sources are ordered after their targets"}
        )
    return {
        "hints": [
            {
                "edge": hint.edge.id,
                "owner": _owner(hint.edge).id,
                "block": _ids(hint.block),
                "place": str(hint.place),
            }
            for hint in hints
        ],
        "conflicts": conflicts,
        "ties": [{"parent": rank.parent.id, "blocks": tie} for rank in ordered for tie in _ties(rank)],
    }


def _heard_late(diagram: Diagram, ordered: Sequence[OrderedRank]) -> tuple[list[Hint], set[str]]:
    """Returns the hints that could not count, because their sources were ordered after their targets.

    Also returns the ids of those of their edges that the order contradicts.
    """
    heard = {hint.edge for rank in ordered for hint in rank.hints}
    edges = [edge for edge in _crossing(diagram) if edge not in heard]
    bands = {diagram.root: _WHOLE}
    for rank in ordered:
        bands.update(_rows_of(rank.blocks, bands[rank.parent]))
    late, unmet = [], set[str]()
    for rank in ordered:
        hints = [hint for block in rank.blocks for hint in _hints(rank.parent, block, edges, bands)]
        unmet.update(_inverted(replace(rank, hints=rank.hints + hints)))
        late += hints
        # An edge that ends at a member of its own cycle enters no block, so it hints at that cycle.
        for block in rank.blocks:
            within = [
                e
                for e in edges
                if e.target.node in block and rank.parent.child_holding(e.source.node) in block
            ]
            late += [Hint(edge, block, bands[edge.source.node].middle) for edge in within]
    return late, unmet & {edge.id for edge in edges}


def _crossing(diagram: Diagram) -> list[Edge]:
    """Directed edges between children of different parents, neither of which holds the other."""
    return [
        edge
        for edge in diagram.edges
        if edge.directed
        and edge.source.node.ancestors != edge.target.node.ancestors
        and edge.source.node not in edge.target.node.ancestors
        and edge.target.node not in edge.source.node.ancestors
    ]


def _hints(
    parent: Node, block: Block, crossing: Sequence[Edge], bands: Mapping[Node, _Band]
) -> Iterator[Hint]:
    for edge in crossing:
        source = edge.source.node
        enters = parent.child_holding(edge.target.node) in block and parent.child_holding(source) not in block
        # A sibling's pull is already in the order that `by_feeders` gives.
        if enters and source in bands and source.ancestors[-1] is not parent:
            yield Hint(edge, block, bands[source].middle)


def _mean_places(hints: Sequence[Hint]) -> dict[Block, Fraction]:
    places = defaultdict(list)
    for hint in hints:
        places[hint.block].append(hint.place)
    return {block: mean(found) for block, found in places.items()}


def _traded(blocks: Sequence[Block], places: Mapping[Block, Fraction]) -> list[Block]:
    """Sorts the blocks that have a place among their own slots. The others keep their slots."""
    movers = iter(sorted((block for block in blocks if block in places), key=places.__getitem__))
    return [next(movers) if block in places else block for block in blocks]


def _inverted(rank: OrderedRank) -> list[str]:
    slots = {block: slot for slot, block in enumerate(rank.blocks)}
    pairs = (
        (a, b)
        for a, b in permutations(rank.hints, 2)
        if slots[a.block] < slots[b.block] and a.place > b.place
    )
    return sorted({hint.edge.id for pair in pairs for hint in pair})


def _ties(rank: OrderedRank) -> list[list[list[str]]]:
    level = defaultdict(list)
    for block, at in _mean_places(rank.hints).items():
        level[at].append(_ids(block))
    return [blocks for blocks in level.values() if len(blocks) > 1]


def _owner(edge: Edge) -> Node:
    parent = edge.source.node.ancestors[-1]
    return edge.source.node if parent in edge.target.node.ancestors else parent


def _ids(block: Block) -> list[str]:
    return [node.id for node in block]
