"""Whether a session's comparison meets the suite's declaration."""

from collections import Counter
from collections.abc import Sequence

from ...findings import Rejected
from ...suites.globs import matches
from ...values.text.one_line import count
from ..results import Result, SuiteOutcome
from ..state import OpenSuite
from .terms import candidate, check_declaration, declaration_in_force, declarations_alike
from .verdict import CheckedCondition, Viability

_AWAITING = "awaiting approval"
_ORDER_CHECK = "order-check"


def viability(opened: OpenSuite, results: Sequence[Result], ending: SuiteOutcome) -> Viability | None:
    """Check a session's results against the declaration. None for a suite that was never declared."""
    try:
        ledger = opened.store.ledger
        if not ledger.declarations:
            return None
    except Rejected:
        return None
    try:
        edits = [line for finding in check_declaration(opened) for line in finding.details]
    except Rejected as rejected:
        edits = [rejected.finding.message]
    options, suite = opened.options, opened.suite
    cases = opened.cases.by_key
    outcomes = dict.fromkeys(cases, "not run") | {result.key: _outcome(result) for result in results}
    for key, outcome in outcomes.items():
        # Only a skip in the case's own file is among the declared terms.
        if outcome == "skipped" and key in cases and not cases[key].skip:
            outcomes[key] = "not run"
    if suite.order_check and not any(key.startswith(_ORDER_CHECK) for key in outcomes.keys() - cases.keys()):
        outcomes[_ORDER_CHECK] = "not run"
    subject = opened.spec.name if opened.spec else None
    eased = {
        "another scope": bool(options.scope) or opened.rules.scope != suite.scope,
        "fewer calls": opened.repeat < suite.repeat,
        "calls in one process": options.in_process,
        "another root": options.root is not None,
    }
    departures = [*edits, *(what for what, so in eased.items() if so)]
    faults = [f"{key} ({outcome})" for key, outcome in outcomes.items() if outcome in ("failed", "not run")]
    faults += [
        f"{key} (failed under a mark)"
        for key, outcome in outcomes.items()
        if outcome == "xfailed" and not (key in cases and cases[key].xfail)
    ]
    faults += [f"the {write.action} was refused" for write in ending.writes if write.refused]
    faults += sorted({finding.name for finding in ending.findings if finding.fails})
    tally = Counter(outcomes.values())
    apart = {_AWAITING: _AWAITING, "skipped": "skipped as declared", "xfailed": "failing as declared"}
    ran = count(len(outcomes), "case") + "".join(
        f", {tally[outcome]:,} of them {words}" for outcome, words in apart.items() if tally[outcome]
    )
    conditions = [
        CheckedCondition(
            "The terms are as declared",
            not departures,
            _first_few(departures) or "no edit, and no flag in their place",
        ),
        CheckedCondition("The subject is the declared candidate", subject == candidate(opened), str(subject)),
        CheckedCondition("Every case ran, and nothing fails", not faults, _first_few(faults) or ran),
    ]
    for condition in suite.declaration.conditions:
        chosen = {
            key: outcome for key, outcome in outcomes.items() if matches(suite.name, key, condition.cases)
        }
        unmet = [
            f"{key} ({outcome})" for key, outcome in chosen.items() if outcome not in ("passed", _AWAITING)
        ]
        conditions.append(
            CheckedCondition(
                condition.name, bool(chosen) and not unmet, _first_few(unmet or list(chosen)) or "no case"
            )
        )
    in_force = declaration_in_force(opened)
    frozen = [entry for entry in ledger.entries if entry["action"] == "freeze" and entry.get("declaration")]
    compared = [entry for entry in frozen if entry["declaration"] == in_force]
    if allowed := suite.declaration.comparisons:
        alike = declarations_alike(opened)
        runs = [str(entry.get("run")) for entry in frozen if entry["declaration"] in alike]
        name = f"No more than {count(allowed, 'frozen comparison')}"
        conditions.insert(2, CheckedCondition(name, len(runs) <= allowed, _first_few(runs) or "none yet"))
    counted = any(write.action == "freeze" and not write.refused for write in ending.writes)
    earlier = len(frozen) - len(compared)
    return Viability(
        ledger.declarations[-1], len(ledger.declarations), compared, earlier, conditions, counted
    )


def _outcome(result: Result) -> str:
    """Return the outcome. A case that only awaits approval is no failure: the comparison comes first."""
    only_approvable = all(finding.traits.approvable for finding in result.findings if finding.fails)
    return _AWAITING if result.outcome == "failed" and result.proposal and only_approvable else result.outcome


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
