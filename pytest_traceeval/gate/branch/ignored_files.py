"""Snapshots that git ignores. They are there for whoever approved them, and in no other checkout."""

import os
import posixpath
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...findings import Finding, Rejected
from ...runs.git import commands as git
from ...runs.text_store import name_beside
from ...values.text.one_line import count
from ..results import Result
from ..state import OpenSuite

_WORKING_FILES = frozenset({".lock", ".journal", ".staging", ".DS_Store"})
_MOST_FILES = 20


def ignored_by_git(opened: OpenSuite, results: Sequence[Result], *, wrote: bool) -> Iterator[Finding]:
    """Name the rule that keeps approved files out of git: after a write, under the gate, or once lost."""
    project, gated = opened.suite.project, opened.baselines.against.is_earlier_approval
    here = set(_written(opened, results)) if wrote or gated else set()
    rules = git.ignored(sorted({*here, *_lost(opened, results)}))
    # Where the suite is ignored too, none of it is meant for git.
    if not rules or git.ignored([opened.suite.path]):
        return
    names = [project.show(path) for path in rules]
    added = names if len(names) <= _MOST_FILES else sorted({posixpath.dirname(name) for name in names})
    where = "" if here.issuperset(rules) else " in the checkout where they were approved"
    yield Finding(
        "ignored-by-git",
        f"A .gitignore rule keeps {count(len(rules), 'approved file')} out of every commit:",
        tuple(f"{name}   {rule}" for name, rule in zip(names, rules.values(), strict=True)),
        f"Correct the rule, or add them{where}: `git add --force {shlex.join(added)}`",
        fails=gated and not wrote,
    )


def _written(opened: OpenSuite, results: Sequence[Result]) -> Iterator[Path]:
    """The files that may be ignored: the store's, and golden files, which lie elsewhere."""
    store = opened.store
    for path in git.untracked_and_ignored(store.folder):
        if _WORKING_FILES.isdisjoint(path.relative_to(store.folder).parts):
            yield path
    if opened.suite.golden:
        yield from filter(Path.exists, (_file_of(opened, result.key) for result in results))


def _lost(opened: OpenSuite, results: Sequence[Result]) -> Iterator[Path]:
    """The files that an approval wrote, and that this checkout lacks."""
    for result in results:
        names = {finding.name for finding in result.findings if finding.fails}
        if names & {"missing-snapshot", "invalid-snapshot"} and _was_approved(opened, result.key):
            path = _file_of(opened, result.key)
            path = path.with_name(name_beside(path.name)) if path.exists() else path
            if not path.exists():
                yield path


def _file_of(opened: OpenSuite, key: str) -> Path:
    return Path(os.path.normpath(opened.suite.project.rootdir / opened.store.approved.shown_file(key)))


def _was_approved(opened: OpenSuite, key: str) -> bool:
    try:
        return key in opened.store.ledger.approved
    except Rejected:
        return False
