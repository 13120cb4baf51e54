"""Each parent's quotient graph: its blocks and their ranks, from the edges alone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .libraries import components, generations
from .model import Graph, Node

_FLOWS = {"RIGHT": (0, 1), "LEFT": (0, -1), "DOWN": (1, 1), "UP": (1, -1)}


class Block(NamedTuple):
    """A strongly connected component of one parent's children."""

    members: tuple[str, ...]
    rank: int
    component: int
    """A number shared by the sibling blocks that are connected, whichever way their edges point."""

    def __str__(self) -> str:
        return named(self.members)


def named(members: Sequence[str]) -> str:
    """Returns an id, or several in brackets, for a message."""
    return members[0] if len(members) == 1 else f"[{', '.join(members)}]"


def flow_in(parent: Node) -> tuple[int, int]:
    """Returns the axis along which the ranks of a parent follow each other, and 1 or -1 for which way."""
    return _FLOWS.get(parent.options.get("direction", ""), _FLOWS["RIGHT"])


def parting(one: Node, other: Node) -> int | None:
    """Returns the depth at which two nodes' ancestors first differ, or None if one is or holds the other."""
    pairs = enumerate(zip(one.lineage, other.lineage, strict=False))
    return next((depth for depth, (a, b) in pairs if a != b), None)


def crosses_a_boundary(graph: Graph) -> bool:
    """Returns whether any edge joins children of different parents."""
    return any(len({graph.nodes[end.node].parent for end in edge.ends}) > 1 for edge in graph.edges.values())


def blocks_of(graph: Graph) -> Mapping[str, Block]:
    """Returns the block of each visible node, by the node's id."""
    names = sorted(node.id for node in graph.visible_nodes)
    position = {name: index for index, name in enumerate(names)}
    arcs = {(position[a], position[b]) for a, b in arcs_of(graph)}
    # Arcs join siblings only, so one digraph holds every parent's quotient graph side by side.
    sccs = components(len(names), arcs, strong=True)
    scc_of = _numbered(sccs)
    condensed = {(scc_of[a], scc_of[b]) for a, b in arcs if scc_of[a] != scc_of[b]}
    rank = _numbered(generations(len(sccs), condensed))
    component = _numbered(components(len(sccs), condensed, strong=False))
    blocks = [Block(tuple(names[i] for i in scc), rank[n], component[n]) for n, scc in enumerate(sccs)]
    return {member: block for block in blocks for member in block.members}


def columns(blocks: Iterable[Block], *, together: bool) -> list[list[list[Block]]]:
    """Groups blocks by component and then by rank. With `together`, all count as one component."""
    found: dict[int, dict[int, list[Block]]] = defaultdict(lambda: defaultdict(list))
    for block in blocks:
        found[0 if together else block.component][block.rank].append(block)
    return [[ranks[rank] for rank in sorted(ranks)] for ranks in found.values()]


def arcs_of(graph: Graph) -> Iterable[tuple[str, str]]:
    """Yields, for each directed edge, the ids of the two siblings that are or hold its ends."""
    for edge in graph.visible_edges:
        if edge.directed:
            for source, target in graph.links(edge):
                if (depth := parting(source, target)) is not None:
                    yield source.lineage[depth], target.lineage[depth]


def _numbered(groups: Sequence[Sequence[int]]) -> dict[int, int]:
    return {member: number for number, group in enumerate(groups) for member in group}
