"""Condensation: each cycle is one block, and blocks are ranked. A source outside the parent is ignored."""

from .diagram import Diagram, Element, Node, read
from .drawing import draw
from .placement import place
from .ranking import Ranks, by_feeders, ranked, strong_components


def layout(graph: Element) -> Element:
    diagram = read(graph)
    place(diagram, {parent: condense(diagram, parent) for parent in diagram.parents})
    return draw(diagram)


def condense(diagram: Diagram, parent: Node) -> Ranks:
    """Group a parent's children into blocks, and put the blocks in ranks."""
    arcs = diagram.arcs(parent)
    ranks: Ranks = []
    for rank in ranked(strong_components(parent.children, arcs), arcs):
        ranks.append(by_feeders(rank, ranks, arcs))
    return ranks
