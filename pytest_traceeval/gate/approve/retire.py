"""Retiring a suite or a frozen run: its stored outputs go, and the ledger keeps the reason."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import TraceevalError, suggest
from ...runs import ledger
from ...runs.git import commands as git
from ...runs.git.past import gone_settings, name_in
from ...runs.git.tree import Tree
from ...runs.names import OWNER, SUITE_FILE
from ...runs.store import Store
from ...runs.stored import rejection_as_error
from ...suites.project import Project
from ...suites.settings.tables import APPROVED
from ...suites.suite import Suite
from ...values.text.one_line import count


def retire_run(suite: Suite, store: Store, run: str, reason: str) -> str:
    """Remove a frozen run, which may have been deleted already, and say what was done."""
    if run in suite.preserve or (suite.scope and suite.scope.against == run):
        raise TraceevalError(f"{suite.shown} still names {run} in `preserve` or [scope]. Take it out first.")
    with rejection_as_error():
        known = run in store.frozen_names or (run != APPROVED and store.ledger.sealed(run))
        if not known and (run == APPROVED or not _last_tree(suite.project, store.folder / run)):
            raise TraceevalError(
                f"{store.shown} has no frozen run {run!r}. {suggest(run, store.frozen_names)}"
            )
        with store.writing():
            entry = store.ledger.new_entry("retire", suite.project.rootdir, run=run, reason=reason)
            store.write(entry, _files(store, [run]))
    return f"Retired {store.shown}/{run}."


def retire_suite(project: Project, store: Store, reason: str) -> str:
    """Remove every run of a suite, whose folder and store may have been deleted already."""
    # The ledger must outlive the suite, so it is restored from git if the store was deleted.
    past = None if (store.folder / ledger.FOLDER).exists() else _last_tree(project, store.folder / OWNER)
    files = past.read(past.blobs(store.folder / ledger.FOLDER)) if past else {}
    with rejection_as_error(), store.writing():
        if files:
            store.write({f"{ledger.FOLDER}/{name}": data for name, data in files.items()})
        outputs = {key: (one["after"], one.get("input_after")) for key, one in store.ledger.approved.items()}
        outputs |= {key: (one.output_hash, one.input_hash) for key, one in store.approved.by_key().items()}
        changes = [ledger.removal(key, *outputs[key]) for key in sorted(outputs)]
        entry = store.ledger.new_entry("retire", project.rootdir, reason=reason, changes=changes)
        store.write(entry, [*_files(store, [APPROVED, *store.frozen_names]), OWNER])
    return f"Retired {store.folder.name} and its {count(len(changes), 'approved output')}."


def once_existed(project: Project, name: str) -> bool:
    """Whether a suite of this name has a store, or git remembers that it had one, or had settings."""
    store = project.snapshots / name
    if (store / OWNER).exists() or _last_tree(project, store / OWNER):
        return True
    trees = _trees_before(project, f":(glob)**/{SUITE_FILE}")
    return any(name_in(tree, settings) == name for tree in trees for settings in gone_settings(tree))


def _last_tree(project: Project, path: Path) -> Tree | None:
    """Return the newest commit that has the path, if git knows one."""
    return next((tree for tree in _trees_before(project, f":(literal){path}") if tree.has(path)), None)


def _trees_before(project: Project, pathspec: str) -> Iterator[Tree]:
    """Yield HEAD, and then the commit before each deletion of such files. Nothing outside git."""
    if head := git.head(project.rootdir):
        top = git.top(project.rootdir)
        yield Tree(top, head)
        yield from (Tree(top, step.parents[0]) for step in git.steps(top, "D", pathspec, head))


def _files(store: Store, runs: list[str]) -> list[str]:
    paths = (path for run in runs for path in (store.folder / run).rglob("*"))
    return [
        path.relative_to(store.folder).as_posix() for path in paths if path.is_symlink() or path.is_file()
    ]
