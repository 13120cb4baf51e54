"""Makes the thousands of pytest sessions that the tests run in this process start sooner.

Most of a small session goes on reading the metadata of the installed packages and on searching pytest's own
modules for fixtures and hooks. No such answer changes while the tests run, so each is worked out once. The
package under test, and whatever a test writes, such as a plugin or a `.dist-info`, is still read every time.
"""

import sysconfig
from functools import cache, partial
from importlib.metadata import PathDistribution
from types import ModuleType

from _pytest import fixtures
from pluggy import _manager

INSTALLED = sysconfig.get_path("purelib")
UNCHANGING = ("_pytest.", "xdist.")


def remember_what_is_installed():
    """Puts the caches in place, for the rest of this process."""
    for name in ("metadata", "entry_points", "files"):
        setattr(PathDistribution, name, _remembered(getattr(PathDistribution, name).fget))
    # pytest looks for fixtures under each name that `dir` gives.
    fixtures.dir = partial(_names_to_search, _fixture_names)
    _manager.dir = partial(_names_to_search, _hook_names)
    # pluggy reads each hook twice, and slowly, so as to run no descriptor. Older versions use `getattr`.
    if hasattr(_manager, "_static_hook_attr"):
        _manager._static_hook_attr = _remembered_for_modules(_manager._static_hook_attr)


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


def _remembered_for_modules(find):
    remembered = cache(find)

    def find_hook(plugin, name):
        fixed = isinstance(plugin, ModuleType) and plugin.__name__.startswith(UNCHANGING)
        return (remembered if fixed else find)(plugin, name)

    return find_hook


def _names_to_search(names_in, plugin):
    if isinstance(plugin, ModuleType):
        holder, module = plugin, plugin.__name__
    else:
        holder, module = type(plugin), type(plugin).__module__
    return names_in(holder) if module.startswith(UNCHANGING) else dir(plugin)


@cache
def _hook_names(holder):
    return [name for name in dir(holder) if name.startswith("pytest_")]


@cache
def _fixture_names(holder):
    return [name for name in dir(holder) if fixtures.getfixturemarker(getattr(holder, name, None))]
