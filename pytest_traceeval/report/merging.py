"""Joining the JSON reports of a matrix's shards into the report of the whole."""

from collections import Counter
from collections.abc import Mapping

from ..errors import TraceevalError
from ..runs.git.stamp import describe, is_stamp
from ..values.canonical import Json, canonical
from .json_report import FORMAT


class Incomplete(Exception):
    """The reports are not exactly one from each shard of the same run."""


def merge(reports: Mapping[str, Json]) -> dict[str, Json]:
    """Join the reports of all shards. Each is keyed by the name that an error should give it."""
    for name, report in reports.items():
        _check_shape(name, report)
    (first, shard), *others = [(name, report["shard"]) for name, report in reports.items()]
    for name, other in others:
        if other["count"] != shard["count"]:
            raise Incomplete(
                f"{first} is one of {shard['count']} shards, but {name} is one of {other['count']}."
            )
    seen = Counter(report["shard"]["index"] for report in reports.values())
    if missing := [
        f"{index}/{shard['count']}" for index in range(1, shard["count"] + 1) if index not in seen
    ][:20]:
        raise Incomplete(f"The report of shard {', '.join(missing)} is missing.")
    if twice := [index for index, times in seen.items() if times > 1]:
        raise Incomplete(f"There is more than one report of shard {twice[0]}/{shard['count']}.")
    code = reports[first].get("code")
    for name, other in others:
        if (theirs := reports[name].get("code")) != code:
            raise Incomplete(
                f"{first} is from {_described(code)}, but {name} is from {_described(theirs)}. "
                "Run every shard on the same code."
            )
        if other["cases"] != shard["cases"]:
            raise Incomplete(
                f"{first} and {name} did not collect the same cases, so some may have run in neither."
            )
    suites: dict[str, Json] = {}
    for suite in (suite for report in reports.values() for suite in report["suites"]):
        # Each shard works out the suite's own findings for itself.
        joined: Json = suites.setdefault(suite["name"], suite | {"findings": {}})
        if isinstance(update := suite.get("update"), dict) and update.get("refused"):
            joined["update"] = update
        joined["findings"].update({canonical(finding): finding for finding in suite["findings"]})
    cases = [case for report in reports.values() for case in report["cases"]]
    if not cases:
        raise Incomplete("No shard ran a case.")
    failed = sorted({str(one) for report in reports.values() for one in report.get("other_failures", ())})
    passed = all(report["verdict"] == "passed" for report in reports.values())
    return {
        "format": FORMAT,
        "verdict": "passed" if passed else "failed",
        **({"code": code} if is_stamp(code) and code["commit"] else {}),
        **({"other_failures": failed} if failed else {}),
        "suites": [
            suite | {"findings": list(suite["findings"].values())} for _, suite in sorted(suites.items())
        ],
        "cases": sorted(cases, key=lambda case: (case["suite"], case["key"], case["nodeid"])),
    }


def _described(code: Json) -> str:
    return describe(code) if is_stamp(code) else "unknown code"


def _check_shape(name: str, report: Json) -> None:
    def has(value: Json, **shape: type) -> bool:
        return isinstance(value, dict) and all(
            isinstance(value.get(key), kind) for key, kind in shape.items()
        )

    if not (
        has(report, format=int, verdict=str, suites=list, cases=list)
        and report["format"] == FORMAT
        and isinstance(report.get("other_failures", []), list)
        and all(has(suite, name=str, findings=list) for suite in report["suites"])
        and all(has(case, suite=str, key=str, nodeid=str, outcome=str) for case in report["cases"])
    ):
        raise TraceevalError(f"{name} is not a report that --traceeval-json wrote in format {FORMAT}.")
    shard: Json = report.get("shard")
    if not has(shard, index=int, count=int, cases=str) or not 1 <= shard["index"] <= shard["count"] <= 10**6:
        raise TraceevalError(f"{name} is not a shard's report: its session had no --traceeval-shard.")
