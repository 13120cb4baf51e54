"""A case against the stored runs: `preserve`, the scope, and the approved output."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..checks.approved import APPROVE, check_approved
from ..checks.leakage import check_leakage
from ..findings import LEAK, Finding, Rejected
from ..runs.stored import Stored
from ..suites.case import Case, Raises
from ..suites.suite import APPROVED
from .cleaning import clean_stored
from .history import History
from .result import Proposal


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    proposal: Proposal | None = None

    @property
    def leaks(self) -> bool:
        return any(finding.name == LEAK and finding.fails for finding in self.findings)


def compare(history: History, case: Case, now: Stored) -> Comparison:
    comparison = Comparison()
    try:
        if history.preserve or history.membership or history.branch:
            for check in (_preserve, _scope, _stored_on_branch, _recorded_on_branch):
                if not comparison.leaks:
                    comparison.findings.extend(check(history, case, now))
        answered = not now.failure or (
            now.failure == "subject-error" and isinstance(case.expectation, Raises)
        )
        if not comparison.leaks and answered and history.suite.snapshot is not False:
            _approval(history, case, now, comparison)
    except Rejected as rejected:
        comparison.findings.append(rejected.finding)
    return comparison


def compare_skipped(history: History, case: Case) -> list[Finding]:
    try:
        skipped = [bound.leak("it is skipped.", "Run it") for bound, _ in history.preserving(case)]
        return skipped or list(_stored_on_branch(history, case))
    except Rejected as rejected:
        return [rejected.finding]


def _preserve(history: History, case: Case, now: Stored) -> Iterator[Finding]:
    for bound, kept in history.preserving(case):
        if kept.key != case.key:
            yield bound.leak(f"it has been renamed from {kept.key}.", "Restore its name")
        yield from check_leakage(bound, kept, now, history.suite.noise)


def _scope(history: History, case: Case, now: Stored) -> Iterator[Finding]:
    if history.membership is None:
        return
    run, held = history.baseline(case)
    # A case with an expectation is in no approved run, however old it is.
    if run != history.against and (history.is_held(case) or not history.branch):
        message = f"{history.against} does not hold this case, so its approved output stands in."
        yield Finding("new-case", message, fails=False)
    if held and held.key != case.key:
        yield _moved(held.key, run)
    if case.tags and held and held.output_hash != now.output_hash and history.is_retagged(case, held):
        message = f"It has changed, and is in scope only by a tag that it did not have in {run}."
        yield Finding("case-retagged", message, fails=False)
    if (bound := history.bound(case, run, held)) is None:
        return
    if held:
        yield from check_leakage(bound, held, now, history.suite.noise)
    approved = history.pairing(APPROVED).find(case)
    if approved and run == APPROVED and _was_edited_to_match(history, approved, now):
        yield bound.leak(
            "its approved output is not the one that the ledger recorded.",
            "Restore the file from version control",
        )
    deleted = approved is None and case.key in history.store.ledger.approved
    if deleted and (not held or (not bound.paths and history.is_held(case))):
        yield bound.leak(
            "its approved output, which the ledger knows, has been deleted.",
            "Restore the file from version control",
        )


def _was_edited_to_match(history: History, approved: Stored, now: Stored) -> bool:
    """Whether neither the stored output nor the subject's is one that the ledger last approved."""
    recorded = history.store.ledger.last_hashes.get(approved.key)
    if not recorded:
        return False
    return approved.output_hash not in recorded and now.output_hash not in recorded


def _stored_on_branch(history: History, case: Case, _: Stored | None = None) -> Iterator[Finding]:
    """A snapshot that changed outside the scope is a leak, approved or not, whatever the subject gives."""
    if not history.branch or not (held := history.find(history.against, case)):
        return
    if bound := history.bound(case, history.against, held):
        if (approved := history.find(APPROVED, case)) is None:
            yield bound.leak("its approved output has been deleted.", "Restore the file from version control")
        else:
            stored = replace(bound, why=f"{bound.why}, and has a new approved output")
            yield from (f for f in check_leakage(stored, held, approved, history.suite.noise) if f.fails)


def _recorded_on_branch(history: History, case: Case, _: Stored) -> Iterator[Finding]:
    yield from history.branch.check_case(case.key) if history.branch else ()


def _approval(history: History, case: Case, now: Stored, comparison: Comparison) -> None:
    suite, held = history.suite, history.is_held(case)
    as_stored = history.pairing(APPROVED).find(case)
    if as_stored is None and (now.failure or not held):
        return
    approved = as_stored and clean_stored(suite, as_stored)
    findings = list(check_approved(approved, now, suite.noise))
    changed = any(finding.fails for finding in findings)
    if as_stored is None:
        known = history.store.ledger.approved.get(case.key)
        first = known is None or known["after"] == now.output_hash
        comparison.proposal = Proposal(None, None, first, None, case.tags)
        findings = findings if first else [_deleted(finding) for finding in findings]
    else:
        moved_from = as_stored.key if as_stored.key != case.key else None
        findings += [_moved(moved_from, APPROVED)] if moved_from else []
        # Its old file stays while a case that cannot be read may still own it.
        movable = moved_from is None or history.catalog.is_gone(moved_from)
        if movable and (changed or moved_from or as_stored.as_text != now.as_text):
            comparison.proposal = Proposal(
                as_stored.output_hash, as_stored.input_hash, not changed, moved_from, case.tags
            )
    told = {finding.name for finding in comparison.findings if not finding.fails}
    # A case that has gained an expectation answers to that. An update still keeps its old entry current.
    comparison.findings += [f if held else f.as_note() for f in findings if f.name not in told]


def _moved(old_key: str, run: str) -> Finding:
    return Finding(
        "case-moved", f"It has the input of {old_key} in {run}, and is judged as that case.", fails=False
    )


def _deleted(missing: Finding) -> Finding:
    message = "Its approved output has been deleted, and the ledger shows that it was not this one."
    return replace(missing, message=message, remedy=f"Restore the file, or approve the change: {APPROVE}")
