"""Collects the suites, in pytest's own process or in an xdist worker."""

import json
import os
from collections.abc import Callable, Generator, Sequence
from fnmatch import fnmatch
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from ...errors import TraceevalError
from ...gate.judge.runner import Runner
from ...gate.start.admission import admit
from ...gate.start.shards import in_shard
from ...gate.start.stored_suites import stored_suites
from ...gate.state import OpenSuite
from ...runs.names import OWNER, TESTS_FILE, TESTS_SUITE
from ...suites.check_keys import file_of
from ...suites.reading.catalog import Catalog
from ...suites.settings.loading import read_suite, read_tests_suite
from ...values.canonical import digest
from .. import flags
from ..collected import Collected
from ..fixture.items import plain_id, takes_checks
from .asked import Asked, is_deselected_by_flag, refuse_committed_dry_run, reruns_last_failures
from .inputs import is_data
from .items import BrokenSuite, CaseFile, CaseFolder, CaseItem, SuiteFile, is_walked

# The code for ordinary tests is imported only once a test makes a check.
if TYPE_CHECKING:
    from ...gate.fixture_suite import FixtureSuite
    from ...gate.judge.causes.varied_sessions import VariedSessions
    from ..fixture.checker import Checker


class Collection:
    """Opens each suite that pytest comes to, and notes what is collected of it."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._project = flags.project(config)
        self._options = flags.options(config)
        self._opened: dict[Path, Runner | TraceevalError] = {}
        self._whole: set[Path] = set()
        self._collectors: dict[str, str] = {}
        self._catalogs: dict[Path, Catalog] = {}
        self.tests_suite: FixtureSuite | None = None
        # pytest 8.2 would compute a property as it looks for fixtures.
        self._varied = cache(self._open_varied)
        self._syrupy = False
        self.runners: list[Runner] = []
        self.collected = Collected()
        self._asked = Asked(config)
        self._items: list[pytest.Item] = []
        self._deselected: set[pytest.Item] = set()

    def collector(self, settings: Path, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        """Return the collector of a file in the suite with these settings, if the file is one of ours."""
        if path == settings and self._asked.holds(settings.parent):
            self._whole.add(settings)
        if not isinstance(runner := self._open(settings), Runner):
            # pytest would only say that it found nothing at a case's file or node id.
            if path.suffix != ".py" and path in self._asked.paths:
                return BrokenSuite.from_parent(parent, path=path, cause=str(runner))
            return None
        catalog = self._catalogs[settings]
        if path == settings:
            return SuiteFile.from_parent(parent, path=path, runner=runner, catalog=catalog)
        if path in catalog.listing.keys and is_walked(path, settings.parent):
            return CaseFile.from_parent(
                parent, path=path, runner=runner, catalog=catalog, only=self._asked.names_in(path)
            )
        return None

    def folder_collector(
        self, settings: Path, path: Path, parent: pytest.Collector
    ) -> pytest.Collector | None:
        """Return the collector of a folder that is one case, so that its files are not run as tests."""
        runner = self._open(settings)
        if not isinstance(runner, Runner):
            return None
        if not self._catalogs[settings].is_case_folder(path):
            # As a package, the folder would have its `__init__.py` imported.
            init = path / "__init__.py"
            is_input = os.path.isfile(init) and is_data(init, settings, self._config)
            return pytest.Dir.from_parent(parent, path=path) if is_input else None
        cases = [] if self._asked.holds(settings) else self._catalogs[settings].in_file(path)
        return CaseFolder.from_parent(parent, path=path, runner=runner, cases=cases)

    def ignores(self, settings: Path, path: Path) -> bool | None:
        """Return whether pytest should ignore a path in a suite, or None to leave that to pytest.

        True for what must not be run as tests: a golden file, or a case that `SuiteFile` collects.
        False for a folder of cases that `norecursedirs` (`build`, `dist`) would silently skip.
        """
        if isinstance(self._open(settings), Runner):
            catalog = self._catalogs[settings]
            if catalog.is_golden(path) or (catalog.is_case_folder(path) and self._asked.holds(settings)):
                return True
            is_input = catalog.suite.input_form in ("$file", "$text") and path in catalog.listing.keys
            if is_input and path.suffix in (".py", ".txt") and not is_walked(path, settings.parent):
                return True
        if not any(fnmatch(path.name, pattern) for pattern in self._config.getini("norecursedirs")):
            return None
        if path in [Path(os.path.abspath(given)) for given in self._config.getoption("ignore") or ()]:
            return None
        runner = self._open(settings)
        holds_cases = isinstance(runner, Runner) and any(
            file.is_relative_to(path) for file in self._catalogs[settings].listing.keys
        )
        return False if holds_cases else None

    def checker(self, item: pytest.Item) -> "Checker":
        """Return the test's `Checker`, which judges the fixture's checks and syrupy's assertions."""
        from ..fixture.checker import CHECKER, Checker, FixtureHooks

        if not self._config.pluginmanager.has_plugin("traceeval-fixture"):
            self.collected.checking = self.collected.checking or []
            self._config.pluginmanager.register(FixtureHooks(), "traceeval-fixture")
        if CHECKER not in item.stash:
            item.stash[CHECKER] = Checker(self._open_tests(), item, *self._varied())
        return item.stash[CHECKER]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Note how each collector ended, since only a file that was read in full proves a check gone."""
        if not report.passed or report.nodeid not in self._collectors:
            self._collectors[report.nodeid] = report.outcome

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        """Refuse a session that cannot be run, and keep only the chosen subject's items and this shard's."""
        self._items = list(items)
        self.collected.last_failed = reruns_last_failures(self._config, items)
        try:
            self._admit(items)
        except TraceevalError as error:
            self.collected.refusal = str(error)
            items.clear()
            # A worker that raised here would end as a crash. The controller raises for it.
            if not hasattr(self._config, "workerinput"):
                raise self.collected.usage_error() from None
        if self._options.subject is not None:
            self._keep(
                items,
                lambda item: (
                    item.runner.opened.is_chosen
                    if isinstance(item, CaseItem)
                    else not self._makes_checks(item)
                ),
            )
        yield
        # After -k and --lf, so that `merge` can tell when shards chose from different cases.
        if (shard := self._options.shard) and (keys := sorted(filter(None, map(self._shard_key, items)))):
            self.collected.sharded = digest(keys)
            self._keep(items, lambda item: (key := self._shard_key(item)) is None or in_shard(key, shard))

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        """Note the items that the user's own flags leave out."""
        if is_deselected_by_flag(self._config):
            self._deselected.update(items)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Note which of the collected items will run, and who left out the others."""
        collected = self.collected
        for item in session.items:
            if isinstance(item, CaseItem):
                collected.selected.setdefault(item.runner.opened.suite.name, {})[item.nodeid] = item.key
            elif collected.checking is not None and self._makes_checks(item):
                collected.checking.append(item.nodeid)
        if self.tests_suite:
            from ..fixture.other_sessions import OtherSessions

            tests = list(filter(self._makes_checks, session.items))
            against = self.tests_suite.baselines.live
            for other in filter(None, (against.outputs if against else None, *self._varied())):
                self._config.pluginmanager.register(OtherSessions(other, tests, self._config))
        for item in set(self._items).difference(session.items):
            left_out = collected.deselected if item in self._deselected else collected.dropped
            if isinstance(item, CaseItem):
                left_out.setdefault(item.runner.opened.suite.name, []).append(item.key)
            elif collected.checking is not None:
                left_out.setdefault(TESTS_SUITE, []).append(plain_id(item.nodeid))

    # Before a worker sends its output.
    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self) -> Generator[None, None, None]:
        """In an xdist worker, send what was collected to the controller."""
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output["traceeval"] = json.dumps(vars(self.collected))
            output["traceeval_answers"] = self._config.stash.get(flags.ANSWERS, [])
        return (yield)

    def _admit(self, items: list[pytest.Item]) -> None:
        """Decide which suites are in the session. Raises TraceevalError if they cannot be run."""
        refuse_committed_dry_run(self._config)
        has_settings = (self._project.rootdir / TESTS_FILE).exists()
        if has_settings and read_tests_suite(self._project).settings["syrupy"]:
            from ..fixture.snapshots import Snapshots, syrupy_flags

            self._syrupy, self.collected.syrupy_flags = True, syrupy_flags(self._config, items)
            self._config.pluginmanager.register(Snapshots(self._config, self.checker))
        # A stored suite is part of the session even if pytest never came to it, so that it is counted.
        for settings in filter(self._asked.holds, stored_suites(self._project, self._options)):
            self._open(settings)
            self._whole.add(settings)
        met = {item.runner.opened.suite.path for item in items if isinstance(item, CaseItem)} | self._whole
        runners = []
        for settings, runner in sorted(self._opened.items()):
            if isinstance(runner, Runner):
                runners += [runner] if settings in met else []
            elif settings in met or any(path.is_relative_to(settings.parent) for path in self._asked.paths):
                raise runner
        self.collected.asked = sorted(map(self._project.show, self._asked.whole))
        if self._asked.from_testpaths:
            # A folder that has been renamed is no longer among them, but its snapshots are still there.
            self.collected.asked.append(".")
        of_tests = self._note_tests([item for item in items if not isinstance(item, CaseItem)])
        if (runners or of_tests) and flags.dirname_overlaps(self._config):
            raise TraceevalError(flags.overlap_message(self._config))
        admit([*(runner.opened for runner in runners), *of_tests], self._options)
        self.runners = [runner for runner in runners if runner.opened.is_chosen]
        self.collected.whole = {
            runner.opened.suite.shown: runner.opened.suite.path in self._whole for runner in self.runners
        }

    def _note_tests(self, tests: list[pytest.Item]) -> list[OpenSuite]:
        """Note the collected tests. Return their suite if any makes checks, or had stored checks."""
        takers = {plain_id(item.nodeid): item for item in tests if self._makes_checks(item)}
        has_outputs = self._syrupy or (self._project.snapshots / TESTS_SUITE / OWNER).exists()
        if self._options.subject is not None or not (takers or has_outputs):
            return []
        self.collected.takers = {test: takes_checks(item, syrupy=False) for test, item in takers.items()}
        # A module or a folder that is skipped whole stands for its tests.
        skipped = [nodeid for nodeid, outcome in self._collectors.items() if outcome == "skipped"]
        self.collected.tests = [*(item.nodeid for item in tests), *skipped]
        # --lf drops tests while it collects, and so does a node id on the command line.
        if not self._config.getoption("lf", False):
            narrowed = {self._project.show(path) for path in self._asked.paths - self._asked.whole}
            unread = {file_of(nodeid) for nodeid, outcome in self._collectors.items() if outcome != "passed"}
            files = {nodeid for nodeid in self._collectors if "::" not in nodeid}
            self.collected.read_in_full = sorted(files - unread - narrowed)
        opened = self._open_tests()
        asked = self.collected.asked
        if not takers and not any(
            Path(file_of(key)).is_relative_to(path) for key in opened.stored_keys() for path in asked
        ):
            return []
        if self._options.scope or opened.suite.scope:
            marks = {test: [mark.name for mark in item.iter_markers()] for test, item in takers.items()}
            opened = opened.knowing(marks, lambda _: False)
        self.collected.checking = []
        return [opened]

    def _keep(self, items: list[pytest.Item], wanted: Callable[[pytest.Item], bool]) -> None:
        dropped = [item for item in items if not wanted(item)]
        items[:] = filter(wanted, items)
        if dropped:
            self._config.hook.pytest_deselected(items=dropped)

    def _open(self, settings: Path) -> Runner | TraceevalError:
        if settings not in self._opened:
            try:
                suite = read_suite(settings, self._project, self._options.root)
                catalog = self._catalogs[settings] = Catalog(suite)
                runner = self._opened[settings] = Runner(OpenSuite(suite, self._options, catalog))
                self._note_recovery(runner.opened)
            except TraceevalError as error:
                self._opened[settings] = error
        return self._opened[settings]

    def _open_tests(self) -> "FixtureSuite":
        if self.tests_suite is None:
            # The checker is loaded now, before a fixture can patch the file system or the imports.
            from ..fixture import checker, results  # noqa: F401

            self.tests_suite = results.open_collected(
                read_tests_suite(self._project), self._options, self.collected
            )
            self._note_recovery(self.tests_suite)
        return self.tests_suite

    def _open_varied(self) -> "list[VariedSessions | None]":
        """The sessions for today's `vary`, then those for the git base's if the branch varies less."""
        from ...gate.judge.causes.varied_sessions import VariedSessions

        opened, started = self._open_tests(), self._config.invocation_params
        if self._options.repeat == 1 or self._options.debugging:
            return [None, None]
        under = partial(opened.versions.under, started.dir, (*map(str, started.args),))
        base = opened.baselines.git_base
        both = opened.repeat > 1 and opened.suite.settings["vary"], base and base.settings.lost_vary
        return [VariedSessions(opened, vary, under) if vary else None for vary in both]

    def _note_recovery(self, opened: OpenSuite) -> None:
        self.collected.recovered += [opened.recovered] if opened.recovered else []

    def _makes_checks(self, item: pytest.Item) -> bool:
        return takes_checks(item, syrupy=self._syrupy)

    def _shard_key(self, item: pytest.Item) -> str | None:
        """Return the key that decides the shard. None for a test without checks: all shards run it."""
        if isinstance(item, CaseItem):
            return f"{item.runner.opened.suite.name}/{item.key}"
        return f"{TESTS_SUITE}/{plain_id(item.nodeid)}" if self._makes_checks(item) else None
