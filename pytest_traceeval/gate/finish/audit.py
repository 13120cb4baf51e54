"""The findings of a suite as a whole, worked out from its files alone."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ...findings import APPROVE, LEAK, NEVER, UNUSED, Finding, Rejected
from ...runs.stored import Stored
from ...suites.globs import matches
from ...suites.guard import guarded
from ...suites.settings.tables import APPROVED, is_live
from ...values.canonical import Json
from ...values.text.one_line import count
from ..baselines.stored import StoredRun
from ..declaration.terms import check_declaration
from ..judge.evidence import findings_of
from ..state import OpenSuite
from .orphans import under_another_name


@dataclass
class Audit:
    """What is wrong with a suite as a whole, and what an update could remove or record."""

    findings: list[Finding] = field(default_factory=list)
    unused: list[Stored] = field(default_factory=list)
    """The approved outputs that an update may remove."""
    forgotten: list[str] = field(default_factory=list)
    """The keys that the ledger knows, whose cases and files have both been deleted by hand."""
    unsettled: set[str] = field(default_factory=set)
    """The keys whose approved outputs two branches changed, and that no approval has joined since."""
    weakened: list[Json] = field(default_factory=list)
    """The ledger's records of the dropped checks that this session's update approves."""
    summary: list[str] = field(default_factory=list)


def audit(opened: OpenSuite) -> Audit:
    """Check a suite's store, ledger, declaration and lost cases. No subject is called."""
    found = Audit(list(opened.cases.faults()))
    suite, baselines, approved = opened.suite, opened.baselines, opened.store.approved
    found.findings += under_another_name(opened)
    if is_live(opened.options.against) and not baselines.against.is_live:
        found.summary.append(
            f"no subject for {opened.options.against}, so it is held to its approved outputs"
        )
    try:
        opened.store.ledger.entries  # noqa: B018 - raises Rejected if the ledger cannot be read
        for run in sorted({*opened.store.frozen_names, *opened.rules.frozen_runs}):
            found.findings += opened.store.frozen(run).verify()
        found.findings += [one for one in baselines.approved.strays if isinstance(one, Finding)]
        found.findings += check_declaration(opened)
        base = baselines.git_base
        found.findings += base.audit() if base else ()
        if opened.options.update:
            forks = opened.store.ledger.forks
            found.unsettled = {*forks, *(base.unsettled if base else ()), *_edited_in_project(opened)}
        leaks = dict(_lost_from_scope(opened)) | dict(_lost_from_preserve(opened))
        found.findings += leaks.values()
        unused = [stored for stored in baselines.approved.removed if stored.key not in leaks]
        spared, reasons = approved.spare(unused)
        found.unused = [stored for stored in unused if stored.key not in spared]
        found.findings += reasons
        found.forgotten = [key for key in _forgotten(opened) if key not in leaks]
    except Rejected as rejected:
        if rejected.finding not in found.findings:
            found.findings.append(rejected.finding)
    if found.unused:
        message = f"{approved.shown} holds {count(len(found.unused), 'output')} whose case is gone:"
        remedy = f"Restore the cases, or remove their outputs by updating the whole suite: {APPROVE}"
        keys = (one.key for one in found.unused)
        details = (
            f"{key}   {approved.shown_file(key)}" if approved.project_file(key) else key for key in keys
        )
        found.findings.append(Finding(UNUSED, message, tuple(details), remedy))
    for check in suite.kind.suite_checks:
        found.findings += findings_of("suite check", check, suite, list(opened.cases))
    if suite.kind.summary:
        try:
            with guarded("summary"):
                found.summary += suite.kind.summary(suite, list(opened.cases))
        except Rejected as rejected:
            found.findings.append(rejected.finding)
    return found


def _edited_in_project(opened: OpenSuite) -> Iterator[str]:
    """Yield the keys whose outputs the project's own tools have rewritten. An update can record them."""
    approved = opened.store.approved
    for key, recorded in opened.store.ledger.last_hashes.items():
        with suppress(Rejected):
            stored = approved.get(key) if approved.project_file(key) else None
            if stored and stored.output_hash not in recorded:
                yield key


def _forgotten(opened: OpenSuite) -> list[str]:
    on_disk = {one.key for one in opened.baselines.approved.strays if isinstance(one, Stored)}
    return [key for key in opened.store.ledger.approved if key not in on_disk and opened.cases.is_gone(key)]


def _lost_from_preserve(opened: OpenSuite) -> Iterator[tuple[str, Finding]]:
    rules, name = opened.rules, opened.suite.name
    for run, globs in rules.preserve.items():
        bound = rules.preserved(run)
        if run == APPROVED:
            keys = set(opened.store.approved.by_key())
            missing = opened.store.ledger.required - keys
        else:
            keys, missing = set(opened.store.frozen(run).hashes if opened.store.has_run(run) else ()), set()
        for glob in globs:
            if not any(matches(name, key, [glob]) for key in keys):
                message = f"`preserve` names {glob!r}, which matches no case in {run}."
                yield (
                    f"{run}\0{glob}",
                    Finding(LEAK, message, remedy=f"Correct it in {opened.suite.shown}. {NEVER}"),
                )
        for key in sorted(keys | missing):
            if matches(name, key, globs) and (key in missing or opened.cases.is_gone(key)):
                yield key, _gone(key, bound.why, bound.widen, "approved output" if key in missing else "case")


def _lost_from_scope(opened: OpenSuite) -> Iterator[tuple[str, Finding]]:
    rules, ledger = opened.rules, opened.store.ledger
    if rules.membership is None:
        return
    baselines, approved = opened.baselines, opened.baselines.approved
    for against in filter(None, (baselines.against, baselines.frozen)):
        lost: dict[str, Stored | None] = dict.fromkeys(ledger.required.intersection(_forgotten(opened)))
        for new, old in opened.cases.old_keys(ledger.approved).items():
            # The project's own file may have been renamed along with its test.
            if (kept := opened.store.approved.get(new)) and kept.output_hash == ledger.approved[old]["after"]:
                lost.pop(old, None)
        lost |= {stored.key: stored for stored in approved.removed}
        exists = against is baselines.git_base or opened.store.has_run(against.name)
        if isinstance(against, StoredRun) and against is not approved and exists:
            # That run knows which cases have only moved, and a frozen one knows their inputs too.
            for moved in against.moves.values():
                lost.pop(moved.key, None)
            lost |= {stored.key: stored for stored in against.removed}
        for key, stored in sorted(lost.items()):
            if bound := rules.bound_of_removed(key, against.name, stored):
                yield key, _gone(key, bound.why, bound.widen, "case")


def _gone(key: str, why: str, widen: str, what: str) -> Finding:
    return Finding(
        LEAK, f"{key} is {why}, but its {what} is gone.", remedy=f"Restore it, or {widen}. {NEVER}"
    )
