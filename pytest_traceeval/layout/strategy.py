"""A hypothesis strategy of compound graphs in ELK JSON."""

from dataclasses import dataclass, field

from hypothesis import strategies as st

from ..values.canonical import Json

_SIZES = ((120, 64), (80, 40), (160, 96))
_FOLDED = (144, 80)
_SIDES = ("EAST", "WEST", "SOUTH", "NORTH")
_PORT = 8
_ANOTHER = st.sampled_from([False, *[True] * 9])
_PADDING, _HEADER, _GAP = 32, 28, 48


@dataclass(eq=False)
class _Node:
    json: Json
    ancestors: tuple["_Node", ...] = ()
    children: list["_Node"] = field(default_factory=list)


@st.composite
def graphs(
    draw: st.DrawFn,
    *,
    max_nodes: int = 8,
    max_edges: int = 10,
    nesting: bool = True,
    cycles: bool = True,
    ports: bool = True,
    anchors: bool = True,
    parallel: bool = True,
    undirected: bool = True,
    folding: bool = True,
    labels: bool = True,
) -> Json:
    """Valid graphs, drawn with no overlap and no routes. A feature that is False never appears.

    `cycles` includes self-loops. Each graph leaves out about half of the features, since a fault often
    shows only in the absence of some.
    """

    def uses(allowed: bool) -> bool:
        return allowed and draw(st.booleans())

    nested, ported = uses(nesting), uses(ports)
    folds, anchored, local = uses(nested and folding), uses(ported and anchors), nested and _sometimes(draw)
    root = _Node({"id": "root"})
    nodes: list[_Node] = []
    for number in range(1, draw(st.integers(1, max_nodes)) + 1):
        # Parents count twice, so that most of them have siblings to put in order.
        parents = [root, *nodes, *(node for node in nodes if node.children)]
        parent = _pick(draw, parents) if nested else root
        nodes.append(_Node({"id": f"n{number}"}, (*parent.ancestors, parent)))
        parent.children.append(nodes[-1])
    # Go backwards, so that each parent's children already have their final size.
    for node in [*reversed(nodes), root]:
        _size(draw, node, folds)
        if ported and node is not root:
            _add_ports(draw, node.json, anchored)
    features = _Edges(uses(cycles), uses(parallel), uses(undirected), uses(labels), parallel, local)
    _add_edges(draw, nodes, features, max_edges)
    return root.json


def _pick(draw: st.DrawFn, nodes: list[_Node]) -> _Node:
    return nodes[draw(st.integers(0, len(nodes) - 1))]


def _sometimes(draw: st.DrawFn) -> bool:
    return draw(st.integers(0, 3)) == 3


def _size(draw: st.DrawFn, node: _Node, folds: bool) -> None:
    """Sets a node's size. A parent gets its children placed in one row, and may be folded."""
    json = node.json
    if not node.children:
        json["width"], json["height"] = draw(st.sampled_from(_SIZES))
        return
    header = _HEADER if bool(node.ancestors) and draw(st.booleans()) else 0
    left, top = _PADDING, _PADDING + header
    for child in node.children:
        child.json.update(x=left, y=top)
        left += child.json["width"] + _GAP
    height = top + max(child.json["height"] for child in node.children) + _PADDING
    size = {"width": left - _GAP + _PADDING, "height": height}
    json.update(size)
    if header:
        json["traceeval"] = {"header": header}
        json["layoutOptions"] = {
            "elk.padding": f"[top={top},left={_PADDING},bottom={_PADDING},right={_PADDING}]"
        }
    if folds and node.ancestors and draw(st.booleans()):
        json.setdefault("traceeval", {})["folded"] = size
        json["width"], json["height"] = _FOLDED
    json["children"] = [child.json for child in node.children]


def _add_ports(draw: st.DrawFn, node: Json, anchored: bool) -> None:
    if not (number := draw(st.integers(0, 2))):
        return
    constraint = draw(st.sampled_from([None, "FIXED_SIDE", *["FIXED_POS"] * 2 * anchored]))
    if constraint:
        node.setdefault("layoutOptions", {})["elk.portConstraints"] = constraint
    node["ports"] = []
    width, height = node["width"], node["height"]
    for index in range(1, number + 1):
        port = {"id": f"{node['id']}.p{index}", "width": _PORT, "height": _PORT}
        if constraint:
            side = draw(st.sampled_from(_SIDES))
            port["layoutOptions"] = {"elk.port.side": side}
        if constraint == "FIXED_POS":
            # Below any header, and each port in a place of its own.
            top = node.get("traceeval", {}).get("header", 0)
            x, y = width * index // 3 - _PORT // 2, top + (height - top) * index // 3 - _PORT // 2
            places = {"EAST": (width, y), "WEST": (-_PORT, y), "SOUTH": (x, height), "NORTH": (x, -_PORT)}
            port["x"], port["y"] = places[side]
        node["ports"].append(port)


@dataclass(frozen=True)
class _Edges:
    cycles: bool
    twins: bool
    """Whether to add parallel edges on purpose."""
    undirected: bool
    labels: bool
    parallel: bool
    """Whether parallel edges are allowed at all."""
    local: bool
    """Whether edges join siblings only."""


def _add_edges(draw: st.DrawFn, nodes: list[_Node], features: _Edges, most: int) -> None:
    # In the order of this walk, edges that run forwards make no cycle among the children of any parent.
    order = sorted(nodes, key=lambda node: [int(one.json["id"][1:]) for one in (*node.ancestors[1:], node)])
    order = order[::-1] if draw(st.booleans()) else order
    pairs: list[tuple[_Node, _Node]] = []
    while len(pairs) < most and draw(_ANOTHER):
        if features.twins and pairs and _sometimes(draw):
            source, target = pairs[draw(st.integers(0, len(pairs) - 1))]
        else:
            source = _pick(draw, nodes)
            siblings = source.ancestors[-1].children
            target = _pick(draw, siblings if features.local else nodes)
            if not features.cycles:
                source, target = sorted((source, target), key=order.index)
        repeated = any({source, target} == set(pair) for pair in pairs)
        if (source is target and not features.cycles) or (repeated and not features.parallel):
            continue
        pairs.append((source, target))
        edge = {"id": f"e{len(pairs)}", "sources": [_end(draw, source)], "targets": [_end(draw, target)]}
        _container(source, target).json.setdefault("edges", []).append(edge | _extras(draw, features))


def _end(draw: st.DrawFn, node: _Node) -> str:
    ports = node.json.get("ports", [])
    return str([node.json, *ports][draw(st.integers(0, len(ports))) if ports else 0]["id"])


def _extras(draw: st.DrawFn, features: _Edges) -> dict[str, Json]:
    extras: dict[str, Json] = {}
    if features.undirected and _sometimes(draw):
        extras["traceeval"] = {"directed": False}
    if features.labels and _sometimes(draw):
        extras["labels"] = [{"text": "label", "width": 41, "height": 16}]
    return extras


def _container(source: _Node, target: _Node) -> _Node:
    """The lowest node that is or holds both ends. A self-loop lies in its node's parent."""
    if source is target:
        return source.ancestors[-1]
    return [node for node in (*source.ancestors, source) if node is target or node in target.ancestors][-1]
