"""Keeps pytest from importing inputs and golden files that are named `conftest.py` or `__init__.py`."""

from contextlib import suppress
from pathlib import Path
from types import ModuleType

import pytest

from ...errors import TraceevalError
from ...suites.reading.catalog import Catalog
from ...suites.settings.loading import read_suite
from .. import flags

_DATA = pytest.StashKey[dict[Path, set[Path]]]()


def is_data(path: Path, settings: Path, config: pytest.Config) -> bool:
    """Whether the suite with these settings has the file as an input, a part of one, or a golden file."""
    known = config.stash.setdefault(_DATA, {})
    if settings not in known:
        known[settings] = set()
        # Settings that cannot be read are reported when pytest comes to them.
        with suppress(TraceevalError):
            listing = Catalog(read_suite(settings, flags.project(config))).listing
            known[settings] = {*listing.keys, *listing.goldens.values()}
    return not known[settings].isdisjoint((path, *path.parents))


def skip_conftest_if_data(path: Path, settings: Path, config: pytest.Config) -> None:
    """Give pytest an empty plugin in place of a `conftest.py` that is the suite's data."""
    # pytest names the plugin of a conftest.py by its path, and imports none that is registered already.
    if not config.pluginmanager.has_plugin(str(path)) and is_data(path, settings, config):
        config.pluginmanager.register(ModuleType("conftest"), str(path))
