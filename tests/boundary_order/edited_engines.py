"""The reference engine with its source edited, and both suites' verdict on it, without a pytest session."""

import json
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType

from pytest_traceeval import Control, Evidence, Rejected
from pytest_traceeval.reference import layouts
from pytest_traceeval.reference.layouts import boundary_order, router
from pytest_traceeval.suites.project import Project
from pytest_traceeval.suites.reading.catalog import Catalog
from pytest_traceeval.suites.settings.loading import read_suite
from tests.project import CHECKOUT

# Each imports only those before it.
_ROUTER = ("geometry", "terrain", "search", "router")
_OTHERS = ("labels", "diagram", "ranking", "attachments", "placement", "drawing", "boundary_order")
_ROUTES = {}


def source_of(module):
    return (Path(layouts.__file__).parent / f"{module}.py").read_text(encoding="utf-8")


@cache
def _compiled(module):
    return compile(source_of(module), module, "exec")


def _route(connections):
    """The router is pure and takes most of the time, and most edits leave most of its inputs alone."""
    key = tuple((one.start, one.end, one.bounds, tuple(one.obstacles)) for one in connections)
    if key not in _ROUTES:
        _ROUTES[key] = router.route(connections)
    return [points and list(points) for points in _ROUTES[key]]


def engine_with(sources):
    """Returns the candidate's `layout`, with these texts in place of some of its modules."""
    modules = {name: ModuleType(f"edited.{name}") for name in (*_ROUTER, *_OTHERS)}
    named = {"edited": ModuleType("edited")} | {f"edited.{name}": one for name, one in modules.items()}
    sys.modules.update(named)
    try:
        for name, module in modules.items():
            module.__package__ = "edited"
            exec(sources.get(name) or _compiled(name), vars(module))
            if name == "router" and sources.keys().isdisjoint(_ROUTER):
                module.route = _route
    finally:
        for name in named:
            del sys.modules[name]
    return modules["boundary_order"].layout


def edited(*edits):
    """Returns the candidate's `layout` after each edit: a module, a text that it has once, and another."""
    sources = {}
    for module, old, new in edits:
        text = sources.get(module) or source_of(module)
        assert text.count(old) == 1, (module, old)
        sources[module] = text.replace(old, new)
    return engine_with(sources)


@cache
def cases():
    """Returns the suite and the case for each key of both suites, the smallest inputs first."""
    project, found = Project(CHECKOUT, CHECKOUT / "snapshots"), []
    for name in ("boundary-order", "boundary-order-generated"):
        suite = read_suite(CHECKOUT / "cases" / name / "traceeval.toml", project)
        found += [(suite, case) for case in Catalog(suite)]
    assert not [case.problem for _, case in found if case.problem]
    return {pair[1].key: pair for pair in sorted(found, key=lambda pair: len(json.dumps(pair[1].input)))}


@cache
def _variants(key):
    suite, case = cases()[key]
    return [(name, *one) for name in case.variants for one in suite.kind.variants[name].inputs(suite, case)]


def _evidence(suite, case, output, **more):
    seen = suite.kind.observe(suite, case, output)
    metrics = {name: metric.value for name, metric in suite.kind.metrics(seen).items()}
    return Evidence(suite, case, output, seen, metrics, **more)


@cache
def _run02(key):
    """The control gives the checks their known faults and `no_worse`. No output is compared with it."""
    file = CHECKOUT / "snapshots/boundary-order/run02" / f"{key}.json"
    if file.exists():
        stored = _evidence(*cases()[key], json.loads(file.read_text(encoding="utf-8"))["output"])
        return Control("run02", stored.output, stored.observed, stored.metrics)
    return None


def _calls(key, layout):
    """Yields the source, label, input and output of each call that a case asks for. `settle` makes one."""
    case = cases()[key][1]
    yield "", "", case.input, (first := layout(case.input))
    if case.settle:
        yield "settle", "", first, layout(first)
    for name, label, given in _variants(key):
        yield name, label, given, layout(given)


@cache
def _reference(key):
    return [output for *_, output in _calls(key, boundary_order.layout)]


def findings(key, layout):
    """Yields the findings of the kind's checks on each output of one case, notes too."""
    suite, case = cases()[key]
    own = None
    try:
        for source, label, given, output in _calls(key, layout):
            if own:
                evidence = _evidence(suite, replace(case, input=given), output, own=own, source=source)
            else:
                evidence = own = _evidence(suite, case, output, baseline=_run02(key))
            for check in suite.kind.checks:
                yield from check(evidence)
            if label:
                yield from suite.kind.variants[source].compare(own, evidence, label)
    except Rejected as rejected:
        yield from (rejected.finding, *rejected.also)


def differs(key, layout):
    """Returns whether any output for a case is not the reference's."""
    return any(call[-1] != known for call, known in zip(_calls(key, layout), _reference(key), strict=True))


def rejections(layout, keys=None):
    """Yields each key that gets failing `layout-…` findings, with their names.

    A case that gets just the reference's outputs is not judged again: `pytest cases` shows that they pass.
    """
    for key in keys or cases():
        found = findings(key, layout) if differs(key, layout) else ()
        if names := {one.name for one in found if one.fails and one.name.startswith("layout-")}:
            yield key, names
