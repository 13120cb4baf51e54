"""Makes the thousands of pytest sessions that the tests run in this process start sooner.

Most of a small session goes on reading the metadata of the installed packages and on searching pytest's own
modules for fixtures. Neither answer changes while the tests run, so each is worked out once. Whatever a test
writes itself, such as a plugin or a `.dist-info` folder, is still read every time.
"""

import sysconfig
from functools import cache
from importlib.metadata import PathDistribution
from types import ModuleType

from _pytest import fixtures

INSTALLED = sysconfig.get_path("purelib")


def remember_what_is_installed():
    """Puts both caches in place, for the rest of this process."""
    for name in ("metadata", "entry_points", "files"):
        setattr(PathDistribution, name, _remembered(getattr(PathDistribution, name).fget))
    # pytest looks for fixtures under each name that `dir` gives.
    fixtures.dir = _names_to_search


def _remembered(read):
    known = {}

    def get(distribution):
        path = str(distribution._path)
        if not path.startswith(INSTALLED):
            return read(distribution)
        if path not in known:
            known[path] = read(distribution)
        return known[path]

    return property(get)


def _names_to_search(plugin):
    if isinstance(plugin, ModuleType):
        holder, module = plugin, plugin.__name__
    else:
        holder, module = type(plugin), type(plugin).__module__
    return _fixture_names(holder) if module.startswith(("_pytest.", "xdist.")) else dir(plugin)


@cache
def _fixture_names(holder):
    return [name for name in dir(holder) if fixtures.getfixturemarker(getattr(holder, name, None))]
