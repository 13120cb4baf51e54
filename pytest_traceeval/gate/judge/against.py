"""Compares a case's output with its baselines: `preserve`, the scope, and the approved output."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...checks.approved import check_approved
from ...checks.bound import Bound
from ...checks.leakage import check_leakage
from ...checks.portability import cause_in_key, cause_in_output, check_portable
from ...findings import APPROVE, Finding, Rejected, has_leak, note
from ...runs.conflicts import CONFLICT
from ...runs.stored import Stored
from ...suites.case import Case, Raises
from ...suites.settings.tables import APPROVED
from ...values.binary.blobs import blobs_in
from ...versions.outputs import NEW_CASE
from ..baselines.live import LiveBaseline
from ..results import Proposal
from ..state import OpenSuite
from .live import check_live
from .outcome import as_withheld
from .tampered_files import is_conflicted, with_cause

_RESTORE = "Restore the file from version control"


@dataclass
class BaselineCheck:
    """The findings of comparing one output with its baselines, and what approving it would change."""

    findings: list[Finding] = field(default_factory=list)
    proposal: Proposal | None = None

    @property
    def leaks(self) -> bool:
        """Whether something has changed outside the scope or `preserve`."""
        return has_leak(self.findings)


def check_baselines(opened: OpenSuite, case: Case, now: Stored) -> BaselineCheck:
    """Compare `now`, the case's output or failure, with each of its baselines. Stops at the first leak."""
    found, rules = BaselineCheck(), opened.rules
    try:
        if isinstance(against := opened.baselines.against, LiveBaseline):
            found.findings += _preserve(opened, case, now)
            if not found.leaks:
                _live(opened, against, case, now, found)
            return found
        if rules.preserve or rules.membership or opened.baselines.git_base:
            for check in (_preserve, _scope, _frozen, _scope_version, _snapshot_changed, _git_base):
                if not found.leaks:
                    found.findings.extend(check(opened, case, now))
        answered = not now.failure or (
            now.failure == "subject-error" and isinstance(case.expectation, Raises)
        )
        if not found.leaks and answered and opened.suite.snapshot is not False:
            _approval(opened, case, now, found, needed=rules.needs_approval(case))
    except Rejected as rejected:
        found.findings.append(rejected.finding)
    return found


def _live(opened: OpenSuite, against: LiveBaseline, case: Case, now: Stored, found: BaselineCheck) -> None:
    """Compare with another version of the subject, and with the approved output if that is not conclusive."""
    try:
        changes = list(check_live(opened, case, now))
        found.findings += changes
        is_settled = against.outputs.is_conclusive or any(f.fails or f.name == "changed" for f in changes)
        needs_approved = not is_settled and opened.baselines.approved.find(case) is not None
    except Rejected as rejected:
        if rejected.finding.name != NEW_CASE:
            raise
        found.findings += [rejected.finding, *(f for f in _scope(opened, case, now) if f.name != NEW_CASE)]
        # An old test may not run on that version, as when its file imports a new name. It must be checked.
        has_output = opened.baselines.approved.find(case) or _last_approved(opened, case)
        needs_approved = not found.leaks and bool(has_output or not against.lacks_test(case))
    if needs_approved and not now.failure:
        _approval(opened, case, now, found, needed=True)


def check_skipped(opened: OpenSuite, case: Case) -> list[Finding]:
    """Return the findings that forbid skipping the case. Empty if it may be skipped."""
    try:
        skipped = [bound.leak("it is skipped.", "Run it") for bound, _ in opened.rules.preserving(case)]
        return skipped or [*_snapshot_changed(opened, case), *_skipped_conflict(opened, case)]
    except Rejected as rejected:
        return [rejected.finding]


def _skipped_conflict(opened: OpenSuite, case: Case) -> Iterator[Finding]:
    """Report a merge conflict in a skipped case's snapshot. An update has no output to resolve it with."""
    with suppress(Rejected):
        approved = opened.baselines.approved.as_stored(case)
        if approved and is_conflicted(approved, opened.store.ledger):
            message = "Its approved output has a merge conflict, which no update settles while it is skipped."
            remedy = "Keep one side of the conflict in its snapshot, or take `skip` away."
            yield Finding(CONFLICT, message, remedy=remedy)


def _preserve(opened: OpenSuite, case: Case, now: Stored) -> Iterator[Finding]:
    for bound, kept in opened.rules.preserving(case):
        if kept.key != case.key:
            yield bound.leak(f"it has been renamed from {kept.key}.", "Restore its name")
        yield from _leakage(opened, bound, kept, now)


def _scope(opened: OpenSuite, case: Case, now: Stored) -> Iterator[Finding]:
    rules, against = opened.rules, opened.baselines.against
    if rules.membership is None:
        return
    run, held = opened.baselines.of(case)
    # A case with an expectation is in no approved run, however old it is.
    if run != against.name and (rules.needs_approval(case) or not opened.baselines.git_base):
        yield note(NEW_CASE, f"{against.name} does not hold this case, so its approved output stands in.")
    if held and held.key != case.key:
        yield _moved(held.key, run)
    if case.tags and held and held.output_hash != now.output_hash and rules.is_retagged(case, held):
        message = f"It has changed, and is in scope only by a tag that it did not have in {run}."
        yield note("case-retagged", message)
    if (bound := rules.bound(case, run, held)) is None:
        return
    approved = opened.baselines.approved.as_stored(case)
    if run == APPROVED and bound.in_scope and approved and _is_merged(opened, approved):
        # A merged output is no baseline for the parts outside the scope. The git gate checks those.
        return
    if held:
        yield from _leakage(opened, bound, held, now)
    if approved and run == APPROVED and _was_edited_to_match(opened, approved, now):
        undo = _RESTORE
        if opened.store.approved.project_file(case.key):
            undo += ", record it by an update with a reason and no scope"
        yield bound.leak("its approved output is not the one that the ledger recorded.", undo)
    deleted = approved is None and _last_approved(opened, case)
    if deleted and (not held or (not bound.in_scope and rules.needs_approval(case))):
        yield bound.leak("its approved output, which the ledger or git knows, has been deleted.", _RESTORE)


def _frozen(opened: OpenSuite, case: Case, now: Stored) -> Iterator[Finding]:
    frozen = opened.baselines.frozen
    if frozen and (held := frozen.find(case)) and (bound := opened.rules.bound(case, frozen.name, held)):
        yield from _leakage(opened, bound, held, now)


def _scope_version(opened: OpenSuite, case: Case, now: Stored) -> Iterator[Finding]:
    """Compare with the version that [scope] names. `review` and a second opinion call no version."""
    if opened.baselines.live and opened.baselines.live.ask:
        try:
            yield from (finding for finding in check_live(opened, case, now) if finding.fails)
        except Rejected as rejected:
            yield rejected.finding


def _last_approved(opened: OpenSuite, case: Case) -> str | None:
    """Return the hash of the case's last approved output, by the ledger or git. None for a new case."""
    if case.key in opened.store.ledger.last_hashes:
        return opened.store.ledger.approved.get(case.key, {}).get("after")
    held = opened.baselines.committed.find(case)
    return held.output_hash if held else None


def _is_merged(opened: OpenSuite, approved: Stored) -> bool:
    """Whether the stored output is git's merge of two branches' approvals, with or without a conflict."""
    ledger = opened.store.ledger
    if approved.key not in ledger.forks:
        return False
    return approved.output_hash not in ledger.last_hashes[approved.key]


def _was_edited_to_match(opened: OpenSuite, approved: Stored, now: Stored) -> bool:
    """Whether neither the stored output nor the subject's is one that the ledger last approved."""
    recorded = opened.store.ledger.last_hashes.get(approved.key, set()) - {None}
    if not recorded:
        return False
    return approved.output_hash not in recorded and now.output_hash not in recorded


def _snapshot_changed(opened: OpenSuite, case: Case, _: Stored | None = None) -> Iterator[Finding]:
    """Report an approved output that itself changed outside the scope, whatever the subject gives now."""
    against = opened.baselines.against
    if not opened.rules.binds_approved or not (held := against.find(case)):
        return
    if bound := opened.rules.bound(case, against.name, held):
        if (approved := opened.baselines.approved.find(case)) is None:
            yield bound.leak("its approved output has been deleted.", _RESTORE)
        else:
            stored = replace(bound, why=f"{bound.why}, and has a new approved output")
            leaks = [f for f in check_leakage(stored, held, approved, opened.suite.noise) if f.fails]
            # A merge conflict is no leak. `_approval` reports it.
            if leaks and not is_conflicted(approved, opened.store.ledger):
                yield from leaks


def _git_base(opened: OpenSuite, case: Case, _: Stored) -> Iterator[Finding]:
    if base := opened.baselines.git_base:
        yield from base.check_case(case.key)


def _approval(opened: OpenSuite, case: Case, now: Stored, found: BaselineCheck, *, needed: bool) -> None:
    """Compare with the approved output, and add the findings and any proposal to `found`.

    Unless an approved output is `needed`, a difference is only a note.
    """
    suite = opened.suite
    as_stored = opened.baselines.approved.as_stored(case)
    if as_stored is None and (now.failure or not needed):
        return
    approved = as_stored and opened.baselines.approved.to_compare(case, as_stored)
    findings = list(_with_hint(opened, check_approved(approved, now, suite.noise), approved, now))
    changed = any(finding.fails for finding in findings)
    if as_stored and changed:
        findings = [with_cause(finding, as_stored, now, opened.store.ledger) for finding in findings]
    if as_stored is None:
        first = _last_approved(opened, case) in (None, now.output_hash)
        found.proposal = Proposal(None, None, first, None, case.tags)
        findings = findings if first else [_deleted(finding) for finding in findings]
        if (path := opened.store.approved.project_file(case.key)) and not path.exists():
            absent = f"There is no {opened.store.approved.shown_file(case.key)}."
            findings = [replace(finding, message=f"{absent} {finding.message}") for finding in findings]
    else:
        moved_from = as_stored.key if as_stored.key != case.key else None
        findings += [_moved(moved_from, APPROVED)] if moved_from else []
        # Its old file stays while a case that cannot be read may still own it.
        movable = moved_from is None or opened.cases.is_gone(moved_from)
        outdated = as_stored.as_text != now.as_text or (
            opened.options.update and _needs_rewriting(opened, as_stored, now)
        )
        if movable and (changed or moved_from or (outdated and as_stored.parsed == now.parsed)):
            found.proposal = Proposal(
                as_stored.output_hash, as_stored.input_hash, not changed, moved_from, case.tags
            )
    if found.proposal and (refusal := opened.store.approved.refusal(now)):
        findings, found.proposal = [*as_withheld(findings), refusal], None
    if found.proposal and changed:
        findings += check_portable(case.key, now.output, suite.project.rootdir, suite.shown)
    noted = {finding.name for finding in found.findings if not finding.fails}
    # A case that has gained an expectation is judged by that, but an update still refreshes its snapshot.
    found.findings += [f if needed else f.as_note() for f in findings if f.name not in noted]


def _needs_rewriting(opened: OpenSuite, approved: Stored, now: Stored) -> bool:
    """Whether storing the same output again would record more of it, or record it in a safer way."""
    if approved.format < now.format and (now.has_arrays or opened.suite.io == "cli"):
        return True
    by_pixels = any(blob.hashed_by == "pixels" for _, blob in blobs_in(approved.output))
    return by_pixels or bool(now.form and approved.verbatim)


def _leakage(opened: OpenSuite, bound: Bound, held: Stored, now: Stored) -> Iterator[Finding]:
    return _with_hint(opened, check_leakage(bound, held, now, opened.suite.noise), held, now)


def _with_hint(
    opened: OpenSuite, findings: Iterable[Finding], held: Stored | None, now: Stored
) -> Iterator[Finding]:
    """Add a hint to each failure that is due only to a machine's paths or to renumbered placeholders."""
    suite = opened.suite
    for finding in findings:
        if not finding.fails:
            cause = ""
        elif held:
            cause = cause_in_output(held.output, now.output, suite.project.rootdir, suite.shown)
        else:
            cause = cause_in_key(now.key, _approved_keys(opened), suite.project.rootdir)
        then = (
            f"Then approve it for the last time: {APPROVE}" if finding.traits.approvable else finding.remedy
        )
        yield replace(finding, remedy=f"{cause}\n{then}") if cause else finding


def _approved_keys(opened: OpenSuite) -> Iterator[str]:
    # A generator, so that the ledger is read only for a key that holds a path.
    yield from opened.store.ledger.approved


def _moved(old_key: str, run: str) -> Finding:
    return note("case-moved", f"It has the input of {old_key} in {run}, and is judged as that case.")


def _deleted(missing: Finding) -> Finding:
    message = "Its approved output has been deleted, and the ledger or git shows that it was not this one."
    return replace(missing, message=message, remedy=f"Restore the file, or approve the change: {APPROVE}")
