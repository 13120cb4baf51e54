"""Candidates that each make one mistake. None knows a fixture, and each is the real one in all else."""

from dataclasses import replace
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
