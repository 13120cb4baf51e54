"""Reporting approved files that git ignores, since no other checkout will have them."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...findings import Finding, Rejected
from ...runs.git import commands as git
from ...values.text.one_line import command_line, count
from ..results import Result
from ..state import OpenSuite

_WORKING_FILES = frozenset({".lock", ".journal", ".staging", ".DS_Store"})
_MOST_FILES = 20


def ignored_by_git(opened: OpenSuite, results: Sequence[Result], *, wrote: bool) -> Iterator[Finding]:
    """Report ignored files after a write, under the git gate, or when an approved file is missing."""
    project, gated = opened.suite.project, opened.baselines.git_base is not None
    here = set(_written(opened, results)) if wrote or gated else set()
    rules = git.ignored(sorted({*here, *_lost(opened, results)}))
    # If the suite's settings are ignored too, the user does not mean to commit the suite.
    if not rules or git.ignored([opened.suite.path], personal=False):
        return
    names = [project.show(path) for path in rules]
    added = names if len(names) <= _MOST_FILES else sorted({posixpath.dirname(name) for name in names})
    where = "" if here.issuperset(rules) else " in the checkout where they were approved"
    yield Finding(
        "ignored-by-git",
        f"A .gitignore rule keeps {count(len(rules), 'approved file')} out of every commit:",
        tuple(f"{name}   {rule}" for name, rule in zip(names, rules.values(), strict=True)),
        f"Correct the rule, or add them{where}: `git add --force {command_line(added)}`",
        # A rule in the user's personal git settings does not fail the branch.
        fails=gated and not wrote and bool(git.ignored(list(rules), personal=False)),
    )


def _written(opened: OpenSuite, results: Sequence[Result]) -> Iterator[Path]:
    """Yield the store's ignored files, and the project's own files that hold outputs."""
    store = opened.store
    for path in git.untracked_and_ignored(store.folder):
        if _WORKING_FILES.isdisjoint(path.relative_to(store.folder).parts):
            yield path
    in_project = {store.approved.project_file(result.key) for result in results}
    yield from (path for path in in_project if path and path.exists())


def _lost(opened: OpenSuite, results: Sequence[Result]) -> Iterator[Path]:
    """Yield the files that an approval wrote, and that this checkout lacks."""
    for result in results:
        names = {finding.name for finding in result.findings if finding.fails}
        if names & {"missing-snapshot", "invalid-snapshot"} and _was_approved(opened, result.key):
            yield from filter(None, [opened.store.approved.missing_file(result.key)])


def _was_approved(opened: OpenSuite, key: str) -> bool:
    try:
        return key in opened.store.ledger.approved
    except Rejected:
        return False
