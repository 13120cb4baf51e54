"""Whether a session's comparison meets the suite's declaration."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..findings import APPROVABLE, Rejected
from ..suites.globs import matches
from ..values.canonical import Json
from ..values.text import count
from .conclusion import Conclusion
from .declaration import candidate, check_declaration, declaration_in_force
from .gate import Gate
from .result import Result

_AWAITING = "awaiting approval"
_ORDER_CHECK = "order-check"


@dataclass(frozen=True)
class Held:
    condition: str
    holds: bool
    evidence: str


@dataclass(frozen=True)
class Verdict:
    declaration: dict[str, Json]
    """Its entry in the ledger."""
    declarations: int
    compared: Sequence[dict[str, Json]]
    """The runs frozen under this declaration."""
    compared_earlier: int
    conditions: Sequence[Held]
    frozen: bool
    """Whether this session is one of the compared runs."""

    @property
    def viable(self) -> bool:
        return all(condition.holds for condition in self.conditions)


def verdict(gate: Gate, results: Sequence[Result], conclusion: Conclusion) -> Verdict | None:
    """None for a suite that was never declared."""
    try:
        ledger = gate.store.ledger
        if not ledger.declarations:
            return None
    except Rejected:
        return None
    try:
        edits = [line for finding in check_declaration(gate) for line in finding.details]
    except Rejected as rejected:
        edits = [rejected.finding.message]
    options, suite = gate.options, gate.suite
    cases = gate.catalog.by_key
    outcomes = dict.fromkeys(cases, "not run") | {result.key: _standing(result) for result in results}
    for key, outcome in outcomes.items():
        # Only a skip in the case's own file is among the declared terms.
        if outcome == "skipped" and key in cases and not cases[key].skip:
            outcomes[key] = "not run"
    if suite.order_check and not any(key.startswith(_ORDER_CHECK) for key in outcomes.keys() - cases.keys()):
        outcomes[_ORDER_CHECK] = "not run"
    subject = gate.spec.name if gate.spec else None
    eased = {
        "another scope": bool(options.scope) or gate.history.scope != suite.scope,
        "fewer calls": gate.repeat < suite.repeat,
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
    faults += [f"the {write.action} was refused" for write in conclusion.writes if write.refused]
    faults += sorted({finding.name for finding in conclusion.findings if finding.fails})
    tally = Counter(outcomes.values())
    apart = {_AWAITING: _AWAITING, "skipped": "skipped as declared", "xfailed": "failing as declared"}
    ran = count(len(outcomes), "case") + "".join(
        f", {tally[outcome]:,} of them {words}" for outcome, words in apart.items() if tally[outcome]
    )
    conditions = [
        Held(
            "The terms are as declared",
            not departures,
            _some(departures) or "no edit, and no flag in their place",
        ),
        Held("The subject is the declared candidate", subject == candidate(gate), str(subject)),
        Held("Every case ran, and nothing fails", not faults, _some(faults) or ran),
    ]
    for condition in suite.declaration.conditions:
        chosen = {
            key: outcome for key, outcome in outcomes.items() if matches(suite.name, key, condition.cases)
        }
        unmet = [
            f"{key} ({outcome})" for key, outcome in chosen.items() if outcome not in ("passed", _AWAITING)
        ]
        conditions.append(
            Held(condition.name, bool(chosen) and not unmet, _some(unmet or list(chosen)) or "no case")
        )
    in_force = declaration_in_force(gate)
    frozen = [entry for entry in ledger.entries if entry["action"] == "freeze" and entry.get("declaration")]
    compared = [entry for entry in frozen if entry["declaration"] == in_force]
    counted = any(write.action == "freeze" and not write.refused for write in conclusion.writes)
    earlier = len(frozen) - len(compared)
    return Verdict(ledger.declarations[-1], len(ledger.declarations), compared, earlier, conditions, counted)


def _standing(result: Result) -> str:
    """A comparison comes before the approval that it is meant to justify."""
    only_approvable = all(finding.name in APPROVABLE for finding in result.findings if finding.fails)
    return _AWAITING if result.outcome == "failed" and result.proposal and only_approvable else result.outcome


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
