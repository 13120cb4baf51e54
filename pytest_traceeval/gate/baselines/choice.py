"""Opening a suite's baselines by the names that `against` and `preserve` give them."""

from contextlib import suppress
from typing import TYPE_CHECKING, cast

from ...errors import TraceevalError
from ...findings import Rejected
from ...runs.git.base import is_git
from ...runs.store import Store
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.cases import Cases
from ...suites.settings.tables import APPROVED, is_live
from ...versions.outputs import NEW_CASE
from ..options import Options
from ..outputs import versions_of
from .baseline import Baseline
from .committed import LastCommitted
from .live import LiveBaseline
from .scope import scope_in_force
from .stored import StoredRun

if TYPE_CHECKING:
    from ..branch.git_base import GitBase


class Baselines:
    """The baselines of one suite in one session. `baselines[name]` gives any of them."""

    def __init__(self, cases: Cases, store: Store, options: Options) -> None:
        """Raises TraceevalError where the baseline that `against` names cannot be opened."""
        self.cases = cases
        self.store = store
        self._options = options
        self.approved = StoredRun(store.approved, cases, store)
        self.committed = LastCommitted(store, cases)
        self._opened: dict[str, Baseline] = {APPROVED: self.approved}
        self._versions = versions_of(cases.suite, options)
        name = self._name_of_against(options)
        self.against = self[name]
        """What everything outside the scope must equal."""
        self.git_base = cast("GitBase", self.against) if is_git(name) else None
        """The merge base, if the session is under the git gate."""
        beside = self._beside_git(options)
        self.frozen = beside if isinstance(beside, StoredRun) else None
        """Under the git gate, the frozen run that [scope] names. Outputs are compared with both."""
        self.live = next((one for one in (self.against, beside) if isinstance(one, LiveBaseline)), None)
        """The other version that is called: `against`, or the one that [scope] names beside the git gate."""
        self.versions = self.live.versions if self.live else self._versions

    def __getitem__(self, name: str) -> Baseline:
        if name not in self._opened:
            if is_git(name):
                from ..branch.git_base import GitBase

                self._opened[name] = GitBase(self.store.base(name), self.cases, self.store, self._options)
            elif is_live(name):
                if not self._versions.has(name):
                    raise TraceevalError(f"{self.cases.suite.shown}: scope.against: the suite has no {name}")
                self._opened[name] = LiveBaseline(name, self.cases.suite, self._options)
            else:
                self._opened[name] = StoredRun(self.store.frozen(name), self.cases, self.store)
        return self._opened[name]

    def of(self, case: Case) -> tuple[str, Stored | None]:
        """Return the name of a case's baseline, and its output: `against`'s, or else the approved one."""
        if self.against.is_live:
            try:
                return self.against.name, self.against.find(case)
            except Rejected as rejected:
                # `check_live` reports a version that cannot answer.
                if rejected.finding.name != NEW_CASE:
                    return self.against.name, None
        elif self.against is not self.approved and (stored := self.against.find(case)):
            return self.against.name, stored
        return APPROVED, self.approved.find(case)

    def _beside_git(self, options: Options) -> Baseline | None:
        """Return the baseline that [scope] names, if --traceeval-against has put the git gate first."""
        scope = self.cases.suite.scope
        if not (scope and self.git_base and is_git(options.against)) or options.scope:
            return None
        name = scope.against
        # A revert restores the previous change's [scope] too, which was not written for the revert.
        if name in (APPROVED, options.freeze) or is_git(name) or self.git_base.is_reverted:
            return None
        return self[name]

    def _name_of_against(self, options: Options) -> str:
        scope = scope_in_force(self.cases.suite, options)
        name = scope.against if scope else APPROVED
        if is_live(name):
            # The flag applies to every suite. A suite that has no such version uses its approved run.
            return name if options.against is None or self._versions.has(name) else APPROVED
        if options.against in (None, APPROVED) or is_git(name) or self.store.has_run(name):
            return name
        # The flag applies to every suite. A suite that never had this run uses its approved run.
        # If its ledger has the run, the run was deleted, and each case will report that.
        with suppress(Rejected):
            if not self.store.ledger.sealed(name):
                return APPROVED
        return name
