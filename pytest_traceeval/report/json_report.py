"""The JSON report."""

from ..findings import Finding
from ..gate.results import SuiteOutcome
from ..values.canonical import Json, dumps
from .session import Row, Session, finding_text

FORMAT = 1


def render(session: Session) -> str:
    report: dict[str, Json] = {"format": FORMAT, "verdict": "failed" if session.fails else "passed"}
    if session.code and (session.code["commit"] or session.shard):
        report["code"] = session.code
    if session.shard:
        report["shard"] = dict(zip(("index", "count", "cases"), session.shard, strict=True))
    if others := [*session.collection_errors, *session.other_failures]:
        report["other_failures"] = others
    report["suites"] = [_suite(suite, counted=not session.shard) for suite in session.suites]
    return dump(report | {"cases": list(map(_case, session.rows))})


def dump(report: dict[str, Json]) -> str:
    """Returns the report as text with a line for each suite and case: quick to write, and to grep."""
    parts = []
    for key, value in report.items():
        has_lines = isinstance(value, list) and value
        text = "[\n  " + ",\n  ".join(map(dumps, value)) + "\n ]" if has_lines else dumps(value)
        parts.append(f" {dumps(key)}: {text}")
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _suite(suite: SuiteOutcome, *, counted: bool) -> Json:
    """Returns a suite's data. A shard does not count unchecked cases, since most belong to other shards."""
    extras: Json = {
        write.action: {"refused": write.refused, "message": write.message} for write in suite.writes
    }
    extras |= {"scopes": suite.scopes, "summary": suite.summary, "unchecked": counted and suite.unchecked}
    present = {key: value for key, value in extras.items() if value}
    return {"name": suite.name, "findings": list(map(_finding, suite.findings)), **present}


def _case(row: Row) -> Json:
    result = row.result
    extras = {
        "reason": result.reason,
        "unchecked": result.unchecked,
        "places": result.places,
        "controls": result.controls,
    }
    return {
        "suite": result.suite,
        "key": result.key,
        "nodeid": row.nodeid,
        "outcome": result.outcome,
        "calls": result.calls,
        "metrics": result.metrics,
        "findings": list(map(_finding, result.findings)),
        **{key: value for key, value in extras.items() if value},
    }


def _finding(finding: Finding) -> Json:
    return {
        "name": finding.name,
        "fails": finding.fails,
        "message": finding_text(finding),
        "paths": finding.paths,
    }
