"""The pytest plugin. Until a suite is met, it imports nothing more and changes nothing."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from . import flags

if TYPE_CHECKING:
    from .collection import Collection
    from .fixture import Checker

_SUITE_FILE = "traceeval.toml"
_SUITE_OF = pytest.StashKey[dict[str, Path | None]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    flags.add(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_SUITE_OF] = {}
    # To name a suite's settings is to name the suite.
    for index, argument in enumerate(getattr(config, "args", ())):
        if os.path.basename(argument) == _SUITE_FILE and os.path.isfile(
            config.invocation_params.dir / argument
        ):
            config.args[index] = os.path.dirname(argument) or "."


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if flags.dirname_overlaps(config) and any(flags.snapshots(config).glob("*/.suite.json")):
        raise pytest.UsageError(flags.overlap_message(config))
    if config.pluginmanager.has_plugin("dsession"):
        from .controller import Controller

        config.pluginmanager.register(Controller(config, None), "traceeval-controller")
    elif flags.any_given(config) or os.path.exists(f"{flags.snapshots(config)}/pytest/.suite.json"):
        # With stored checks, even a test that has dropped the fixture matters.
        _collection(config)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    # Walking the stored outputs would cost a quarter of a run.
    if collection_path.parent == flags.snapshots(config) and (collection_path / ".suite.json").exists():
        return True
    if (settings := _suite_of(os.path.dirname(collection_path), config)) is not None:
        return _collection(config).ignores(settings, collection_path)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    others = yield
    settings = _suite_of(os.path.dirname(file_path), parent.config)
    ours = settings and _collection(parent.config).collector(settings, file_path, parent)
    # A formatter's input that is named test_x.py is a case, and must not be run as a test.
    return [ours] if ours else others


def pytest_itemcollected(item: pytest.Item) -> None:
    if "traceeval" in getattr(item, "fixturenames", ()):
        _collection(item.config)


@pytest.fixture
def traceeval(request: pytest.FixtureRequest) -> "Checker":
    """Hold values to approved outputs: `traceeval.check(value)`, `traceeval.check_call(function, *args)`."""
    from .fixture import CHECKER, Checker

    checker = request.node.stash[CHECKER] = Checker(_collection(request.config).fixture_gate(), request.node)
    return checker


def _suite_of(folder: str, config: pytest.Config) -> Path | None:
    """The nearest `traceeval.toml` in or above a folder."""
    known = config.stash[_SUITE_OF]
    if folder not in known:
        parent = os.path.dirname(folder)
        if os.path.isfile(settings := os.path.join(folder, _SUITE_FILE)):
            known[folder] = Path(settings)
        else:
            known[folder] = None if parent == folder else _suite_of(parent, config)
    return known[folder]


def _collection(config: pytest.Config) -> "Collection":
    collection: Collection | None = config.pluginmanager.get_plugin("traceeval-collection")
    if collection is None:
        from .collection import register

        collection = register(config)
    return collection
