"""The page of a test run."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from ...findings import APPROVABLE, LEAK, Rejected
from ...gate.cleaning import clean
from ...gate.conclusion import Conclusion
from ...gate.gate import Gate
from ...gate.result import Result
from ...gate.review import Change
from ...gate.verdict import verdict
from ...runs.stored import Stored
from ...suites.case import Case, OneOf
from ...suites.suite import APPROVED
from ...values.canonical import Json, same
from ...values.diff import diff
from ...values.text import count, printable
from ..session import Row, Session
from .document import Heading, document
from .listing import Entry, change_of
from .sheet import lines_of, metrics_table, place_of
from .sides import Side, stored_side

_NOW = "this run"
_OUTCOMES = ("failed", "xfailed", "skipped", "passed")


def render(session: Session) -> str:
    entries = [
        Entry(suite.name, None, "failed" if suite.fails else "passed", suite.findings)
        for suite in session.suites
        if suite.findings
    ]
    entries += [_entry(row, session.gates.get(row.result.suite)) for row in session.rows]
    suites = [_suite(suite, session) for suite in session.suites]
    return document(
        Heading(session.fails, "Failed" if session.fails else "Passed", _tally(session), suites), entries
    )


def _tally(session: Session) -> str:
    outcomes = Counter[str](row.result.outcome for row in session.rows)
    told = ", ".join(f"{outcomes[name]:,} {name}" for name in _OUTCOMES if outcomes[name])
    sentences = [f"{count(len(session.rows), 'case')}: {told}." if told else "No case ran."]
    if failing := sum(suite.fails for suite in session.suites):
        sentences.append(f"{count(failing, 'failing suite')}.")
    if session.interrupted:
        sentences.append("The session did not run to its end.")
    return " ".join(sentences)


def _suite(suite: Conclusion, session: Session) -> Json:
    results = [row.result for row in session.rows if row.result.suite == suite.name]
    unchecked = Counter(result.unchecked for result in results if result.unchecked)
    lines = [*suite.summary, *(f"{text} ({count(cases, 'case')})" for text, cases in unchecked.items())]
    gate = session.gates.get(suite.name)
    declared = verdict(gate, results, suite) if gate else None
    return {
        "name": printable(suite.name),
        "scopes": list(map(printable, suite.scopes)),
        "writes": [[write.refused, printable(write.message)] for write in suite.writes],
        "lines": list(map(printable, lines)),
        "declared": declared
        and {
            "viable": declared.viable,
            "conditions": [
                [printable(c.condition), c.holds, printable(c.evidence)] for c in declared.conditions
            ],
        },
    }


def _entry(row: Row, gate: Gate | None) -> Entry:
    result = row.result
    case = gate.catalog.by_key.get(result.key) if gate else None
    facts: dict[str, Json] = {"command": printable(f"pytest {shlex.quote(row.nodeid)}")}
    if gate and case:
        facts["place"] = place_of(gate.suite, case)
    if result.reason:
        facts["reason"] = printable(result.reason)
    if result.printed:
        facts["printed"] = lines_of(result.printed.replace("\r\n", "\n").expandtabs(4))
    if result.metrics:
        controls = {run: one["metrics"] for run, one in result.controls.items()}
        facts["metrics"] = metrics_table(controls | {_NOW: result.metrics})
    differing = [run for run, one in result.controls.items() if not one["same"]]
    sides = partial(_sides, gate, case, result) if gate and case and (result.findings or differing) else None
    gist = f"differs from {', '.join(differing)}" if differing else result.reason
    change = _change(gate, case, result) if gate and case else None
    return Entry(result.suite, result.key, result.outcome, result.findings, case, facts, sides, gist, change)


def _change(gate: Gate, case: Case, result: Result) -> Change | None:
    if any(one.fails and one.paths and one.name in (LEAK, *APPROVABLE) for one in result.findings):
        for _, stored in _runs(gate, case):
            if result.entry and not same(stored.output, result.entry.output):
                return change_of(result.suite, stored, result.entry)
    return None


def _sides(gate: Gate, case: Case, result: Result) -> Sequence[Side]:
    suite, runs = gate.suite, dict(_runs(gate, case))
    now = result.entry
    if now is None and not result.findings and suite.snapshot is not False:
        # A case that passes with no note has given its approved output.
        now = runs.get(APPROVED)
    if now is None or now.failure:
        return ()
    sides = [stored_side(run, stored, suite, case) for run, stored in runs.items()]
    if isinstance(case.expectation, OneOf) and any(
        one.name == "expected-mismatch" for one in result.findings
    ):
        allowed = (clean(suite, value) for value in case.expectation.values)
        nearest = min(allowed, key=lambda value: len(diff(value, now.output)))
        sides.insert(0, Side("expected", nearest, suite, case))
    return [*sides, Side(_NOW, now.output, suite, case)]


def _runs(gate: Gate, case: Case) -> Iterator[tuple[str, Stored]]:
    """The baseline first. A run that cannot be read has its finding already, if anything depends on it."""
    history, names = gate.history, [APPROVED, *gate.store.frozen_names]
    with suppress(Rejected):
        names.insert(0, history.baseline(case)[0])
    for name in dict.fromkeys(names):
        with suppress(Rejected):
            if (stored := history.find(name, case)) and not stored.failure:
                yield name, stored
