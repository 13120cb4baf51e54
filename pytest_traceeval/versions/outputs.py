"""The Outputs seam: what one version of the project gives for a suite's keys."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext

from ..subjects.answer import Answer, Calls, Request, Subject
from ..subjects.spec import Launch, SubjectSpec
from ..suites.suite import Suite

NEW_CASE = "new-case"


def gets_paths(suite: Suite, spec: SubjectSpec) -> bool:
    """Whether a subject is given the paths of case files, and so could change them."""
    return suite.input_form in ("$file", "$dir") or any("{file}" in word for word in spec.command)


class Outputs(ABC):
    """What one version gives: `prepare` a batch of keys, then `call` each. It is also a `Subject`."""

    is_conclusive = True
    """Whether it answers every key and provably runs its version. If not, approved outputs apply too."""

    @property
    def unwatched(self) -> str:
        """What could not be watched in the calls that were compared, for the summary."""
        return ""

    @property
    def settings(self) -> Suite | None:
        """The suite as this version describes it, where it has settings of its own."""
        return None

    def beside(self, launch: Launch, session: str | None) -> Subject | None:
        """Return today's subject, if it must be watched in order to be compared with this version."""
        return None

    def reached(self) -> list[tuple[str, int, bool]]:
        """Return (file, line, whether `beside` has run it) for the changed lines, less those given before."""
        return []

    def beside_test(self) -> AbstractContextManager[None]:
        """Return the context for a test of today's that is to be compared with this version."""
        return nullcontext()

    def prepare(self, keys: Collection[str]) -> Collection[str]:
        """Do the work that these keys share. Return the keys that it gave outputs for, more or fewer."""
        return keys

    @abstractmethod
    def call(self, request: Request, repeat: int) -> Calls:
        """Return the answers for one key.

        Raises Rejected if the version cannot be run, or with the note `new-case` if it lacks only this key.
        """

    @abstractmethod
    def close(self) -> Answer | None:
        """End its processes, and return any fault that belongs to no single call."""


class SubjectOutputs(Outputs):
    """The outputs of a suite's subject, which is called with one case at a time."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def call(self, request: Request, repeat: int) -> Calls:
        """Call the subject."""
        return self.subject.call(request, repeat)

    def close(self) -> Answer | None:
        """End the subject's processes."""
        return self.subject.close()
