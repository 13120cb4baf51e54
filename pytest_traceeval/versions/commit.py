"""A suite as a commit has it: its old settings, and today's adapter files if the suite is new."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path, PurePosixPath

from ..errors import TraceevalError
from ..runs.git import commands as git
from ..subjects.spec import SubjectSpec
from ..suites.settings.loading import read_suite
from ..suites.suite import Suite
from ..values.canonical import Json
from ..values.paths import leaves
from .checkout import Checkout
from .files import NO_SOURCES, File, is_code, read_file

_IMPORT = re.compile(rb"(import|from|use|#include)\b")


def subject_in(then: Suite, suite: Suite, name: str | None) -> SubjectSpec:
    """Return a subject as the settings `then` give it, or else today's. None names the default one."""
    today = suite.subjects[name or str(suite.subject)]
    old = then.subjects.get(name or then.subject or "") or today
    # `lend` and `install` fix refusals of an old commit, so they come from today's settings.
    old = replace(old, lend=today.lend, install=today.install or old.install)
    if today.build and old == replace(today, build=()):
        # Only `build` is new. If git does not have the program, it used to be built by hand.
        program = Path(os.path.realpath(suite.folder / next(iter((*old.command, *old.server)), "")))
        if not (program.is_file() and program.is_relative_to(git.top(suite.folder))) or git.ignored(
            [program]
        ):
            return today
    return old


class CommittedSubject:
    """Prepares a checkout of a commit for running a suite's subject."""

    def __init__(self, checkout: Checkout, suite: Suite, name: str | None) -> None:
        """Raises TraceevalError where the suite is not in the repository, or its old settings are wrong."""
        self._checkout, self._suite, top = checkout, suite, checkout.working_tree
        if not suite.folder.resolve().is_relative_to(top):
            raise TraceevalError(f"{suite.shown} is not in the repository at {top}")
        self._folder = PurePosixPath(suite.folder.resolve().relative_to(top).as_posix())
        self._old_folder = self._find_old_folder()
        settings = checkout.tree.file(top / self._old_folder / suite.path.name) if self._old_folder else None
        self.suite = None if settings is None else read_suite(suite.path, suite.project, source=settings)
        """The suite with the commit's settings. None if the commit has no such suite."""
        self.spec = subject_in(self.suite or suite, suite, name)
        self.todays_spec = subject_in(suite, suite, name)
        self.borrowed = self._adapter()
        """Today's files that are copied into the checkout."""

    def complete(self) -> None:
        """Move the suite to today's folder in the checkout, and add the borrowed files."""
        checkout, old = self._checkout, self._old_folder
        if old and old != self._folder:
            names = _within(checkout.committed, old)
            files = {str(self._folder / name): read_file(checkout.top / old / name) for name in names}
            checkout.put({str(old / name): None for name in names} | files)
        checkout.put({name: read_file(checkout.working_tree / name) for name in self.borrowed})

    def give_named(self, value: Json) -> list[str]:
        """Copy into the checkout each new data file of the suite that an input names. Return those."""
        checkout, new = self._checkout, self._new_data
        texts = [part for _, part in leaves(value) if isinstance(part, str)] if new else []
        names = [name for text in texts for name in new.get(os.path.normpath(text), ())]
        checkout.put({name: read_file(checkout.working_tree / name) for name in names})
        return names

    @cached_property
    def _new_data(self) -> dict[str, list[str]]:
        """The suite's new data files, by their path from its folder and by their bare name."""
        checkout, found = self._checkout, defaultdict(list)
        for name in _within(checkout.todays - checkout.committed, self._folder):
            if not is_code(self._suite.folder / name):
                for short in {os.path.normpath(name), os.path.basename(name)}:
                    found[short].append(str(self._folder / name))
        return found

    def _find_old_folder(self) -> PurePosixPath | None:
        """Return the suite's folder at the commit, or None if the suite is new.

        A suite that has moved must not be taken for a new one, which would borrow today's program.
        """
        committed, todays, settings = self._checkout.committed, self._checkout.todays, self._suite.path.name
        if str(self._folder / settings) in committed:
            return self._folder
        here = _within(todays, self._folder)
        for gone in map(PurePosixPath, sorted(committed - todays)):
            if gone.name == settings and 2 * len((there := _within(committed, gone.parent)) & here) > len(
                there
            ):
                return gone.parent
        return None

    def _adapter(self) -> list[str]:
        """Return the files to borrow: for a new suite or subject, its own files in the suite's folder."""
        checkout, folder = self._checkout, self._folder
        if self.suite and self.spec.name in self.suite.subjects:
            return []
        names = _within(checkout.todays, folder)
        # Where the commit has code in the folder, whatever else is new there may be the program's.
        had = (one for one in _within(checkout.committed, folder) if not NO_SOURCES.search(one))
        if (
            self.suite
            or folder == PurePosixPath()
            or any(is_code(checkout.top / folder / one) for one in had)
        ):
            names &= {*self._named_files(), self._suite.path.name}
        names -= _within(checkout.committed, self._old_folder or folder)
        # A file that was moved here from elsewhere in the project is part of the program.
        gone = {os.path.basename(name) for name in checkout.committed - checkout.todays} - {"__init__.py"}
        names = {name for name in names if os.path.basename(name) not in gone - {self._suite.path.name}}
        # Today's conftest.py must not set the old variables, nor today's binary replace the old build.
        files = {str(folder / name): read_file(self._suite.folder / name) for name in names - {"conftest.py"}}
        return sorted(
            name
            for name, file in files.items()
            if file
            and not (self.spec.build and b"\0" in file.data)
            and not self._holds_moved_code(name, file)
        )

    def _holds_moved_code(self, name: str, file: File) -> bool:
        """Whether a new file has near copies of at least half the lines that some source file has lost."""
        lines = _lines(file) if is_code(self._checkout.working_tree / name) else set()
        for lost in self._lost if lines else ():
            moved = [
                one for one in lost if len(lost) <= 2 * len(lines) and get_close_matches(one, lines, 1, 0.8)
            ]
            if 2 * len(moved) >= len(lost) and len("".join(moved)) >= 20:
                return True
        return False

    @cached_property
    def _lost(self) -> list[set[str]]:
        """For each changed source file, the lines that it has lost since the commit."""
        checkout = self._checkout
        names = (
            one for one in checkout.changed if not NO_SOURCES.search(one) and is_code(checkout.top / one)
        )
        return [
            _lines(read_file(checkout.top / one)) - _lines(read_file(checkout.working_tree / one))
            for one in names
        ]

    def _named_files(self) -> Iterator[str]:
        spec = self.spec
        yield from (
            Path(os.path.normpath(word)).as_posix() for word in (*spec.command, *spec.server, *spec.build)
        )
        for reference in filter(None, (spec.python, spec.setup, spec.reset, spec.encode)):
            yield reference.partition(":")[0].replace(".", "/") + ".py"


def _lines(file: File | None) -> set[str]:
    lines = (line.strip() for line in (file.data if file else b"").splitlines())
    return {line.decode("latin-1") for line in lines if len(line) > 3 and not _IMPORT.match(line)}


def _within(names: set[str], folder: PurePosixPath) -> set[str]:
    start = "" if folder == PurePosixPath() else f"{folder}/"
    return {name.removeprefix(start) for name in names if name.startswith(start)}
