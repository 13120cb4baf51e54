"""The entry point of `kind = "layout"`."""

from collections.abc import Iterable, Mapping

from ..findings import Finding
from ..suites.case import Case
from ..suites.suite import Evidence, Metric, Suite
from ..values.canonical import Json
from .drawing.picture import picture
from .engines import engine_subject
from .graph.graphviz import read_dot
from .graph.topology import crosses_a_boundary
from .judging import allowing, judge
from .observing import Observed, has_input_view, observe, parse_view, read_case, read_input
from .reduction import smaller_graphs
from .table import misfits, parse_allow, parse_table
from .variants import VARIANTS, judge_further

__all__ = ["observe", "picture"]


def is_input(value: Json) -> bool:
    """Returns whether a case file holds a bare graph."""
    return isinstance(value, dict) and "children" in value and not value.keys() & {"input", "cases"}


def check_input(suite: Suite, case: Case) -> Iterable[Finding]:
    """Yields a finding if the table names what the input does not have."""
    if details := tuple(misfits(*read_case(suite, case))):
        remedy = f"Correct {suite.project.show(case.file)}."
        yield Finding("invalid-case", "The `layout` table does not fit the graph:", details, remedy)


def metrics(observed: Observed) -> Mapping[str, Metric]:
    return observed.metrics


def _check(evidence: Evidence) -> Iterable[Finding]:
    if evidence.own:
        return judge_further(evidence, evidence.own)
    return judge(evidence.observed, evidence.baseline, evidence.controls)


def _check_steady(evidence: Evidence) -> Iterable[Finding]:
    """Yields a layout finding beside `nondeterminism`, which says where the outputs differ."""
    if evidence.source == "repeat" and evidence.observed.table.exact:
        message = "The same graph was drawn in another way than before."
        finding = Finding("layout-unsteady", message, remedy="See `nondeterminism` for what varies.")
        yield from allowing(evidence.observed, [finding])


def _cross_boundary(suite: Suite, value: Json) -> bool:
    return crosses_a_boundary(read_input(suite, value))


settings = {"layout": parse_table, "view": parse_view, "allow": parse_allow}
case_fields = {"layout": parse_table, "allow": parse_allow}
readers = {".dot": read_dot, ".gv": read_dot}
subjects = {"engine": engine_subject}
checks = (_check, _check_steady)
scope_tests = {"cross-boundary": _cross_boundary}
variants = VARIANTS


def strategy(suite: Suite) -> object:
    """Returns the strategy that `explore` draws graphs from."""
    from .strategy import graphs

    return None if has_input_view(suite) else graphs()


def reductions(suite: Suite, value: Json) -> Iterable[Json] | None:
    """Returns smaller graphs, for reducing a failing case."""
    return None if has_input_view(suite) else smaller_graphs(value)
