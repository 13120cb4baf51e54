"""What a branch has done to a suite's store since the merge base, held against its own ledger entries."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from ..checks.leakage import NEVER
from ..errors import TraceevalError
from ..findings import LEAK, Finding, Rejected
from ..runs import extension, ledger
from ..runs.base import Base
from ..runs.git import merge_base
from ..runs.names import OWNER, SUITE_FILE, TESTS_SUITE
from ..runs.run import MANIFEST
from ..runs.store import Store
from ..runs.stored import Stored
from ..suites.globs import matches
from ..suites.settings import as_json, parse_preserve, parse_scope
from ..suites.suite import APPROVED, Project, Scope, Suite
from ..values.canonical import Json, canonical
from ..values.reading import Unreadable
from ..values.text import count

_State: TypeAlias = tuple[str | None, str | None]
"""The hashes of an approved output and of its input."""

# Any other key, a kind's own too, may loosen what is checked.
_HARMLESS = frozenset({"name", "scope", "store", "timeout", "start_timeout", "limits", "declaration"})


class Branch:
    def __init__(self, suite: Suite, store: Store, base: Base) -> None:
        self.base = base
        self._suite = suite
        self._store = store
        self._restore = f"git checkout {base.tree.commit[:12]} --"
        try:
            self.preserve = parse_preserve(base.settings.get("preserve", {}))
        except ValueError as error:
            raise TraceevalError(f"{suite.shown} at {base.name}: preserve: {error}") from None

    @cached_property
    def entries(self) -> list[dict[str, Json]]:
        inherited = set(self.base.names(ledger.FOLDER))
        return ledger.in_order(
            entry for name, entry in self._store.ledger.files.items() if name not in inherited
        )

    @cached_property
    def inherited_tags(self) -> dict[str, list[str]]:
        """The tags that each case had when it was last approved before the branch."""
        own = set(map(id, self.entries))
        return ledger.last_tags(entry for entry in self._store.ledger.entries if id(entry) not in own)

    def scopes(self) -> list[tuple[Scope, str]]:
        """Each scope that an approval on the branch was made under, with its reason."""
        try:
            given = {
                canonical(e["scope"]): e for e in self.entries if e["action"] == "approve" and e.get("scope")
            }
            return [
                (replace(parse_scope(e["scope"]), against=self.base.name), e.get("reason") or "")
                for e in given.values()
            ]
        except Rejected as rejected:
            raise TraceevalError(rejected.finding.message) from None
        except ValueError as error:
            raise TraceevalError(
                f"{self._store.shown}/{ledger.FOLDER}: the scope of an entry: {error}"
            ) from None

    def check_case(self, key: str) -> Iterator[Finding]:
        if how := self._unrecorded(key, self.base.approved.get(key), self._store.approved.get(key)):
            message = (
                f"Its approved output was {how} since {self.base.name}, and no ledger entry records that "
                "change."
            )
            yield Finding("unapproved-change", message, remedy=self._remedy)

    def audit(self) -> Iterator[Finding]:
        """The approved run is checked here too, since a skip or an xfail would hide a case's own finding."""
        old, new = (
            {one.key: one for one in run.others(()) if isinstance(one, Stored)}
            for run in (self.base.approved, self._store.approved)
        )
        edits = [
            f"{key}: {how}"
            for key in sorted(old | new)
            if (how := self._unrecorded(key, old.get(key), new.get(key)))
        ]
        if edits:
            message = (
                f"Since {self.base.name}, no ledger entry records the change of "
                f"{count(len(edits), 'approved output')}:"
            )
            yield Finding("unapproved-change", message, tuple(edits), self._remedy)
        for key in sorted(old.keys() - new.keys()):
            if matches(self._suite.name, key, self.preserve.get(APPROVED, ())):
                yield Finding(
                    LEAK,
                    f"{key} is preserved at {self.base.name}, but its approved output is gone.",
                    remedy=f"Restore it, or lift `preserve` in a pull request of its own. {NEVER}",
                )
        for name in self._rewritten():
            shown = f"{self._store.shown}/{name}"
            message = f"{shown} is written once, but differs from {self.base.name} or is gone."
            yield Finding("invalid-snapshot", message, remedy=f"Restore it: {self._restore} {shown}")
        then, now = as_json(self.base.settings), self._suite.written
        if "scope" in now and then.get("scope") == now["scope"]:
            message = (
                f"[scope] is as it was at {self.base.name}, so it may have been written for an earlier "
                "change."
            )
            yield Finding("stale-scope", message, fails=False)
        keys = sorted(key for key in {*then, *now} if key not in _HARMLESS and then.get(key) != now.get(key))
        if then and keys:
            details = tuple(
                f"{key}   {json.dumps(then.get(key))} -> {json.dumps(now.get(key))}" for key in keys
            )
            yield Finding(
                "settings-changed",
                f"Settings that decide what is checked differ from {self.base.name}:",
                details,
                fails=False,
            )

    @property
    def _remedy(self) -> str:
        return (
            f"Undo the edit ({self._restore} {self._store.approved.shown}, and delete what was added), "
            "then approve with --snapshot-update."
        )

    def _rewritten(self) -> Iterator[str]:
        """The frozen runs and ledger entries of the base that are not here as they were."""
        for run in sorted(self.base.frozen_names()):
            manifest = self.base.document(f"{run}/{MANIFEST}")
            try:
                if manifest and manifest.get("cases") != self._store.frozen(run).hashes:
                    yield run
            except Rejected:
                yield run
        for name, data in self.base.contents(ledger.FOLDER).items():
            with suppress(Unreadable):
                if ledger.read_entry(data) != self._store.ledger.files.get(name):
                    yield f"{ledger.FOLDER}/{name}"

    def _unrecorded(self, key: str, old: Stored | None, new: Stored | None) -> str | None:
        """How the entry changed, unless the branch's approvals lead from the one to the other."""
        start, end = ((one.output_hash, one.input_hash) if one else (None, None) for one in (old, new))
        reached: set[_State] = {start}
        for before, after in self._steps.get(key, ()):
            if before in reached:
                reached.add(after)
        return None if end in reached else "deleted" if new is None else "added" if old is None else "changed"

    @cached_property
    def _steps(self) -> dict[str, list[tuple[_State, _State]]]:
        steps = defaultdict(list)
        for change in (change for entry in self.entries for change in entry.get("changes", ())):
            before, after = ((change[side], change.get(f"input_{side}")) for side in ("before", "after"))
            steps[change["case"]].append((before, after))
        return steps


def deleted_suites(project: Project, against: str, present: Collection[str]) -> Iterator[tuple[str, Finding]]:
    """Each suite that had a store at the base, and has no settings now under its old name or path."""
    tree = merge_base(project.snapshots, against.partition(":")[2])
    owners = {
        name: blob for name, blob in tree.blobs(project.snapshots).items() if name.partition("/")[2] == OWNER
    }
    for name, data in tree.read(owners).items():
        suite, paths = name.partition("/")[0], []
        if suite == TESTS_SUITE and (project.snapshots / name).exists():
            continue
        for text in (data, extension.read_bytes(project.snapshots / name)):
            with suppress(Unreadable):
                paths += [extension.deserialize(text, path=str)["path"]] if text else []
        if (
            suite not in present
            and paths
            and not any((project.rootdir / path / SUITE_FILE).exists() for path in paths)
        ):
            message = (
                f"The suite in {paths[0]} has stored outputs at {against}, but its {SUITE_FILE} is gone."
            )
            remedy = (
                "Restore it. To retire a suite, do so in a pull request of its own, and override this check."
            )
            yield suite, Finding("unapproved-change", message, remedy=remedy)
