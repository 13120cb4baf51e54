"""Candidates that each make one mistake. Each is the real one in all else."""

import json
from collections import Counter
from dataclasses import replace
from functools import wraps
from statistics import fmean

from pytest_traceeval import Unsupported
from pytest_traceeval.reference.layouts import boundary_order, scc
from pytest_traceeval.reference.layouts.diagram import read, trait
from pytest_traceeval.reference.layouts.drawing import draw
from pytest_traceeval.reference.layouts.placement import place


def _drawn(diagram, arrangement):
    place(diagram, arrangement)
    return draw(diagram) | {"diagnostics": boundary_order.diagnostics(diagram, boundary_order.order(diagram))}


def _arranged(graph):
    diagram = read(graph)
    return diagram, boundary_order.arrangement(boundary_order.order(diagram))


def _outside_sources(diagram, block):
    return [
        edge.source.node
        for edge in diagram.edges
        if edge.target.node in block and edge.source.node.ancestors != edge.target.node.ancestors
    ]


def _outside_targets(diagram, block):
    return [
        edge.target.node
        for edge in diagram.edges
        if edge.source.node in block and edge.source.node.ancestors != edge.target.node.ancestors
    ]


def _all_at_once(graph, pull):
    """Orders every rank by `pull(diagram, block)`, which sees the coordinates that `graph` came with."""
    diagram = read(graph)
    arrangement = {
        parent: [
            sorted(rank, key=lambda block: pull(diagram, block)) for rank in scc.condense(diagram, parent)
        ]
        for parent in diagram.parents
    }
    return _drawn(diagram, arrangement)


def _mean_y(nodes):
    return fmean(node.box.centre[1] for node in nodes)


def _sources_y(diagram, block):
    return _mean_y(_outside_sources(diagram, block) or block)


def swaps_both_groups(graph):
    def both_ways(diagram, block):
        return _mean_y(_outside_sources(diagram, block) + _outside_targets(diagram, block) or block)

    return _all_at_once(scc.layout(graph), both_ways)


def mirrors_the_layout(graph):
    diagram, arrangement = _arranged(graph)
    return _drawn(diagram, {parent: [rank[::-1] for rank in ranks] for parent, ranks in arrangement.items()})


def propagates_one_step(graph):
    return _all_at_once(scc.layout(graph), _sources_y)


def oscillates(graph):
    return _all_at_once(graph, _sources_y)


def depends_on_absolute_y(graph):
    def distance_from_the_top(diagram, block):
        sources = _outside_sources(diagram, block)
        return abs(_mean_y(sources) - block[0].ancestors[-1].box.top) if sources else 0

    return _all_at_once(graph, distance_from_the_top)


def splits_blocks(graph):
    diagram, arrangement = _arranged(scc.layout(graph))

    def pull(single):
        return min((node.box.top for node in _outside_sources(diagram, single)), default=float("inf"))

    for ranks in arrangement.values():
        ranks[:] = [sorted(((node,) for block in rank for node in block), key=pull) for rank in ranks]
    return _drawn(diagram, arrangement)


def turns_blocks_round(graph):
    diagram, arrangement = _arranged(graph)
    for ranks in arrangement.values():
        ranks[:] = [[block[::-1] for block in rank] for rank in ranks]
    return _drawn(diagram, arrangement)


def merges_ranks(graph):
    diagram, arrangement = _arranged(graph)
    for parent in diagram.parents[1:]:
        arrangement[parent] = [[block for rank in arrangement[parent] for block in rank]]
    return _drawn(diagram, arrangement)


def staggers_a_rank(graph):
    """Moves a child of the last parent to another column. No arc joins it to its sibling."""
    diagram = read(boundary_order.layout(graph))
    last = diagram.root.children[-1]
    for element, key in (
        (last.children[0].element, "x"),
        (last.element, "width"),
        (diagram.root.element, "width"),
    ):
        element[key] += 140
    return draw(diagram, labels_inside=True)


def refuses_blocks(graph):
    if any(len(hint.block) > 1 for rank in boundary_order.order(read(graph)) for hint in rank.hints):
        raise Unsupported("a block of several members cannot take a hint")
    return boundary_order.layout(graph)


def _without(graph, names):
    return boundary_order.layout(
        graph | {"edges": [edge for edge in graph["edges"] if edge["id"] not in names]}
    )


def _twins(graph):
    first = {}
    return {
        edge.id
        for edge in read(graph).edges
        if first.setdefault((edge.source.node, edge.target.node), edge) is not edge
    }


def drops_conflicting_arcs(graph):
    conflicts = boundary_order.layout(graph)["diagnostics"]["conflicts"]
    return _without(graph, {name for conflict in conflicts for name in conflict["edges"]})


def drops_parallel_edges(graph):
    return _without(graph, _twins(graph))


def counts_parallel_edges_once(graph):
    diagram, twins = read(graph), _twins(graph)
    heard = replace(diagram, edges=[edge for edge in diagram.edges if edge.id not in twins])
    ordered = boundary_order.order(heard)
    place(diagram, boundary_order.arrangement(ordered))
    return draw(diagram) | {"diagnostics": boundary_order.diagnostics(heard, ordered)}


def moves_anchors(graph):
    diagram = read(graph)
    for edge in diagram.edges:
        if edge.source.port and edge.target.port:
            edge.target.port["y"] = edge.source.port["y"]
    return boundary_order.layout(diagram.root.element)


def ranks_by_undirected_edges(graph):
    diagram = read(graph)
    arcs = [replace(edge, directed=True) for edge in diagram.edges]
    return _drawn(diagram, boundary_order.arrangement(boundary_order.order(replace(diagram, edges=arcs))))


def hides_conflicts(graph):
    result = boundary_order.layout(graph)
    result["diagnostics"]["conflicts"] = []
    return result


def ignores_pins(graph):
    diagram, arrangement = _arranged(graph)
    pins = [node.element["traceeval"] for node in diagram.root.walk() if trait(node.element, "pinned")]
    for traits in pins:
        traits["pinned"] = False
    result = _drawn(diagram, arrangement)
    for traits in pins:
        traits["pinned"] = True
    return result


def shortens_leads(graph):
    """Takes every Z's lane right beside its source."""
    result = boundary_order.layout(graph)
    for edge in result["edges"]:
        [section] = edge["sections"]
        for bend in section["bendPoints"]:
            bend["x"] = section["startPoint"]["x"] + 10
    return result


def _folded(diagram):
    return [node.element for node in diagram.root.walk() if trait(node.element, "folded")]


def loses_folded_offsets(graph):
    diagram, arrangement = _arranged(graph)
    for element in _folded(diagram):
        for child in element["children"]:
            child["x"] = child["y"] = 0
    return _drawn(diagram, arrangement)


def loses_folded_sizes(graph):
    diagram, arrangement = _arranged(graph)
    for element in _folded(diagram):
        element["traceeval"]["folded"] = {"width": element["width"], "height": element["height"]}
    return _drawn(diagram, arrangement)


def merges_routes(graph):
    """Bundles all routes into one trunk, halfway between their ends."""
    result = boundary_order.layout(graph)
    sections = [edge["sections"][0] for edge in result["edges"]]
    x, y = (fmean(s[end][axis] for s in sections for end in ("startPoint", "endPoint")) for axis in "xy")
    for section in sections:
        start, end = section["startPoint"]["y"], section["endPoint"]["y"]
        bends = [(x - 30, start), (x - 30, y), (x + 30, y), (x + 30, end)]
        section["bendPoints"] = [dict(zip("xy", bend, strict=True)) for bend in bends]
    return result


def obstructs_labels(graph):
    """Starts each label at its route's start, on the source's side."""
    result = boundary_order.layout(graph)
    for edge in result["edges"]:
        for label in edge.get("labels", []):
            start = edge["sections"][0]["startPoint"]
            label["x"], label["y"] = start["x"] - label["width"], start["y"]
    return result


def _with_column_gap(graph, change):
    options, key = graph["layoutOptions"], "elk.layered.spacing.nodeNodeBetweenLayers"
    result = boundary_order.layout(graph | {"layoutOptions": options | {key: options[key] + change}})
    return result | {"layoutOptions": options}


def tightens_every_layout(graph):
    """Shorter routes and less area, also in cases that were not to change."""
    return _with_column_gap(graph, -4)


def loosens_nested_layouts(graph):
    return _with_column_gap(graph, 40 if len(read(graph).parents) > 1 else 0)


def breaks_ties_by_hash(graph):
    return _all_at_once(graph, lambda _, block: hash(block[0].id))


def _was_laid_out(graph):
    return "diagnostics" in graph


def drops_edges_when_fed_back(graph):
    return boundary_order.layout(graph | {"edges": []} if _was_laid_out(graph) else graph)


def relapses_when_fed_back(graph):
    return mirrors_the_layout(graph) if _was_laid_out(graph) else boundary_order.layout(graph)


def turns_blocks_when_fed_back(graph):
    return turns_blocks_round(graph) if _was_laid_out(graph) else boundary_order.layout(graph)


def routes_nothing_when_translated(graph):
    result = boundary_order.layout(graph)
    if any(abs(child["y"]) > 900 for child in graph["children"]):
        for edge in result["edges"]:
            del edge["sections"]
    return result


_CALLS = Counter()


def changes_from_the_third_call(graph):
    _CALLS[key := json.dumps(graph)] += 1
    return boundary_order.layout(graph) if _CALLS[key] < 3 else mirrors_the_layout(graph)


def widens_from_the_third_call(graph):
    """Each of its layouts is valid by itself."""
    _CALLS[key := "wider" + json.dumps(graph)] += 1
    result = boundary_order.layout(graph)
    return result if _CALLS[key] < 3 else result | {"width": result["width"] + 10}


def _unsteady_in_three_ways(graph):
    """A mistake for each of three fixtures, so that one set of processes shows them all."""
    nodes = list(read(graph).root.walk())
    if any(node.id == "L.C" for node in nodes):
        return breaks_ties_by_hash(graph)
    anchored = any(node.element.get("ports") for node in nodes)
    return widens_from_the_third_call(graph) if anchored else changes_from_the_third_call(graph)


def reverses_unlisted_ranks(graph):
    """In two parents of the robot's views that their `sccs` do not list."""
    diagram, arrangement = _arranged(graph)
    for parent, ranks in arrangement.items():
        if parent.id in ("sensing", "telemetry"):
            ranks.reverse()
    return _drawn(diagram, arrangement)


def _edited(edit):
    """Makes a candidate of a function that edits the real one's output, given that and its diagram."""

    @wraps(edit)
    def candidate(graph):
        diagram = read(boundary_order.layout(graph))
        edit(diagram.root.element, diagram)
        return diagram.root.element

    return candidate


def _ported(diagram):
    return [node.element for node in diagram.root.walk() if node.element.get("ports")]


def _labelled(result):
    return [edge for edge in result["edges"] if edge.get("labels")]


@_edited
def calls_every_edge_a_conflict(result, diagram):
    result["diagnostics"] = {"conflicts": [{"edges": [edge.id for edge in diagram.edges]}]}


@_edited
def reports_no_opposition(result, diagram):
    hints = [
        {"edge": edge.id, "owner": edge.source.node.ancestors[-1].id, "block": [edge.target.node.id]}
        for edge in diagram.edges
    ]
    result["diagnostics"] = {"hints": hints, "conflicts": [], "ties": []}


@_edited
def ties_unknown_nodes(result, _):
    result["diagnostics"]["ties"].append({"parent": "root", "blocks": [["ghost"], ["phantom"]]})


@_edited
def names_only_outer_blocks(result, diagram):
    outer = {node.id for node in diagram.root.children}
    result["diagnostics"]["hints"] = [h for h in result["diagnostics"]["hints"] if outer & set(h["block"])]


def grows_leaves(graph):
    diagram = read(graph)
    for node in diagram.root.walk():
        if not node.children:
            node.element.update(width=140, height=80)
    return boundary_order.layout(diagram.root.element)


@_edited
def sinks_anchors(_, diagram):
    for node in _ported(diagram):
        for port in node["ports"]:
            port["x"] += 4 if port["x"] < 0 else -4


@_edited
def stretches_ports(_, diagram):
    for node in _ported(diagram):
        node["ports"][0]["height"] += 4


@_edited
def reorders_ports(_, diagram):
    for node in _ported(diagram):
        node["ports"].reverse()


@_edited
def marks_nodes_deleted(result, _):
    result["children"][0]["deleted"] = True


@_edited
def swaps_labels(result, _):
    [one], [other] = (edge["labels"] for edge in _labelled(result)[:2])
    for key in "xy":
        one[key], other[key] = other[key], one[key]


@_edited
def exiles_labels(result, _):
    for edge in _labelled(result):
        edge["labels"][0]["x"] += 50_000


@_edited
def drops_node_labels_on_routes(result, diagram):
    start = result["edges"][0]["sections"][0]["startPoint"]
    node = diagram.edges[0].source.node
    node.element["labels"][0].update(x=start["x"] - node.box.left, y=start["y"] - node.box.top - 8)


@_edited
def ends_deep_in_targets(result, _):
    for edge in result["edges"]:
        edge["sections"][0]["endPoint"]["x"] += 100


@_edited
def routes_outside_the_root(result, _):
    [section] = result["edges"][0]["sections"]
    x, y = section["startPoint"]["x"] + 50, section["startPoint"]["y"]
    section["bendPoints"] = [
        {"x": x, "y": y},
        {"x": x, "y": -9000},
        {"x": x + 20, "y": -9000},
        {"x": x + 20, "y": y},
    ]


def runs_routes_side_by_side(graph):
    result = merges_routes(graph)
    for bend in result["edges"][0]["sections"][0]["bendPoints"][1:3]:
        bend["y"] -= 0.01
    for bend in result["edges"][0]["sections"][0]["bendPoints"]:
        bend["x"] += 0.01 if bend["x"] > result["width"] / 2 else -0.01
    return result


def _unused_ports(diagram):
    used = {id(end.port) for edge in diagram.edges for end in (edge.source, edge.target)}
    return [(node, port) for node in _ported(diagram) for port in node["ports"] if id(port) not in used]


@_edited
def strands_ports(_, diagram):
    for _, port in _unused_ports(diagram):
        port["x"] += 900


@_edited
def stacks_ports(_, diagram):
    for node, port in _unused_ports(diagram):
        other = next(one for one in node["ports"] if one is not port)
        port.update(x=other["x"], y=other["y"])
