"""The authored placement, with every route reset."""

from .diagram import Element, read
from .drawing import draw


def layout(graph: Element) -> Element:
    return draw(read(graph))
