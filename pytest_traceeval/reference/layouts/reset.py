"""The authored placement, with every route reset."""

from .diagram import Element, read
from .drawing import draw


def layout(graph: Element) -> Element:
    """Return the graph with its nodes where they were, and new routes."""
    return draw(read(graph))
