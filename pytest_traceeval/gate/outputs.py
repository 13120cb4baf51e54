"""Opens a suite's `Outputs` in any version. Only `versions_of` asks which sort of suite it has."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..runs.git.tree import Tree
from ..subjects.opening import open_subject
from ..subjects.spec import Launch, SubjectSpec
from ..subjects.surroundings import Surroundings
from ..suites.check_keys import test_of
from ..suites.settings.loading import read_suite
from ..suites.settings.tables import CODE, SUBJECT
from ..suites.suite import PytestSuite, Suite
from ..versions.outputs import Outputs, SubjectOutputs, gets_paths
from .named_files import named_files
from .options import Options

# Most sessions open no other version, so `versions/` is imported where it is used.
if TYPE_CHECKING:
    from ..versions.checkout import Checkout
    from ..versions.conftests import Start
    from ..versions.sessions.running import Recording, SessionOutputs


class Versions(ABC):
    """Opens a suite's outputs in each version of the project. Nothing runs until an output is needed."""

    def __init__(self, suite: Suite, options: Options) -> None:
        self._suite, self._options = suite, options
        self._old: Outputs | None = None

    @cached_property
    def _start(self) -> "Start":
        from ..versions.conftests import Start

        options = self._options
        return Start(options.variables or dict(os.environ), options.paths, options.pytest_arguments)

    @abstractmethod
    def has(self, name: str) -> bool:
        """Whether the suite has the version that `name` asks for, as `code:REF` or `subject:NAME`."""

    @property
    @abstractmethod
    def today(self) -> Outputs | None:
        """The working tree's outputs. None if getting them takes a build, which would write to it."""

    @abstractmethod
    def at(self, name: str, tree: Tree) -> Outputs:
        """Return a commit's outputs. `name` is what messages call it."""

    @abstractmethod
    def in_checkout(self, checkout: "Checkout") -> Outputs:
        """Return the outputs of a checkout as it is now. Raises Rejected or TraceevalError."""

    @abstractmethod
    def item_of(self, key: str) -> str:
        """Return the name by which a `Recording` knows the pytest item that gives this key's output."""

    @abstractmethod
    def recording(self, items: set[str], folder: Path) -> "Recording":
        """Return the request that makes a pytest session run these items of the suite in `folder`."""


def launch_of(suite: Suite, spec: SubjectSpec, options: Options) -> Launch:
    """Return the `Launch` of a subject in the working tree, which protects the user's files from it."""
    return Launch(
        spec,
        suite.imports,
        suite.timeout,
        suite.limits,
        options.at_once,
        gets_paths=gets_paths(suite, spec) and spec.io != "cli",
        named_files=named_files(suite, spec),
    )


def versions_of(suite: Suite, options: Options) -> Versions:
    """Return the versions of a suite's subject, or of its tests."""
    return (SessionVersions if isinstance(suite, PytestSuite) else SubjectVersions)(suite, options)


class SubjectVersions(Versions):
    """The versions of a suite's subject."""

    def has(self, name: str) -> bool:
        """Only a suite with a subject has code to run."""
        subjects = self._suite.subjects
        return bool(subjects) if name.startswith(CODE) else name.removeprefix(SUBJECT) in subjects

    @property
    def today(self) -> Outputs | None:
        """The outputs of the session's subject."""
        name = self._options.subject or str(self._suite.subject)
        if self._suite.subjects[name].build:
            return None
        launch = self._launch(name)
        watched = self._old and self._old.beside(launch, self._options.session)
        return SubjectOutputs(watched or open_subject(launch, session=self._options.session))

    def named(self, name: str) -> Outputs:
        """Return the outputs of another of today's subjects. It never shares modules with this process."""
        from ..versions.named import NamedVersion, needs_care

        suite, options, launch = self._suite, self._options, self._launch(name)
        today = suite.subjects.get(options.subject or "") or suite.subjects[str(suite.subject)]
        if needs_care(launch.spec, today, suite.folder):
            return NamedVersion(suite, launch, today, options.session)
        return SubjectOutputs(open_subject(launch, session=options.session))

    def at(self, name: str, tree: Tree) -> Outputs:
        from ..versions.old import OldVersion

        suite, options = self._suite, self._options
        chosen = options.subject if options.subject in suite.subjects else None
        self._old = OldVersion(name, tree, suite, chosen, self._start, options.at_once)
        return self._old

    def in_checkout(self, checkout: "Checkout") -> Outputs:
        """Build the subject as the checkout's own settings describe it."""
        from ..versions.commit import subject_in
        from ..versions.subject import CheckoutSubject

        suite, settings = self._suite, checkout.moved(self._suite.path)
        then = (
            read_suite(suite.path, suite.project, source=settings.read_bytes())
            if settings.exists()
            else suite
        )
        subject = CheckoutSubject(suite, subject_in(then, suite, None), checkout, self._start)
        subject.build()
        return SubjectOutputs(subject)

    def item_of(self, key: str) -> str:
        """Each case is an item."""
        return key

    def recording(self, items: set[str], folder: Path) -> "Recording":
        from ..versions.sessions.running import Recording

        return Recording(items, 1, suite=str(folder))

    def _launch(self, name: str) -> Launch:
        return launch_of(self._suite, self._suite.subjects[name], self._options)


class SessionVersions(Versions):
    """Today's tests, run on each version's code."""

    sessions: "type[SessionOutputs] | None" = None
    """A class to use in place of `SessionOutputs`, whose sessions record checks."""

    def has(self, name: str) -> bool:
        """Tests have no named subjects."""
        return name.startswith(CODE)

    @cached_property
    def today(self) -> "SessionOutputs":
        return self._open()

    def at(self, name: str, tree: Tree) -> Outputs:
        from ..versions.checkout import Checkout

        return self._open(partial(Checkout, tree), name, self.today)

    def in_checkout(self, checkout: "Checkout") -> Outputs:
        return self._open(lambda: checkout, today=self.today)

    def item_of(self, key: str) -> str:
        """Return the node id of the check's test."""
        return test_of(key)

    def recording(self, items: set[str], folder: Path) -> "Recording":
        """Ask for the earlier tests too, on which these may depend."""
        from ..versions.sessions.running import Recording

        return Recording(items, 1, in_context=True)

    def under(self, folder: Path, arguments: tuple[str, ...], surroundings: Surroundings) -> Outputs:
        """Return the outputs of fresh sessions with this command line, in these surroundings."""
        from ..versions.sessions.running import RepeatedSessions

        repeat, start = self._options.repeat or self._suite.repeat, replace(self._start, arguments=arguments)
        return RepeatedSessions(self._suite, repeat, start, folder, surroundings)

    def _open(
        self,
        checkout: "Callable[[], Checkout] | None" = None,
        name: str = "",
        today: "SessionOutputs | None" = None,
    ) -> "SessionOutputs":
        from ..versions.sessions.running import SessionOutputs

        repeat = self._options.repeat or self._suite.repeat
        return (self.sessions or SessionOutputs)(self._suite, repeat, self._start, checkout, name, today)
