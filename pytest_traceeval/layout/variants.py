"""The layout kind's variants, and the judging of their outputs and those of `settle` and later calls."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from math import dist

from ..findings import Finding, Rejected
from ..suites.case import Case
from ..suites.suite import Evidence, Suite, Variant
from . import changed_inputs
from .changed_inputs import Changes
from .checks.faults import Fault, gathered
from .checks.limits import worsened
from .graph.geometry import Point
from .graph.model import Graph
from .judging import allowing, faults_of
from .observing import Observed, has_input_view, read_case
from .table import Table


def _reordered(old: Observed, new: Observed) -> Iterator[Fault]:
    """Yields a fault for each node that has lost its place after a sibling, along either axis."""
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


def _geometry(graph: Graph) -> Iterator[tuple[str, str, list[Point]]]:
    """Yields each visible element's sort and id, with the points that fix where it and its labels lie."""
    for sort, shapes in (("node", (graph.root, *graph.visible_nodes)), ("port", graph.visible_ports)):
        for shape in shapes:
            yield sort, shape.id, [shape.box[:2], shape.box[2:], *(label.box[:2] for label in shape.labels)]
    for edge in graph.visible_edges:
        if edge.route:
            yield "edge", edge.id, [*chain(*edge.route.lines), *(label.box[:2] for label in edge.labels)]


def _redrawn(old: Observed, new: Observed) -> Iterator[Fault]:
    """Yields a fault for each visible element that is drawn elsewhere."""
    drawn = {(sort, name): points for sort, name, points in _geometry(new.drawn)}
    for sort, name, was in _geometry(old.drawn):
        now = drawn.get((sort, name), [])
        if len(was) != len(now) or max(map(dist, was, now)) > old.table.tolerance:
            yield Fault(
                "layout-unsteady", f"{sort} {name} is drawn differently", (old.drawn.path(sort, name),)
            )


def _keeps_drawing(case: Evidence, variant: Evidence, label: str) -> Iterable[Finding]:
    return allowing(case.observed, gathered(_redrawn(case.observed, variant.observed), f" with {label}"))


def judge_further(evidence: Evidence, own: Evidence) -> Iterator[Finding]:
    """Yields the findings of an extra output, such as a variant's. `own` is that of the case's own input.

    The whole table applies, except for the rules that the variant's change makes meaningless.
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
    elif evidence.source == "nest":
        # The new root adds a node and a margin, and moves what was at the edge of the canvas.
        limits = {name: limit for name, limit in table.max.items() if name not in ("nodes", "area")}
        table = replace(table, max=limits, no_worse=())
    elif evidence.source.startswith("permute-"):
        # These variants may change the order, which is only a note, and the metrics with it.
        table = replace(table, above=(), no_worse=())
    seen = replace(seen, table=table)
    reordered = evidence.source == "fold" or evidence.source.startswith("permute-")
    faults = faults_of(seen, None if reordered else before, {found.identity for found in known})
    run, metrics = (baseline.run, baseline.metrics) if baseline else ("its own output", own.metrics)
    return allowing(seen, gathered(chain(faults, worsened(seen, run, metrics, table.no_worse))))


def _for_a_folded_view(table: Table, graph: Graph) -> Table:
    """Returns the table without its rules about hidden nodes, or the expanded view's orders and limits."""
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
        if has_input_view(suite):
            message = "Layout variants change ELK JSON, but this suite's input has a format of its own."
            raise Rejected(Finding("invalid-case", message, remedy="Write the other inputs out in the case."))
        return change(read_case(suite, case)[1])

    return inputs


VARIANTS = {
    "translate": Variant(_of(changed_inputs.translated), _keeps_order),
    "reverse-undirected": Variant(_of(changed_inputs.reversed_undirected), _keeps_order),
    "permute-storage": Variant(_of(changed_inputs.permuted_storage), _notes_order),
    "permute-ids": Variant(_of(changed_inputs.permuted_ids), _notes_order),
    "fold": Variant(_of(changed_inputs.folded), lambda case, variant, label: ()),
    "nest": Variant(_of(changed_inputs.nested), _keeps_order),
    "reposition": Variant(_of(changed_inputs.repositioned), _keeps_drawing),
    "stale-geometry": Variant(_of(changed_inputs.with_stale_geometry), _keeps_drawing),
    "change-hidden": Variant(_of(changed_inputs.with_other_hidden), _keeps_drawing),
}
