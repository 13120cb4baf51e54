"""One suite, opened: its settings, cases, store and baselines. Nothing here starts a process."""

from collections.abc import Callable
from dataclasses import replace

from ..runs.git.base import Base
from ..runs.real_files import Texts
from ..runs.run import ProjectRun
from ..runs.store import Store
from ..suites.case import Case
from ..suites.cases import Cases
from ..suites.reading.catalog import Catalog
from ..suites.suite import Suite
from .baselines.choice import Baselines
from .baselines.golden import golden_run
from .baselines.rules import Rules
from .baselines.spans import span_run
from .options import Options
from .results import Result


def open_store(
    suite: Suite,
    cases: Cases | None = None,
    project_run: Callable[[Store, Base | None], ProjectRun | None] | None = None,
) -> Store:
    """Return the suite's store, which need not exist. Without cases, it leaves out the project's files."""

    def of_catalog(store: Store, base: Base | None) -> ProjectRun | None:
        return span_run(cases, base) or golden_run(cases, store, base) if isinstance(cases, Catalog) else None

    texts: Texts = "cli" if suite.io == "cli" else "lines" if suite.store == "text" else "none"
    return Store(
        suite.project.snapshots / suite.name,
        suite.path,
        suite.project.rootdir,
        suite.limits,
        texts,
        is_gone=lambda key: cases is not None and cases.is_gone(key),
        project_run=project_run or of_catalog,
    )


class OpenSuite:
    """A suite's cases, store and baselines under one session's options. A `Runner` runs its cases."""

    def __init__(
        self, suite: Suite, options: Options, cases: Cases | None = None, store: Store | None = None
    ) -> None:
        """Raises TraceevalError where the suite cannot be run with these options."""
        if options.subject != suite.subject and options.subject in suite.subjects:
            suite = replace(suite, called=options.subject)
        self.suite = suite
        self.options = options
        self.cases = cases or Catalog(suite)
        self.store = store or open_store(suite, self.cases)
        self.recovered = self.store.recover()
        """What became of a write that was interrupted, if there was one."""
        self.baselines = Baselines(self.cases, self.store, options)
        self.versions = self.baselines.versions
        self.rules = Rules(self.baselines, options)
        self.at_base: OpenSuite | None = None
        """This suite under the git base's settings, once a second opinion has opened it."""
        self.repeat = options.repeat or suite.repeat
        self.spec = suite.subjects.get(options.subject or suite.subject or "")
        """The subject of this session. None where the kind or the test gives the output."""

    def with_all_cases(self) -> "OpenSuite":
        """Return the suite once it knows every case, which may take running its tests."""
        return self

    def counts_as_run(self, case: Case, result: Result) -> bool:
        """Whether a skip or an xfail is legitimate. A mark that a conftest.py adds could hide a change."""
        if result.outcome == "skipped":
            return bool(case.skip)
        return case.xfail is not None or all(one.name != "unapproved-change" for one in result.findings)

    @property
    def is_chosen(self) -> bool:
        """False where the session asks for a subject that this suite does not have."""
        return self.options.subject is None or self.options.subject in self.suite.subjects

    @property
    def can_call(self) -> bool:
        """Whether there is a program to give new inputs to."""
        return self.spec is not None and not self.spec.outputs
