"""The visible part of an ELK JSON graph, as a view that writes through to a copy of it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .geometry import Box

Element = dict[str, Any]


def option(element: Element, name: str, default: Any = None) -> Any:
    """Return an element's layout option, under any of the names that ELK accepts."""
    options = {**element.get("properties", {}), **element.get("layoutOptions", {})}
    keys = (name, f"elk.{name}", f"org.eclipse.elk.{name}")
    return next((options[key] for key in keys if key in options), default)


def trait(element: Element, name: str, default: Any = None) -> Any:
    """Return a value of the element's `traceeval` object, which holds what ELK has no option for."""
    return element.get("traceeval", {}).get(name, default)


def size(element: Element) -> tuple[float, float]:
    return element.get("width", 0), element.get("height", 0)


@dataclass(eq=False)
class Node:
    """A visible node, with its place in the tree."""

    id: str
    element: Element = field(repr=False)
    ancestors: tuple["Node", ...] = field(repr=False)
    """From the root down to its parent."""
    children: list["Node"] = field(default_factory=list, repr=False)
    """Sorted by id, so that their order in the file has no effect. A folded node has none."""

    @property
    def lineage(self) -> tuple["Node", ...]:
        """Its ancestors from the root down, and then itself."""
        return (*self.ancestors, self)

    @property
    def header(self) -> float:
        """The height of its header, which a folded node does not show."""
        height: float = 0 if trait(self.element, "folded") else trait(self.element, "header", 0)
        return height

    @property
    def box(self) -> Box:
        """Its box in world coordinates."""
        x, y = (sum(node.element.get(key, 0) for node in self.lineage[1:]) for key in "xy")
        return Box.at(x, y, *size(self.element))

    def child_holding(self, node: "Node") -> "Node | None":
        """Return the child that is `node` or holds it, if there is one."""
        depth, lineage = len(self.ancestors), node.lineage
        return lineage[depth + 1] if len(lineage) > depth + 1 and lineage[depth] is self else None

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, parents before their children."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True, eq=False)
class Terminal:
    """An end of an edge. One inside a folded node is at that node, with no port."""

    node: Node
    port: Element | None = None
    hidden: bool = False


@dataclass(frozen=True, eq=False)
class Edge:
    """An edge with both of its ends looked up."""

    id: str
    element: Element
    source: Terminal
    target: Terminal
    directed: bool


@dataclass(frozen=True)
class Diagram:
    """A graph's tree of nodes, and its edges."""

    root: Node
    edges: list[Edge]
    """Sorted by id."""

    @property
    def parents(self) -> list[Node]:
        return [node for node in self.root.walk() if node.children]

    def arcs(self, parent: Node) -> list[tuple[Node, Node]]:
        """Return a pair of `parent`'s children for each directed edge that leads from one into another."""
        lifted = (
            (parent.child_holding(edge.source.node), parent.child_holding(edge.target.node))
            for edge in self.edges
            if edge.directed
        )
        return [(tail, head) for tail, head in lifted if tail and head and tail is not head]


def read(graph: Element) -> Diagram:
    """Return a view of a copy of the graph."""
    root = Node(str(graph["id"]), json.loads(json.dumps(graph)), ())
    terminals: dict[str, Terminal] = {}
    listed: list[Element] = []

    def visit(element: Element, node: Node, hidden: bool) -> None:
        if option(element, "direction", "RIGHT") != "RIGHT":
            raise ValueError(f"node {element['id']}: these engines lay out to the RIGHT only")
        terminals[str(element["id"])] = Terminal(node, None, hidden)
        for port in element.get("ports", []):
            terminals[str(port["id"])] = Terminal(node, None if hidden else port, hidden)
        listed.extend(element.get("edges", []))
        for child in sorted(element.get("children", []), key=lambda child: str(child["id"])):
            if hidden or trait(element, "folded"):
                visit(child, node, True)
            else:
                node.children.append(Node(str(child["id"]), child, node.lineage))
                visit(child, node.children[-1], False)

    visit(root.element, root, False)
    edges = []
    for element in sorted(listed, key=lambda element: str(element["id"])):
        source, target = (_terminal(element, role, terminals) for role in ("source", "target"))
        if source.node is not target.node or not (source.hidden or target.hidden):
            edges.append(Edge(str(element["id"]), element, source, target, trait(element, "directed", True)))
    return Diagram(root, edges)


def _terminal(edge: Element, role: str, terminals: dict[str, Terminal]) -> Terminal:
    names = edge.get(f"{role}s", [edge.get(f"{role}Port", edge.get(role))])
    if len(names) != 1 or str(names[0]) not in terminals:
        raise ValueError(f"edge {edge['id']}: its {role} must be one node or port of the graph, not {names}")
    return terminals[str(names[0])]
