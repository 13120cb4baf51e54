"""Checks that fixed ports stay in place, and that routes leave a port straight for the length of its lead."""

from collections.abc import Iterator
from math import dist

from ..exemptions import has_stayed
from ..graph.geometry import SIDES, Box, Point, shown
from ..graph.model import Edge, End, Graph, Port, Route
from ..graph.topology import flow_in
from ..observing import Observed
from .faults import Fault

_FIXED = ("FIXED_SIDE", "FIXED_ORDER", "FIXED_RATIO", "FIXED_POS")


def check_anchors(seen: Observed) -> Iterator[Fault]:
    """Yields each port that has left the side or the place that the input fixes."""
    for old in seen.given.visible_ports:
        new = seen.drawn.ports.get(old.id)
        if new and old.options.get("noLayout") == "TRUE" and has_stayed(old.raw, new.raw):
            continue
        if new and new.node == old.node and (sides := _allowed_sides(seen.given, old)):
            change = _anchor_change(seen, old, sides[0], switched=False)
            if change and all(_anchor_change(seen, old, side, switched=True) for side in sides[1:]):
                line = f"port {old.id} of {old.node} {change}"
                yield Fault("layout-anchor", line, (seen.drawn.port_path(old.id),))


def _allowed_sides(graph: Graph, port: Port) -> list[str]:
    """Returns the port's given side, and the opposite one if ELK may switch to it. Empty for a free port."""
    owner, side = graph.nodes[port.node], port.options.get("side")
    if owner.options.get("portConstraints") not in _FIXED:
        return []
    if side not in SIDES:
        if not graph.is_anchor(port):
            return []
        side = _nearest_side(port.box, owner.box)
    if port.options.get("allowNonFlowPortsToSwitchSides") == "TRUE" and owner.parent is not None:
        flow_axis, _ = flow_in(graph.nodes[owner.parent])
        if SIDES.index(side) % 2 != flow_axis:
            return [side, SIDES[SIDES.index(side) - 2]]
    return [side]


def _anchor_change(seen: Observed, old: Port, side: str, *, switched: bool) -> str | None:
    owner, placed, tolerance = seen.given.nodes[old.node], seen.given.is_anchor(old), seen.table.tolerance
    port, node = seen.drawn.ports[old.id].box, seen.drawn.nodes[old.node].box
    border = SIDES.index(side)
    across, along = border % 2, 1 - border % 2
    slack = old.border_offset + tolerance
    touches = port[across] - slack <= node[border] <= port[across + 2] + slack
    was, now = old.box[across] - owner.box[border], port[across] - node[border]
    as_given = placed and any(abs(was * by - now) <= tolerance for by in (1, owner.scale))
    beside = port[along] <= node[along + 2] + tolerance and node[along] <= port[along + 2] + tolerance
    if not (touches or as_given) or not (beside or placed):
        return f"is not on the {side} side, but at {shown(*port.offset_in(node))}"
    if seen.table.exact and placed and "xy"[across] in old.raw and not as_given and not switched:
        return f"moved across the {side} side: {shown(was)} -> {shown(now)}"
    if placed and "xy"[along] in old.raw:
        was, now = old.box.offset_in(owner.box)[along], port.offset_in(node)[along]
        if all(abs(was * by - now) > tolerance for by in (1, owner.scale)):
            return f"moved along the {side} side: {shown(was)} -> {shown(now)}"
    return None


def _nearest_side(port: Box, node: Box) -> str:
    return min(SIDES, key=lambda side: abs(port.centre[SIDES.index(side) % 2] - node[SIDES.index(side)]))


def check_leads(seen: Observed) -> Iterator[Fault]:
    """Yields each route that turns before it has run its port's `lead`."""
    leads = {name: port.lead for name, port in seen.given.ports.items() if port.lead}
    if not leads:
        return
    drawn = seen.drawn
    for edge in drawn.visible_edges:
        for ends, step in ((edge.sources, 1), (edge.targets, -1)):
            for end in ends:
                if edge.route and end.port in leads and not drawn.nodes[end.node].hidden:
                    yield from _lead(seen, edge, edge.route, end, step)


def _lead(seen: Observed, edge: Edge, route: Route, end: End, step: int) -> Iterator[Fault]:
    port, node, tolerance = seen.drawn.ports[end.id], seen.drawn.nodes[end.node], seen.table.tolerance
    lead, side = seen.given.ports[end.id].lead, _nearest_side(port.box, node.box)
    allowed = _allowed_sides(seen.given, seen.given.ports[end.id])
    if allowed and side not in allowed:
        side = allowed[0]
    # No route may enter a header, so from a port on one it has to go round the outside.
    on_header = node.header and port.box.centre[1] < node.header_box.bottom
    inwards = seen.drawn.runs_within(edge, node.id) and not on_header
    across = SIDES.index(side) % 2
    sign = (1 if SIDES.index(side) > 1 else -1) * (-1 if inwards else 1)
    line: tuple[Point, ...] = min(
        (line[::step] for line in route.lines), key=lambda line: dist(line[0], port.box.centre)
    )
    start, turn = line[0], line[:2][-1]
    straight = abs(turn[1 - across] - start[1 - across]) <= tolerance
    run = max(0, sign * (turn[across] - start[across])) if straight else 0
    if run < lead - tolerance:
        way = f"{'into' if inwards else 'out of'} the {side} side"
        text = f"edge {edge.id} runs {shown(run)} {way} at port {port.id}, whose lead is {shown(lead)}"
        yield Fault("layout-lead", text, (seen.drawn.edge_path(edge.id), seen.drawn.port_path(port.id)))
