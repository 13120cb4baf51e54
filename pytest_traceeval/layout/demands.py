"""What the edges across boundaries ask of the order of blocks, and which of these demands are opposed.

Two edges into two blocks of one rank make a demand: that the blocks stand in the order of the sources.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from .checks.order import extent
from .graph.libraries import components
from .graph.model import Edge, Graph, Node
from .graph.topology import Block, flow_in, parting
from .observing import Observed

Pair = tuple[Block, Block]


class EnteredBlock(NamedTuple):
    """An edge across a boundary, with one of the blocks that it enters on the way to its target."""

    edge: str
    source: Node
    block: Block
    on_a_cycle: bool
    """Whether its ends lie in one block, so that neither is upstream of the other."""
    is_destination: bool
    """Whether the target itself is in the block, and not one of its ancestors."""
    is_local: bool
    """Whether a sibling of the block holds the source, so that the edge is also an arc between siblings."""


@dataclass
class Contest:
    """All the demands on the order of two blocks of one rank."""

    demands: dict[int, set[tuple[str, str]]] = field(default_factory=lambda: defaultdict(set))
    """Pairs of edges. Those under 1 want the first block first, and those under -1 want it second.
    Those under 0 have sources that cannot be compared, so a subject may read them either way."""
    circular: bool = False
    """Whether following the demands round a cycle of parents leads from one order to its reverse."""
    drawn: int = 0
    """1 or -1 for the order in the output, or 0 if the blocks are level."""

    @property
    def opposed(self) -> bool:
        """Whether the demands cannot all be met, on some reading of them."""
        ways = [way for way, demands in self.demands.items() if demands]
        return self.circular or len(ways) > 1 or len(self.demands.get(0, ())) > 1

    @property
    def unmet(self) -> list[tuple[str, str]]:
        """The demands that the output goes against."""
        return sorted(d for way in (1, -1) if way != self.drawn for d in self.demands.get(way, ()))


def crossings(graph: Graph, edge: Edge) -> list[tuple[Node, Node, int]]:
    """Returns each source and target that a hint may be about, and the depth where their lineages part."""
    return [
        (source, target, depth)
        for source, target in graph.links(edge)
        if edge.directed and source.parent != target.parent and (depth := parting(source, target))
    ]


def entered_blocks(seen: Observed) -> Iterator[EnteredBlock]:
    """Yields each block that an edge enters from outside the block's siblings."""
    for edge in seen.given.visible_edges:
        for source, target, depth in crossings(seen.given, edge):
            cyclic = seen.blocks[source.lineage[depth]] == seen.blocks[target.lineage[depth]]
            first = depth + 1 if cyclic or source.id == source.lineage[depth] else depth
            for level, node in enumerate(target.lineage[first:], first):
                yield EnteredBlock(
                    edge.id, source, seen.blocks[node], cyclic, node == target.id, level == depth
                )


def contests_of(seen: Observed, entered: Sequence[EnteredBlock]) -> Mapping[Pair, Contest]:
    """Returns a contest for each sorted pair of blocks of one rank that edges enter."""
    ranks = defaultdict(list)
    for one in sorted(entered, key=lambda one: (one.block, one.edge)):
        ranks[_parent(seen, one.block).id, one.block.rank].append(one)
    contests: dict[Pair, Contest] = {}
    follows: set[tuple[Pair, Pair]] = set()
    for one, other in (two for rank in ranks.values() for two in combinations(rank, 2)):
        pair = one.block, other.block
        if one.block == other.block:
            continue
        if pair not in contests:
            contests[pair] = Contest(drawn=drawn_order(seen, pair))
        if one.source.id != other.source.id:
            upstream = _comparable_blocks(seen, one.source, other.source, pair)
            contests[pair].demands[drawn_order(seen, upstream) if upstream else 0].add((one.edge, other.edge))
            if upstream:
                follows |= {(upstream, pair), (upstream[::-1], pair[::-1])}
    orders = {order: number for number, order in enumerate(sorted({o for arc in follows for o in arc}))}
    loops = components(len(orders), [(orders[a], orders[b]) for a, b in follows], strong=True)
    loop_of = {order: number for number, loop in enumerate(loops) for order in loop}
    for pair in contests.keys() & orders.keys():
        contests[pair].circular = loop_of[orders[pair]] == loop_of[orders[pair[::-1]]]
    return contests


def _parent(seen: Observed, block: Block) -> Node:
    return seen.given.nodes[seen.given.nodes[block.members[0]].ancestors[-1]]


def _comparable_blocks(seen: Observed, one: Node, other: Node, targets: Pair) -> Pair | None:
    """Returns the two blocks of one rank that hold these sources, or None if they cannot be compared."""
    if (depth := parting(one, other)) is None:
        return None
    a, b = seen.blocks[one.lineage[depth]], seen.blocks[other.lineage[depth]]
    if a == b or a.rank != b.rank or any(map(seen.is_pinned, (a, b, *targets))):
        return None
    return (a, b) if flow_in(_parent(seen, a))[0] == flow_in(_parent(seen, targets[0]))[0] else None


def drawn_order(seen: Observed, pair: Pair) -> int:
    """Returns 1 if the first block is drawn before the second across the flow, -1 if after it, or else 0."""
    first, second = (extent(seen.drawn, block.members) for block in pair)
    if not (first and second):
        return 0
    across = 1 - flow_in(_parent(seen, pair[0]))[0]
    gap = second.centre[across] - first.centre[across]
    return (gap > seen.table.tolerance) - (-gap > seen.table.tolerance)
