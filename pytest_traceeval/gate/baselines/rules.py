"""How far each case may differ from its baselines: the scope and `preserve` that are in force."""

from collections.abc import Iterator
from dataclasses import replace

from ...checks.bound import Bound
from ...errors import TraceevalError
from ...findings import Rejected
from ...runs.git.base import is_git
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.check_keys import test_of
from ...suites.globs import matches
from ...suites.settings.tables import APPROVED, is_live
from ..options import Options
from .choice import Baselines
from .scope import ANYWHERE, Allowance, Membership, as_flags, files_of, scope_in_force
from .stored import StoredRun


class Rules:
    """Decides which of a suite's outputs may change, from its settings, the flags and the baseline."""

    def __init__(self, baselines: Baselines, options: Options) -> None:
        """Raises TraceevalError for a scope that cannot be used."""
        self._baselines = baselines
        self._suite = suite = baselines.cases.suite
        self.preserve = self._preserve_in_force(options)
        """For each run, the globs of the cases that must stay exactly as it has them."""
        self.scope = scope_in_force(suite, options)
        """The scope that the settings or the flags declare."""
        self.inherited: list[str] = []
        """If no scope is declared, a line for each scope that the branch's ledger entries name."""
        against, base = baselines.against, baselines.git_base
        # A revert restores the previous change's [scope] too, which was not written for the revert.
        if base and not options.scope and (suite.scope is None or base.is_reverted):
            self.scope = None
        if against.is_live and not options.scope and suite.scope is None:
            self.scope = None
        self.binds_approved = base is not None
        """Whether the scope limits changes to the stored approved outputs, as well as to new outputs."""
        self.membership = self._declared() if self.scope else self._from_the_ledger()
        """Which cases are in scope. None where there is no scope, so that any may change."""

    @property
    def frozen_runs(self) -> set[str]:
        """The frozen runs that the scope and `preserve` name."""
        baselines = filter(None, (self._baselines.against, self._baselines.frozen))
        named = (*self.preserve, *(one.name for one in baselines))
        return {run for run in named if run != APPROVED and not is_git(run) and not is_live(run)}

    def needs_approval(self, case: Case) -> bool:
        """Whether the case must have an approved output."""
        if self._baselines.against.is_live:
            return False
        return case.expectation is None if self._suite.snapshot is None else self._suite.snapshot

    def preserving(self, case: Case) -> Iterator[tuple[Bound, Stored]]:
        """Yield the bound of each run that preserves the case, with the case's output in that run."""
        base = self._baselines.git_base
        for run, globs in self.preserve.items():
            # Under the git gate, `preserve` means the base's approved run, which the branch cannot change.
            source = base if base and run == APPROVED else self._baselines[run]
            if (held := source.find(case)) and matches(self._suite.name, held.key, globs):
                yield self.preserved(run), held

    def preserved(self, run: str) -> Bound:
        """Return the bound on the cases that a run preserves."""
        base = self._baselines.git_base
        lift = f"lift `preserve` in {self._suite.shown}"
        if base and run in base.preserve:
            lift += f" in a pull request of its own, since that of {base.name} binds too"
        return Bound(
            run, f"preserved from {run}", lift, (), self.membership.new_fields if self.membership else ()
        )

    def in_scope(self, case: Case, held: Stored | None) -> bool:
        """Whether any part of the case's output may differ from `held`, its output in the baseline."""
        return bool(self._allowance(case, held))

    def holds_fixed(self, case: Case) -> bool:
        """Whether the case is preserved, outside the scope, or limited to an `edit:`. True if unknown."""
        if not self.preserve and self.membership is None:
            return False
        try:
            # An `edit:` scope says that nothing else has changed, which only running the case can show.
            bound = self.bound(case, *self._baselines.of(case))
            return any(self.preserving(case)) or (bound is not None and not bound.paths)
        except Rejected:
            return True

    def is_retagged(self, case: Case, held: Stored) -> bool:
        """Whether the case is in scope, but would not be with the tags that it had when it was stored."""
        if not case.tags or not self.in_scope(case, held):
            return False
        against = self._baselines.against
        recorded = against.tags if isinstance(against, StoredRun) else {}
        tags = held.raw.tags if held.raw else recorded.get(held.key)
        return tags is not None and not self.in_scope(replace(case, tags=tuple(tags)), held)

    def bound(self, case: Case, run: str, held: Stored | None = None) -> Bound | None:
        """Return what the scope forbids the case, given its output in `run`. None if it forbids nothing."""
        if self.membership is None:
            return None
        bound = self.membership.bound(run, case.key, self._allowance(case, held), held.key if held else None)
        is_lost = held and (case.on_disk or not held.raw) and held.input_hash != case.input_hash
        return (
            self._noting_lost_input(bound)
            if bound and (is_lost or self._had_other_arguments(case, held))
            else bound
        )

    def bound_of_removed(self, key: str, run: str, held: Stored | None) -> Bound | None:
        """Return what forbids the removal of a case, given its output in `run`. None if nothing does."""
        if self.membership is None:
            return None
        raw = held.raw if held else None
        tags = raw.tags if raw else self._baselines.store.ledger.tags.get(key, ())
        # If the input is a file or a folder, a frozen run keeps only its path.
        inputs = [raw.input] if raw and self._suite.input_form not in ("$file", "$dir") else []
        allowance = self.membership.allowance(key, tags, inputs)
        # An `edit:` scope allows a replacement in the output, and not the removal of the case.
        bound = self.membership.bound(run, key, allowance) if all(one.edits for one in allowance) else None
        return self._noting_lost_input(bound) if bound and not inputs else bound

    def _noting_lost_input(self, bound: Bound) -> Bound:
        """Add to the bound's message that the old input is lost, if that may keep the case out of scope."""
        if bound.in_scope or not (self.membership and self.membership.tests_inputs):
            return bound
        why = f"{bound.why}, since {bound.run} does not keep the old input for the scope to test"
        return replace(bound, why=why, widen=f"{bound.widen} to name the case by its key")

    def _allowance(self, case: Case, held: Stored | None) -> Allowance:
        if self.membership is None:
            return ANYWHERE
        inputs = [case.input]
        if held and held.input_hash != case.input_hash:
            # A frozen run keeps only the path of a `$file`, which now leads to the new input.
            inputs = [held.raw.input, case.input] if held.raw and not case.on_disk else []
        elif self._had_other_arguments(case, held):
            inputs = []
        return self.membership.allowance(held.key if held else case.key, case.tags, inputs, files_of(case))

    def _had_other_arguments(self, case: Case, held: Stored | None) -> bool:
        """Whether a check may have had other parameters or arguments when `held` was approved."""
        if not (case.given and held and self.membership and self.membership.tests_inputs):
            return False
        baselines = self._baselines
        if recorded := baselines.store.ledger.given.get(held.key):
            own = recorded.get(held.output_hash)
            return ({own} if own else set(recorded.values())) != {case.given}
        # A snapshot that syrupy wrote has no ledger entry, but the test's id may show its parameters.
        if test_of(held.key).endswith(f"[{'-'.join(map(str, case.input))}]"):
            return False
        base = baselines.git_base
        return baselines.committed.has_edited_test(case, held.key, base.base.tree if base else None)

    def _preserve_in_force(self, options: Options) -> dict[str, tuple[str, ...]]:
        # The settings may already name the run that this session freezes.
        preserve = {run: globs for run, globs in self._suite.preserve.items() if run != options.freeze}
        base = self._baselines.git_base
        for run, globs in base.preserve.items() if base else ():
            preserve[run] = tuple(dict.fromkeys((*preserve.get(run, ()), *globs)))
        return preserve

    def _declared(self) -> Membership:
        suite, scope, base = self._suite, self.scope, self._baselines.git_base
        renames = base.renames if base else {}
        assert scope
        if scope.from_flags:
            return Membership(suite, [scope], "--traceeval-scope", renames)
        membership = Membership(suite, [scope], f"[scope] in {suite.shown}", renames)
        for name, cause in membership.unknown.items():
            raise TraceevalError(f"{suite.shown}: scope.when: {name!r} cannot be used: {cause}")
        return membership

    def _from_the_ledger(self) -> Membership | None:
        if (base := self._baselines.git_base) is None:
            return None
        scopes = []
        for scope, reason in base.scopes():
            words = ", ".join(as_flags(scope)) or "no case"
            self.inherited.append(
                f"scope declared in the ledger: {words}" + (f" ({reason})" if reason else "")
            )
            scopes.append(replace(scope, explained=(*scope.explained, *self._suite.explained)))
        place = "the scope that it is approved under"
        return Membership(self._suite, scopes, place, base.renames) if scopes else None
