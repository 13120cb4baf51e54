"""Authored anchors stay where they are, and routes leave ports straight for their lead."""

from collections.abc import Iterator
from math import dist

from ..geometry import Box, Point, shown
from ..graph import Edge, End, Node, Port, Route
from ..observing import Observed
from .faults import Fault

# Each side's place in a `Box`. Its remainder by two is the axis that crosses it.
_SIDES = {"WEST": 0, "NORTH": 1, "EAST": 2, "SOUTH": 3}
_FIXED = ("FIXED_SIDE", "FIXED_ORDER", "FIXED_RATIO", "FIXED_POS")


def check_anchors(seen: Observed) -> Iterator[Fault]:
    for name, old in seen.given.ports.items():
        owner, new = seen.given.nodes[old.node], seen.drawn.ports.get(name)
        if (
            new
            and new.node == old.node
            and not owner.hidden
            and owner.options.get("portConstraints") in _FIXED
        ):
            change = _anchor_change(old, owner, new.box, seen.drawn.nodes[new.node].box, seen.table.tolerance)
            if change:
                yield Fault(
                    "layout-anchor", f"port {name} of {old.node} {change}", (seen.drawn.port_path(name),)
                )


def _anchor_change(old: Port, owner: Node, port: Box, node: Box, tolerance: float) -> str | None:
    placed = owner.options["portConstraints"] == "FIXED_POS" and ("x" in old.raw or "y" in old.raw)
    side = old.options.get("side")
    if side not in _SIDES:
        if not placed:
            return None
        side = _nearest_side(old.box, owner.box)
    border = _SIDES[side]
    across, along = border % 2, 1 - border % 2
    slack = _border_offset(old) + tolerance if "borderOffset" in old.options else tolerance
    touches = port[across] - slack <= node[border] <= port[across + 2] + slack
    as_given = placed and abs(port[across] - node[border] - old.box[across] + owner.box[border]) <= tolerance
    beside = port[along] <= node[along + 2] + tolerance and node[along] <= port[along + 2] + tolerance
    if not (touches or as_given) or not (beside or placed):
        return f"is not on the {side} side, but at {shown(*port.offset_in(node))}"
    if placed and "xy"[along] in old.raw:
        was, now = old.box.offset_in(owner.box)[along], port.offset_in(node)[along]
        if abs(was - now) > tolerance:
            return f"moved along the {side} side: {shown(was)} -> {shown(now)}"
    return None


def _border_offset(port: Port) -> float:
    try:
        return abs(float(port.options["borderOffset"]))
    except ValueError:
        return 0


def _nearest_side(port: Box, node: Box) -> str:
    return min(_SIDES, key=lambda side: abs(port.centre[_SIDES[side] % 2] - node[_SIDES[side]]))


def check_leads(seen: Observed) -> Iterator[Fault]:
    leads = {name: port.lead for name, port in seen.given.ports.items() if port.lead}
    if not leads:
        return
    drawn = seen.drawn
    for edge in drawn.visible_edges:
        for ends, others, step in ((edge.sources, edge.targets, 1), (edge.targets, edge.sources, -1)):
            for end in ends:
                if edge.route and end.port in leads and not drawn.nodes[end.node].hidden:
                    inwards = any(end.node in drawn.nodes[other.node].ancestors for other in others)
                    yield from _lead(seen, edge, edge.route, end, step, inwards)


def _lead(seen: Observed, edge: Edge, route: Route, end: End, step: int, inwards: bool) -> Iterator[Fault]:
    port, node, tolerance = seen.drawn.ports[end.id], seen.drawn.nodes[end.node], seen.table.tolerance
    lead, side = seen.given.ports[end.id].lead, _nearest_side(port.box, node.box)
    authored = seen.given.ports[end.id].options.get("side", "")
    if authored in _SIDES and node.options.get("portConstraints") in _FIXED:
        side = authored
    across = _SIDES[side] % 2
    sign = (1 if _SIDES[side] > 1 else -1) * (-1 if inwards else 1)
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
