"""Another version of the subject as a baseline. It is called with today's cases, and stores nothing."""

from collections.abc import Callable

from ...errors import TraceevalError
from ...findings import Rejected, note
from ...runs.git import commands as git
from ...runs.git.tree import Tree, merge_base
from ...runs.stored import Stored
from ...suites.case import Case
from ...suites.check_keys import function_of, name_of, test_of
from ...suites.settings.tables import CODE, SUBJECT
from ...suites.suite import Suite
from ...versions.outputs import NEW_CASE
from ..options import Options
from ..outputs import SubjectVersions, versions_of
from .baseline import Baseline


class LiveBaseline(Baseline):
    """`code:REF` or `subject:NAME`. The suite's `Runner` makes its calls and ends its processes."""

    is_live = True

    def __init__(self, name: str, suite: Suite, options: Options) -> None:
        """Starts nothing. Raises TraceevalError for a wrong ref, or for today's own subject.

        `explore` gives a subject's name without `subject:`.
        """
        super().__init__(name)
        self._root = suite.root
        self.versions = versions_of(suite, options)
        if name.startswith(CODE):
            tree = options.since or _merge_base(suite, name)
            self.commit = tree.commit
            self.outputs = self.versions.at(name, tree)
        elif (other := name.removeprefix(SUBJECT)) == (options.subject or suite.subject):
            raise TraceevalError(
                f"{suite.shown}: {name} is the subject itself, so nothing would be compared."
            )
        else:
            self.outputs = SubjectVersions(suite, options).named(other)
        self.ask: Callable[[Case], Stored] | None = None
        """Set by the runner: calls the other version with a case. Raises Rejected as `find` does."""

    def find(self, case: Case) -> Stored | None:
        """Return the other version's output, or None where no runner is there to call it."""
        if not (self.ask or self.outputs.is_conclusive):
            raise Rejected(note(NEW_CASE, f"{self.name} was not asked, so the approved output stands in."))
        return self.ask(case) if self.ask else None

    def lacks_test(self, case: Case) -> bool:
        """Whether a check's test is new: no Python file of the commit has its name."""
        name = name_of(function_of(test_of(case.key)))
        words = "grep", "-lwF", "-e", name, str(self.commit), "--", "*.py"
        return bool(self.commit) and not git.ask(self._root, *words)


def _merge_base(suite: Suite, name: str) -> Tree:
    ref = name.removeprefix(CODE)
    try:
        return merge_base(suite.folder, ref)
    except TraceevalError as error:
        raise TraceevalError(f"{name}: {str(error).removeprefix(f'git:{ref}').lstrip(': ')}") from None
