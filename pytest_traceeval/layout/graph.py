"""A graph in world coordinates. Its parts are named tuples, since a large graph makes a million of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..values.canonical import Json
from ..values.paths import step_by_id
from .geometry import Box, Point, Segment


class Malformed(ValueError):
    """What keeps a value from being judged as an ELK graph. The message names the element."""


class Label(NamedTuple):
    name: str
    """Its id, or else its place in its list."""
    text: str
    box: Box


class Node(NamedTuple):
    id: str
    ancestors: tuple[str, ...]
    """From the root down to its parent."""
    box: Box
    shown_as: str
    """Its own id, or that of the outermost folded node that hides it."""
    folded: bool
    header: float
    labels: tuple[Label, ...]
    options: Mapping[str, str]
    """Those that the judge reads, by the names in `options.py`, with what it inherits."""
    raw: Json

    @property
    def parent(self) -> str | None:
        return self.ancestors[-1] if self.ancestors else None

    @property
    def lineage(self) -> tuple[str, ...]:
        return (*self.ancestors, self.id)

    @property
    def hidden(self) -> bool:
        return self.shown_as != self.id

    @property
    def header_box(self) -> Box:
        return self.box._replace(bottom=self.box.top + self.header)


class Port(NamedTuple):
    id: str
    node: str
    box: Box
    lead: float
    labels: tuple[Label, ...]
    options: Mapping[str, str]
    raw: Json


class End(NamedTuple):
    node: str
    port: str | None

    @property
    def id(self) -> str:
        return self.node if self.port is None else self.port


class Route(NamedTuple):
    lines: tuple[tuple[Point, ...], ...]
    """One polyline, or several where it branches. A curve is flattened."""
    segments: tuple[Segment, ...]
    bends: tuple[Point, ...]
    vertices: tuple[Point, ...]
    starts: tuple[Point, ...]
    ends: tuple[Point, ...]
    gaps: tuple[Point, ...]
    """Where a section does not join the others."""


class Edge(NamedTuple):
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
        return self.sources + self.targets


@dataclass(frozen=True, eq=False)
class Graph:
    root: Node
    nodes: Mapping[str, Node]
    """With the root; a parent comes before its children."""
    ports: Mapping[str, Port]
    edges: Mapping[str, Edge]

    @cached_property
    def visible_nodes(self) -> list[Node]:
        """Without the root."""
        return [node for node in self.nodes.values() if node.ancestors and not node.hidden]

    @cached_property
    def visible_edges(self) -> list[Edge]:
        return [edge for edge in self.edges.values() if not edge.hidden]

    @cached_property
    def children(self) -> Mapping[str, list[str]]:
        """Of each node that shows any."""
        found: dict[str, list[str]] = {}
        for node in self.visible_nodes:
            found.setdefault(node.ancestors[-1], []).append(node.id)
        return found

    def shown(self, end: End) -> Node:
        return self.nodes[self.nodes[end.node].shown_as]

    def end_box(self, end: End) -> Box:
        """Where a route must reach."""
        shown = self.nodes[end.node].shown_as
        return self.nodes[shown].box if end.port is None or shown != end.node else self.ports[end.port].box

    def links(self, edge: Edge) -> Iterator[tuple[Node, Node]]:
        """Each source with each target, as they are shown."""
        for source in edge.sources:
            for target in edge.targets:
                yield self.shown(source), self.shown(target)

    def node_path(self, node: str) -> str:
        steps = (step_by_id(self.nodes[name].raw["id"]) for name in self.nodes[node].lineage[1:])
        return "$" + "".join(f".children{step}" for step in steps)

    def port_path(self, port: str) -> str:
        found = self.ports[port]
        return f"{self.node_path(found.node)}.ports{step_by_id(found.raw['id'])}"

    def edge_path(self, edge: str) -> str:
        found = self.edges[edge]
        return f"{self.node_path(found.listed_in)}.edges{step_by_id(found.raw['id'])}"
