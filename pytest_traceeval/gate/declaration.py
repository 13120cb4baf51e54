"""Fixing the terms of a comparison before it is made."""

import shlex
from collections.abc import Iterator

from ..errors import TraceevalError
from ..findings import Finding, Rejected
from ..suites.globs import matches
from ..suites.subject_tables import OPTIONS
from ..values.canonical import Json, digest
from ..values.text import count
from .gate import Gate
from .scoping import Membership

# These say how the program is reached, and not what is asked of it.
_NOT_TERMS = frozenset({"subjects", "timeout", "limits", "explore", "strategy", "schema", *OPTIONS})
_NOUNS = {
    "fixtures": "the input of",
    "expectations": "the expectations of",
    "settings": "the setting",
    "controls": "the control",
    "scope": "what the scope allows of",
}


def candidate(gate: Gate) -> str | None:
    return gate.suite.declaration.candidate or gate.suite.subject


def declare(gate: Gate) -> dict[str, Json]:
    """Add a declaration to the ledger, and return its hashes."""
    suite, store = gate.suite, gate.store
    faults = [case.problem for case in gate.catalog if case.problem]
    try:
        for run in sorted({*store.frozen_names, *gate.history.frozen_runs}):
            faults += store.frozen(run).verify()
        if faults:
            raise Rejected(faults[0])
        if not gate.catalog.by_key or gate.catalog.listing.unmatched:
            raise TraceevalError(
                f"Nothing was declared: {suite.shown} has no case, or a glob that matches no file."
            )
        for condition in suite.declaration.conditions:
            for glob in condition.cases:
                if not any(matches(suite.name, key, [glob]) for key in gate.catalog.by_key):
                    raise TraceevalError(
                        f"{suite.shown}: {glob!r} in the condition {condition.name!r} selects no case."
                    )
        with store.writing():
            declared = _terms(gate, store.frozen_names)
            facts = {"candidate": candidate(gate), "policy": suite.declaration.policy, "declared": declared}
            store.write(store.ledger.new_entry("declare", suite.project.rootdir, **facts))
    except Rejected as rejected:
        raise TraceevalError(f"Nothing was declared: {rejected.finding.message}") from None
    return declared


def declaration_in_force(gate: Gate) -> str | None:
    """The hash of the last declaration. To declare the same terms again does not make another."""
    declarations = gate.store.ledger.declarations
    return digest(declarations[-1]["declared"]) if declarations else None


def check_declaration(gate: Gate) -> Iterator[Finding]:
    if not (declarations := gate.store.ledger.declarations):
        return
    then = declarations[-1]["declared"]
    # A run frozen since is a comparison and not a control.
    now = _terms(gate, [run for run in then.get("controls", ()) if run in gate.store.frozen_names])
    edits = []
    for part, noun in _NOUNS.items():
        old, new = then.get(part, {}), now.get(part, {})
        for name in sorted(old.keys() | new.keys()):
            if name in old and name in new:
                edits += [f"{noun} {name}: changed"] if old[name] != new[name] else []
            elif part not in ("expectations", "scope"):
                edits.append(
                    f"{'the case' if part == 'fixtures' else noun} {name}: "
                    f"{'added' if name in new else 'removed'}"
                )
    if edits:
        message = (
            f"The suite has had {count(len(edits), 'edit')} since it was declared on "
            f"{declarations[-1]['when'][:10]}:"
        )
        folder = gate.suite.project.show(gate.suite.folder)
        remedy = (
            "Undo them, or declare again, which the ledger will show: traceeval declare "
            f"{shlex.quote(folder)}"
        )
        yield Finding("declaration-changed", message, tuple(edits), remedy)


def _terms(gate: Gate, controls: list[str]) -> dict[str, dict[str, str]]:
    cases = gate.catalog.by_key
    return {
        "fixtures": {key: case.input_hash for key, case in cases.items()},
        "expectations": {key: digest(case.terms) for key, case in cases.items()},
        "settings": {key: digest(value) for key, value in gate.suite.written.items() if key not in _NOT_TERMS}
        | {"subject": digest(gate.suite.subject)},
        "controls": {run: _contents(gate, run) for run in controls},
    } | _placed_by_code(gate)


def _placed_by_code(gate: Gate) -> dict[str, dict[str, str]]:
    """Where `when` names a function, to edit that function is to edit the scope."""
    scope = gate.suite.scope
    if scope is None or not any(":" in name for name in scope.when):
        return {}
    membership = Membership(gate.suite, [scope], "")
    cases = (case for case in gate.catalog if not case.problem)
    return {"scope": {c.key: digest(list(membership.allowance(c.key, c.tags, [c.input]))) for c in cases}}


def _contents(gate: Gate, run: str) -> str:
    frozen = gate.store.frozen(run)
    return "damaged" if any(frozen.verify()) else digest(frozen.hashes)
