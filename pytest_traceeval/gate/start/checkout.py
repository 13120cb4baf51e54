"""Refuses a session that would use the wrong store, or that a sparse checkout hides files from."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...errors import TraceevalError
from ...runs import extension
from ...runs.git import commands as git
from ...runs.names import OWNER
from ...suites.settings.ini import options_in
from ...values.reading import Unreadable
from ...values.text.one_line import command_line, count
from ..state import OpenSuite


def check_one_store(opened: OpenSuite) -> None:
    """Raise TraceevalError if the suite's outputs are in the store of another rootdir, above or below.

    A second store would take every output for a first one, which needs no reason and knows no scope.
    """
    suite, project = opened.suite, opened.suite.project
    exists = opened.store.folder.exists()
    if exists and not (opened.options.update or opened.options.freeze):
        return
    for rootdir in sorted(_with_parents({project.rootdir, *opened.cases.folders()}) - {project.rootdir}):
        if exists and rootdir in project.rootdir.parents:
            continue
        for store in _possible_stores(opened, rootdir):
            with suppress(Unreadable):
                owner = extension.read(store / OWNER, path=str)
                if owner and suite.is_stored_by(rootdir, owner["path"]):
                    raise TraceevalError(
                        f"The snapshots of {suite.name} are in {store}, but pytest's rootdir is "
                        f"{project.rootdir}. Run pytest from {rootdir}, or put a pytest.ini there and name a "
                        "path within it."
                    )


def check_not_sparse(opened: OpenSuite) -> None:
    """Raise TraceevalError if a sparse checkout leaves out files of the suite, which would seem deleted."""
    suite = opened.suite
    for folder in sorted({opened.store.folder, *suite.own_folders}):
        if absent := git.left_out(folder):
            top = git.top(folder)
            add = ["git", "-C", os.path.relpath(top), "sparse-checkout", "add"]
            raise TraceevalError(
                f"The sparse checkout leaves out {count(len(absent), 'file')} of "
                f"{suite.project.show(folder)}, which the suite {suite.name} needs. Add them: "
                f"`{command_line([*add, os.path.relpath(folder.resolve(), top)])}`"
            )


def _with_parents(folders: Iterable[Path]) -> set[Path]:
    return {one for folder in folders for one in (folder, *folder.parents)}


def _possible_stores(opened: OpenSuite, rootdir: Path) -> set[Path]:
    project = opened.suite.project
    places = {os.path.relpath(project.snapshots, project.rootdir)}
    with suppress(TraceevalError):
        places.add((options_in(rootdir) or {}).get("traceeval_snapshots", "snapshots"))
    stores = {Path(os.path.normpath(rootdir / place / opened.suite.name)) for place in places}
    return stores - {opened.store.folder}
