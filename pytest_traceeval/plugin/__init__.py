"""The pytest plugin. Until a suite is met, it imports nothing more and changes nothing.

PYTEST_DONT_REWRITE
"""

import gc
import glob
import json
import os
import sys
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from . import no_rewrite

# isort: split
from . import clash, flags

if TYPE_CHECKING:
    from .collect.collection import Collection
    from .fixture.checker import Checker

_SUITE_FILE = "traceeval.toml"
_SUITE_OF = pytest.StashKey[dict[str, Path | None]]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    no_rewrite.install()
    flags.add(parser)
    clash.watch(pluginmanager)


@pytest.hookimpl(wrapper=True, specname="pytest_load_initial_conftests")
def pytest_keep_variables(early_config: pytest.Config) -> Generator[None, None, None]:
    """Keep the environment as it is before a plugin or a `conftest.py` changes it."""
    early_config.stash[flags.VARIABLES] = dict(os.environ)
    against = str(getattr(early_config.known_args_namespace, "traceeval_against", ""))
    if against.startswith("git:"):
        _keep_answers(early_config)
    if against.startswith("code:"):
        from ..versions.this_process import this_process

        # What a `conftest.py` imports may read files at once.
        this_process()
    return (yield)


def pytest_unconfigure() -> None:
    """Stop watching this process, if a comparison with an old version has started that."""
    if watching := sys.modules.get("pytest_traceeval.versions.this_process"):
        watching.stop_watching()


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Keep pytest from importing a suite's input that is named `conftest.py`.

    Before it collects, pytest imports the `conftest.py` above each path, and in its `test*` folders.
    """
    config = early_config
    starts = [config.invocation_params.dir, *(config.rootpath / one for one in config.getini("testpaths"))]
    starts = [Path(found) for start in starts for found in (start, *glob.glob(str(start)))]
    for given in config.known_args_namespace.file_or_dir:
        starts.append(config.invocation_params.dir / str(given).partition("::")[0])
    folders = set()
    for start in (Path(os.path.abspath(one)) for one in starts):
        folders |= {start, *start.parents, *(start.glob("test*") if os.path.isdir(start) else ())}
    for folder in sorted(folders):
        _guard_conftest(folder, config)


def pytest_configure(config: pytest.Config) -> None:
    """Replace a `traceeval.toml` on the command line by its suite's folder."""
    for index, argument in enumerate(getattr(config, "args", ())):
        if os.path.basename(argument) == _SUITE_FILE and os.path.isfile(
            config.invocation_params.dir / argument
        ):
            config.args[index] = os.path.dirname(argument) or "."


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Load the rest of the plugin if a flag or a store shows that there will be work for it."""
    config = session.config
    if flags.dirname_overlaps(config) and any(flags.snapshots(config).glob("*/.suite.json")):
        raise pytest.UsageError(flags.overlap_message(config))
    expected = flags.any_given(config) or _has_store_in_reach(config) or _may_gate_syrupy(config)
    if config.pluginmanager.has_plugin("dsession"):
        from .finish.controller import Controller

        config.pluginmanager.register(Controller(config, None, expected=expected), "traceeval-controller")
    elif expected:
        _collection(config)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Keep pytest out of the stores, and let it into every folder of cases."""
    # Walking the stored outputs would cost a quarter of a run.
    if collection_path.parent == flags.snapshots(config) and (collection_path / ".suite.json").exists():
        return True
    if (settings := _suite_of(os.path.dirname(collection_path), config)) is not None:
        return _collection(config).ignores(settings, collection_path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect a folder that is one case. In a suite's other folders, keep pytest from importing inputs."""
    if (settings := _suite_of(os.path.dirname(path), parent.config)) is None:
        return None
    _guard_conftest(path, parent.config)
    return _collection(parent.config).folder_collector(settings, path, parent)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    """Collect a file of a suite as its cases."""
    others = yield
    settings = _suite_of(os.path.dirname(file_path), parent.config)
    ours = settings and _collection(parent.config).collector(settings, file_path, parent)
    # A formatter's input that is named test_x.py is a case, and must not be run as a test.
    return [ours] if ours else others


def pytest_itemcollected(item: pytest.Item) -> None:
    """Load the rest of the plugin for a test that takes the fixture."""
    if "traceeval" in getattr(item, "fixturenames", ()):
        _collection(item.config)


@pytest.fixture
def traceeval(request: pytest.FixtureRequest) -> "Checker":
    """Hold values to approved outputs: `traceeval.check(value)`, `traceeval.check_call(function, *args)`."""
    return _collection(request.config).checker(request.node)


def _keep_answers(config: pytest.Config) -> None:
    """The base's tests may run no program in the working tree, and so are given today's answers."""
    from ..versions.startup.traceeval_programs import keep_answers

    # Not by asking git: the base's session in the working tree comes here too, and may start no program.
    root = config.rootpath.resolve()
    top = next((folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), root)
    config.add_cleanup(keep_answers(str(top), config.stash.setdefault(flags.ANSWERS, []).append))


def _may_gate_syrupy(config: pytest.Config) -> bool:
    settings = config.rootpath / "traceeval-tests.toml"
    return settings.is_file() and b"syrupy" in settings.read_bytes()


def _has_store_in_reach(config: pytest.Config) -> bool:
    """Whether a stored suite should run. That must be known even if pytest collects nothing of it."""
    asked = [os.path.abspath(config.invocation_params.dir / given) for given in config.args]
    for owner in flags.snapshots(config).glob("*/.suite.json"):
        # With stored checks, even a test that has dropped the fixture matters.
        if owner.parent.name == "pytest" or config.args_source == pytest.Config.ArgsSource.TESTPATHS:
            return True
        with suppress(OSError, ValueError, LookupError, TypeError):
            folder = Path(os.path.normpath(config.rootpath / json.loads(owner.read_bytes())["path"]))
            if not any(map(folder.is_relative_to, asked)):
                continue
        return True
    return False


def _guard_conftest(folder: Path, config: pytest.Config) -> None:
    """Keep pytest from importing a `conftest.py` that is an input. One beside the settings is no input."""
    if not os.path.isfile(conftest := folder / "conftest.py"):
        return
    settings = _suite_of(str(folder), config)
    if settings and settings.parent != folder:
        from .collect.inputs import skip_conftest_if_data

        skip_conftest_if_data(conftest, settings, config)


def _suite_of(folder: str, config: pytest.Config) -> Path | None:
    """The nearest `traceeval.toml` in or above a folder."""
    known = config.stash.setdefault(_SUITE_OF, {})
    if folder not in known:
        parent = os.path.dirname(folder)
        if os.path.isfile(settings := os.path.join(folder, _SUITE_FILE)):
            known[folder] = Path(settings)
        else:
            known[folder] = None if parent == folder else _suite_of(parent, config)
    return known[folder]


def _collection(config: pytest.Config) -> "Collection":
    """Return the session's collection. The first call loads the rest of the plugin."""
    collection: Collection | None = config.pluginmanager.get_plugin("traceeval-collection")
    if collection:
        return collection
    # Importing makes many objects and no garbage, so the garbage collector would waste a tenth of the time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return _register(config)
    finally:
        # Move the new objects straight to the oldest generation, which saves two collections of them.
        if gc.get_count()[0] > 10_000 and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def _register(config: pytest.Config) -> "Collection":
    from ..ahead.hooks import Ahead
    from .collect.by_name import ByName
    from .collect.collection import Collection
    from .finish.controller import Controller
    from .run.running import Running

    collection = Collection(config)
    config.pluginmanager.register(collection, "traceeval-collection")
    config.pluginmanager.register(Running(collection.collected), "traceeval-running")
    config.pluginmanager.register(Ahead(config), "traceeval-ahead")
    config.pluginmanager.register(ByName(config), "traceeval-by-name")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(config, collection), "traceeval-controller")
    return collection
