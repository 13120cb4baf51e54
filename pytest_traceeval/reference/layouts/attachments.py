"""Where edges meet nodes. A port that the author fixed stays; other ends spread along the facing side."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .diagram import Diagram, Edge, Element, Node, option, size, trait
from .geometry import OUTWARD, Box, Point
from .router import End
from .terrain import LANE

LEAD = 16


class _Use(NamedTuple):
    edge: Edge
    role: int
    """0 for the edge's source, 1 for its target."""
    peer: Node


@dataclass(eq=False)
class _Socket:
    """A port with all its edges, or one end of an edge that has no port."""

    node: Node
    port: Element | None
    uses: list[_Use] = field(default_factory=list)


def anchor(node: Node, port: Element) -> tuple[int, float] | None:
    """Returns a fixed port's axis along its side, and its offset on that axis. None for a free port."""
    side = option(port, "port.side")
    if option(node.element, "portConstraints") != "FIXED_POS" or side not in OUTWARD:
        return None
    axis = _axis(side)
    return (axis, port["xy"[axis]]) if "xy"[axis] in port else None


def attach(diagram: Diagram, boxes: Mapping[Node, Box]) -> dict[tuple[Edge, int], End]:
    """Places every port, and returns each edge's source (0) and target (1) end."""
    sides: dict[tuple[Node, str], list[_Socket]] = defaultdict(list)
    for socket in _sockets(diagram):
        sides[socket.node, _side(socket, boxes)].append(socket)
    ends = {}
    for (node, side), sockets in sides.items():
        for socket, offset in _offsets(node, side, sockets, boxes).items():
            inner, outer = _seat(socket.port or {}, boxes[node], side, offset)
            lead = max(LEAD, trait(socket.port or {}, "lead", 0))
            x, y = OUTWARD[side]
            # No route may enter a header, so an end on one is reached round the outside.
            on_header = bool(node.header) and inner[1] < boxes[node].top + node.header
            for edge, role, peer in socket.uses:
                inwards = node in peer.ancestors and not on_header
                ends[edge, role] = (
                    End(inner, (-x, -y), lead, inwards) if inwards else End(outer, (x, y), lead)
                )
    return ends


def _sockets(diagram: Diagram) -> list[_Socket]:
    ports = {
        str(port["id"]): _Socket(node, port)
        for node in diagram.root.walk()
        for port in sorted(node.element.get("ports", []), key=lambda port: str(port["id"]))
    }
    loose = []
    for edge in diagram.edges:
        for role, (end, peer) in enumerate([(edge.source, edge.target), (edge.target, edge.source)]):
            if end.port is None:
                loose.append(_Socket(end.node, None, [_Use(edge, role, peer.node)]))
            else:
                ports[str(end.port["id"])].uses.append(_Use(edge, role, peer.node))
    return [*ports.values(), *loose]


def _axis(side: str) -> int:
    return 1 if side in ("EAST", "WEST") else 0


def _side(socket: _Socket, boxes: Mapping[Node, Box]) -> str:
    if (given := option(socket.port or {}, "port.side")) in OUTWARD:
        return str(given)
    if not socket.uses:
        return "EAST"
    edge, role, peer = socket.uses[0]
    own, other = boxes[socket.node], boxes[peer]
    entering = role == 0 if socket.node in peer.ancestors else role == 1
    if socket.node in peer.ancestors or peer in socket.node.ancestors:
        return "WEST" if entering and edge.directed else "EAST"
    if other.right <= own.left:
        return "WEST"
    if other.left >= own.right or peer is socket.node:
        return "EAST"
    return "SOUTH" if other.top > own.top else "NORTH"


def _offsets(
    node: Node, side: str, sockets: list[_Socket], boxes: Mapping[Node, Box]
) -> dict[_Socket, float]:
    """Returns the offset along the side at which each socket starts."""
    axis = _axis(side)
    offsets = {s: held[1] for s in sockets if s.port and (held := anchor(node, s.port))}
    anchored = [offset + size(socket.port or {})[axis] / 2 for socket, offset in offsets.items()]
    free = sorted(
        (socket for socket in sockets if socket not in offsets),
        key=lambda socket: min((boxes[use.peer].centre[axis] for use in socket.uses), default=0),
    )
    first = node.header + LANE if axis == 1 and node.header else 0
    length = size(node.element)[axis] - first
    count = len(sockets)
    seats = [first + length * (n + 1) // (count + 1) for n in range(count)]
    for centre in anchored:
        seats.remove(min((abs(seat - centre), seat) for seat in seats)[1])
    for socket, seat in zip(free, seats, strict=True):
        offsets[socket] = seat - size(socket.port or {})[axis] // 2
    return offsets


def _seat(port: Element, box: Box, side: str, offset: float) -> tuple[Point, Point]:
    """Puts the port just outside the side, and returns the middles of its inner and outer faces."""
    width, height = size(port)
    port["x"], port["y"] = {
        "WEST": (-width, offset),
        "EAST": (box.right - box.left, offset),
        "NORTH": (offset, -height),
        "SOUTH": (offset, box.bottom - box.top),
    }[side]
    own = Box.at(box.left + port["x"], box.top + port["y"], width, height)
    x, y = own.left + width // 2, own.top + height // 2
    near, far = ((own.left, y), (own.right, y)) if _axis(side) else ((x, own.top), (x, own.bottom))
    return (near, far) if side in ("EAST", "SOUTH") else (far, near)
