"""Suites that the base has and the branch does not. No session collects them, so only git can tell."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ...findings import Finding
from ...runs import ledger
from ...runs.git import commands as git
from ...runs.git.base import PREFIX
from ...runs.git.past import Past, find_past, gone_settings, name_in, read_settings, stores_in
from ...runs.git.tree import Tree, merge_base
from ...runs.names import IN_PROJECT, OWNER, TESTS_FILE
from ...runs.stored import rejection_as_error
from ...suites.project import Project
from ...suites.settings.loading import read_tests_suite
from .branch_findings import preserved_at_base, retired_note


def deleted_suites(project: Project, against: str, present: Collection[str]) -> Iterator[tuple[str, Finding]]:
    """Report each suite that had stored outputs at the base, and that is gone today under any name.

    `present` are the names of the session's suites. Raises TraceevalError where git cannot tell.
    """
    tree = merge_base(project.rootdir, against.removeprefix(PREFIX))
    live = dict.fromkeys(present) | project.stored_suites()
    continued = [find_past(tree, project.snapshots / name, settings) for name, settings in live.items()]
    taken = {past.store for past in continued}
    gone = [past for past in _suites_at_base(tree, project, continued) if past.store not in taken]
    gone = [past for past in gone if not past.is_still_here]
    left_out = set(git.left_out(tree.top)) if gone else set()
    for past in gone:
        name = past.store.name
        if left_out & {past.settings, past.store / OWNER}:
            message = f"The suite {name} is outside the sparse checkout, so it has not been checked."
            yield name, Finding("suite-not-run", message, fails=False)
        else:
            yield name, _judge(tree, project, past, against)
    tests = (
        read_tests_suite(project) if read_settings(tree, project.rootdir / TESTS_FILE).get("syrupy") else None
    )
    if tests and not tests.settings["syrupy"]:
        finding = _judge(tree, project, Past(project.snapshots / tests.name, tests.path), against)
        message = f"{TESTS_FILE} has `syrupy = true` at {against}. Without it, no snapshot is gated."
        yield TESTS_FILE, replace(finding, message=message) if finding.fails else finding


def _suites_at_base(tree: Tree, project: Project, continued: list[Past]) -> Iterator[Past]:
    """Yield the base's suites of this project. The repository may hold other projects."""
    rootdir, snapshots = project.rootdir.resolve(), project.snapshots.resolve()
    # This raises if the snapshots were in a submodule whose commit is not here.
    tree.has(snapshots)
    stores = stores_in(tree)
    folders = {snapshots, *(past.store.parent for past in continued)}
    folders.update(past.store.parent for past in stores if past.rootdir == rootdir)
    yield from (past for past in stores if past.store.parent in folders)
    known = {past.settings for past in (*stores, *continued)}
    # Golden files and spans are approved outputs, though the suite may never have had a store.
    for settings in gone_settings(tree):
        ours = settings not in known and settings.is_relative_to(rootdir)
        if ours and IN_PROJECT & read_settings(tree, settings).keys():
            yield Past(snapshots / name_in(tree, settings), settings)


def _judge(tree: Tree, project: Project, past: Past, against: str) -> Finding:
    """Return a note if the branch has retired the suite, and otherwise a failure."""
    name = past.store.name
    store = project.snapshots / name
    inherited = tree.blobs(past.store / ledger.FOLDER)
    with rejection_as_error():
        files = ledger.Ledger(store, project.show(store)).files
    retiring = [entry for file, entry in files.items() if file not in inherited and ledger.retires(entry)]
    if retiring and past.settings and read_settings(tree, past.settings).get("preserve"):
        return preserved_at_base(f"The suite {name}", against)
    if retiring:
        return retired_note(retiring[-1])
    place = f" in {project.show(past.settings.parent)}" if past.settings else ""
    return Finding(
        "unapproved-change",
        f"The suite {name}{place} has stored outputs at {against}, but it is gone.",
        remedy="If it has been renamed, rename its store to match, so that it keeps its past.\n"
        f"Restore it, or retire it: {ledger.retire_command(name)}",
    )
