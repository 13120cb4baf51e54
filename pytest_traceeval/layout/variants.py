"""Changes to an input that should leave the order of its nodes alone, and the judging of their outputs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from ..findings import Finding, Rejected
from ..suites.case import Case
from ..suites.suite import Evidence, Suite, Variant
from ..values.canonical import Json
from ..values.wire import copied
from .checks.faults import Fault, gathered
from .checks.limits import worsened
from .graph.elk import read_graph
from .graph.geometry import hull
from .graph.model import Graph, Node
from .judging import allowing, faults_of
from .observing import Observed, read_fixture
from .table import Table

_FAR = 1000
_FOLDED_SIZE = {"width": 80, "height": 40}
_OPPOSITES = (("sources", "targets"), ("source", "target"), ("sourcePort", "targetPort"))

Changes = Iterator[tuple[str, Json]]


def _copy(graph: Graph) -> Graph:
    """One whose `raw` objects are free to be edited."""
    return read_graph(copied(graph.root.raw), dialect=graph.dialect)


def _parents(graph: Graph) -> list[Node]:
    return [node for node in graph.visible_nodes if node.id in graph.children]


def translated(graph: Graph) -> Changes:
    """Yields the graph with each unpinned parent moved far up, and far down."""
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
    """Yields the graph with the ends of its undirected edges swapped."""
    copy = _copy(graph)
    edges = [edge.raw for edge in copy.visible_edges if not edge.directed]
    opposite = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}
    for edge in edges:
        edge.update({opposite[key]: edge.pop(key) for key in opposite if key in edge})
        edge.pop("sections", None)
    if edges:
        yield "undirected edges reversed", copy.root.raw


def permuted_storage(graph: Graph) -> Changes:
    """Yields the graph with its lists of children and edges reversed."""
    copy = _copy(graph)
    for node in copy.nodes.values():
        for key in ("children", "edges"):
            (node.raw.get(key) or []).reverse()
    yield "nodes and edges stored in reverse", copy.root.raw


def permuted_ids(graph: Graph) -> Changes:
    """Yields the graph with its edges' ids dealt out in reverse."""
    copy = _copy(graph)
    edges = [copy.edges[name].raw for name in sorted(copy.edges)]
    for edge, name in zip(edges, [edge["id"] for edge in reversed(edges)], strict=True):
        edge["id"] = name
    if len(edges) > 1:
        yield "edge ids dealt out in reverse", copy.root.raw


def folded(graph: Graph) -> Changes:
    """Yields the graph with each parent in turn folded."""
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
    return gathered(_reordered(case.observed, variant.observed), f" with {label}")


def _notes_order(case: Evidence, variant: Evidence, label: str) -> Iterable[Finding]:
    return map(Finding.as_note, _keeps_order(case, variant, label))


def judge_further(evidence: Evidence, own: Evidence) -> Iterator[Finding]:
    """Yields the findings of an output other than the case's own, which `own` is the evidence of.

    It is held to the whole table, less what its input was changed to be free of.
    """
    seen: Observed = evidence.observed
    table, baseline = seen.table, own.baseline
    before: Observed = baseline.observed if baseline else own.observed
    known = [found for found in before.drawing.violations if found.known_as] if baseline else []
    if evidence.source == "permute-ids":
        names = sorted(before.drawn.edges)
        dealt = dict(zip(names, reversed(names), strict=True))
        for found in list(known):
            edges = tuple(map(dealt.__getitem__, found.edges))
            # A pair of labels is listed in the order of its edges' ids.
            known += [found._replace(edges=edges), found._replace(edges=edges[::-1], parts=found.parts[::-1])]
    if evidence.source == "fold":
        table = _for_a_folded_view(table, seen.given)
    elif evidence.source.startswith("permute-"):
        # Another order is only a note here, and it may well trace better or worse.
        table = replace(table, above=(), no_worse=())
    seen = replace(seen, table=table)
    reordered = evidence.source == "fold" or evidence.source.startswith("permute-")
    faults = faults_of(seen, None if reordered else before, {found.identity for found in known})
    run, metrics = (baseline.run, baseline.metrics) if baseline else ("its own output", own.metrics)
    return allowing(seen, gathered(chain(faults, worsened(seen, run, metrics, table.no_worse))))


def _for_a_folded_view(table: Table, graph: Graph) -> Table:
    """Without what speaks of hidden nodes, and without the orders and figures of the expanded view."""
    return replace(
        table,
        above=(),
        max={},
        no_worse=(),
        before=tuple(
            links for links in table.before if not any(graph.nodes[n].hidden for g in links for n in g)
        ),
        sccs={parent: blocks for parent, blocks in table.sccs.items() if parent in graph.children},
    )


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
    "fold": Variant(_of(folded), lambda case, variant, label: ()),
}
