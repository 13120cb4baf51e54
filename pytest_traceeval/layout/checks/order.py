"""`above`: strict order by world centre Y."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..graph.geometry import Box, hull, shown
from ..graph.model import Graph
from ..graph.topology import named
from ..observing import Observed
from .faults import Fault


def extent(graph: Graph, members: Sequence[str]) -> Box | None:
    """Returns the box round these nodes. None if one of them is gone, which conservation reports."""
    if all(member in graph.nodes for member in members):
        return hull(graph.nodes[member].box for member in members)
    return None


def paths_of(graph: Graph, *groups: Sequence[str]) -> tuple[str, ...]:
    """Returns the JSONPaths of those of the nodes that the graph has."""
    return tuple(graph.node_path(member) for group in groups for member in group if member in graph.nodes)


def check_order(seen: Observed) -> Iterator[Fault]:
    """Yields each link of an `above` chain that does not hold."""
    for chain in seen.table.above:
        for upper, lower in pairwise(chain):
            a, b = extent(seen.drawn, upper), extent(seen.drawn, lower)
            if a and b and b.centre[1] - a.centre[1] <= seen.table.tolerance:
                centres = f"their centres are at y {shown(a.centre[1])} and {shown(b.centre[1])}"
                line = f"{named(upper)} is not above {named(lower)}: {centres}"
                yield Fault("layout-order", line, paths_of(seen.drawn, upper, lower))
