"""An oracle for the policy that ../boundary-order/traceeval.toml declares.

It works the order out from the input's edges, and shares no code with the engines.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise, permutations
from statistics import mean

from pytest_traceeval.layout.checks.faults import Fault
from pytest_traceeval.layout.checks.order import extent, paths_of
from pytest_traceeval.layout.demands import entered_blocks
from pytest_traceeval.layout.graph.topology import Block, columns
from pytest_traceeval.layout.observing import Observed

Spans = dict[str, tuple[Fraction, Fraction]]
"""For each node that has been ordered, where its row starts and ends: 0 is the top, and 1 the bottom."""


class DeclaredOrder:
    """Holds one output to the order that the policy demands."""

    def __init__(self, seen: Observed) -> None:
        self._seen = seen
        self._sources: dict[Block, list[str]] = defaultdict(list)
        for entered in entered_blocks(seen):
            self._sources[entered.block].append(entered.source.id)

    def faults(self) -> list[Fault]:
        """Returns a fault for each pair of blocks, and each cycle, that is drawn in another order."""
        root = self._seen.given.root.id
        if not self._seen.given.nodes.keys() <= self._seen.drawn.nodes.keys():
            return []  # `layout-conservation` reports the missing node.
        return self._inside([root], {root: (Fraction(0), Fraction(1))})[0]

    def _inside(self, parents: list[str], known: Spans) -> tuple[list[Fault], Spans]:
        """Orders all that these parents hold, one parent after another."""
        seen, faults, spans = self._seen, [], dict(known)
        for parent in parents:
            blocks = sorted({seen.blocks[child] for child in seen.given.children.get(parent, ())})
            feeders: dict[Block, list[Fraction]] = defaultdict(list)
            for rank in columns(blocks, together=True)[0] if blocks else ():
                order = self._ordered(rank, feeders, spans)
                faults += self._misplaced(parent, order)
                for slot, block in enumerate(order):
                    rows = self._rows(block)
                    faults += self._misturned(block, rows)
                    band = _part(spans[parent], slot, len(order))
                    spans |= {one: _part(band, n, len(rows)) for n, row in enumerate(rows) for one in row}
                    for head in (head for member in block.members for head in seen.arcs[member]):
                        feeders[seen.blocks[head]].append(Fraction(2 * slot + 1, 2 * len(order)))
                for block in order:
                    # The policy does not say which parent on a cycle is ordered first, so any may be.
                    holders = [member for member in block.members if member in seen.given.children]
                    readings = (self._inside(list(turns), spans) for turns in permutations(holders))
                    found, spans = min(readings, key=lambda reading: len(reading[0]))
                    faults += found
        return faults, spans

    def _ordered(self, rank: list[Block], feeders: dict[Block, list[Fraction]], spans: Spans) -> list[Block]:
        """Starts from the order of `scc`, by feeding siblings and then id. Hinted blocks then trade slots."""
        order = sorted(rank, key=lambda block: (mean(feeders[block] or [0]), block.members[0]))
        hinted = {}
        for slot, block in enumerate(order):
            if places := [mean(spans[source]) for source in self._sources[block] if source in spans]:
                hinted[slot] = (mean(places), slot, block)
        for slot, (_, _, block) in zip(hinted, sorted(hinted.values()), strict=True):
            order[slot] = block
        return order

    def _rows(self, block: Block) -> list[list[str]]:
        """Returns the rows that `scc` gives a block: depth first from its least id, and clockwise."""
        entered: set[str] = set()

        def onwards(member: str) -> list[str]:
            entered.add(member)
            after: list[str] = []
            for head in sorted(self._seen.arcs[member]):
                if head in block.members and head not in entered:
                    after = onwards(head) + after
            return [member, *after]

        ring = onwards(block.members[0])
        below = len(ring) // 2
        return [ring[:-below], ring[-below:][::-1]] if len(ring) > 2 else [ring]

    def _misplaced(self, parent: str, order: list[Block]) -> Iterator[Fault]:
        seen = self._seen
        for upper, lower in pairwise(block for block in order if not seen.is_pinned(block)):
            one, other = (extent(seen.drawn, block.members) for block in (upper, lower))
            if one and other and one.centre[1] >= other.centre[1]:
                line = f"in {parent}, {upper} is not above {lower}"
                yield Fault("layout-order", line, paths_of(seen.drawn, upper.members, lower.members))

    def _misturned(self, block: Block, rows: list[list[str]]) -> Iterator[Fault]:
        boxes = {member: self._seen.drawn.nodes[member].box for member in block.members}
        across = all(boxes[a].right <= boxes[b].left for row in rows for a, b in pairwise(row))
        down = all(boxes[a].bottom <= boxes[b].top for top, low in pairwise(rows) for a in top for b in low)
        if not ((across and down) or self._seen.is_pinned(block)):
            line = f"block {block} is not drawn as {' over '.join(', '.join(row) for row in rows)}"
            yield Fault("layout-scc", line, paths_of(self._seen.drawn, block.members))


def _part(span: tuple[Fraction, Fraction], index: int, count: int) -> tuple[Fraction, Fraction]:
    step = (span[1] - span[0]) / count
    return span[0] + index * step, span[0] + (index + 1) * step
