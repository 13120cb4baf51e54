"""Reporting stores whose suite has been deleted or renamed."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ...findings import LEAK, NEVER, UNUSED, Finding
from ...runs.git.commands import left_out
from ...runs.ledger import retire_command
from ...runs.names import SUITE_FILE
from ...suites.project import Project
from ..state import OpenSuite


def under_another_name(opened: OpenSuite) -> Iterator[Finding]:
    """Report a store that this suite had under an old name, since a new name would escape the scope."""
    suite, project = opened.suite, opened.suite.project
    for name in suite.old_names:
        message = f"{project.show(project.snapshots / name)} holds this suite's runs under its old name."
        remedy = f"Move that folder to {opened.store.shown}, or delete it."
        if opened.rules.membership:
            yield Finding(LEAK, message, remedy=f"{remedy} {NEVER}")
        else:
            yield Finding(UNUSED, message, remedy=remedy)


def without_a_suite(
    project: Project, asked: Collection[str], present: Collection[str]
) -> Iterator[tuple[str, Finding]]:
    """Report each store whose suite lay within the `asked` paths, and has lost its settings file."""
    for name, folder in sorted((name, folder) for folder, names in project.stores.items() for name in names):
        within = any(Path(folder).is_relative_to(path) for path in asked)
        if within and name not in present and not (project.rootdir / folder / SUITE_FILE).exists():
            message = (
                f"{project.show(project.snapshots / name)} belongs to a suite in {folder}, which has no "
                f"{SUITE_FILE}."
            )
            remedy = f"Restore it, or retire it: {retire_command(name)}"
            if not left_out(project.rootdir / folder / SUITE_FILE):
                yield name, Finding(UNUSED, message, remedy=remedy)
