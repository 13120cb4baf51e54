"""The merge base as a baseline. The branch's ledger entries must record each later change to the store."""

import glob
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

from ...errors import TraceevalError
from ...findings import LEAK, NEVER, Finding, Rejected
from ...runs import ledger
from ...runs.conflicts import CONFLICT
from ...runs.git.base import Base
from ...runs.store import Store
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.cases import Cases
from ...suites.globs import matches
from ...suites.settings.loading import parse_preserve, parse_scope
from ...suites.settings.tables import APPROVED, Scope
from ...values.binary.blobs import blobs_in
from ...values.canonical import canonical, same
from ...values.convert import has_tags
from ...values.text.one_line import command_line, count
from ..baselines.stored import StoredRun
from ..options import Options
from .base_cases import settings_at
from .base_settings import BaseSettings
from .branch_findings import notes_on_branch, restore_command, rewritten_files
from .history import History, LedgerEntry

_UNREADABLE = "invalid-snapshot"
_MOST_FILES = 20


class GitBase(StoredRun):
    """The approved run as it was at the merge base with a git ref."""

    def __init__(self, base: Base, cases: Cases, store: Store, options: Options) -> None:
        super().__init__(store.run(base.name), cases, store)
        self.base = base
        self.history = History(base, store)
        self._options = options
        self.commit = base.tree.commit
        self._suite = suite = cases.suite
        self._since = "" if base.is_head else f" since {self.name}"
        try:
            self.preserve = parse_preserve(base.settings.get("preserve", {}))
            """The `preserve` table at the base, which a branch cannot lift for itself."""
        except ValueError as error:
            raise TraceevalError(f"{suite.shown} at {base.name}: preserve: {error}") from None

    @cached_property
    def settings(self) -> BaseSettings:
        """The suite's settings and its cases' fields at the base."""
        return settings_at(self.base, self._cases, self.tags)

    @cached_property
    def settings_around_undone(self) -> list[list[BaseSettings]]:
        """The settings just before and just after each approval that the branch reverts."""
        pairs = filter(None, map(self.base.around, self.history.undone))
        return [[settings_at(base, self._cases, self.tags) for base in pair] for pair in pairs]

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """The tags that each case had when it was last approved before the branch."""
        return ledger.last_tags(self.history.kept)

    @property
    def renames(self) -> Mapping[str, set[str]]:
        """The new keys that the branch's approvals have given to cases, by their keys at the base."""
        with suppress(Rejected):
            return self.history.renames
        return {}

    @property
    def is_reverted(self) -> bool:
        """Whether the branch is only a revert: it undoes an approval, and adds only records of merges."""
        with suppress(Rejected):
            changes = ledger.changes_of(self.history.added)
            return bool(self.history.undone) and all("merges" in change for change in changes)
        return False

    @property
    def update_command(self) -> str:
        """The command that approves a finding of the git gate, with a reason."""
        suite, scope = self._suite, self._options.scope
        # A selector that fits only another suite's cases would be refused if this one ran alone.
        paths = () if scope else suite.pytest_paths
        flags = [f"--traceeval-against={self.name}", *(f"--traceeval-scope={one}" for one in scope)]
        return f'pytest {command_line([*paths, *flags])} --snapshot-update --traceeval-reason "why"'

    def as_stored(self, case: Case) -> Stored | None:
        """Return the base's output for the case, following the moves that the branch has recorded."""
        if case.key in self._recorded_moves:
            return self._recorded_moves[case.key]
        if case.key in self._moved_away:
            return None
        try:
            return super().as_stored(case)
        except Rejected:
            # A branch cannot repair the base's file, so treat it as an output that equals no other.
            return Stored(case.key, case.input_hash, None, _UNREADABLE)

    @cached_property
    def moves(self) -> dict[str, Stored]:
        """The old output of each moved case. If its input changed too, only the ledger shows the move."""
        return super().moves | self._recorded_moves

    def scopes(self) -> list[tuple[Scope, str]]:
        """Return each scope that an approval on the branch was made under, with its reason."""
        try:
            approvals = [one for one in self.history.added if one["action"] == "approve" and one.get("scope")]
            given = {canonical(entry["scope"]): entry for entry in approvals}
            scopes = [(parse_scope(one["scope"]), one.get("reason") or "") for one in given.values()]
            if scopes:
                scopes += _scopes_of(self.history.undone.values(), "reverted")
            if scopes and len(approvals) < len(self.history.added):
                free = (group for group in self.history.landed if not any(one.get("scope") for one in group))
                scopes += _scopes_of(chain.from_iterable(free), "landed with no scope")
        except Rejected as rejected:
            raise TraceevalError(rejected.finding.message) from None
        except ValueError as error:
            raise TraceevalError(
                f"{self._store.shown}/{ledger.FOLDER}: the scope of an entry: {error}"
            ) from None
        return [(replace(scope, against=self.name), reason) for scope, reason in scopes]

    def check_case(self, key: str) -> Iterator[Finding]:
        """Report an approved output that changed on the branch with no ledger entry."""
        now = self._store.approved.get(key)
        if now and now.failure == CONFLICT:
            # That is reported when today's output is compared with the file.
            return
        if how := self._unrecorded(key, self._output_at_base(key), now):
            message = f"Its approved output was {how}{self._since}, and no ledger entry records that change."
            yield self._with_remedy(Finding("unapproved-change", message), [key])

    @cached_property
    def unsettled(self) -> dict[str, str | None]:
        """The base's hash of each output that git may have merged, and that no approval records yet."""
        held = {key: self._output_at_base(key) for key in self._edits if self._can_record(key)}
        return {key: stored.output_hash if stored else None for key, stored in held.items()}

    def audit(self) -> Iterator[Finding]:
        """Report each unrecorded change to the store, since a skip or an xfail would hide `check_case`."""
        by_hand = [key for key in self._edits if key not in self.unsettled]
        for keys in filter(None, (by_hand, list(self.unsettled))):
            outputs = count(len(keys), "approved output")
            message = f"No ledger entry records the change of {outputs}{self._since}:"
            details = tuple(f"{key}: {self._edits[key]}" for key in keys)
            yield self._with_remedy(Finding("unapproved-change", message, details), keys)
        old, new = self._both_runs
        for key in sorted(old.keys() - new.keys()):
            if matches(self._suite.name, key, self.preserve.get(APPROVED, ())):
                yield Finding(
                    LEAK,
                    f"{key} is preserved at {self.name}, but its approved output is gone.",
                    remedy=f"Restore it, or lift `preserve` in a pull request of its own. {NEVER}",
                )
        yield from rewritten_files(self._suite, self.base, self._store, self.history)
        yield from notes_on_branch(self._suite, self.base, self.history)

    @cached_property
    def _both_runs(self) -> list[dict[str, Stored]]:
        return [self.run.by_key(), self._store.approved.by_key()]

    @cached_property
    def _edits(self) -> dict[str, str]:
        """For each approved output that changed with no ledger entry, how it changed, as in "added"."""
        old, new = self._both_runs
        edits = {}
        # Git may have deleted a case that the branch changed. Its entries would then end on a lost output.
        lost = set(filter(self.history.mentions, self._store.ledger.required - old.keys() - new.keys()))
        recorded = self._store.ledger.required if self.base.is_head else set()
        for key in sorted(old.keys() | new.keys() | self.history.left_standing | lost | recorded):
            if how := self._unrecorded(key, old.get(key) or self._output_at_base(key), new.get(key)):
                edits[key] = how
            elif key in self.history.left_standing and (key in old or key in new):
                edits[key] = "as a reverted approval left it"
            elif key in lost and self._cases.is_gone(key):
                edits[key] = "deleted"
        return edits

    def _output_at_base(self, key: str) -> Stored | None:
        try:
            return self.run.get(key)
        except Rejected:
            return Stored(key, "", None, _UNREADABLE)

    def _unrecorded(self, key: str, old: Stored | None, new: Stored | None) -> str | None:
        """Say how the output changed, or return None if the ledger records that change."""
        last = self._store.ledger.last_hashes.get(key, ())
        # A first output needs no reason, so a renamed case must not pass for a new one.
        held = self.moves.get(key) if old is None and self.history.has_no_reason(key) else None
        if held and new and held.output_hash != new.output_hash and held.key not in self.history.origins:
            return f"moved from {held.key} and changed"
        if old and new and not self.history.mentions(key) and blobs_in(new.output):
            # An optimiser may have compressed an image anew, which changes its hash and nothing that counts.
            new = replace(new, output=old.output) if same(old.output, new.output) else new
        if self.history.leads(key, old, new):
            if not self.history.mentions(key) and (how := self._committed_by_hand(key, new)):
                return how
            # If the ledger ends on a different output, later sessions would take this one for a hand edit.
            if new and last and new.output_hash not in last and self.history.mentions(key):
                return "put back"
            # No hash covers a file's format number, yet it matters: fewer details are compared in an older
            # format, and in format 1 `{"<set>": []}` is plain data and not a set.
            reformatted = (
                old
                and new
                and (new.format < old.format or (old.format == 1 != new.format and has_tags(new.output)))
            )
            return "changed" if reformatted and not self.history.mentions(key) else None
        mended = old and old.failure in (_UNREADABLE, CONFLICT)
        if mended and (new and new.output_hash) in last:
            return None
        return "deleted" if new is None else "added" if old is None else "changed"

    def _committed_by_hand(self, key: str, now: Stored | None) -> str | None:
        """If the base is HEAD, say how a committed output differs from its last approval, as in "added"."""
        if not self.base.is_head or self.history.has_lost_entries:
            return None
        last = self._store.ledger.last_hashes.get(key)
        if now is None:
            return "deleted" if key in self._store.ledger.required else None
        if last is None:
            # A project's own files are approved outputs without any entry.
            return None if self._store.approved.project_file(key) else "added"
        return None if now.output_hash in last and self.history.knows(now) else "changed"

    def _can_record(self, key: str) -> bool:
        """Whether git may have merged this output from approved ones. Otherwise it was edited by hand."""
        # Other tools may rewrite the project's own files, so an update may always record those.
        if self.run.project_file(key) or self._store.approved.project_file(key):
            return True
        if self.history.mentions(key) or key in self._store.ledger.forks:
            return True
        # Git carries a change along a rename, and a conflict may be settled for an earlier output.
        old, now = (run.get(key) for run in self._both_runs)
        if old == now and self._committed_by_hand(key, now):
            # The base has the edit too, so there is nothing to restore from it.
            return True
        return now is not None and (
            (now.output_hash, now.input_hash) in self.history.approved or self.history.has_lost_key_of(now)
        )

    def _with_remedy(self, finding: Finding, keys: list[str]) -> Finding:
        if not all(map(self._can_record, keys)):
            return replace(finding, remedy=self._how_to_undo)
        if self._options.update == "all" and self._options.reason.strip():
            return finding.as_note()
        return replace(
            finding,
            remedy=f"If that is meant, as after a merge or a rebase, record it: {self.update_command}",
        )

    @cached_property
    def _how_to_undo(self) -> str:
        """The remedy for edits by hand. It restores only their files, so the branch's approvals are kept."""
        keys = [key for key in self._edits if not self._can_record(key)]
        old = self.base.approved_files(keys[: _MOST_FILES + 1])
        added = [self._store.approved.shown_file(key) for key in keys if self._edits[key] == "added"]
        if len(keys) > _MOST_FILES:
            old, added = [APPROVED], ["what was added"]
        steps = [restore_command(self.base, self._store, *old)] if old else []
        steps += [f"delete {', '.join(added)}"] if added else []
        return f"Undo the edit ({', and '.join(steps)}), then approve with --snapshot-update and a reason."

    @cached_property
    def _recorded_moves(self) -> dict[str, Stored]:
        origins = self.history.origins
        moves: dict[str, Stored] = {}
        vacated = set(origins.values())
        for key, origin in origins.items():
            # The base may have gained a case of the new key, or made the same move.
            is_free = key in vacated or self._output_at_base(key) is None
            if origin not in (None, key) and is_free and key in self._cases.by_key:
                held = self._output_at_base(str(origin))
                moves |= {key: held} if held else {}
        return moves

    @cached_property
    def _moved_away(self) -> set[str]:
        """The base's keys that the branch has renamed. A case that has one of them today is new."""
        return {held.key for held in self._recorded_moves.values()} & self.history.origins.keys()


def _scopes_of(entries: Iterable[LedgerEntry], reason: str) -> Iterator[tuple[Scope, str]]:
    """Yield, for each ledger entry, a scope of just the cases that it names."""
    for entry in entries:
        if keys := tuple(map(glob.escape, filter(None, ledger.keys_in(entry)))):
            yield Scope(cases=keys), reason
