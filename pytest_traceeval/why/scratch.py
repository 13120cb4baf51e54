"""A copy of the working tree in which hunks are undone, for one trial after another."""

import os
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..errors import TraceevalError
from ..findings import Finding, Rejected
from ..gate.outputs import Versions
from ..runs.git import commands as git
from ..runs.git.tree import Tree
from ..suites.suite import Suite
from ..versions.commit import CommittedSubject
from ..versions.copy import Copy
from ..versions.files import copy_file, export, files_in, working_files
from ..versions.outputs import Outputs
from .hunks import Diff, File, Hunk, write_file


class Scratch:
    """The working tree's files, and their diff from a commit. The working tree itself is only read."""

    def __init__(self, tree: Tree, suites: Sequence[Suite], home: Path) -> None:
        """`home` is an empty folder to work in."""
        self._copy = copy = Copy(tree.top, home)
        self.top = tree.top
        old = home / "old"
        export(tree.top, tree.commit, old)
        for suite in (one for one in suites if one.subjects):
            # The suite's cases report old settings that cannot be read.
            with suppress(TraceevalError):
                CommittedSubject(tree, suite, None).complete(old)
        today = working_files(tree.top)
        for name in today:
            copy_file(tree.top / name, copy.top / name)
        sparse = {str(path.relative_to(tree.top)) for path in git.left_out(tree.top)}
        self._names = sorted({*files_in(old), *today} - sparse)
        self.diff = Diff(old, copy.top, self._names)
        shutil.rmtree(old)
        copy.lead_in(self._names)
        copy.connect(self._names)
        self._undone: dict[str, File | None] = {}

    @contextmanager
    def outputs(self, versions: Versions, undone: Collection[Hunk]) -> Iterator[Outputs | Rejected]:
        """Give a suite's outputs with these hunks undone, or else the reason that they cannot be built."""
        try:
            self._undo(undone)
            outputs = versions.in_copy(self._copy, self._names, self._touch)
        except (TraceevalError, OSError) as error:
            yield Rejected(Finding("build-failed", str(error)))
        except Rejected as rejected:
            yield rejected
        else:
            with closing(outputs):
                yield outputs

    def _undo(self, hunks: Collection[Hunk]) -> None:
        wanted = {name: self.diff.files[name][1] for name in self._undone} | self.diff.undone(hunks)
        stale = [name for name, file in wanted.items() if (name, file) not in self._undone.items()]
        # Files go before others come, since a file may give way to a folder of its name.
        for name in sorted(stale, key=lambda name: wanted[name] is not None):
            write_file(self._copy.top / name, wanted[name])
            self._undone[name] = wanted[name]
        self._copy.lead_in(stale)
        self._copy.connect(stale)

    def _touch(self, lead: float) -> None:
        """Date every file `lead` seconds ahead, so that a build which overlooks a dependency reruns."""
        now = time.time() + lead
        for name in self._names:
            # A new file may be one that today's build made, so it must look older than its sources.
            when = now - lead / 2 if name in self.diff.files and self.diff.files[name][0] is None else now
            with suppress(OSError):
                os.utime(self._copy.top / name, (when, when), follow_symlinks=False)
