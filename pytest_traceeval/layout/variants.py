"""Changes to an input that should leave the order of its nodes alone."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ..findings import Finding, Rejected
from ..suites.case import Case
from ..suites.kind import Evidence, Variant
from ..suites.suite import Suite
from ..values.canonical import Json, compact
from .checks.conservation import check_conservation
from .checks.faults import Fault, gathered
from .checks.folding import check_folding
from .elk import read_graph
from .geometry import hull
from .graph import Graph, Node
from .judging import as_fault
from .observing import Observed, read_fixture

_FAR = 1000
_FOLDED_SIZE = {"width": 80, "height": 40}
_OPPOSITES = (("sources", "targets"), ("source", "target"), ("sourcePort", "targetPort"))

Changes = Iterator[tuple[str, Json]]


def _copy(graph: Graph) -> Graph:
    """One whose `raw` objects are free to be edited."""
    return read_graph(json.loads(compact(graph.root.raw)))


def _parents(graph: Graph) -> list[Node]:
    return [node for node in graph.visible_nodes if node.id in graph.children]


def translated(graph: Graph) -> Changes:
    far = _FAR + round(hull(node.box for node in graph.nodes.values()).height)
    for parent in _parents(graph):
        if not parent.raw.get("traceeval", {}).get("pinned"):
            for way, shift in (("up", -far), ("down", far)):
                copy = _copy(graph)
                for shape in _carried(copy, copy.nodes[parent.id]):
                    shape["y"] = shape.get("y", 0) + shift
                yield f"{parent.id} moved {way}", copy.root.raw


def _carried(graph: Graph, parent: Node) -> Iterator[Json]:
    """`parent`, and the shapes in it that have world coordinates and so do not follow it."""
    yield parent.raw
    for node in graph.nodes.values():
        if parent.id in node.lineage and node.options.get("shapeCoords") == "ROOT":
            for key in ("children", "ports", "labels"):
                yield from node.raw.get(key) or ()
            yield from (label for port in node.raw.get("ports") or () for label in port.get("labels") or ())


def reversed_undirected(graph: Graph) -> Changes:
    copy = _copy(graph)
    edges = [edge.raw for edge in copy.visible_edges if not edge.directed]
    opposite = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}
    for edge in edges:
        edge.update({opposite[key]: edge.pop(key) for key in opposite if key in edge})
        edge.pop("sections", None)
    if edges:
        yield "undirected edges reversed", copy.root.raw


def permuted_storage(graph: Graph) -> Changes:
    copy = _copy(graph)
    for node in copy.nodes.values():
        for key in ("children", "edges"):
            (node.raw.get(key) or []).reverse()
    yield "nodes and edges stored in reverse", copy.root.raw


def permuted_ids(graph: Graph) -> Changes:
    copy = _copy(graph)
    edges = [copy.edges[name].raw for name in sorted(copy.edges)]
    for edge, name in zip(edges, [edge["id"] for edge in reversed(edges)], strict=True):
        edge["id"] = name
    if len(edges) > 1:
        yield "edge ids dealt out in reverse", copy.root.raw


def folded(graph: Graph) -> Changes:
    for parent in _parents(graph):
        copy = _copy(graph)
        raw = copy.nodes[parent.id].raw
        stored = {key: raw.get(key, 0) for key in _FOLDED_SIZE}
        raw.update(_FOLDED_SIZE, traceeval=raw.get("traceeval", {}) | {"folded": stored})
        yield f"{parent.id} folded", copy.root.raw


def _reordered(old: Observed, new: Observed) -> Iterator[Fault]:
    """Each node that has lost its place after a sibling, along either axis."""
    tolerance = old.table.tolerance
    for children in old.drawn.children.values():
        kept = [child for child in children if child in new.drawn.nodes]
        for axis, word in ((1, "above"), (0, "left of")):
            was, now = ({c: seen.drawn.nodes[c].box.centre[axis] for c in kept} for seen in (old, new))
            order = sorted(kept, key=was.__getitem__)
            # Of the nodes that were clearly before this one, `last` is now the furthest on.
            passed, last = 0, None
            for node in order:
                while was[node] - was[order[passed]] > tolerance:
                    if last is None or now[order[passed]] > now[last]:
                        last = order[passed]
                    passed += 1
                if last is not None and now[node] - now[last] <= tolerance:
                    paths = old.drawn.node_path(last), old.drawn.node_path(node)
                    yield Fault("variant-mismatch", f"{last} is no longer {word} {node}", paths)


def _keeps_order(case: Evidence, variant: Evidence, label: str) -> Iterable[Finding]:
    faults = chain(check_conservation(variant.observed), _reordered(case.observed, variant.observed))
    return gathered(faults, f" with {label}")


def _notes_order(case: Evidence, variant: Evidence, label: str) -> Iterable[Finding]:
    found = _keeps_order(case, variant, label)
    return [finding.as_note() if finding.name == "variant-mismatch" else finding for finding in found]


def _keeps_folds(_: Evidence, variant: Evidence, label: str) -> Iterable[Finding]:
    seen: Observed = variant.observed
    entered = (as_fault(seen.drawn, v) for v in seen.drawing.violations if v.finding == "layout-fold")
    return gathered(chain(check_conservation(seen), check_folding(seen), entered), f" with {label}")


def _of(change: Callable[[Graph], Changes]) -> Callable[[Suite, Case], Changes]:
    def inputs(suite: Suite, case: Case) -> Changes:
        if "input" in suite.settings.get("view", {}):
            message = "Layout variants change ELK JSON, but this suite's input has a format of its own."
            raise Rejected(Finding("invalid-case", message, remedy="Write the other inputs out in the case."))
        return change(read_fixture(suite, case)[1])

    return inputs


VARIANTS = {
    "translate": Variant(_of(translated), _keeps_order),
    "reverse-undirected": Variant(_of(reversed_undirected), _keeps_order),
    "permute-storage": Variant(_of(permuted_storage), _notes_order),
    "permute-ids": Variant(_of(permuted_ids), _notes_order),
    "fold": Variant(_of(folded), _keeps_folds),
}
