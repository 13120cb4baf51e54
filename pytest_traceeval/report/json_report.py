"""The JSON report."""

import json

from ..findings import Finding
from ..gate.conclusion import Conclusion
from ..values.canonical import Json
from .session import Row, Session, full_message

FORMAT = 1


def render(session: Session) -> str:
    return dump(
        {
            "format": FORMAT,
            "verdict": "failed" if session.fails else "passed",
            **(
                {"shard": dict(zip(("index", "count", "cases"), session.shard, strict=True))}
                if session.shard
                else {}
            ),
            "suites": [_suite(suite) for suite in session.suites],
            "cases": [_case(row) for row in session.rows],
        }
    )


def dump(report: dict[str, Json]) -> str:
    """A line for each suite and each case: quick to write, and to search with grep."""
    parts = []
    for key, value in report.items():
        text = (
            "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
            if isinstance(value, list) and value
            else json.dumps(value)
        )
        parts.append(f" {json.dumps(key)}: {text}")
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _suite(suite: Conclusion) -> Json:
    extras = {write.action: {"refused": write.refused, "message": write.message} for write in suite.writes}
    summary = {key: lines for key, lines in (("scopes", suite.scopes), ("summary", suite.summary)) if lines}
    return {"name": suite.name, "findings": list(map(_finding, suite.findings)), **extras, **summary}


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
        "message": full_message(finding),
        "paths": finding.paths,
    }
