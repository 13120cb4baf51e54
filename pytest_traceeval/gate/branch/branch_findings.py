"""Findings about a branch as a whole: altered frozen runs and ledger entries, and notes for a reviewer."""

import json
import os
from collections.abc import Iterator

from ...findings import LEAK, NEVER, Finding, Rejected, note
from ...runs import ledger
from ...runs.git.base import Base
from ...runs.names import MANIFEST
from ...runs.store import Store
from ...suites.settings.loading import as_json
from ...suites.suite import Suite
from ...values.text.one_line import command_line, count
from .history import History, LedgerEntry

# A change of any other setting, including a kind's own, may loosen what is checked.
_HARMLESS = frozenset({"name", "scope", "store", "timeout", "start_timeout", "limits", "declaration"})


def rewritten_files(suite: Suite, base: Base, store: Store, history: History) -> Iterator[Finding]:
    """Report the base's frozen runs and ledger entries that the branch has altered or deleted."""
    lost = [run for run in sorted(base.frozen_names()) if _frozen_run_differs(run, base, store)]
    for run in lost:
        if not history.retired(run) or (store.has_run(run) and not store.ledger.sealed(run)):
            retire = ledger.retire_command(suite.name, run)
            remedy = f"Restore it ({restore_command(base, store, run)}), or retire it: {retire}"
            yield Finding("invalid-snapshot", _altered_message(base, store, run), remedy=remedy)
        elif run in base.settings.get("preserve", {}):
            yield preserved_at_base(f"{store.shown}/{run}", base.name)
    frozen = {one["run"] for one in store.ledger.entries if one["action"] == "freeze"}
    for run in sorted(frozen.difference(lost)) if base.is_head else ():
        if store.ledger.sealed(run) and not store.has_run(run):
            retire = ledger.retire_command(suite.name, run)
            message = f"{store.shown}/{run} is in the ledger, but it is gone."
            yield Finding("invalid-snapshot", message, remedy=f"Restore it, or retire it: {retire}")
    for name, entry in base.entries.items():
        now = store.ledger.files.get(name)
        # Reverting a freeze takes its entry away too, and the run has been reported.
        went_with_run = now is None and entry["action"] == "freeze" and entry.get("run") in lost
        if now != entry and name not in history.undone and not went_with_run:
            path = f"{ledger.FOLDER}/{name}"
            remedy = f"Restore it: {restore_command(base, store, path)}"
            yield Finding("invalid-snapshot", _altered_message(base, store, path), remedy=remedy)


def preserved_at_base(what: str, against: str) -> Finding:
    """Return the finding for a retired suite or run that the base's `preserve` depends on."""
    return Finding(
        LEAK,
        f"{what} has been retired, but {against} preserves cases by it.",
        remedy=f"Restore it, and lift `preserve` in a pull request of its own first. {NEVER}",
    )


def restore_command(base: Base, store: Store, *names: str) -> str:
    """Return the git command that brings back parts of the store as the base has them."""
    files = base.tree.blobs(base.store)
    tree = next(iter(files.values())).tree if files else base.tree
    start, inside = (None, []) if tree == base.tree else (tree.top, ["-C", os.path.relpath(tree.top)])
    paths = [os.path.relpath(base.store / name, start) for name in names]
    command = command_line(["git", *inside, "checkout", tree.commit[:12], "--", *paths])
    moved = base.store != store.folder.resolve()
    return f"`{command}`, and move that to {store.shown}" if moved else f"`{command}`"


def notes_on_branch(suite: Suite, base: Base, history: History) -> Iterator[Finding]:
    """Yield notes on reverts, retirements, a stale scope and changed settings."""
    if base.is_head:
        yield note(
            "base-is-head",
            f"The merge base with {base.name} is HEAD itself, so what is committed is held only to the "
            "ledger. On a push, name the commit that came before the push.",
        )
    for entry in history.undone.values():
        cases = ledger.keys_in(entry)
        message = f"This branch undoes {_described(entry)}"
        message += f", of {count(len(cases), 'case')}:" if cases else ""
        yield note("approval-undone", message, cases)
    for entry in history.added:
        if entry["action"] == "retire":
            yield retired_note(entry)
    then, now = as_json(base.settings), suite.written
    if "scope" in now and then.get("scope") == now["scope"]:
        message = f"[scope] is as it was at {base.name}, so it may have been written for an earlier change."
        yield note("stale-scope", message)
    keys = sorted(key for key in {*then, *now} if key not in _HARMLESS and then.get(key) != now.get(key))
    if then and keys:
        details = tuple(f"{key}   {json.dumps(then.get(key))} -> {json.dumps(now.get(key))}" for key in keys)
        yield note(
            "settings-changed", f"Settings that decide what is checked differ from {base.name}:", details
        )


def retired_note(entry: LedgerEntry) -> Finding:
    """Return the note that says what a ledger entry retires, and why."""
    what = f"the frozen run {entry['run']}" if entry.get("run") else "the suite"
    return note("retired", f"This branch retires {what}: {entry.get('reason')}")


def _described(entry: LedgerEntry) -> str:
    what = "approval" if entry["action"] == "approve" else "retirement"
    reason = f' "{entry["reason"]}"' if entry.get("reason") else ""
    author = f" by {entry['author']}" if entry.get("author") else ""
    return f"the {what}{reason}, made on {entry['when'][:10]}{author}"


def _frozen_run_differs(run: str, base: Base, store: Store) -> bool:
    manifest = base.document(f"{run}/{MANIFEST}")
    try:
        return manifest is not None and manifest.get("cases") != store.frozen(run).hashes
    except Rejected:
        return True


def _altered_message(base: Base, store: Store, name: str) -> str:
    return f"{store.shown}/{name} is written once, but differs from {base.name} or is gone."
