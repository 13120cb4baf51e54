"""Deciding what an update writes, and writing it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from ..errors import TraceevalError
from ..findings import LEAK, Finding, Rejected
from ..runs.run import approved_files, entry_names
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.suite import APPROVED
from ..values.canonical import Json
from ..values.text import count
from .admission import check_update
from .audit import Audit
from .eligibility import is_wanted
from .gate import Gate
from .result import Result


@dataclass(frozen=True)
class Sitting:
    """What a session did with one suite."""

    results: Sequence[Result]
    incomplete: str = ""
    """Why the results cannot be trusted to be exactly one for each selected case."""
    faults: Sequence[Finding] = ()
    """What the subject did wrong that is no one case's finding."""


@dataclass(frozen=True)
class Plan:
    accepted: Sequence[Result] = ()
    removed: Sequence[Stored] = ()
    unchecked: Sequence[str] = ()
    forgotten: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.accepted or self.removed or self.forgotten)

    def describe(self) -> str:
        proposals = [result.proposal for result in self.accepted if result.proposal]
        numbers = {
            "new": sum(p.before is None for p in proposals),
            "changed": sum(p.before is not None and not p.first for p in proposals),
            "moved": sum(p.first and p.moved_from is not None for p in proposals),
            "stored in a new form": sum(
                p.first and p.before is not None and not p.moved_from for p in proposals
            ),
            "removed": len(self.removed) + len(self.forgotten),
        }
        return ", ".join(f"{number:,} {word}" for word, number in numbers.items() if number)


def decide(gate: Gate, sitting: Sitting, audit: Audit) -> Plan:
    """The one place that says what may be written. Raises TraceevalError, with why, where nothing may."""
    options, results = gate.options, sitting.results
    check_update(gate)
    if sitting.incomplete:
        raise TraceevalError(f"{sitting.incomplete}.")
    blocking = [finding for finding in audit.findings if finding.fails and finding.name != "unused-snapshot"]
    blocking += [
        f
        for result in results
        for f in result.findings
        if f.fails and f.name in (LEAK, "order-dependence", "build-failed")
    ]
    if blocking:
        raise TraceevalError(f"{' and '.join(sorted({f.name for f in blocking}))} must be put right first.")
    ran = {result.key: result for result in results}
    left_out = [case for case in gate.catalog if case.key not in ran]
    if gate.history.membership and (outside := [case.key for case in left_out if _is_bound(gate, case)]):
        raise TraceevalError(
            f"under a scope every case outside it must run, but {count(len(outside), 'such case')} did not "
            f"({', '.join(outside[:3])}{', ...' if len(outside) > 3 else ''}). Update the whole suite."
        )
    accepted = [result for result in results if result.proposal and is_wanted(result.proposal, options)]
    removing = options.update == "all" and not (options.keep_unused or options.root or left_out)
    plan = Plan(
        sorted(accepted, key=lambda result: result.key),
        audit.unused if removing else (),
        sorted(_unchecked(ran, left_out)),
        audit.forgotten if removing and options.reason.strip() else (),
    )
    changed = sum(not result.proposal.first for result in accepted if result.proposal) + len(plan.removed)
    if changed and not options.reason.strip():
        raise TraceevalError(
            f'changing or removing {count(changed, "approved output")} needs --traceeval-reason "why".'
        )
    return plan


def commit(gate: Gate, plan: Plan) -> None:
    """Raises TraceevalError, and writes nothing, if the store is no longer as the cases saw it."""
    store = gate.store
    files: dict[str, bytes] = {}
    changes: dict[str, dict[str, Json]] = {}
    try:
        with store.writing():
            for stored in plan.removed:
                _expect(gate, stored.key, stored.output_hash, stored.input_hash)
                changes[stored.key] = _removal(stored.key, stored.output_hash, stored.input_hash)
            for key in plan.forgotten:
                _expect(gate, key, None, None)
                if known := store.ledger.approved.get(key):
                    changes[key] = _removal(key, known["after"], known.get("input_after"))
            for result in plan.accepted:
                entry = _replace(gate, result, changes)
                files |= approved_files(entry)
            stale = {name for key in changes for name in entry_names(key)} - files.keys()
            removals = [f"{APPROVED}/{name}" for name in stale if (store.approved.folder / name).exists()]
            entry_file = store.ledger.new_entry(
                "approve",
                gate.suite.project.rootdir,
                reason=gate.options.reason.strip() or None,
                scope=_scope(gate),
                changes=[changes[key] for key in sorted(changes)],
                unchecked=list(plan.unchecked),
            )
            store.write({f"{APPROVED}/{name}": data for name, data in files.items()} | entry_file, removals)
    except Rejected as rejected:
        raise TraceevalError(rejected.finding.message) from None


def _replace(gate: Gate, result: Result, changes: dict[str, dict[str, Json]]) -> Stored:
    """The entry to write for a result. What that changes is added to `changes`."""
    entry, proposal = result.entry, result.proposal
    assert entry and proposal
    old = _expect(gate, proposal.moved_from or entry.key, proposal.before, proposal.input_before)
    if old and proposal.first:
        # Its output stands as it was approved: noise rewrites nothing.
        entry = replace(entry, input_hash=old.input_hash, output=old.output, failure=old.failure)
    change: dict[str, Json] = {"before": proposal.before, "input_before": proposal.input_before}
    if old and proposal.moved_from:
        _expect(gate, entry.key, None, None)
        changes[old.key] = _removal(old.key, old.output_hash, old.input_hash)
        change = {"before": None, "input_before": None, "moved_from": old.key}
    elif old is None and (known := gate.store.ledger.approved.get(entry.key)):
        # Its file was deleted by hand, and the ledger goes on from what it last recorded.
        change = {"before": known["after"], "input_before": known.get("input_after")}
    after = {"case": entry.key, "after": entry.output_hash, "input_after": entry.input_hash}
    changes[entry.key] = change | after | ({"tags": list(proposal.tags)} if proposal.tags else {})
    return entry


def _is_bound(gate: Gate, case: Case) -> bool:
    history = gate.history
    try:
        return any(history.preserving(case)) or not history.in_scope(case, history.baseline(case)[1])
    except Rejected:
        return True


def _unchecked(ran: Mapping[str, Result], left_out: Sequence[Case]) -> Iterator[str]:
    """The cases that were not compared with anything."""
    yield from (case.key for case in left_out)
    for key, result in ran.items():
        if result.outcome == "skipped" or any(
            f.name in ("invalid-case", "invalid-snapshot") for f in result.findings
        ):
            yield key


def _expect(gate: Gate, key: str, output: str | None, input_hash: str | None) -> Stored | None:
    stored = gate.store.approved.get(key)
    if (stored and stored.output_hash, stored and stored.input_hash) != (output, input_hash):
        raise TraceevalError(f"the approved output of {key} has changed since the case ran. Run it again.")
    return stored


def _removal(key: str, output_hash: str, input_hash: str | None) -> dict[str, Json]:
    return {
        "case": key,
        "before": output_hash,
        "input_before": input_hash,
        "after": None,
        "input_after": None,
    }


def _scope(gate: Gate) -> Json:
    scope = gate.history.scope
    return scope and {key: value for key, value in asdict(scope).items() if value and key != "from_flags"}
