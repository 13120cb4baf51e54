"""The suites of a process that collects and runs items: pytest itself, or an xdist worker."""

import json
import os
from collections.abc import Callable, Generator
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

import pytest

from ..errors import TraceevalError
from ..gate.admission import admit
from ..gate.fixture_suite import Known, file_of, learn, open_fixture_gate, stored_keys
from ..gate.gate import Gate
from ..gate.result import Result
from ..gate.shards import in_shard
from ..runs.names import OWNER, TESTS_SUITE
from ..suites.settings import read_suite
from ..values.canonical import digest
from . import flags
from .controller import Controller
from .fixture import FixtureHooks, plain_id
from .items import BrokenSuite, CaseFile, CaseItem, SuiteFile, is_walked
from .running import Running
from .survey import Survey


def register(config: pytest.Config) -> "Collection":
    collection = Collection(config)
    config.pluginmanager.register(collection, "traceeval-collection")
    config.pluginmanager.register(Running(), "traceeval-running")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(config, collection), "traceeval-controller")
    return collection


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._project = flags.project(config)
        self._options = flags.options(config)
        self._opened: dict[Path, Gate | TraceevalError] = {}
        self._whole: set[Path] = set()
        self._collectors: dict[str, str] = {}
        self._fixture_gate: Gate | None = None
        self.gates: list[Gate] = []
        self.survey = Survey()

    def collector(self, settings: Path, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if path == settings and any(settings.parent.is_relative_to(whole) for whole in self._asked_whole):
            self._whole.add(settings)
        if not isinstance(gate := self._open(settings), Gate):
            # pytest would only say that it found nothing at a case's file or node id.
            if path.suffix != ".py" and path in self._asked:
                return BrokenSuite.from_parent(parent, path=path, cause=str(gate))
            return None
        if path == settings:
            return SuiteFile.from_parent(parent, path=path, gate=gate)
        if path in gate.catalog.listing.keys and is_walked(path, settings.parent):
            return CaseFile.from_parent(parent, path=path, gate=gate, only=self._named_in(path))
        return None

    def ignores(self, settings: Path, path: Path) -> bool | None:
        """False for a folder of cases that `norecursedirs` (`build`, `dist`) would pass over in silence."""
        if not any(fnmatch(path.name, pattern) for pattern in self._config.getini("norecursedirs")):
            return None
        if path in [Path(os.path.abspath(given)) for given in self._config.getoption("ignore") or ()]:
            return None
        gate = self._open(settings)
        holds_cases = isinstance(gate, Gate) and any(
            file.is_relative_to(path) for file in gate.catalog.listing.keys
        )
        return False if holds_cases else None

    # No property: pytest 8.2 reads every attribute of a plugin as it looks for fixtures.
    def fixture_gate(self) -> Gate:
        if self._fixture_gate is None:
            self.survey.checking = self.survey.checking or []
            self._fixture_gate = open_fixture_gate(self._project, self._options, Known())
            self._config.pluginmanager.register(FixtureHooks(), "traceeval-fixture")
        return self._fixture_gate

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed or report.nodeid not in self._collectors:
            self._collectors[report.nodeid] = report.outcome

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        try:
            self._admit(items)
        except TraceevalError as error:
            self.survey.refusal = str(error)
            items.clear()
            # A worker that raised here would end as a crash. The controller raises for it.
            if not hasattr(self._config, "workerinput"):
                raise self.survey.usage_error() from None
        if self._options.subject is not None:
            self._keep(
                items, lambda item: item.gate.is_chosen if isinstance(item, CaseItem) else not _checks(item)
            )
        yield
        # After -k and --lf, so that `merge` can tell when shards chose from different cases.
        if (shard := self._options.shard) and (keys := sorted(filter(None, map(_shard_key, items)))):
            self.survey.sharded = digest(keys)
            self._keep(items, lambda item: (key := _shard_key(item)) is None or in_shard(key, shard))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, CaseItem):
                self.survey.selected.setdefault(item.gate.suite.name, {})[item.nodeid] = item.key
            elif self.survey.checking is not None and _checks(item):
                self.survey.checking.append(item.nodeid)

    # After the subjects have been closed, and before the controller concludes or a worker reports.
    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self) -> Generator[None, None, None]:
        for gate in self.gates:
            if gate.faults:
                self.survey.faults[gate.suite.name] = Result(
                    gate.suite.name, "", "failed", tuple(gate.faults)
                ).encode()
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output["traceeval"] = json.dumps(vars(self.survey))
        return (yield)

    def _admit(self, items: list[pytest.Item]) -> None:
        met = {item.gate.suite.path for item in items if isinstance(item, CaseItem)} | self._whole
        gates = []
        for settings, gate in sorted(self._opened.items()):
            if isinstance(gate, Gate):
                gates += [gate] if settings in met else []
            elif settings in met or any(path.is_relative_to(settings.parent) for path in self._asked):
                raise gate
        self.survey.asked = sorted(map(self._project.show, self._asked_whole))
        if self._config.args_source == pytest.Config.ArgsSource.TESTPATHS:
            # A folder that has been renamed is no longer among them, but its snapshots are still there.
            self.survey.asked.append(".")
            self.survey.from_testpaths = True
        of_tests = self._survey_tests([item for item in items if not isinstance(item, CaseItem)])
        if (gates or of_tests) and flags.dirname_overlaps(self._config):
            raise TraceevalError(flags.overlap_message(self._config))
        admit([*gates, *of_tests], self._options)
        self.gates = [gate for gate in gates if gate.is_chosen]
        self.survey.whole = {gate.suite.shown: gate.suite.path in self._whole for gate in self.gates}

    def _survey_tests(self, tests: list[pytest.Item]) -> list[Gate]:
        """The fixture's suite, if a test takes the fixture or what was asked for has stored checks."""
        takers = {
            plain_id(item.nodeid): [mark.name for mark in item.iter_markers()]
            for item in tests
            if _checks(item)
        }
        if self._options.subject is not None or not (
            takers or (self._project.snapshots / TESTS_SUITE / OWNER).exists()
        ):
            return []
        gate = self._noted(open_fixture_gate(self._project, self._options, Known()))
        asked = self.survey.asked
        if not takers and not any(
            Path(file_of(key)).is_relative_to(path) for key in stored_keys(gate) for path in asked
        ):
            return []
        if self._options.scope or gate.suite.scope:
            learn(gate, takers, lambda _: False)
        self.survey.checking = []
        # A module or a folder that is skipped whole stands for its tests.
        skipped = [nodeid for nodeid, outcome in self._collectors.items() if outcome == "skipped"]
        self.survey.collected = [*(item.nodeid for item in tests), *skipped]
        # --lf drops tests while it collects, and so does a node id on the command line.
        if not self._config.getoption("lf", False):
            narrowed = {self._project.show(path) for path in self._asked - self._asked_whole}
            unread = {file_of(nodeid) for nodeid, outcome in self._collectors.items() if outcome != "passed"}
            files = {nodeid for nodeid in self._collectors if "::" not in nodeid}
            self.survey.read_in_full = sorted(files - unread - narrowed)
        return [gate]

    def _keep(self, items: list[pytest.Item], wanted: Callable[[pytest.Item], bool]) -> None:
        dropped = [item for item in items if not wanted(item)]
        items[:] = filter(wanted, items)
        if dropped:
            self._config.hook.pytest_deselected(items=dropped)

    def _open(self, settings: Path) -> Gate | TraceevalError:
        if settings not in self._opened:
            try:
                suite = read_suite(settings, self._project, self._options.root)
                self._opened[settings] = self._noted(Gate(suite, self._options))
            except TraceevalError as error:
                self._opened[settings] = error
        return self._opened[settings]

    def _noted(self, gate: Gate) -> Gate:
        self.survey.recovered += [gate.recovered] if gate.recovered else []
        return gate

    @cached_property
    def _asked(self) -> set[Path]:
        """Each file and folder that pytest was asked to collect from."""
        return {self._path(given) for given in self._config.args}

    @cached_property
    def _asked_whole(self) -> set[Path]:
        return {self._path(given) for given in self._config.args if "::" not in given}

    def _named_in(self, path: Path) -> set[str] | None:
        """The items of a file that node ids ask for. None if the file is asked for whole."""
        if path not in self._asked or any(path.is_relative_to(whole) for whole in self._asked_whole):
            return None
        names = (given.partition("::")[2] for given in self._config.args if self._path(given) == path)
        return {name.partition("[")[0] for name in names}

    def _path(self, argument: str) -> Path:
        return Path(os.path.abspath(self._config.invocation_params.dir / argument.partition("::")[0]))


def _checks(item: pytest.Item) -> bool:
    return "traceeval" in getattr(item, "fixturenames", ())


def _shard_key(item: pytest.Item) -> str | None:
    """None for a test that is not the gate's, which runs in every shard."""
    if isinstance(item, CaseItem):
        return f"{item.gate.suite.name}/{item.key}"
    return f"{TESTS_SUITE}/{plain_id(item.nodeid)}" if _checks(item) else None
