"""Suites that the base has and the branch does not. No session collects them, so only git can tell."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from ...errors import TraceevalError
from ...findings import Finding, Rejected
from ...runs import ledger
from ...runs.git import commands as git
from ...runs.git.base import PREFIX
from ...runs.git.past import Past, find_past, gone_settings, name_in, read_settings, stores_in
from ...runs.git.tree import Tree, merge_base
from ...runs.names import OWNER, SUITE_FILE, TESTS_FILE, TESTS_SUITE
from ...subjects.process.shell import shell
from ...suites.project import Project
from ...suites.settings.loading import read_tests_suite
from .branch_findings import preserved_at_base, retired_note


def deleted_suites(project: Project, against: str, present: Collection[str]) -> Iterator[tuple[str, Finding]]:
    """Report each suite that had stored outputs at the base, and that no suite of today continues.

    `present` are the names of the session's suites. Raises TraceevalError where git cannot tell.
    """
    tree = merge_base(project.rootdir, against.removeprefix(PREFIX))
    continued = [find_past(tree, store, settings) for store, settings in _live_suites(project, present)]
    taken = {past.store for past in continued}
    gone = [past for past in _suites_then(tree, project, continued) if past.store not in taken]
    gone = [past for past in gone if not _is_still_here(past)]
    left_out = set(git.left_out(tree.top)) if gone else set()
    for past in gone:
        name = past.store.name
        if left_out & {past.settings, past.store / OWNER}:
            message = f"The suite {name} is outside the sparse checkout, so it has not been checked."
            yield name, Finding("suite-not-run", message, fails=False)
        else:
            yield name, _judge(tree, project, past, against)
    tests = Past(project.snapshots / TESTS_SUITE, settings := project.rootdir / TESTS_FILE)
    if read_settings(tree, settings).get("syrupy") and not read_tests_suite(project).settings.get(
        "syrupy", False
    ):
        finding = _judge(tree, project, tests, against)
        message = f"{TESTS_FILE} has `syrupy = true` at {against}. Without it, no snapshot is gated."
        yield TESTS_FILE, replace(finding, message=message) if finding.fails else finding


def _live_suites(project: Project, present: Collection[str]) -> Iterator[tuple[Path, Path | None]]:
    """Yield the store of each of today's suites, with its settings file if the store names one."""
    settings = {
        name: project.rootdir / folder / SUITE_FILE
        for folder, names in project.stores.items()
        for name in names
        if (project.rootdir / folder / SUITE_FILE).exists()
    }
    tests = {TESTS_SUITE} if (project.snapshots / TESTS_SUITE / OWNER).exists() else set()
    return ((project.snapshots / name, settings.get(name)) for name in {*present, *settings, *tests})


def _suites_then(tree: Tree, project: Project, continued: list[Past]) -> Iterator[Past]:
    """The base's suites of this project. The repository may hold other projects."""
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
        if ours and {"golden", "pattern"} & read_settings(tree, settings).keys():
            yield Past(snapshots / name_in(tree, settings), settings)


def _is_still_here(past: Past) -> bool:
    """Whether the suite's settings file is still in place, so that the suite has not been deleted."""
    return past.store.name != TESTS_SUITE and past.settings is not None and past.settings.exists()


def _judge(tree: Tree, project: Project, past: Past, against: str) -> Finding:
    name = past.store.name
    store = project.snapshots / name
    inherited = tree.blobs(past.store / ledger.FOLDER)
    try:
        files = ledger.Ledger(store, project.show(store)).files
    except Rejected as rejected:
        raise TraceevalError(rejected.finding.message) from None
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
        f'Restore it, or retire it: traceeval retire {shell.quote(name)} --reason "why"',
    )
