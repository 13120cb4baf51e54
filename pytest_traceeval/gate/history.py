"""Which stored runs a case is held to, and how far it may differ from each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..checks.leakage import Bound
from ..errors import TraceevalError
from ..findings import Rejected
from ..runs.base import is_git
from ..runs.store import Store
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.catalog import Catalog
from ..suites.globs import matches
from ..suites.suite import APPROVED, Scope
from .branch import Branch
from .cleaning import clean_stored
from .options import Options
from .pairing import Pairing
from .scoping import ANYWHERE, Membership, as_flags, scope_in_force


class History:
    def __init__(self, catalog: Catalog, store: Store, options: Options) -> None:
        self.suite = suite = catalog.suite
        self.store = store
        self.catalog = catalog
        self._pairings: dict[str, Pairing] = {}
        # The settings may already name the run that this session freezes.
        self.preserve = {run: globs for run, globs in suite.preserve.items() if run != options.freeze}
        scope = scope_in_force(suite, options)
        self.scope = scope = None if scope and scope.against == options.freeze else scope
        """The scope that the settings or the flags declare."""
        self.against = scope.against if scope else APPROVED
        self.branch = Branch(suite, store, store.base(self.against)) if is_git(self.against) else None
        self.inherited: list[str] = []
        """The scopes of the branch's ledger entries, in words, where they stand in for a declared one."""
        scopes: list[Scope] = [scope] if scope else []
        place = "--traceeval-scope" if scope and scope.from_flags else f"[scope] in {suite.shown}"
        if self.branch:
            for run, globs in self.branch.preserve.items():
                self.preserve[run] = tuple(dict.fromkeys((*self.preserve.get(run, ()), *globs)))
            if not options.scope and suite.scope is None:
                self.scope, place = None, "the scope that it is approved under"
                scopes = self._inherit(self.branch)
        elif options.against not in (None, APPROVED) and not store.has_run(self.against):
            # The flag holds for every suite, and all of this one's cases are newer than that run.
            # A run that its ledger knows has been deleted, which each case goes on to report.
            with suppress(Rejected):
                self.against = self.against if store.ledger.sealed(self.against) else APPROVED
        self.membership = Membership(suite, scopes, place) if scopes else None
        if self.membership and self.scope and not self.scope.from_flags:
            for name, cause in self.membership.unknown.items():
                raise TraceevalError(f"{suite.shown}: scope.when: {name!r} cannot be used: {cause}")

    @property
    def frozen_runs(self) -> set[str]:
        """The frozen runs that the scope and `preserve` name."""
        return {run for run in (*self.preserve, self.against) if run != APPROVED and not is_git(run)}

    def pairing(self, run: str) -> Pairing:
        if run not in self._pairings:
            self._pairings[run] = Pairing(self.store.run(run), self.catalog)
        return self._pairings[run]

    def find(self, run: str, case: Case) -> Stored | None:
        stored = self.pairing(run).find(case)
        return stored and clean_stored(self.suite, stored)

    def baseline(self, case: Case) -> tuple[str, Stored | None]:
        """The scope's run and its entry, or else the approved ones."""
        if self.against != APPROVED and (stored := self.find(self.against, case)):
            return self.against, stored
        return APPROVED, self.find(APPROVED, case)

    def is_held(self, case: Case) -> bool:
        """Whether the case must have an approved output."""
        return case.expectation is None if self.suite.snapshot is None else self.suite.snapshot

    def preserving(self, case: Case) -> Iterator[tuple[Bound, Stored]]:
        """Each run that preserves the case, with its entry."""
        for run, globs in self.preserve.items():
            # On a branch, the approved run that binds is the base's.
            source = self.against if self.branch and run == APPROVED else run
            if (held := self.find(source, case)) and matches(self.suite.name, held.key, globs):
                yield self.preserved(run), held

    def preserved(self, run: str) -> Bound:
        lift = f"lift `preserve` in {self.suite.shown}"
        if self.branch and run in self.branch.preserve:
            lift += f" in a pull request of its own, since that of {self.against} binds too"
        return Bound(
            run, f"preserved from {run}", lift, (), self.membership.new_fields if self.membership else ()
        )

    def in_scope(self, case: Case, held: Stored | None) -> bool:
        return bool(self._allowance(case, held))

    def is_retagged(self, case: Case, held: Stored) -> bool:
        """Whether it is in scope, but would not be with the tags that it had when it was stored."""
        if not case.tags or not self.in_scope(case, held):
            return False
        if held.raw:
            return not self.in_scope(replace(case, tags=held.raw.tags), held)
        ledger = self.branch.inherited_tags if self.branch else self.store.ledger.tags
        return held.key in ledger and not self.in_scope(replace(case, tags=tuple(ledger[held.key])), held)

    def bound(self, case: Case, run: str, held: Stored | None = None) -> Bound | None:
        """What the scope forbids the case, given its entry in `run`. None if it forbids nothing."""
        if self.membership is None:
            return None
        bound = self.membership.bound(run, case.key, self._allowance(case, held), held.key if held else None)
        if (
            bound
            and not bound.paths
            and held
            and not held.raw
            and held.input_hash != case.input_hash
            and self.scope
            and self.scope.when
        ):
            return replace(
                bound, why=f"{bound.why}, since {run} does not keep the old input for `when` to test"
            )
        return bound

    def _allowance(self, case: Case, held: Stored | None) -> tuple[str, ...]:
        if self.membership is None:
            return ANYWHERE
        inputs = [case.input]
        if held and held.input_hash != case.input_hash:
            inputs = [held.raw.input, case.input] if held.raw else []
        return self.membership.allowance(held.key if held else case.key, case.tags, inputs)

    def _inherit(self, branch: Branch) -> list[Scope]:
        declared = branch.scopes()
        for scope, reason in declared:
            words = ", ".join(as_flags(scope)) or "no case"
            self.inherited.append(
                f"scope declared in the ledger: {words}" + (f" ({reason})" if reason else "")
            )
        return [replace(scope, explained=(*scope.explained, *self.suite.explained)) for scope, _ in declared]
