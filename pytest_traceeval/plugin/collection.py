"""The suites of a process that collects and runs items: pytest itself, or an xdist worker."""

import json
import os
from collections.abc import Generator
from fnmatch import fnmatch
from functools import cache, cached_property
from pathlib import Path

import pytest

from ..errors import TraceevalError
from ..gate.admission import admit
from ..gate.gate import Gate
from ..suites.settings import read_suite
from ..values.text import printable
from . import flags
from .controller import Controller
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
        self._options = flags.options(config)
        self._opened: dict[Path, Gate | TraceevalError] = {}
        self._whole: set[Path] = set()
        self.gates: list[Gate] = []
        self.survey = Survey()

    def collector(self, settings: Path, path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if path == settings and self._is_asked_for(settings.parent):
            self._whole.add(settings)
        if not isinstance(gate := self._open(settings), Gate):
            # pytest would only say that it found nothing at a case's file or node id.
            if path.suffix != ".py" and any(path == given for given, _ in self._arguments):
                return BrokenSuite.from_parent(parent, path=path, cause=str(gate))
            return None
        if path == settings:
            return SuiteFile.from_parent(parent, path=path, gate=gate)
        if path in gate.catalog.listing.keys and is_walked(path, settings.parent):
            return CaseFile.from_parent(parent, path=path, gate=gate)
        return None

    def ignores(self, settings: Path, path: Path) -> bool | None:
        """False for a folder of cases that `norecursedirs` (`build`, `dist`) would pass over in silence."""
        if not any(fnmatch(path.name, pattern) for pattern in self._config.getini("norecursedirs")):
            return None
        gate = self._open(settings)
        ignored = [Path(os.path.abspath(given)) for given in self._config.getoption("ignore") or ()]
        return False if isinstance(gate, Gate) and path in _folders(gate) and path not in ignored else None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        met = {item.gate.suite.path for item in items if isinstance(item, CaseItem)} | self._whole
        try:
            self._admit(met)
        except TraceevalError as error:
            self.survey.refusal = str(error)
            items.clear()
            # A worker that raised here would end as a crash. The controller raises for it.
            if not hasattr(self._config, "workerinput"):
                raise pytest.UsageError(printable(str(error))) from None
        unchosen = [item for item in items if isinstance(item, CaseItem) and not item.gate.is_chosen]
        if unchosen:
            items[:] = [item for item in items if not isinstance(item, CaseItem) or item.gate.is_chosen]
            self._config.hook.pytest_deselected(items=unchosen)
        return (yield)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            if isinstance(item, CaseItem):
                self.survey.selected.setdefault(item.gate.suite.name, {})[item.nodeid] = item.key
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output["traceeval"] = json.dumps(vars(self.survey))

    def _admit(self, met: set[Path]) -> None:
        gates = []
        for settings, gate in sorted(self._opened.items()):
            if isinstance(gate, Gate):
                gates += [gate] if settings in met else []
            elif settings in met or any(path.is_relative_to(settings.parent) for path, _ in self._arguments):
                raise gate
        if gates and flags.dirname_overlaps(self._config):
            raise TraceevalError(flags.overlap_message(self._config))
        admit(gates, self._options)
        self.gates = [gate for gate in gates if gate.is_chosen]
        self.survey.whole = {gate.suite.shown: gate.suite.path in self._whole for gate in self.gates}
        self.survey.recovered = [gate.recovered for gate in gates if gate.recovered]

    def _open(self, settings: Path) -> Gate | TraceevalError:
        if settings not in self._opened:
            try:
                suite = read_suite(settings, flags.project(self._config), self._options.root)
                self._opened[settings] = Gate(suite, self._options)
            except TraceevalError as error:
                self._opened[settings] = error
        return self._opened[settings]

    def _is_asked_for(self, folder: Path) -> bool:
        return any(not narrowed and folder.is_relative_to(path) for path, narrowed in self._arguments)

    @cached_property
    def _arguments(self) -> list[tuple[Path, bool]]:
        """Each path that pytest was asked to collect, and whether a `::` narrows it."""
        start = self._config.invocation_params.dir
        return [
            (Path(os.path.abspath(start / given.partition("::")[0])), "::" in given)
            for given in self._config.args
        ]


@cache
def _folders(gate: Gate) -> set[Path]:
    return {folder for path in gate.catalog.listing.keys for folder in path.parents}
