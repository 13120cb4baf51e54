"""From a case and an output to what the checks look at, through the suite's `view` where it has one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..errors import TraceevalError, suggest
from ..findings import Finding, Rejected
from ..suites.case import Case
from ..suites.kind import Metric
from ..suites.suite import Suite
from ..values.canonical import Json, compact
from .drawing import Drawing, measure, read_drawing
from .elk import read_graph
from .graph import Graph, Malformed
from .table import Table, combined, parse_table
from .topology import Block, blocks_of

_SIDES = ("input", "output")
_CASE_FIELDS = ("any_of", "error", "expected", "settle", "skip", "variants", "xfail")


@dataclass(frozen=True)
class Observed:
    table: Table
    given: Graph
    drawing: Drawing

    @property
    def drawn(self) -> Graph:
        return self.drawing.graph

    @cached_property
    def blocks(self) -> Mapping[str, Block]:
        return blocks_of(self.given)

    @cached_property
    def metrics(self) -> Mapping[str, Metric]:
        return measure(self.drawing)


def parse_view(value: Json) -> dict[str, str]:
    if not isinstance(value, dict) or not value:
        raise ValueError('give converters to ELK JSON, as { input = "module:f", output = "module:g" }')
    for side, reference in value.items():
        if side not in _SIDES:
            raise ValueError(f"unknown key {side!r}. {suggest(side, _SIDES)}")
        if not isinstance(reference, str) or not all(reference.partition(":")):
            raise ValueError(f'`{side}` is {reference!r}, not "module:function"')
    return value


def observe(suite: Suite, case: Case, output: Json) -> Observed:
    table, given = read_fixture(suite, case)
    try:
        return Observed(table, given, read_drawing(_viewed(suite, "output", output), table.tolerance))
    except Malformed as error:
        remedy = "Make the subject return ELK JSON, or name a converter in the suite's `view`."
        message = _sentence(f"The output cannot be judged as an ELK graph: {error}")
        raise Rejected(Finding("invalid-output", message, remedy=remedy)) from None


@lru_cache(maxsize=2)
def read_fixture(suite: Suite, case: Case) -> tuple[Table, Graph]:
    graph = read_input(suite, case.input)
    remedy = f"Correct {suite.project.show(case.file)}."
    own = {}
    # A bare graph has nowhere else for its table, and what it asks for must not go unheeded.
    if "input" not in suite.settings.get("view", {}):
        if stray := [name for name in _CASE_FIELDS if name in case.input]:
            message = f"`{stray[0]}` is a field of a case, but stands inside the graph."
            raise Rejected(
                Finding("invalid-case", message, remedy="Move the graph under `input`, beside it.")
            )
        try:
            own = parse_table(case.input["layout"]) if isinstance(case.input.get("layout"), dict) else {}
        except ValueError as error:
            raise Rejected(Finding("invalid-case", _sentence(f"`layout`: {error}"), remedy=remedy)) from None
    return combined(suite.settings.get("layout", {}), own, case.extra.get("layout", {})), graph


def read_input(suite: Suite, value: Json) -> Graph:
    try:
        return read_graph(_viewed(suite, "input", value))
    except Malformed as error:
        remedy = "Correct the case, or name a converter to ELK JSON in the suite's `view`."
        message = _sentence(f"The input is not an ELK graph: {error}")
        raise Rejected(Finding("invalid-case", message, remedy=remedy)) from None


def _viewed(suite: Suite, side: str, value: Json) -> Json:
    reference = suite.settings.get("view", {}).get(side)
    if reference is None:
        return value
    try:
        convert = suite.imports.load(reference)
    except Exception as error:
        raise TraceevalError(f"{suite.shown}: `view.{side}`: cannot load {reference}: {error!r}") from error
    try:
        with suite.imports:
            # The value itself is stored and compared, so a converter must not get to change it.
            return convert(json.loads(compact(value)))
    except Exception as error:
        raise Malformed(f"{reference} raised {error!r}") from error


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."
