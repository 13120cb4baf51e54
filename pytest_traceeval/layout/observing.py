"""Reads a case and an output into graphs for the checks, through the suite's `view` if it has one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..errors import TraceevalError
from ..findings import Finding, Rejected
from ..suites.case import Case
from ..suites.settings import shapes
from ..suites.suite import Metric, Suite
from ..values.canonical import Json
from ..values.wire import copied
from .checks.faults import Fault, gathered
from .drawing.metrics import Drawing, Strictness, measure, read_drawing
from .engines import engine_of
from .graph.elk import read_graph
from .graph.malformed import Malformed
from .graph.model import Graph
from .graph.options import Dialect
from .graph.topology import Block, arcs_of, blocks_of
from .table import Table, combined, parse_table

_ROUNDING_OF_DOT = 0.2
_CASE_FIELDS = ("allow", "any_of", "error", "expected", "settle", "skip", "variants", "xfail")


@dataclass(frozen=True)
class Observed:
    """One output as a drawing, with its input and the table that it is held to."""

    table: Table
    given: Graph
    drawing: Drawing
    new_fields: tuple[str, ...] = ()
    """What the suite's scope lets an output add."""

    def is_pinned(self, block: Block) -> bool:
        """Returns whether the input pins any member of a block."""
        return any(self.given.nodes[one].pinned for one in block.members)

    @property
    def drawn(self) -> Graph:
        """The output's graph."""
        return self.drawing.graph

    @cached_property
    def blocks(self) -> Mapping[str, Block]:
        """The block of each of the input's visible nodes."""
        return blocks_of(self.given)

    @cached_property
    def arcs(self) -> Mapping[str, list[str]]:
        """For each visible node of the input, the siblings that its arcs lead to, once for each edge."""
        found: dict[str, list[str]] = {name: [] for name in self.blocks}
        for tail, head in arcs_of(self.given):
            found[tail].append(head)
        return found

    @cached_property
    def metrics(self) -> Mapping[str, Metric]:
        return measure(self.drawing)


def parse_view(value: Json) -> dict[str, str]:
    """Returns the checked `view` setting. Raises ValueError."""
    if not isinstance(value, dict) or not value:
        raise ValueError('give converters to ELK JSON, as { input = "module:f", output = "module:g" }')
    return shapes.table(value, {"input": shapes.reference, "output": shapes.reference})


def has_input_view(suite: Suite) -> bool:
    """Returns whether the suite's inputs have a format of their own, and are not ELK JSON."""
    return "input" in suite.settings.get("view", {})


def observed(table: Table, given: Graph, output: Json, new_fields: tuple[str, ...] = ()) -> Observed:
    """Reads an output in ELK JSON by the rules of a table. Raises `Malformed`."""
    anchors = frozenset(p.id for p in given.ports.values() if table.traceable and given.is_anchor(p))
    rules = Strictness(
        table.clearance, table.traceable, table.label_distance, anchors, given.dialect.for_outputs
    )
    return Observed(table, given, read_drawing(output, table.tolerance, rules), new_fields)


def observe(suite: Suite, case: Case, output: Json) -> Observed:
    """Reads an output for the checks. Raises `Rejected`."""
    table, given = read_case(suite, case)
    try:
        return observed(
            table, given, _viewed(suite, "output", output), suite.scope.new_fields if suite.scope else ()
        )
    except Malformed as error:
        remedy = "Make the subject return ELK JSON, or name a converter in the suite's `view`."
        message = _sentence(f"The output cannot be judged as an ELK graph: {error}")
        # The input was readable, so an unreadable output cannot be an exact copy of it.
        inexact = gathered([Fault("layout-conservation", str(error))] if table.exact else [])
        raise Rejected(Finding("invalid-output", message, remedy=remedy), *inexact) from None


@lru_cache(maxsize=2)
def read_case(suite: Suite, case: Case) -> tuple[Table, Graph]:
    """Returns a case's combined table and its input graph. Raises `Rejected`."""
    graph = read_input(suite, case.input)
    remedy = f"Correct {suite.project.show(case.file)}."
    own = {}
    # A bare graph holds its own `layout` table. Refuse other fields of a case, which would be ignored.
    if not has_input_view(suite):
        if stray := [name for name in _CASE_FIELDS if name in case.input]:
            message = f"`{stray[0]}` is a field of a case, but stands inside the graph."
            raise Rejected(
                Finding("invalid-case", message, remedy="Move the graph under `input`, beside it.")
            )
        try:
            own = parse_table(case.input["layout"]) if isinstance(case.input.get("layout"), dict) else {}
        except ValueError as error:
            raise Rejected(Finding("invalid-case", _sentence(f"`layout`: {error}"), remedy=remedy)) from None
    rounding = {"tolerance": _ROUNDING_OF_DOT} if graph.dialect.engine == "dot" else {}
    return combined(rounding, _table_in(suite.settings), own, _table_in(case.extra)), graph


def _table_in(keys: Mapping[str, Json]) -> dict[str, Json]:
    """Returns the `layout` table among these keys, merged with an `allow` that stands beside it."""
    table = dict(keys.get("layout", {}))
    if "allow" in keys:
        table["allow"] = table.get("allow", ()) + keys["allow"]
    return table


def read_input(suite: Suite, value: Json) -> Graph:
    """Returns an input as a graph, read as the subject's engine reads it. Raises `Rejected`."""
    try:
        return read_graph(_viewed(suite, "input", value), dialect=_dialect(suite))
    except Malformed as error:
        remedy = "Correct the case, or name a converter to ELK JSON in the suite's `view`."
        message = _sentence(f"The input is not an ELK graph: {error}")
        raise Rejected(Finding("invalid-case", message, remedy=remedy)) from None


def _dialect(suite: Suite) -> Dialect:
    spec = suite.subjects.get(suite.called or suite.subject or "")
    return Dialect(*engine_of(spec.server if spec else ()))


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
            return convert(copied(value))
    except Exception as error:
        raise Malformed(f"{reference} raised {error!r}") from error


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."
