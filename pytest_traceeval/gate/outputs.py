"""Opens a suite's `Outputs` in any version. Only `versions_of` asks which sort of suite it has."""

import os
from abc import ABC, abstractmethod
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..checks.determinism import agree
from ..runs.git.commands import ignored
from ..runs.git.tree import Tree
from ..subjects.answer import Answer
from ..subjects.commands.command import INTERPRETER
from ..subjects.opening import open_subject
from ..subjects.spec import Launch, SubjectSpec
from ..suites.suite import PytestSuite, Suite
from ..versions.outputs import Outputs, SubjectOutputs
from .cleaning import clean_answer
from .options import Options

# Most sessions open no other version, so `versions/` is imported where it is used.
if TYPE_CHECKING:
    from ..versions.checkout import Checkout
    from ..versions.sessions import SessionOutputs


class Versions(ABC):
    """The versions of whatever gives one suite's outputs. Nothing runs until an `Outputs` is asked."""

    def __init__(self, suite: Suite, options: Options) -> None:
        self._suite, self._options = suite, options

    @property
    @abstractmethod
    def has_code(self) -> bool:
        """Whether there is anything to run at another commit."""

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


def launch_of(suite: Suite, spec: SubjectSpec, options: Options) -> Launch:
    """Return what starts a subject in the working tree, where the files that it is given are the user's."""
    gets_paths = suite.input_form in ("$file", "$dir") or any("{file}" in word for word in spec.command)
    argv = spec.command or spec.server
    words = [word.partition("=")[2] if word.startswith("-") else word for word in argv[1:]]
    # The program's own script is for the user to edit, and a file that git ignores is for tools to write.
    words = [word for word in words if word][
        bool(argv and INTERPRETER.fullmatch(os.path.basename(argv[0]))) :
    ]
    words = [
        word for word in words if not os.path.isabs(word) or Path(word).is_relative_to(suite.project.rootdir)
    ]
    paths = {
        Path(os.path.realpath(suite.folder / word)) for word in words if os.path.isfile(suite.folder / word)
    }
    named = sorted(
        path for path in paths if path.stat().st_size <= suite.limits.file_bytes and not ignored([path])
    )
    return Launch(
        spec,
        suite.imports,
        suite.timeout,
        suite.limits,
        options.at_once,
        gets_paths=gets_paths and spec.io != "cli",
        named_files=tuple(named),
    )


def versions_of(suite: Suite, options: Options) -> Versions:
    """Return the versions of a suite's subject, or of its tests."""
    return (SessionVersions if isinstance(suite, PytestSuite) else SubjectVersions)(suite, options)


class SubjectVersions(Versions):
    """The versions of a suite's subject."""

    @property
    def has_code(self) -> bool:
        """Whether the suite has a subject."""
        return bool(self._suite.subjects)

    @property
    def today(self) -> Outputs | None:
        """The outputs of the session's subject."""
        name = self._options.subject or str(self._suite.subject)
        return None if self._suite.subjects[name].build else self.named(name)

    def named(self, name: str) -> Outputs:
        """Return the outputs of one of today's subjects. It never shares modules with this process."""
        suite, options = self._suite, self._options
        launch = launch_of(suite, suite.subjects[name], options)
        return SubjectOutputs(open_subject(launch, session=options.session))

    def at(self, name: str, tree: Tree) -> Outputs:
        """Return the outputs of the subject as the commit has it."""
        from ..versions.old import OldVersion

        suite, options = self._suite, self._options
        chosen = options.subject if options.subject in suite.subjects else None
        return SubjectOutputs(OldVersion(name, tree, suite, chosen, self._agree, options.at_once))

    def in_checkout(self, checkout: "Checkout") -> Outputs:
        """Build the subject as the checkout's own settings describe it."""
        import time

        from ..versions.commit import subject_in
        from ..versions.copy import Copy
        from ..versions.subject import CopiedSubject

        settings = checkout.moved(self._suite.path)
        spec = subject_in(settings.read_bytes() if settings.exists() else None, self._suite, None)
        copy = Copy(checkout.working_tree, checkout.home)
        copy.connect(checkout.names)
        subject = CopiedSubject(self._suite, spec, copy, checkout.names)
        try:
            subject.build()
        finally:
            checkout.built_at = time.time() if spec.build else checkout.built_at
        return SubjectOutputs(subject)

    def _agree(self, one: Answer, other: Answer) -> bool:
        return agree(clean_answer(self._suite, one), clean_answer(self._suite, other))


class SessionVersions(Versions):
    """Today's tests, run on each version's code."""

    has_code = True

    @cached_property
    def today(self) -> "SessionOutputs":
        """The outputs of a session in the working tree."""
        return self._open()

    def at(self, name: str, tree: Tree) -> Outputs:
        """Return the outputs of sessions in a copy of the commit."""
        from ..versions.sessions import checkout_of

        return self._open(checkout=partial(checkout_of, tree), name=name)

    def in_checkout(self, checkout: "Checkout") -> Outputs:
        """Return the outputs of sessions in the checkout."""
        from ..versions.copy import Copy

        copy = Copy(checkout.working_tree, checkout.home)
        return self._open(checkout=partial(nullcontext, (copy, checkout.names)))

    def _open(self, **version: Any) -> "SessionOutputs":
        from ..versions.sessions import SessionOutputs

        return SessionOutputs(self._suite, self._options.repeat or self._suite.repeat, **version)
