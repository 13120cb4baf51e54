"""A case against the stored runs: `preserve`, the scope, and the approved output."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..checks.approved import APPROVE, check_approved
from ..checks.leakage import Bound, check_leakage
from ..findings import LEAK, Finding, Rejected
from ..runs.store import Store
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.catalog import Catalog
from ..suites.globs import matches
from ..suites.suite import APPROVED, Scope
from ..values.canonical import digest
from .cleaning import clean_stored
from .pairing import Pairing
from .result import Proposal
from .scoping import Membership


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    proposal: Proposal | None = None


class History:
    def __init__(self, catalog: Catalog, store: Store, scope: Scope | None, unborn: str | None) -> None:
        """`unborn` is the run that this session freezes. The settings may name it already."""
        self.suite = suite = catalog.suite
        self.store = store
        self._catalog = catalog
        self._pairings: dict[str, Pairing] = {}
        if scope and scope.against == unborn:
            scope = None
        self.scope = scope
        self.membership = Membership(suite, scope) if scope else None
        self.preserve: Mapping[str, tuple[str, ...]] = {
            r: g for r, g in suite.preserve.items() if r != unborn
        }

    @property
    def frozen_runs(self) -> set[str]:
        """The frozen runs that the scope and `preserve` name."""
        return {*self.preserve, self.scope.against if self.scope else APPROVED} - {APPROVED}

    def pairing(self, run: str) -> Pairing:
        if run not in self._pairings:
            self._pairings[run] = Pairing(self.store.run(run), self._catalog)
        return self._pairings[run]

    def find(self, run: str, case: Case) -> Stored | None:
        stored = self.pairing(run).find(case)
        return stored and clean_stored(self.suite, stored)

    def baseline(self, case: Case) -> tuple[str, Stored | None]:
        """The scope's run and its entry, or else the approved ones."""
        if self.scope and (stored := self.find(self.scope.against, case)):
            return self.scope.against, stored
        return APPROVED, self.find(APPROVED, case)

    def is_held(self, case: Case) -> bool:
        """Whether the case must have an approved output."""
        return case.expectation is None if self.suite.snapshot is None else self.suite.snapshot

    def preserving(self, case: Case) -> Iterator[tuple[Bound, Stored]]:
        """Each run that preserves the case, with its entry."""
        for run, globs in self.preserve.items():
            if (held := self.find(run, case)) and matches(self.suite.name, held.key, globs):
                yield self.preserved(run), held

    def preserved(self, run: str) -> Bound:
        new_fields = self.scope.new_fields if self.scope else ()
        return Bound(run, f"preserved from {run}", f"lift `preserve` in {self.suite.shown}", (), new_fields)

    def in_scope(self, case: Case, held: Stored | None) -> bool:
        if self.membership is None:
            return True
        inputs = [case.input]
        if held and held.input_hash != case.input_hash:
            inputs = [held.raw.input, case.input] if held.raw else []
        return self.membership.covers(held.key if held else case.key, case.tags, inputs)

    def compare_skipped(self, case: Case) -> list[Finding]:
        try:
            return [bound.leak("it is skipped.", "Run it") for bound, _ in self.preserving(case)]
        except Rejected as rejected:
            return [rejected.finding]

    def compare(self, case: Case, now: Stored) -> Comparison:
        comparison = Comparison()
        try:
            self._leakage(case, now, comparison.findings)
            if not now.failure and not any(f.name == LEAK and f.fails for f in comparison.findings):
                self._approval(case, now, comparison)
        except Rejected as rejected:
            comparison.findings.append(rejected.finding)
        return comparison

    def _leakage(self, case: Case, now: Stored, findings: list[Finding]) -> None:
        noise = self.suite.noise
        for bound, kept in self.preserving(case):
            if kept.key != case.key:
                findings.append(bound.leak(f"it has been renamed from {kept.key}.", "Restore its name"))
            findings += check_leakage(bound, kept, now, noise)
        if self.membership is None or any(finding.fails for finding in findings):
            return
        run, held = self.baseline(case)
        if run != self.membership.scope.against:
            message = (
                f"{self.membership.scope.against} does not hold this case, so its approved output stands in."
            )
            findings.append(Finding("new-case", message, fails=False))
        if held and held.key != case.key:
            findings.append(_moved(held.key, run))
        limit = self.membership.bound(run, case.key, self.in_scope(case, held), held.key if held else None)
        if limit is None:
            return
        if held:
            findings += check_leakage(limit, held, now, noise)
        if self._has_lost_its_output(case) and (not held or (not limit.paths and self.is_held(case))):
            what = "its approved output, which the ledger knows, has been deleted."
            findings.append(limit.leak(what, "Restore the file from version control"))

    def _has_lost_its_output(self, case: Case) -> bool:
        return self.pairing(APPROVED).find(case) is None and case.key in self.store.ledger.approved

    def _approval(self, case: Case, now: Stored, comparison: Comparison) -> None:
        held = self.is_held(case)
        if self.suite.snapshot is False:
            return
        as_stored = self.pairing(APPROVED).find(case)
        if as_stored is None and not held:
            return
        approved = as_stored and clean_stored(self.suite, as_stored)
        findings = list(check_approved(approved, now.input_hash, now.output, self.suite.noise))
        changed = any(finding.fails for finding in findings)
        moved_from = approved.key if approved and approved.key != case.key else None
        if moved_from:
            findings.append(_moved(moved_from, APPROVED))
        # A case that has gained an expectation answers to that. An update still keeps its old entry current.
        told = {finding.name for finding in comparison.findings if not finding.fails}
        comparison.findings += [f if held else f.as_note() for f in findings if f.name not in told]
        if as_stored is None:
            known = self.store.ledger.approved.get(case.key)
            first = known is None or known["after"] == digest(now.output)
            comparison.proposal = Proposal(None, None, first, None, case.tags)
            if not first:
                comparison.findings = [
                    _deleted(f) if f.name == "missing-snapshot" else f for f in comparison.findings
                ]
        elif changed or moved_from:
            comparison.proposal = Proposal(
                digest(as_stored.output), as_stored.input_hash, not changed, moved_from, case.tags
            )


def _moved(old_key: str, run: str) -> Finding:
    return Finding(
        "case-moved", f"It has the input of {old_key} in {run}, and is judged as that case.", fails=False
    )


def _deleted(missing: Finding) -> Finding:
    message = "Its approved output has been deleted, and the ledger shows that it was not this one."
    return replace(missing, message=message, remedy=f"Restore the file, or approve the change: {APPROVE}")
