"""Approving pending outputs one by one, through the same `decide` and `commit` as an update."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import TraceevalError
from ...findings import LEAK, Finding, Rejected
from ...runs.git.stamp import stamp_of
from ...runs.stored import Stored
from ...suites.project import Project
from ...values.canonical import Json, same
from ..branch.ignored_files import ignored_by_git
from ..finish.audit import audit
from ..judge.against import check_baselines
from ..judge.runner import Runner
from ..options import Options
from ..results import Result, SuiteResults
from ..start.reopening import reopen
from .pending import Pending, case_hash, settings_hash
from .update import Plan, commit, decide


@dataclass(frozen=True)
class Change:
    """One thing that a reviewer is asked to approve, or is told cannot be approved."""

    suite: str
    key: str
    how: Literal["new", "replaced", "changed", "input-changed", "moved", "removed", "refused"]
    before: Stored | None = None
    after: Stored | None = None
    refusal: str = ""
    """Why it cannot be approved."""
    findings: Sequence[Finding] = ()
    """The findings that say how it differs."""
    warnings: Sequence[Finding] = ()
    """Notes on what approving it would store."""


class Review:
    """One suite's pending outputs, checked against the suite as it is now."""

    def __init__(
        self, pending: Pending, project: Project, *, allow_ci: bool = False, imported: bool = False
    ) -> None:
        """`imported` outputs were made in another checkout, so this checkout's code may differ."""
        self.pending = pending
        self._imported = imported
        kept = pending.options
        self._project = project
        self._options = Options(
            subject=kept.get("subject"),
            repeat=kept.get("repeat"),
            scope=tuple(kept.get("scope", ())),
            against=kept.get("against"),
            root=project.rootdir / kept["root"] if kept.get("root") else None,
            update="all",
            allow_ci=allow_ci,
        )
        self.read()

    def read(self) -> None:
        """Read the suite and its store. Call it again after waiting for the user: they may have changed."""
        pending = self.pending
        # A copy of the project, which has read no store yet.
        self.opened = reopen(pending.settings, replace(self._project), self._options, pending.checks)
        self._audit = audit(self.opened)
        self._texts = dict(self._fetch_texts())
        self.changes = list(self._changes())
        code, project = pending.code, self._project
        # Stamp against the same commit, so that committing the code does not count as changing it.
        self.has_same_code = code and code == stamp_of(project.rootdir, project.snapshots, code["commit"])

    def obstacle(self) -> str:
        """Return why nothing of this suite can be approved, or an empty string."""
        try:
            self._plan((), "")
        except TraceevalError as error:
            return str(error)
        return ""

    def needs_reason(self, keys: Collection[str]) -> bool:
        """Whether approving these keys would change or remove an approved output."""
        changed = (
            result.key for result in self.pending.results if result.proposal and not result.proposal.first
        )
        return any(key in keys for key in (*changed, *self.pending.unused))

    def approve(self, keys: Collection[str], reason: str) -> Plan:
        """Approve these keys. Raises TraceevalError, with the reason, where nothing is written."""
        for change in self.changes:
            if change.key in keys and change.refusal:
                raise TraceevalError(f"{change.key}: {change.refusal}")
        plan = self._plan(keys, reason)
        if plan:
            commit(self.opened, plan)
            # The approval may have changed the project's own files, and so the stamp.
            self.pending.code = stamp_of(self._project.rootdir, self._project.snapshots)
        return plan

    def approve_weakened(self, reason: str) -> Plan:
        """Approve the weaker checks, and no output. Raises TraceevalError where nothing is written."""
        plan = self._plan((), reason, self.pending.weakened)
        commit(self.opened, plan)
        return plan

    def ignored_files(self) -> list[Finding]:
        """After an approval, report the files that git would leave out of a commit."""
        return list(ignored_by_git(self.opened, self.pending.results, wrote=True))

    def drop(self, keys: Collection[str]) -> None:
        """Take what was approved or rejected off the list."""
        pending = self.pending
        pending.results = [
            replace(r, proposal=None, stored=None) if r.key in keys else r for r in pending.results
        ]
        pending.unused = {key: held for key, held in pending.unused.items() if key not in keys}

    def _plan(self, keys: Collection[str], reason: str, weakened: Sequence[Json] = ()) -> Plan:
        opened, pending = self.opened, self.pending
        if pending.settings_hash != settings_hash(opened.suite):
            raise TraceevalError(
                f"{opened.suite.shown} has changed since these outputs were made. Run pytest again."
            )
        if not self._imported and not self.has_same_code:
            raise TraceevalError(
                "the code has changed since these outputs were made. Run pytest again. "
                "If a run writes files in the project, have git ignore them."
            )
        opened.options = replace(opened.options, reason=reason)
        results = [
            self._with_text(result) if result.key in keys else replace(result, proposal=None)
            for result in pending.results
        ]
        results += [Result(opened.suite.name, key, "passed") for key in pending.passed]
        unused = [stored for stored in self._audit.unused if stored.key in keys]
        return decide(
            opened,
            SuiteResults(results, pending.incomplete),
            replace(self._audit, unused=unused, forgotten=[], unsettled=set(), weakened=list(weakened)),
        )

    def _lacks_text(self, result: Result) -> bool:
        """Whether the result's file must hold the unparsed text, and the pending output has left that out."""
        is_parsed = (
            result.proposal and result.stored and result.stored.parsed and result.stored.unparsed is None
        )
        return bool(is_parsed and self.opened.store.approved.project_file(result.key))

    def _fetch_texts(self) -> Iterator[tuple[str, Stored]]:
        """Call the subject again for each text that was left out, and yield it if its value is the same."""
        opened = self.opened
        if lacking := list(filter(self._lacks_text, self.pending.results)):
            with closing(Runner(opened)) as runner:
                for result in lacking:
                    case = opened.cases.by_key.get(result.key)
                    again = runner.run_once(opened, case, runner.subject).stored if case else None
                    if again and result.stored and same(again.output, result.stored.output):
                        yield result.key, again

    def _with_text(self, result: Result) -> Result:
        return replace(result, stored=self._texts.get(result.key, result.stored))

    def _changes(self) -> Iterator[Change]:
        name = self.opened.suite.name
        for result in self.pending.results:
            if leak := _leak(result.findings):
                yield Change(name, result.key, "refused", refusal=leak, findings=_failing(result.findings))
            elif result.proposal and (change := self._change(self._with_text(result))):
                yield change
        ran = {*self.pending.passed, *(result.key for result in self.pending.results)}
        for stored in self._audit.unused:
            if stored.key not in self.pending.unused:
                continue
            if self.pending.unused[stored.key] != stored.output_hash:
                why = "its approved output has changed since its case was found gone. Run pytest again."
            elif not ran >= self.opened.cases.by_key.keys():
                why = "an output is removed only after a run of every case. Run the whole suite."
            else:
                why = ""
            yield Change(name, stored.key, "refused" if why else "removed", stored, refusal=why)

    def _change(self, result: Result) -> Change | None:
        """Return what approving the result would do, or None if it has been approved meanwhile."""
        opened, stored, proposal = self.opened, result.stored, result.proposal
        assert proposal

        def refused(why: str) -> Change:
            return Change(opened.suite.name, result.key, "refused", refusal=why)

        case = opened.cases.by_key.get(result.key)
        if not case or case.problem or case_hash(case) != self.pending.cases.get(result.key):
            return refused("its case has changed since this output was made. Run pytest again.")
        if not stored or (stored.key, stored.input_hash) != (case.key, case.input_hash):
            return refused("the pending output is not this case's. Run pytest again.")
        if self._lacks_text(result):
            return refused("its file keeps the subject's own text, and a new call gives another output.")
        # The file may come from another machine, so the scope is checked again.
        now = check_baselines(opened, case, stored)
        if leak := _leak(now.findings):
            return replace(refused(leak), findings=_failing(now.findings))
        if fault := next((f for f in now.findings if f.fails and not f.traits.approvable), None):
            return refused(f"{fault.name}: {fault.message}")
        if now.proposal is None:
            return None
        if now.proposal != proposal:
            return refused("its approved output has changed since this output was made. Run pytest again.")
        try:
            before = opened.baselines.approved.find(case)
        except Rejected as rejected:
            return refused(rejected.finding.message)
        warnings = [finding for finding in now.findings if finding.name == "machine-specific"]
        if before is None:
            how: Literal["new", "replaced"] = "new" if proposal.first else "replaced"
            return Change(opened.suite.name, result.key, how, None, stored, warnings=warnings)
        before = before.facing(stored)
        if proposal.first:
            return Change(opened.suite.name, result.key, "moved", before, stored)
        return Change(
            opened.suite.name,
            result.key,
            "changed" if before.input_hash == stored.input_hash else "input-changed",
            before,
            stored,
            findings=[finding for finding in now.findings if finding.traits.approvable],
            warnings=warnings,
        )


def _failing(findings: Collection[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.fails]


def _leak(findings: Collection[Finding]) -> str:
    return next(
        (f"{LEAK}: {f.message.removesuffix(':')}" for f in findings if f.name == LEAK and f.fails), ""
    )
