"""Small ELK graphs, and the judge's verdict on them."""

from copy import deepcopy

import pytest

from pytest_traceeval.layout import observing
from pytest_traceeval.layout.drawing.metrics import measure, read_drawing
from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.judging import judge
from pytest_traceeval.layout.table import combined, parse_table
from pytest_traceeval.suites.suite import Control


def node(name, x=0, y=0, width=40, height=20, **more):
    return {"id": name, "x": x, "y": y, "width": width, "height": height, **more}


def root(*children, edges=(), **more):
    return node("root", 0, 0, 1000, 1000, children=list(children), edges=list(edges), **more)


def section(*points, **more):
    start, *bends, end = ({"x": x, "y": y} for x, y in points)
    return {"startPoint": start, "bendPoints": bends, "endPoint": end, **more}


def edge(name, source, target, *points, **more):
    route = {"sections": [section(*points)]} if points else {}
    return {"id": name, "sources": [source], "targets": [target], **route, **more}


def label(text, x=0, y=0, width=30, height=10):
    return {"text": text, "x": x, "y": y, "width": width, "height": height}


def routes(*lines):
    """A graph of these routes, each between two nodes that are points."""
    ends = [node(f"{i}{tip}", *line[tip], 0, 0) for i, line in enumerate(lines) for tip in (0, -1)]
    return root(*ends, edges=[edge(f"e{i}", f"{i}0", f"{i}-1", *line) for i, line in enumerate(lines)])


def elements(graph):
    yield graph
    for key in ("children", "ports", "edges"):
        for member in graph.get(key, ()):
            yield from elements(member)


def find(graph, name):
    return next(element for element in elements(graph) if element["id"] == name)


def changed(graph, **changes):
    """A copy, with these keys set on the elements of these ids."""
    copy = deepcopy(graph)
    for name, keys in changes.items():
        find(copy, name).update(keys)
    return copy


def metrics(graph, tolerance=1e-6):
    return {name: metric.value for name, metric in measure(read_drawing(graph, tolerance)).items()}


def observed(given, drawn=None, **table):
    return observing.observed(combined(parse_table(table)), read_graph(given), drawn or given)


def control(given, drawn=None, run="approved", **table):
    seen = observed(given, drawn, **table)
    return Control(run, drawn or given, seen, {name: metric.value for name, metric in seen.metrics.items()})


def findings(given, drawn=None, baseline=None, controls=(), **table):
    return list(judge(observed(given, drawn, **table), baseline, controls))


def failures(*args, **keywords):
    """The lines of each failing finding, by its name."""
    return {found.name: list(found.details) for found in findings(*args, **keywords) if found.fails}


def sampled(values, *sample):
    """Parameters for a test, all marked slow but those in `sample`."""
    assert set(sample) <= set(values)
    return [pytest.param(value, marks=() if value in sample else pytest.mark.slow) for value in values]
