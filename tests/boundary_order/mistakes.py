"""Plausible mistakes in the reference's code, each with the finding that is due, and some valid engines."""

ORDER, RANKS, PLACE, PORTS, DRAW, READ = (
    "boundary_order",
    "ranking",
    "placement",
    "attachments",
    "drawing",
    "diagram",
)
_TRADE = "_traded(by_feeders(rank, earlier, arcs), _mean_places(hints))"
_BY_ID = "sorted(ranks[rank], key=lambda block: block[0].id)"
_PLACE = '"place": str(hint.place)'
_RESET = '        for stale in ("sections", "junctionPoints"):\n'
_LABELS = 'edge.element.get("labels", [])'
_SIDE = "    if not socket.uses:\n"


def _heard_only_if(condition):
    """The edge still gets its hint, so that only the order shows the mistake."""
    return ORDER, _TRADE, _TRADE.replace("(hints)", f"([hint for hint in hints if {condition}])")


def _unconstrained_by(key):
    return RANKS, _BY_ID, f"sorted(ranks[rank], key=lambda block: ({key}, block[0].id))"


def _routed_through(trait):
    kept = f"child in (source, target) or not child.element.get('traceeval', {{}}).get('{trait}')"
    return DRAW, "if child not in passable]", f"if child not in passable and ({kept})]"


def _unpinned_if(condition):
    kept = 'not trait(node.element, "pinned"))'
    return PLACE, f"if {kept}", f"if {condition} or {kept}"


def _places(expression):
    return ORDER, "block: mean(found) for", f"block: {expression} for"


MISTAKES = {
    # Order acts on the blocks of any rank, at any depth, from any source outside.
    "orders only the first rank": ("layout-order", _heard_only_if("not earlier")),
    "orders only the first two ranks": ("layout-order", _heard_only_if("len(earlier) < 2")),
    "orders only the top two levels": ("layout-order", _heard_only_if("len(parent.ancestors) < 2")),
    "orders only the top three levels": ("layout-order", _heard_only_if("len(parent.ancestors) < 3")),
    "leaves the root's children unordered": ("layout-order", _heard_only_if("parent.ancestors")),
    "orders only the target's own block": (
        "layout-order",
        _heard_only_if("hint.edge.target.node in hint.block"),
    ),
    "orders no cycle of three or more": ("layout-order", _heard_only_if("len(hint.block) < 3")),
    "hears only sources as deep as the target": (
        "layout-order",
        _heard_only_if("len(hint.edge.source.node.ancestors) == len(hint.edge.target.node.ancestors)"),
    ),
    "hears no source that is a parent": (
        "layout-order",
        _heard_only_if("not hint.edge.source.node.children"),
    ),
    "hears no edge from a port": ("layout-order", _heard_only_if("not hint.edge.source.port")),
    "hears only the edges that the root lists": (
        "layout-order",
        _heard_only_if("hint.edge.element in diagram.root.element.get('edges', [])"),
    ),
    "hears only edges into a cycle's first member": (
        "layout-order",
        _heard_only_if("parent.child_holding(hint.edge.target.node) is hint.block[0]"),
    ),
    "hears nothing on a cycle of parents": (
        "layout-hint",
        _heard_only_if(
            "not any(hint.edge.source.node.lineage[1] in b and hint.edge.target.node.lineage[1] in b"
            " and len(b) > 1"
            " for b in strong_components(diagram.root.children, diagram.arcs(diagram.root)))"
        ),
    ),
    "stops after three passes": (
        "layout-order",
        _heard_only_if(
            "not any(parent in b for r in ranked(strong_components(diagram.root.children,"
            " diagram.arcs(diagram.root)), diagram.arcs(diagram.root))[4:] for b in r)"
        ),
    ),
    "passes on the order from before the trade": (
        "layout-order",
        (
            ORDER,
            "bands.update(_rows_of(blocks, bands[parent]))",
            "bands.update(_rows_of(rank, bands[parent]))",
        ),
    ),
    "feeds later ranks from the order before the trade": (
        "layout-order",
        (ORDER, "earlier.append(blocks)", "earlier.append(rank)"),
    ),
    "forgets the pull of siblings": ("layout-order", (ORDER, "by_feeders(rank, earlier, arcs)", "rank")),
    # Places are ordinal, and hinted blocks trade slots by their mean.
    "forgets the rows of a source's ancestors": (
        "layout-order",
        (ORDER, "_rows_of(blocks, bands[parent])", "_rows_of(blocks, _WHOLE)"),
    ),
    "gives a cycle one row": ("layout-order", (ORDER, "grid = rows(block)", "grid = [block]")),
    "takes a row's top for its place": ("layout-order", (ORDER, "self.top + self.height / 2", "self.top")),
    "takes the topmost source": ("layout-order", _places("min(found)")),
    "takes the first source": ("layout-order", _places("found[0]")),
    "takes the median": ("layout-order", _places("__import__('statistics').median(found)")),
    "adds the places up": ("layout-order", _places("sum(found)")),
    "sends unhinted blocks to the bottom": (
        "layout-order",
        (
            ORDER,
            "[next(movers) if block in places else block for block in blocks]",
            "[*movers, *(b for b in blocks if b not in places)]",
        ),
    ),
    "breaks ties by id": (
        "layout-order",
        (ORDER, "key=places.__getitem__", "key=lambda b: (places[b], b[0].id)"),
    ),
    "breaks ties by authored height": (
        "layout-order",
        (ORDER, "key=places.__getitem__", "key=lambda b: (places[b], b[0].box.top)"),
    ),
    # Parallel edges each count, once.
    "counts equal places once": ("layout-order", _places("mean(set(found))")),
    "counts parallel arcs between siblings once": (
        "layout-order",
        (RANKS, "for tail, head in arcs if head in block", "for tail, head in set(arcs) if head in block"),
    ),
    # Ids, and nothing else, fix the order of unconstrained nodes.
    "keeps the authored order": ("layout-order", _unconstrained_by("block[0].element.get('y', 0)")),
    "keeps the stored order": (
        "layout-order",
        _unconstrained_by("block[0].ancestors[-1].element['children'].index(block[0].element)"),
    ),
    "sorts by label": ("layout-order", _unconstrained_by("str(block[0].element.get('labels'))")),
    "puts larger blocks first": ("layout-order", _unconstrained_by("-len(block)")),
    # Undirected edges give neither rank nor order.
    "orders by the stored ends of undirected edges": (
        "layout-order",
        (
            ORDER,
            "hints = [hint for block in rank for hint in _hints(parent, block, crossing, bands)]\n",
            "hints = [hint for block in rank for hint in _hints(parent, block, crossing, bands)]\n"
            "            loose = [e for e in diagram.edges if not e.directed]\n"
            "            more = [hint for block in rank for hint in _hints(parent, block, loose, bands)]\n",
        ),
        (ORDER, "_mean_places(hints))\n", "_mean_places(hints + more))\n"),
    ),
    "follows undirected edges from siblings": (
        "layout-order",
        (
            ORDER,
            "by_feeders(rank, earlier, arcs)",
            "by_feeders(rank, earlier, arcs + [(e.source.node, e.target.node) for e in diagram.edges"
            " if not e.directed])",
        ),
    ),
    # Blocks, ranks and the order round a cycle stay as they were.
    "ranks by the shortest path": (
        "layout-rank",
        (RANKS, "max(earlier, default=-1)", "min(earlier, default=-1)"),
    ),
    "ranks only by edges between siblings": (
        "layout-rank",
        (
            READ,
            "            if edge.directed\n",
            "            if edge.directed and edge.target.node.ancestors[-1] is parent\n",
        ),
    ),
    "sorts the members of a cycle by id": (
        "layout-scc",
        (
            RANKS,
            "tuple(flow_order(sorted(members, key=lambda node: node.id), inner))",
            "tuple(sorted(members, key=lambda node: node.id))",
        ),
    ),
    "starts a cycle at its authored top": (
        "layout-scc",
        (
            RANKS,
            "sorted(members, key=lambda node: node.id)",
            "sorted(members, key=lambda node: (node.box.top, node.id))",
        ),
    ),
    "lays a cycle's lower row out forwards": ("layout-scc", (PLACE, "block[half:][::-1]", "block[half:]")),
    # A fold is opaque, and gives back what it hides.
    "orders by hidden offsets": (
        "layout-order",
        (READ, "    hidden: bool = False\n", "    hidden: bool = False\n    y: float = 0\n"),
        (READ, "Terminal(node, None, hidden)", "Terminal(node, None, hidden, element.get('y', 0) * hidden)"),
        (ORDER, "key=places.__getitem__", "key=lambda b: (places[b], offsets.get(b, 0))"),
        (ORDER, "places: Mapping[Block, Fraction])", "places, offsets)"),
        (
            ORDER,
            "_mean_places(hints))\n",
            "_mean_places(hints), {h.block: h.edge.source.y for h in hints})\n",
        ),
    ),
    "hears no edge out of a fold": ("layout-order", _heard_only_if("not hint.edge.source.hidden")),
    "hears no edge into a fold": ("layout-order", _heard_only_if("not hint.edge.target.hidden")),
    "leaves room for a fold's stored size": (
        "layout-unsteady",
        (
            PLACE,
            "            y, right = taken.bottom + gaps.row,",
            "            y, right = taken.bottom + gaps.row + (trait(free[0].element, 'folded') or"
            " {}).get('height', 0) // 9,",
        ),
    ),
    "resets the routes inside a fold": (
        "layout-fold",
        (
            READ,
            '        listed.extend(element.get("edges", []))\n',
            '        listed.extend(element.get("edges", []))\n'
            '        for edge in element.get("edges", []):\n            edge.pop("sections", None)\n',
        ),
    ),
    "moves hidden ports": (
        "layout-fold",
        (
            READ,
            '        for port in element.get("ports", []):\n',
            '        for port in element.get("ports", []):\n'
            '            port.update({"x": 0, "y": 0} if hidden else {})\n',
        ),
    ),
    # Routes, labels and automatic ports are worked out afresh, from the final positions.
    "keeps a route that it is given": (
        "layout-detached",
        (DRAW, _RESET, f"        if edge.element.get('sections'):\n            continue\n{_RESET}"),
    ),
    "keeps a route whose ends are still on its nodes": (
        "layout-unsteady",
        (
            DRAW,
            _RESET,
            "        old = (edge.element.get('sections') or [{}])[0]\n"
            "        tips = [tuple(old[key].values()) for key in ('startPoint', 'endPoint') if old]\n"
            "        if tips == [connection.start.point, connection.end.point]:\n"
            f"            continue\n{_RESET}",
        ),
    ),
    "keeps old junction points": (
        "layout-conservation",
        (DRAW, '("sections", "junctionPoints")', '("sections",)'),
    ),
    "keeps a label where it was": (
        "layout-label",
        (DRAW, "spot.left, spot.top", "label.get('x', spot.left), label.get('y', spot.top)"),
    ),
    "keeps a free port on its old side": (
        "layout-port",
        (PORTS, _SIDE, f"    if (socket.port or {{}}).get('x', 0) < 0:\n        return 'WEST'\n{_SIDE}"),
    ),
    "keeps a free port at its old offset": (
        "layout-unsteady",
        (
            PORTS,
            "offsets[socket] = seat - size(socket.port or {})[axis] // 2",
            "offsets[socket] = (socket.port or {}).get('xy'[axis], seat - size(socket.port or"
            " {})[axis] // 2)",
        ),
    ),
    "chooses sides by the authored positions": (
        "layout-port",
        (
            READ,
            "    visit(root.element, root, False)\n",
            "    visit(root.element, root, False)\n    for node in root.walk():\n"
            "        node.authored = node.box\n",
        ),
        (
            PORTS,
            "boxes[socket.node], boxes[peer]",
            "(socket.node.authored, peer.authored) if socket.port else (boxes[socket.node], boxes[peer])",
        ),
    ),
    "puts every free port on the east": (
        "layout-port",
        (PORTS, _SIDE, "    if socket.port or not socket.uses:\n"),
    ),
    "confuses north and south": ("layout-port", (PORTS, "other.top > own.top", "other.top < own.top")),
    # A node has room for its ports, and anchors and leads are kept.
    "shrinks a parent past its anchors": (
        "layout-port",
        (PLACE, "if held := anchor(parent, port):", "if held := None:"),
    ),
    "seats ports at a fixed pitch": (
        "layout-port",
        (PORTS, "first + length * (n + 1) // (count + 1)", "first + 16 * (n + 1)"),
    ),
    "treats a parent's anchors as free": (
        "layout-anchor",
        (PORTS, "or side not in OUTWARD:", "or side not in OUTWARD or node.children:"),
    ),
    "ignores a fixed side": (
        "layout-anchor",
        (
            PORTS,
            '"port.side")) in OUTWARD:',
            '"port.side")) in OUTWARD and anchor(socket.node, socket.port):',
        ),
    ),
    "ignores the lead of a free port": (
        "layout-lead",
        (
            PORTS,
            'trait(socket.port or {}, "lead", 0))',
            'trait(socket.port or {}, "lead", 0) if socket.port and anchor(node, socket.port) else 0)',
        ),
    ),
    "rounds an anchor down": (
        "layout-anchor",
        (PORTS, '(axis, port["xy"[axis]])', '(axis, port["xy"[axis]] // 1)'),
    ),
    "takes an anchor at zero for none": (
        "layout-anchor",
        (PORTS, 'if "xy"[axis] in port else', 'if port.get("xy"[axis]) else'),
    ),
    # Routes join their ends and keep off all else, and so does every label.
    "routes through a folded node": ("layout-penetration", _routed_through("folded")),
    "routes through a pinned node": ("layout-penetration", _routed_through("pinned")),
    "rounds a route's points down": (
        "layout-detached",
        (DRAW, '{"x": x, "y": y}', '{"x": x // 1, "y": y // 1}'),
    ),
    "turns back along a lead": ("layout-detached", ("router", " or _turns_back(whole)", "")),
    "places only an edge's first label": ("layout-label", (DRAW, _LABELS, f"{_LABELS}[:1]")),
    "stacks the labels of one edge": (
        "layout-label",
        (DRAW, "    occupied.append(spot.grown(1))", f"occupied += [spot.grown(1)] if {_LABELS} else []"),
    ),
    "puts labels on undirected edges": (
        "layout-label",
        (DRAW, "for points in routes for", "for e, points in zip(diagram.edges, routes) if e.directed for"),
    ),
    # Nothing but geometry changes, and nothing new overlaps.
    "moves a pinned parent": ("layout-conservation", _unpinned_if("node.children")),
    "moves a pinned member of a cycle": ("layout-conservation", _unpinned_if("len(block) > 1")),
    "moves a pinned fold": ("layout-conservation", _unpinned_if("trait(node.element, 'folded')")),
    "leaves a cycle with a pin where it was": (
        "layout-overlap",
        (
            PLACE,
            "                continue\n",
            "                continue\n            if free != block:\n                continue\n",
        ),
    ),
    "drops an empty list of children": (
        "layout-conservation",
        (
            READ,
            "        listed.extend(",
            "        element.get('children') or element.pop('children', None)\n        listed.extend(",
        ),
    ),
    "drops a port's labels": (
        "layout-conservation",
        (
            PORTS,
            "    width, height = size(port)\n",
            "    width, height = size(port)\n    port.pop('labels', None)\n",
        ),
    ),
    "drops a label's id": (
        "layout-conservation",
        (DRAW, "    occupied.append(", "    label.pop('id', None)\n            occupied.append("),
    ),
    "places nodes over pins": (
        "layout-overlap",
        (PLACE, "if pin.grown(gaps.row).overlaps(taken)]", "if False]"),
    ),
    "leaves no room for a header": (
        "layout-overlap",
        (
            PLACE,
            "max(padding.top, parent.header + _PADDING)",
            "max(padding.top - 8, 0) if 'layoutOptions' not in parent.element else padding.top",
        ),
    ),
    "sizes a cycle's cells by its first member": (
        "layout-overlap",
        (PLACE, "max(size(node.element)[axis] for node in block)", "size(block[0].element)[axis]"),
    ),
    "drops a port's unknown keys": (
        "layout-conservation",
        (
            PORTS,
            "    width, height = size(port)\n",
            "    width, height = size(port)\n    port.pop('x-note', None)\n",
        ),
    ),
    "sorts the lists of edges": (
        "layout-conservation",
        (
            READ,
            '        listed.extend(element.get("edges", []))\n',
            '        element.get("edges", []).sort(key=lambda edge: edge["id"])\n'
            '        listed.extend(element.get("edges", []))\n',
        ),
    ),
    # Hints, conflicts and ties record what was used.
    "reports one place for every hint": ("layout-hint", (ORDER, _PLACE, '"place": "1/2"')),
    "reports places from the bottom": ("layout-hint", (ORDER, _PLACE, '"place": str(1 - hint.place)')),
    "reports a hint's number as its place": ("layout-hint", (ORDER, _PLACE, '"place": hints.index(hint)')),
    "reports the target's parent as the owner": (
        "layout-hint",
        (
            ORDER,
            "parent = edge.source.node.ancestors[-1]",
            "parent = edge.target.node.ancestors[-1]\n    return parent",
        ),
    ),
    "reports the outermost parent as the owner": (
        "layout-hint",
        (ORDER, "_owner(hint.edge).id", "hint.edge.source.node.lineage[1].id"),
    ),
    "reports one member for a cycle": (
        "layout-hint",
        (ORDER, '"block": _ids(hint.block)', '"block": _ids(hint.block[:1])'),
    ),
    "reports no ties": ("layout-hint", (ORDER, "if len(blocks) > 1]", "if False]")),
    "reports only ties of two": ("layout-hint", (ORDER, "if len(blocks) > 1]", "if len(blocks) == 2]")),
    "reports conflicts only on cycles": (
        "layout-hint",
        (ORDER, "if (edges := _inverted(rank))", "if (edges := [])"),
    ),
}

_EVERY_HINT = "            for hint in hints\n        ],"
_LOCAL = "hint.block[0].ancestors[-1] in hint.edge.source.node.ancestors"
VALID = {
    "one hint for an edge, at its destination": [
        (
            ORDER,
            _EVERY_HINT,
            "            for hint in hints if hint.edge.target.node in hint.block\n        ],",
        )
    ],
    "no hint where both ends lift into one group": [
        (ORDER, _EVERY_HINT, f"            for hint in hints if not {_LOCAL}\n        ],")
    ],
    "no such hint, nor its conflicts and ties": [
        (
            ORDER,
            "diagnostics(diagram, ordered)}",
            "diagnostics(diagram, [replace(rank, hints=[hint for hint in rank.hints if not"
            f" {_LOCAL}]) for rank in ordered])}}",
        ),
        (
            ORDER,
            "        unmet.update(",
            f"        hints = [hint for hint in hints if not {_LOCAL}]\n        unmet.update(",
        ),
    ],
    "the source's final height as the place": [
        (ORDER, _PLACE, '"place": hint.edge.source.node.box.centre[1]')
    ],
    "no place": [(ORDER, f"{_PLACE},", "")],
}
