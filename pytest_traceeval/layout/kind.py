"""The entry point of `kind = "layout"`."""

from collections.abc import Iterable, Mapping

from ..findings import Finding
from ..suites.case import Case
from ..suites.kind import Evidence, Metric
from ..suites.suite import Suite
from ..values.canonical import Json
from .engines import engine_subject
from .judging import judge
from .observing import Observed, observe, parse_view, read_fixture, read_input
from .picture import picture
from .table import misfits, parse_table
from .topology import crosses_a_boundary
from .variants import VARIANTS

__all__ = ["observe", "picture"]


def is_input(value: Json) -> bool:
    return isinstance(value, dict) and "children" in value and not value.keys() & {"input", "cases"}


def check_input(suite: Suite, case: Case) -> Iterable[Finding]:
    if details := tuple(misfits(*read_fixture(suite, case))):
        remedy = f"Correct {suite.project.show(case.file)}."
        yield Finding("invalid-case", "The `layout` table does not fit the graph:", details, remedy)


def metrics(observed: Observed) -> Mapping[str, Metric]:
    return observed.metrics


def _check(evidence: Evidence) -> Iterable[Finding]:
    return judge(evidence.observed, evidence.baseline, evidence.controls)


def _cross_boundary(suite: Suite, value: Json) -> bool:
    return crosses_a_boundary(read_input(suite, value))


settings = {"layout": parse_table, "view": parse_view}
case_fields = {"layout": parse_table}
subjects = {"engine": engine_subject}
checks = (_check,)
scope_tests = {"cross-boundary": _cross_boundary}
variants = VARIANTS


def strategy(suite: Suite) -> object:
    from .strategy import graphs

    return None if "input" in suite.settings.get("view", {}) else graphs()


def reductions(suite: Suite, value: Json) -> Iterable[Json] | None:
    from .reduction import smaller_graphs

    return None if "input" in suite.settings.get("view", {}) else smaller_graphs(value)
