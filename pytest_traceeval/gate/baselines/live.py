"""Another version of the subject as a baseline. It is called with today's cases, and stores nothing."""

from collections.abc import Callable
from functools import partial

from ...checks.determinism import agree
from ...errors import TraceevalError
from ...runs.git.tree import Tree, merge_base
from ...runs.stored import Stored
from ...subjects.answer import Answer, Subject
from ...subjects.opening import open_subject
from ...subjects.spec import Launch
from ...suites.case import Case
from ...suites.settings.tables import CODE, SUBJECT
from ...suites.suite import Suite
from ..cleaning import clean_answer
from ..options import Options
from .baseline import Baseline


class LiveBaseline(Baseline):
    """`code:REF` or `subject:NAME`. The suite's `Runner` makes its calls and ends its processes."""

    is_live = True

    def __init__(self, name: str, suite: Suite, options: Options) -> None:
        """Starts nothing. Raises TraceevalError for a wrong ref, or for today's own subject.

        `explore` gives a subject's name without `subject:`.
        """
        super().__init__(name)
        self.subject: Subject
        if name.startswith(CODE):
            from ...versions.old import OldVersion

            tree = options.since or _merge_base(suite, name)
            self.commit = tree.commit
            chosen = options.subject if options.subject in suite.subjects else None
            self.subject = OldVersion(name, tree, suite, chosen, partial(_agree, suite), options.at_once)
        else:
            self.subject = _other_subject(suite, name, options)
        self.ask: Callable[[Case], Stored] | None = None
        """Set by the runner: calls the other version with a case. Raises Rejected as `find` does."""

    def find(self, case: Case) -> Stored | None:
        """Return the other version's output, or None where no runner is there to call it."""
        return self.ask(case) if self.ask else None


def has_version(suite: Suite, name: str) -> bool:
    """Whether the suite has the version that `name` asks for. The fixture's suite has none."""
    return bool(suite.subjects) if name.startswith(CODE) else name.removeprefix(SUBJECT) in suite.subjects


def _other_subject(suite: Suite, name: str, options: Options) -> Subject:
    other = name.removeprefix(SUBJECT)
    if other == (options.subject or suite.subject):
        raise TraceevalError(f"{suite.shown}: {name} is the subject itself, so nothing would be compared.")
    launch = Launch(suite.subjects[other], suite.imports, suite.timeout, suite.limits, options.at_once)
    # Never in this process, where it would share its modules with today's subject.
    return open_subject(launch, session=options.session)


def _merge_base(suite: Suite, name: str) -> Tree:
    ref = name.removeprefix(CODE)
    try:
        return merge_base(suite.folder, ref)
    except TraceevalError as error:
        raise TraceevalError(f"{name}: {str(error).removeprefix(f'git:{ref}').lstrip(': ')}") from None


def _agree(suite: Suite, one: Answer, other: Answer) -> bool:
    return agree(clean_answer(suite, one), clean_answer(suite, other))
