"""The layout kind, with this suite's cases and the oracle for the declared order."""

import json
import tomllib
from collections.abc import Iterator
from dataclasses import fields, replace

from declared_order import DeclaredOrder
from seeded_graphs import FAMILIES, seeded_graph

from pytest_traceeval import Case, Evidence, Finding, Kind, Suite
from pytest_traceeval.layout import kind as layout
from pytest_traceeval.layout.checks.faults import gathered
from pytest_traceeval.layout.table import parse_table
from pytest_traceeval.values.canonical import Json


def read_cases(suite: Suite) -> Iterator[Case]:
    """Yields the declared fixtures, this folder's own, and the seeded graphs."""
    limits = tomllib.loads((suite.folder / "limits.toml").read_text(encoding="utf-8"))["limit"]

    def case(key: str, graph: Json, table: Json) -> Case:
        allow = [limit["finding"] for limit in limits if key in limit["cases"]]
        extra = {"layout": parse_table(table | {"allow": allow})}
        return Case(key, graph, suite.path, settle=suite.settle, variants=suite.variants, extra=extra)

    for prefix, folder in (("declared", suite.folder.with_name("boundary-order")), ("written", suite.folder)):
        files = sorted(folder.glob("*.json"))
        if not files:
            raise FileNotFoundError(f"{folder} holds no fixtures")
        for file in files:
            fixture = json.loads(file.read_text(encoding="utf-8"))
            yield case(f"{prefix}/{file.stem}", fixture["input"], fixture.get("layout", {}))
    for name, family in FAMILIES.items():
        for number in range(1, family.graphs + 1):
            seeded = case(
                f"seeded/{name}-{number}", seeded_graph(name, number), {"traceable": not family.dense}
            )
            # One more graph finds more than one more variant does, and costs as much.
            yield seeded if number == 1 else replace(seeded, settle=None, variants=())


def check_declared_order(evidence: Evidence) -> Iterator[Finding]:
    """Yields a finding if an output is not in the order that the declared policy demands."""
    remedy = "Fix the layout, or declare another policy and correct declared_order.py."
    for finding in gathered(DeclaredOrder(evidence.observed).faults(), " by the declared policy"):
        yield replace(finding, remedy=remedy)


_PARTS = {part.name: getattr(layout, part.name) for part in fields(Kind) if hasattr(layout, part.name)}
kind = Kind(**_PARTS | {"read_cases": read_cases, "checks": (*layout.checks, check_declared_order)})
