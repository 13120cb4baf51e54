"""Stores that no suite answers for any more, because it was deleted or given another name."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ..checks.leakage import NEVER
from ..findings import LEAK, Finding
from ..runs import extension
from ..runs.names import OWNER, SUITE_FILE, TESTS_SUITE
from ..suites.suite import Project
from ..values.reading import Unreadable
from .gate import Gate


def under_another_name(gate: Gate) -> Iterator[Finding]:
    """A new name would make every case new, and so free of the scope."""
    suite, project = gate.suite, gate.suite.project
    for name, folder in _owners(project):
        if folder == project.show(suite.folder) and suite.name not in (name, TESTS_SUITE):
            message = f"{project.show(project.snapshots / name)} holds this suite's runs under its old name."
            remedy = f"Move that folder to {gate.store.shown}, or delete it."
            if gate.history.membership:
                yield Finding(LEAK, message, remedy=f"{remedy} {NEVER}")
            else:
                yield Finding("unused-snapshot", message, remedy=remedy)


def without_a_suite(
    project: Project, asked: Collection[str], present: Collection[str]
) -> Iterator[tuple[str, Finding]]:
    """Each store whose suite would have been in the session, had its settings not gone."""
    for name, folder in _owners(project):
        within = any(Path(folder).is_relative_to(path) for path in asked)
        if within and name not in present and not (project.rootdir / folder / SUITE_FILE).exists():
            message = (
                f"{project.show(project.snapshots / name)} belongs to a suite in {folder}, which has no "
                f"{SUITE_FILE}."
            )
            yield (
                name,
                Finding("unused-snapshot", message, remedy="Restore the suite, or delete that folder."),
            )


def passed_over(project: Project, testpaths: Collection[str]) -> Iterator[tuple[str, Finding]]:
    """Each suite that `testpaths` keeps pytest from, so that a gate would pass by running nothing."""
    for name, folder in _owners(project):
        reached = any(Path(folder).is_relative_to(path) for path in testpaths)
        if not reached and (project.rootdir / folder / SUITE_FILE).exists():
            message = f"The suite in {folder} has stored outputs, but lies outside pytest's `testpaths`."
            yield name, Finding("suite-not-run", message, remedy=f"Add {folder} to `testpaths`, or name it.")


def _owners(project: Project) -> Iterator[tuple[str, str]]:
    """The name of each store of case files, and the folder of its suite."""
    for path in sorted(project.snapshots.glob(f"*/{OWNER}")):
        # Whoever writes to a store reports an owner that cannot be read.
        with suppress(Unreadable):
            if path.parent.name != TESTS_SUITE and (owner := extension.read(path, path=str)):
                yield path.parent.name, owner["path"]
