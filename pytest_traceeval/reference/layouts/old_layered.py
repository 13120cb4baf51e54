"""Plain layers, ordered in three passes by the world centre Y of incoming neighbours.

A neighbour need not be a sibling, so order carries from one parent to the next. But a cycle is cut open
and spread over ranks, and nothing says that three passes are enough.
"""

from statistics import fmean

from .diagram import Diagram, Element, Node, read
from .drawing import draw
from .placement import place
from .ranking import flow_order, ranked

_PASSES = 3


def layout(graph: Element) -> Element:
    diagram = read(graph)
    arrangement = {}
    for parent in diagram.parents:
        arcs = diagram.arcs(parent)
        arrangement[parent] = ranked([(node,) for node in flow_order(parent.children, arcs)], arcs)
    place(diagram, arrangement)
    for _ in range(_PASSES):
        for ranks in arrangement.values():
            for rank in ranks:
                rank.sort(key=lambda block: _pull(diagram, block[0]))
                place(diagram, arrangement)
    return draw(diagram)


def _pull(diagram: Diagram, child: Node) -> float:
    """Returns the mean centre Y of the nodes whose edges enter `child`.

    Outgoing neighbours are left out, since two parents that follow each other would both swap.
    """
    sources = [
        edge.source.node
        for edge in diagram.edges
        if edge.directed and child in edge.target.node.lineage and child not in edge.source.node.lineage
    ]
    return fmean(node.box.centre[1] for node in sources or [child])
