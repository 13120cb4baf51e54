"""Blocks and ranks of the children of one parent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from .diagram import Node

Arc = tuple[Node, Node]
Block = tuple[Node, ...]
"""Nodes that are placed as one, in clockwise order."""
Ranks = list[list[Block]]
"""The ranks from left to right, each with its blocks from top to bottom."""


def flow_order(nodes: Sequence[Node], arcs: Iterable[Arc]) -> list[Node]:
    """Returns the nodes in reverse postorder, so an arc points backwards only if it closes a cycle."""
    successors, seen = _successors(arcs), set[Node]()
    return [node for start in nodes for node in _finished(start, successors, seen)][::-1]


def strong_components(nodes: Sequence[Node], arcs: Sequence[Arc]) -> list[Block]:
    """Returns the blocks, by Kosaraju's algorithm. Every arc between two of them points forwards."""
    predecessors, seen = _successors((head, tail) for tail, head in arcs), set[Node]()
    blocks = []
    for start in flow_order(nodes, arcs):
        if members := set(_finished(start, predecessors, seen)):
            inner = [arc for arc in arcs if members.issuperset(arc)]
            blocks.append(tuple(flow_order(sorted(members, key=lambda node: node.id), inner)))
    return blocks


def ranked(blocks: Sequence[Block], arcs: Sequence[Arc]) -> Ranks:
    """Ranks the blocks by the longest path of forward arcs that leads to each. A rank is sorted by id."""
    predecessors = _successors((head, tail) for tail, head in arcs)
    rank_of: dict[Node, int] = {}
    ranks: dict[int, list[Block]] = defaultdict(list)
    for block in blocks:
        earlier = (rank_of[tail] for node in block for tail in predecessors[node] if tail in rank_of)
        rank = max(earlier, default=-1) + 1
        rank_of.update(dict.fromkeys(block, rank))
        ranks[rank].append(block)
    return [sorted(ranks[rank], key=lambda block: block[0].id) for rank in range(len(ranks))]


def by_feeders(rank: Sequence[Block], earlier: Ranks, arcs: Sequence[Arc]) -> list[Block]:
    """Sorts a rank's blocks by the mean row of the siblings in `earlier` ranks whose arcs enter them."""
    rows = {
        node: Fraction(2 * row + 1, 2 * len(blocks))
        for blocks in earlier
        for row, block in enumerate(blocks)
        for node in block
    }

    def mean_row(block: Block) -> Fraction:
        feeders = [rows[tail] for tail, head in arcs if head in block and tail in rows]
        return sum(feeders, Fraction()) / (len(feeders) or 1)

    return sorted(rank, key=mean_row)


def _successors(arcs: Iterable[Arc]) -> Mapping[Node, list[Node]]:
    successors = defaultdict(list)
    for tail, head in sorted(arcs, key=lambda arc: arc[1].id):
        successors[tail].append(head)
    return successors


def _finished(start: Node, successors: Mapping[Node, list[Node]], seen: set[Node]) -> list[Node]:
    """The nodes newly reached from `start`, each after all that it leads to."""
    if start in seen:
        return []
    seen.add(start)
    stack, finished = [(start, iter(successors[start]))], []
    while stack:
        if following := next((node for node in stack[-1][1] if node not in seen), None):
            seen.add(following)
            stack.append((following, iter(successors[following])))
        else:
            finished.append(stack.pop()[0])
    return finished
