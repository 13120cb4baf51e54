"""What a session left unapproved, kept so that it can be reviewed without running the subject again."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import TraceevalError
from ...findings import has_leak
from ...runs.git.stamp import Stamp, is_stamp
from ...runs.ledger import is_weakening
from ...suites.case import Case
from ...suites.suite import Suite
from ...values.canonical import Json, digest
from ...values.reading import Unreadable, decode
from ...whole_files import check_report_path, is_report, replacing
from ..judge.outcome import is_wanted
from ..results import Result, SuiteOutcome, SuiteResults
from ..state import OpenSuite

CACHED = "traceeval"
"""Our folder in pytest's cache."""
_FORMAT = 2
_PARTS = {"settings": str, "options": dict, "passed": list, "cases": dict, "unused": dict}
_NAME = re.compile(r"pending(?:-\d+-of-(\d+))?\.json")


@dataclass
class Pending:
    """What one suite has waiting for review."""

    settings: str
    """The path of its settings, from the rootdir."""
    settings_hash: str
    options: dict[str, Json]
    incomplete: str
    results: list[Result] = field(default_factory=list)
    """The results that await approval, or that did not pass."""
    passed: list[str] = field(default_factory=list)
    cases: dict[str, str] = field(default_factory=dict)
    """For each output that awaits approval, a hash of its case as it was."""
    unused: dict[str, str] = field(default_factory=dict)
    """The hash of each approved output whose case is gone."""
    checks: dict[str, Json] | None = None
    """What `Cases.to_remember` gave, for a suite whose cases no file lists."""
    weakened: list[Json] = field(default_factory=list)
    """The ledger record that would approve each `checks-weakened`."""
    code: Stamp | None = None
    """The code that gave the outputs."""


def case_hash(case: Case) -> str:
    """Hash a case, so that review can tell if it has changed since it ran."""
    return digest([case.input_hash, case.written_fields])


def settings_hash(suite: Suite) -> str:
    """Hash a suite's settings, so that review can tell if they have changed."""
    return digest(suite.written)


def record(opened: OpenSuite, done: SuiteResults, outcome: SuiteOutcome) -> Pending | None:
    """Return what review needs of a suite. None where there is nothing to approve or to refuse."""
    options, suite = opened.options, opened.suite
    written = any(write.action == "update" and not write.refused for write in outcome.writes)
    waiting = {r.key for r in done.results if r.proposal and not (written and is_wanted(r.proposal, options))}
    findings = [*outcome.findings, *(finding for result in done.results for finding in result.findings)]
    leaks = has_leak(findings)
    weakened = []
    if not (written and options.update == "all"):
        weakened = [*(result.weakened for result in done.results if result.weakened), *outcome.weakened]
    # A shard is recorded even if all its cases passed, so that review knows that they ran.
    if not (waiting or leaks or weakened or outcome.unused or options.shard):
        return None
    kept = {
        "subject": options.subject,
        "repeat": options.repeat,
        "scope": list(options.scope),
        "against": options.against,
        "root": options.root and suite.project.show(options.root),
    }
    incomplete = done.incomplete or " ".join(fault.message for fault in done.faults)
    pending = Pending(suite.shown, settings_hash(suite), kept, incomplete, weakened=weakened)
    pending.checks = opened.cases.to_remember()
    pending.unused = {stored.key: stored.output_hash for stored in outcome.unused}
    # Review shows outputs, so it must not approve weaker checks along with them.
    for result in (
        replace(one, weakened=None, by_hand="") if one.weakened or one.by_hand else one
        for one in done.results
    ):
        if result.key in waiting:
            if result.stored and (suite.ignore or suite.scrub):
                # The unparsed text holds ignored or scrubbed values, so review must call the subject for it.
                result = replace(result, stored=replace(result.stored, unparsed=None))
            pending.cases[result.key] = case_hash(opened.cases.find(result.key))
            pending.results.append(result)
        elif result.outcome == "passed":
            pending.passed.append(result.key)
        else:
            pending.results.append(replace(result, stored=None, proposal=None, places={}))
    return pending


def write(
    folder: Path,
    suites: Iterable[Pending | None],
    shard: tuple[int, int] | None = None,
    *,
    in_cache: bool = True,
) -> None:
    """Write the pending outputs, and delete an earlier session's. Those of other shards are kept.

    Outside our cache, a file of the same name may be the user's own, so only our own files are replaced.
    """
    name = f"pending-{shard[0]}-of-{shard[1]}.json" if shard else "pending.json"
    documents = [
        vars(one) | {"results": [result.encode() for result in one.results]} for one in suites if one
    ]
    folder.mkdir(parents=True, exist_ok=True)
    if not in_cache:
        check_report_path(folder / name)
    with replacing(folder / name) as ready:
        ready.write_text(json.dumps({"format": _FORMAT, "suites": documents}), encoding="ascii")
    for path, match in _files(folder):
        if match[1] != (str(shard[1]) if shard else None) and (in_cache or is_report(path)):
            path.unlink(missing_ok=True)


def read(folder: Path) -> Sequence[Pending] | None:
    """Return each suite's part, with its shards joined. None where no session has left anything."""
    if not (files := _files(folder)):
        return None
    suites: dict[str, Pending] = {}
    for path, _ in files:
        for part in _read_file(path):
            whole = suites.setdefault(part.settings, part)
            if whole is not part:
                if any(vars(whole)[key] != vars(part)[key] for key in ("settings_hash", "options", "code")):
                    raise TraceevalError(f"{path} is not from the same run as the other shards in {folder}.")
                whole.incomplete = whole.incomplete or part.incomplete
                whole.results += part.results
                whole.passed += part.passed
                whole.cases |= part.cases
                whole.unused |= part.unused
                whole.weakened += [one for one in part.weakened if one not in whole.weakened]
                if whole.checks and part.checks:
                    whole.checks["alive"] |= {
                        key: tags
                        for key, tags in part.checks["alive"].items()
                        if tags or key not in whole.checks["alive"]
                    }
                    # Only the shard that ran a test knows that it has dropped a check.
                    for name in ("gone", "inputs", "places"):
                        whole.checks[name] |= part.checks[name]
                    for key in whole.checks["gone"]:
                        whole.checks["alive"].pop(key, None)
    return list(suites.values())


def last_written(folder: Path) -> list[tuple[str, int]]:
    """Return a value that differs once another session has left its own pending outputs."""
    return [(path.name, path.stat().st_mtime_ns) for path, _ in _files(folder)]


def _files(folder: Path) -> list[tuple[Path, re.Match[str]]]:
    return [(path, match) for path in sorted(folder.glob("*.json")) if (match := _NAME.fullmatch(path.name))]


def _read_file(path: Path) -> list[Pending]:
    try:
        document = json.loads(decode(path.read_bytes()))
        if document["format"] != _FORMAT:
            raise Unreadable(f"it has format {document['format']}")
        if not all(map(_is_well_formed, document["suites"])):
            raise Unreadable("a part of it has the wrong type")
        return [
            Pending(**one | {"results": list(map(Result.decode, one["results"]))})
            for one in document["suites"]
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise TraceevalError(
            f"{path} does not hold a session's pending outputs ({error}). Run pytest again."
        ) from None


def _is_well_formed(suite: dict[str, Json]) -> bool:
    typed = all(isinstance(suite[part], sort) for part, sort in _PARTS.items())
    return typed and is_stamp(suite["code"]) and all(map(is_weakening, suite.get("weakened", ())))
