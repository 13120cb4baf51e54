"""A suite's subject as a commit has it: its settings then, and the files that it takes from today."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath

from ..errors import TraceevalError
from ..runs.git import commands as git
from ..runs.git.tree import Tree
from ..subjects.spec import SubjectSpec
from ..suites.settings.loading import read_suite
from ..suites.suite import Suite
from .files import committed_files, copy_file, export, working_files

_committed = cache(committed_files)


def subject_in(settings: bytes | None, suite: Suite, name: str | None) -> SubjectSpec:
    """Return the subject that another version of the suite's settings gives, or else today's.

    `name` is None for the default subject. Raises TraceevalError for settings that cannot be read.
    """
    then = suite if settings is None else read_suite(suite.path, suite.project, source=settings)
    old = then.subjects.get(name or then.subject or "") or suite.subjects[name or str(suite.subject)]
    today = suite.subjects.get(old.name)
    if today and today.build and old == replace(today, build=()):
        # Its program used to be built by hand, and a copy has no other way to get one.
        top = git.top(suite.folder)
        files = (
            Path(os.path.realpath(suite.folder / word))
            for word in (*old.command, *old.server)
            if os.sep in word
        )
        if git.ignored([file for file in files if file.is_relative_to(top)]):
            return today
    return old


class CommittedSubject:
    """What it takes to run a suite's subject as it was at a commit."""

    def __init__(self, tree: Tree, suite: Suite, name: str | None) -> None:
        """Raises TraceevalError where the suite is not in the repository, or its old settings are wrong."""
        self.tree = tree
        self._suite = suite
        if not suite.folder.resolve().is_relative_to(tree.top):
            raise TraceevalError(f"{suite.shown} is not in the repository at {tree.top}")
        self._folder = PurePath(suite.folder.resolve().relative_to(tree.top))
        self.old_files = set(_committed(tree.top, tree.commit))
        self.todays_files = working_files(tree.top)
        self.names = sorted({*self.old_files, *self.todays_files})
        """The files of both versions."""
        self.old_folder = self._old_folder()
        """Where the commit has the suite, from the top. None if it has no such suite."""
        settings = tree.file(tree.top / self.old_folder / suite.path.name) if self.old_folder else None
        self.spec = subject_in(settings, suite, name)
        self.todays_spec = subject_in(None, suite, name)
        named = {os.path.relpath(os.path.realpath(path), tree.top) for path in self._named_files()}
        self.named = sorted(named.intersection(self.names))
        """The files that the subject's settings name."""
        self.borrowed = self._borrowed()
        """The subject's files that the commit lacks, which come from today's."""

    def write(self, top: Path) -> None:
        """Write the commit's files into a folder, and `complete` them."""
        export(self.tree.top, self.tree.commit, top)
        self.complete(top)

    def complete(self, top: Path) -> None:
        """In a folder of the commit's files, put the suite where it is today, with the borrowed files."""
        if self.old_folder not in (None, self._folder):
            for name in self._within(self.old_files, self.old_folder):
                if os.path.lexists(old := top / str(self.old_folder) / name):
                    copy_file(old, top / self._folder / name)
                    old.unlink()
        self.lend(top)

    def lend(self, top: Path) -> None:
        """Copy the borrowed files into a folder."""
        for name in self.borrowed:
            copy_file(self.tree.top / name, top / name)

    def _old_folder(self) -> PurePath | None:
        """A suite that has moved must not pass for a new one, which would borrow today's program."""
        settings = self._suite.path.name
        if str(self._folder / settings) in self.old_files:
            return self._folder
        here = self._within(set(self.todays_files), self._folder)
        for name in sorted(self.old_files.difference(self.todays_files)):
            if PurePath(name).name == settings:
                there = self._within(self.old_files, PurePath(name).parent)
                if 2 * len(there & here) > len(there):
                    return PurePath(name).parent
        return None

    def _borrowed(self) -> list[str]:
        today = set(self.todays_files)
        wanted = set(self.named)
        if self.old_folder is None and self._folder != PurePath():
            wanted |= {str(self._folder / name) for name in self._within(today, self._folder)}
        if self.old_folder not in (None, self._folder):
            wanted -= {str(self._folder / name) for name in self._within(self.old_files, self.old_folder)}
        missing = sorted((wanted & today) - self.old_files)
        if not self.spec.build:
            return missing
        # What today's build made may not be ignored, and must never stand in for what the old build makes.
        is_new = self.old_folder is None or self.spec is self._suite.subjects.get(self.spec.name)
        return [name for name in missing if is_new and not _is_binary(self.tree.top / name)]

    def _named_files(self) -> Iterator[Path]:
        spec = self.spec
        yield from (self._suite.folder / word for word in (*spec.command, *spec.server, *spec.build))
        for reference in filter(None, (spec.python, spec.setup, spec.reset, spec.encode)):
            module = reference.partition(":")[0].replace(".", "/")
            roots = [*self._suite.imports.entries, str(self.tree.top), f"{self.tree.top}/src"]
            # A module that the commit has in another place, or as a package, has moved and is not new.
            forms = tuple(f"/{module}{ending}" for ending in (".py", "/__init__.py"))
            if not any(f"/{name}".endswith(forms) for name in self.old_files.difference(self.todays_files)):
                yield from (Path(root, f"{module}.py") for root in roots)

    @staticmethod
    def _within(names: set[str], folder: PurePath | None) -> set[str]:
        start = "" if folder == PurePath() else f"{folder}/"
        return {name.removeprefix(start) for name in names if name.startswith(start)}


def _is_binary(path: Path) -> bool:
    return path.is_file() and b"\0" in path.read_bytes()
