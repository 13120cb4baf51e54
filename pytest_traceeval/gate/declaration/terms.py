"""Declaring a comparison's terms before it is made: the cases, the settings and the control runs.

A control is a frozen run that exists when the terms are declared.
"""

from collections.abc import Iterator

from ...errors import TraceevalError
from ...findings import Finding, Rejected
from ...subjects.process.shell import shell
from ...suites.globs import matches
from ...suites.settings.subject_tables import OPTIONS
from ...values.canonical import Json, digest
from ...values.text.one_line import count
from ..baselines.scope import Membership, files_of
from ..state import OpenSuite

# These settings say how the subject is called, and not what it must do.
_NOT_TERMS = frozenset({"subjects", "timeout", "limits", "explore", "strategy", "schema", *OPTIONS}) - {
    "in_a_row"
}
_NOUNS = {
    "fixtures": "the input of",
    "expectations": "the expectations of",
    "settings": "the setting",
    "controls": "the control",
    "scope": "what the scope allows of",
}


def candidate(opened: OpenSuite) -> str | None:
    """Return the name of the subject that the declaration is about."""
    return opened.suite.declaration.candidate or opened.suite.subject


def declare(opened: OpenSuite) -> dict[str, Json]:
    """Add a declaration to the ledger, and return its hashes."""
    suite, store = opened.suite, opened.store
    faults = [case.problem for case in opened.cases if case.problem]
    try:
        for run in sorted({*store.frozen_names, *opened.rules.frozen_runs}):
            faults += store.frozen(run).verify()
        if faults:
            raise Rejected(faults[0])
        if any(fault.name == "empty-suite" for fault in opened.cases.faults()):
            raise TraceevalError(
                f"Nothing was declared: {suite.shown} has no case, or a glob that matches no file."
            )
        for condition in suite.declaration.conditions:
            for glob in condition.cases:
                if not any(matches(suite.name, key, [glob]) for key in opened.cases.by_key):
                    raise TraceevalError(
                        f"{suite.shown}: {glob!r} in the condition {condition.name!r} selects no case."
                    )
        with store.writing():
            declared = _terms(opened, store.frozen_names)
            facts = {"candidate": candidate(opened), "policy": suite.declaration.policy, "declared": declared}
            store.write(store.ledger.new_entry("declare", suite.project.rootdir, **facts))
    except Rejected as rejected:
        raise TraceevalError(f"Nothing was declared: {rejected.finding.message}") from None
    return declared


def declaration_in_force(opened: OpenSuite) -> str | None:
    """Return the hash of the last declaration. Declaring the same terms again gives the same hash."""
    declarations = opened.store.ledger.declarations
    return digest(declarations[-1]["declared"]) if declarations else None


def declarations_alike(opened: OpenSuite) -> set[str]:
    """Return the hashes of the last declaration and of those that differ from it only in their controls.

    Declaring again turns the compared runs into controls. That must not reset the count of comparisons.
    """
    declared = [entry["declared"] for entry in opened.store.ledger.declarations]
    terms = [one | {"controls": {}} for one in declared]
    return {digest(one) for one, same in zip(declared, terms, strict=True) if same == terms[-1]}


def check_declaration(opened: OpenSuite) -> Iterator[Finding]:
    """Report every edit to the suite since it was last declared."""
    if not (declarations := opened.store.ledger.declarations):
        return
    then = declarations[-1]["declared"]
    # A run that was frozen after the declaration is a comparison, and not a control.
    now = _terms(opened, [run for run in then.get("controls", ()) if run in opened.store.frozen_names])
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
        folder = opened.suite.project.show(opened.suite.folder)
        remedy = (
            "Undo them, or declare again, which the ledger will show: traceeval declare "
            f"{shell.quote(folder)}"
        )
        yield Finding("declaration-changed", message, tuple(edits), remedy)


def _terms(opened: OpenSuite, controls: list[str]) -> dict[str, dict[str, str]]:
    cases = opened.cases.by_key
    return {
        "fixtures": {key: case.input_hash for key, case in cases.items()},
        "expectations": {key: digest(case.written_fields) for key, case in cases.items()},
        "settings": {
            key: digest(value) for key, value in opened.suite.written.items() if key not in _NOT_TERMS
        }
        | {"subject": digest(opened.suite.subject)},
        "controls": {run: _hash_of_run(opened, run) for run in controls},
    } | _scope_hashes(opened)


def _scope_hashes(opened: OpenSuite) -> dict[str, dict[str, str]]:
    """If `when` names a function, hash what the scope allows of each case: editing it changes the scope."""
    scope = opened.suite.scope
    if scope is None or not any(":" in name for name in scope.when):
        return {}
    membership = Membership(opened.suite, [scope], "")
    cases = (case for case in opened.cases if not case.problem)
    # Ledgers hold these hashes, so their form is fixed: the paths that may change, or none.
    paths = list(scope.paths) if scope.paths and "$" not in scope.paths else ["$"]
    inside = {
        case.key: bool(membership.allowance(case.key, case.tags, [case.input], files_of(case)))
        for case in cases
    }
    return {"scope": {key: digest(paths if is_inside else []) for key, is_inside in inside.items()}}


def _hash_of_run(opened: OpenSuite, run: str) -> str:
    frozen = opened.store.frozen(run)
    return "damaged" if any(frozen.verify()) else digest(frozen.hashes)
