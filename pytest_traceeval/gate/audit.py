"""The findings of a suite as a whole, worked out from its files alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..checks.approved import APPROVE
from ..checks.leakage import NEVER
from ..findings import LEAK, Finding, Rejected
from ..runs.names import TESTS_SUITE
from ..runs.stored import Stored
from ..suites.globs import matches
from ..suites.guard import guarded
from ..suites.suite import APPROVED
from ..values.text import count
from .declaration import check_declaration
from .evidence import findings_of
from .gate import Gate
from .orphans import under_another_name


@dataclass
class Audit:
    findings: list[Finding] = field(default_factory=list)
    unused: list[Stored] = field(default_factory=list)
    """The approved outputs that an update may remove."""
    forgotten: list[str] = field(default_factory=list)
    """The keys that the ledger knows, whose cases and files have both been deleted by hand."""
    summary: list[str] = field(default_factory=list)


def audit(gate: Gate) -> Audit:
    found = Audit(list(_emptiness(gate)))
    suite, history = gate.suite, gate.history
    found.findings += under_another_name(gate)
    try:
        gate.store.ledger.entries  # noqa: B018 - a ledger that cannot be read vouches for nothing
        for run in sorted({*gate.store.frozen_names, *history.frozen_runs}):
            found.findings += gate.store.frozen(run).verify()
        found.findings += [one for one in history.pairing(APPROVED).strays if isinstance(one, Finding)]
        found.findings += check_declaration(gate)
        found.findings += history.branch.audit() if history.branch else ()
        leaks = dict(_lost_from_scope(gate)) | dict(_lost_from_preserve(gate))
        found.findings += leaks.values()
        found.unused = [stored for stored in history.pairing(APPROVED).removed if stored.key not in leaks]
        found.forgotten = [key for key in _forgotten(gate) if key not in leaks]
    except Rejected as rejected:
        if rejected.finding not in found.findings:
            found.findings.append(rejected.finding)
    if found.unused:
        message = (
            f"{gate.store.approved.shown} holds {count(len(found.unused), 'output')} whose case is gone:"
        )
        remedy = f"Restore the cases, or remove their outputs by updating the whole suite: {APPROVE}"
        found.findings.append(
            Finding("unused-snapshot", message, tuple(one.key for one in found.unused), remedy)
        )
    for check in suite.kind.suite_checks:
        found.findings += findings_of("suite check", check, suite, list(gate.catalog))
    if suite.kind.summary:
        try:
            with guarded("summary"):
                found.summary += suite.kind.summary(suite, list(gate.catalog))
        except Rejected as rejected:
            found.findings.append(rejected.finding)
    return found


def _emptiness(gate: Gate) -> Iterator[Finding]:
    suite = gate.suite
    root = suite.project.show(suite.root)
    remedy = f"Add cases, or correct `root` and `files` in {suite.shown}. No output is removed meanwhile."
    if unmatched := gate.catalog.listing.unmatched:
        yield Finding("empty-suite", f"No file under {root} matches {', '.join(unmatched)}", remedy=remedy)
    elif not gate.catalog.by_key and suite.name != TESTS_SUITE:
        yield Finding("empty-suite", f"There is no case under {root}", remedy=remedy)
    mapped = [str(name) for ours, name in (suite.fields or {}).items() if ours in ("expected", "any_of")]
    if mapped and gate.catalog.by_key and not any(case.expectation or case.problem for case in gate.catalog):
        message = (
            f"{suite.shown}: [fields] takes expectations from {' and '.join(mapped)}, which no case has."
        )
        yield Finding("invalid-case", message, remedy="Correct the name.")


def _forgotten(gate: Gate) -> list[str]:
    on_disk = {one.key for one in gate.history.pairing(APPROVED).strays if isinstance(one, Stored)}
    return [key for key in gate.store.ledger.approved if key not in on_disk and gate.catalog.is_gone(key)]


def _lost_from_preserve(gate: Gate) -> Iterator[tuple[str, Finding]]:
    history, name = gate.history, gate.suite.name
    for run, globs in history.preserve.items():
        bound = history.preserved(run)
        if run == APPROVED:
            keys = {one.key for one in gate.store.approved.others(()) if isinstance(one, Stored)}
            missing = gate.store.ledger.approved.keys() - keys
        else:
            keys, missing = set(gate.store.frozen(run).hashes if gate.store.has_run(run) else ()), set()
        for glob in globs:
            if not any(matches(name, key, [glob]) for key in keys):
                message = f"`preserve` names {glob!r}, which matches no case in {run}."
                yield (
                    f"{run}\0{glob}",
                    Finding(LEAK, message, remedy=f"Correct it in {gate.suite.shown}. {NEVER}"),
                )
        for key in sorted(keys | missing):
            if matches(name, key, globs) and (key in missing or gate.catalog.is_gone(key)):
                yield key, _gone(key, bound.why, bound.widen, "approved output" if key in missing else "case")


def _lost_from_scope(gate: Gate) -> Iterator[tuple[str, Finding]]:
    history, ledger = gate.history, gate.store.ledger
    if history.membership is None:
        return
    approved = history.pairing(APPROVED)
    lost: dict[str, Stored | None] = dict.fromkeys(_forgotten(gate))
    lost |= {stored.key: stored for stored in approved.removed}
    against = history.pairing(history.against)
    if against is not approved and (history.branch or gate.store.has_run(history.against)):
        # That run knows which cases have only moved, and a frozen one knows their inputs too.
        for moved in against.moves.values():
            lost.pop(moved.key, None)
        lost |= {stored.key: stored for stored in against.removed}
    for key, stored in sorted(lost.items()):
        raw = stored.raw if stored else None
        tags = raw.tags if raw else ledger.tags.get(key, ())
        if not history.membership.allowance(key, tags, [raw.input] if raw else []):
            bound = history.membership.bound(history.against, key, ())
            assert bound
            yield key, _gone(key, bound.why, bound.widen, "case")


def _gone(key: str, why: str, widen: str, what: str) -> Finding:
    return Finding(
        LEAK, f"{key} is {why}, but its {what} is gone.", remedy=f"Restore it, or {widen}. {NEVER}"
    )
