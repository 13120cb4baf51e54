"""A graph in world coordinates. Its parts are named tuples, since a large graph makes a million of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

from ...values.canonical import Json
from ...values.paths import step_by_id
from .geometry import Box, Point, Segment
from .options import Dialect, number_of

END_KEYS = ("sources", "targets", "source", "target", "sourcePort", "targetPort")
"""The keys with which an edge may name its ends."""


class Label(NamedTuple):
    """A label of a node, a port or an edge."""

    name: str
    """Its id, or else its place in its list."""
    text: str
    box: Box


class Node(NamedTuple):
    """A node, visible or hidden."""

    id: str
    ancestors: tuple[str, ...]
    """The ids of the nodes that hold it, from the root down to its parent."""
    box: Box
    shown_as: str
    """Its own id, or that of the outermost folded node that hides it."""
    folded: bool
    header: float
    labels: tuple[Label, ...]
    options: Mapping[str, str]
    """The layout options that checks read, inherited ones included, by their names in `options.py`."""
    raw: Json

    @property
    def parent(self) -> str | None:
        """Its parent's id, or None for the root."""
        return self.ancestors[-1] if self.ancestors else None

    @property
    def lineage(self) -> tuple[str, ...]:
        """The ids from the root down to itself."""
        return (*self.ancestors, self.id)

    @property
    def hidden(self) -> bool:
        """Whether it lies in a folded node."""
        return self.shown_as != self.id

    @property
    def pinned(self) -> bool:
        """Whether it must keep its place in its parent."""
        return bool("traceeval" in self.raw and self.raw["traceeval"].get("pinned"))

    @property
    def scale(self) -> float:
        """The factor by which ELK is asked to scale it, with its ports and labels."""
        factor = number_of(self.options, "scaleFactor") if "scaleFactor" in self.options else 1
        return factor if 0 < factor < inf else 1

    @property
    def header_box(self) -> Box:
        """The title band along the inside of its top."""
        return self.box._replace(bottom=self.box.top + self.header)


class Port(NamedTuple):
    """A port of a node."""

    id: str
    node: str
    box: Box
    lead: float
    labels: tuple[Label, ...]
    options: Mapping[str, str]
    raw: Json

    @property
    def border_offset(self) -> float:
        """How far from its node's border ELK is asked to put it, on either side."""
        return abs(number_of(self.options, "borderOffset")) if "borderOffset" in self.options else 0


class End(NamedTuple):
    """A source or a target of an edge: a node, and perhaps one of its ports."""

    node: str
    port: str | None

    @property
    def id(self) -> str:
        """The port's id, or the node's if there is no port."""
        return self.node if self.port is None else self.port


class Route(NamedTuple):
    """The line that is drawn for an edge."""

    lines: tuple[tuple[Point, ...], ...]
    """One polyline, or several where it branches. A curve is flattened."""
    segments: tuple[Segment, ...]
    bends: tuple[Point, ...]
    vertices: tuple[Point, ...]
    starts: tuple[Point, ...]
    ends: tuple[Point, ...]
    gaps: tuple[Point, ...]
    """The points at which a section fails to join the others."""


class Edge(NamedTuple):
    """An edge, with its route if it has one."""

    id: str
    listed_in: str
    sources: tuple[End, ...]
    targets: tuple[End, ...]
    directed: bool
    hidden: bool
    route: Route | None
    labels: tuple[Label, ...]
    raw: Json

    @property
    def ends(self) -> tuple[End, ...]:
        """Its sources, then its targets."""
        return self.sources + self.targets


@dataclass(frozen=True, eq=False)
class Graph:
    """All the elements of an ELK graph, by id."""

    root: Node
    nodes: Mapping[str, Node]
    """Every node, the root included. A parent comes before its children."""
    ports: Mapping[str, Port]
    edges: Mapping[str, Edge]
    dialect: Dialect

    @cached_property
    def visible_nodes(self) -> list[Node]:
        """The nodes that no folded node hides, except the root."""
        return [node for node in self.nodes.values() if node.ancestors and not node.hidden]

    @cached_property
    def visible_edges(self) -> list[Edge]:
        return [edge for edge in self.edges.values() if not edge.hidden]

    @cached_property
    def children(self) -> Mapping[str, list[str]]:
        """The ids of the visible children, for each node that has some."""
        found: dict[str, list[str]] = {}
        for node in self.visible_nodes:
            found.setdefault(node.ancestors[-1], []).append(node.id)
        return found

    @cached_property
    def headed(self) -> list[Node]:
        """The visible nodes that have a header, the root included."""
        return [node for node in (self.root, *self.visible_nodes) if node.header]

    @cached_property
    def visible_ports(self) -> list[Port]:
        return [port for port in self.ports.values() if not self.nodes[port.node].hidden]

    @cached_property
    def has_world_shapes(self) -> bool:
        """Whether any node gives its children, ports and labels in world coordinates."""
        return any(node.options.get("shapeCoords") == "ROOT" for node in self.nodes.values())

    def has_free_side(self, port: Port) -> bool:
        """Returns whether the side of a port is left to the engine."""
        constraints = self.nodes[port.node].options.get("portConstraints", "FREE")
        return constraints == "FREE" and "side" not in port.options

    def is_anchor(self, port: Port) -> bool:
        """Returns whether the author has fixed the place of a port."""
        fixed = self.nodes[port.node].options.get("portConstraints") == "FIXED_POS"
        return fixed and ("x" in port.raw or "y" in port.raw)

    def runs_within(self, edge: Edge, node: str) -> bool:
        """Returns whether a node holds an end of an edge, or has it as an inside self-loop."""
        return (
            any(node in self.shown(end).ancestors for end in edge.ends)
            or self.inside_loops.get(edge.id) == node
        )

    @cached_property
    def inside_loops(self) -> Mapping[str, str]:
        """The self-loops that ELK is asked to draw inside their node, each with that node."""
        hosts = {name for name, node in self.nodes.items() if node.options.get("activate") == "TRUE"}
        return {
            edge.id: edge.ends[0].node
            for edge in (self.edges.values() if hosts else ())
            if edge.ends[0].node in hosts
            and len({end.node for end in edge.ends}) == 1
            and self.dialect.of(edge.raw).get("yo") == "TRUE"
        }

    def keeps_size(self, node: Node) -> bool:
        """Returns whether a node's size is the author's, and not the engine's to work out."""
        if not node.ancestors or node.id in self.children or node.options.get("constraints", "").strip("[]"):
            return False
        return "activate" not in node.options or node.id not in self.inside_loops.values()

    def around(self, edge: Edge) -> Node:
        """Returns the lowest node that holds all the ends of an edge, or the root if that is one of them."""
        levels = zip(*(self.shown(end).ancestors for end in edge.ends), strict=False)
        common = [level[0] for level in levels if len(set(level)) == 1]
        return self.nodes[common[-1]] if common else self.root

    def shown(self, end: End) -> Node:
        """Returns the node of an end, or the folded node that hides it."""
        return self.nodes[self.nodes[end.node].shown_as]

    def end_box(self, end: End) -> Box:
        """Returns the box that a route must touch at this end: the port's, or else the shown node's."""
        shown = self.nodes[end.node].shown_as
        return self.nodes[shown].box if end.port is None or shown != end.node else self.ports[end.port].box

    def links(self, edge: Edge) -> Iterator[tuple[Node, Node]]:
        """Yields each (source, target) pair of an edge. A folded node stands in for what it hides."""
        for source in edge.sources:
            for target in edge.targets:
                yield self.shown(source), self.shown(target)

    def path(self, sort: str, name: str) -> str:
        """Returns the JSONPath of a `node`, a `port` or an `edge`."""
        return {"node": self.node_path, "port": self.port_path, "edge": self.edge_path}[sort](name)

    def node_path(self, node: str) -> str:
        steps = (step_by_id(self.nodes[name].raw["id"]) for name in self.nodes[node].lineage[1:])
        return "$" + "".join(f".children{step}" for step in steps)

    def port_path(self, port: str) -> str:
        found = self.ports[port]
        return f"{self.node_path(found.node)}.ports{step_by_id(found.raw['id'])}"

    def edge_path(self, edge: str) -> str:
        found = self.edges[edge]
        return f"{self.node_path(found.listed_in)}.edges{step_by_id(found.raw['id'])}"
