"""What the user asked pytest for, and what their own flags left out."""

import os
import re
import sys
from collections.abc import Sequence
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from types import FrameType

import pytest

from ...errors import TraceevalError
from ...runs.git.base import PREFIX
from ...runs.git.tree import merge_base
from ...suites.settings.tables import CODE

# These deselect only by the user's flags: -k and -m, --deselect, --lf, --stepwise, --group, and ours.
_PACKAGES_WITH_FLAGS = ("_pytest", "pytest_split", "pytest_traceeval")

_DRY_RUNS = {
    "--co",
    "--collect-only",
    "--collectonly",
    "--setup-only",
    "--setuponly",
    "--setup-plan",
    "--setupplan",
}


class Asked:
    """The paths on pytest's command line, or else those of `testpaths`."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.paths = {self._path(given) for given in config.args}
        """Each file and folder that pytest was asked to collect from."""
        self.whole = {self._path(given) for given in config.args if "::" not in given}
        """Those that are not narrowed by a node id."""
        committed = set(config.getini("addopts")).difference(config.invocation_params.args)
        from_addopts = committed.issuperset(config.args)
        self.from_testpaths = from_addopts or config.args_source == pytest.Config.ArgsSource.TESTPATHS
        """Whether the configuration chose the paths, by `testpaths` or in `addopts`."""
        self._ignored = self._typed("ignore")
        self._ignored_globs = self._typed("ignore_glob")

    def holds(self, path: Path) -> bool:
        """Whether all of a file or folder was asked for."""
        return not self.whole.isdisjoint((path, *path.parents)) and not self.ignores(path)

    def ignores(self, path: Path) -> bool:
        """Whether --ignore or --ignore-glob takes it out of what was asked for."""
        if not (self._ignored or self._ignored_globs):
            return False
        return any(
            above in self._ignored or any(fnmatch(str(above), str(glob)) for glob in self._ignored_globs)
            for above in (path, *path.parents)
        )

    def names_in(self, path: Path) -> set[str] | None:
        """Return the items of a file that node ids ask for. None if the file is asked for whole."""
        if path not in self.paths or self.holds(path):
            return None
        names = (given.partition("::")[2] for given in self._config.args if self._path(given) == path)
        return {name.partition("[")[0] for name in names}

    def _typed(self, option: str) -> set[Path]:
        """Return an option's paths, except those in `addopts`, which a branch could edit to hide a change."""
        committed = [word.rpartition("=")[2] for word in self._config.getini("addopts")]
        given = list(self._config.getoption(option) or ())
        return {self._path(one) for one in given if given.count(one) > committed.count(one)}

    def _path(self, argument: str) -> Path:
        given = argument.partition("::")[0]
        module = _module_path(given) if self._config.getoption("pyargs") else None
        return Path(os.path.abspath(module or self._config.invocation_params.dir / given))


def _module_path(name: str) -> Path | None:
    """The folder or file of a dotted name that --pyargs is given, found without importing its packages."""
    top, *rest = name.split(".")
    try:
        spec = find_spec(top) if top.isidentifier() else None
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    if spec.submodule_search_locations is None:
        return Path(spec.origin) if spec.origin and not rest else None
    stems = [Path(folder, *rest) for folder in spec.submodule_search_locations]
    return next((path for stem in stems for path in (stem, stem.with_suffix(".py")) if path.exists()), None)


def refuse_committed_dry_run(config: pytest.Config) -> None:
    """Raise TraceevalError if `addopts` makes a run under a scope or a baseline call nothing and exit 0."""
    if config.getoption("traceeval_against") or config.getoption("traceeval_scope"):
        for flag in sorted(_DRY_RUNS.intersection(config.getini("addopts"))):
            raise TraceevalError(f"`addopts` has {flag}, so no case would be checked. Take it out of there.")


def _is_narrowed_by_branch(config: pytest.Config) -> bool:
    """Whether `addopts` gives a -k, -m or --deselect that it lacks at the base of `git:REF` or `code:REF`.

    Such a flag is part of the change under test, and was not chosen by whoever runs the gate.
    """
    against = config.getoption("traceeval_against")
    if not (against or "").startswith((PREFIX, CODE)) or config.inipath is None:
        return False
    committed = " ".join(config.getini("addopts"))
    typed = " ".join([*map(str, config.invocation_params.args), os.environ.get("PYTEST_ADDOPTS", "")])
    values = [
        config.getoption("keyword"),
        config.getoption("markexpr"),
        *(config.getoption("deselect") or ()),
    ]
    if not (values := [one for one in values if one and one in committed and not _mentions(typed, one)]):
        return False
    try:
        before = merge_base(config.rootpath, against.partition(":")[2]).file(config.inipath) or b""
    except TraceevalError:
        # Each suite reports a base that cannot be found.
        return False
    return not all(_mentions(before.decode(errors="replace").partition("addopts")[2], one) for one in values)


def _mentions(text: str, value: str) -> bool:
    """Whether the text has the value, other than as the start or the end of a longer path or name."""
    return bool(re.search(rf"(?:(?<![\w/.])|(?<=-[km])){re.escape(value)}(?![\w/.:])", text))


def is_deselected_by_flag(config: pytest.Config) -> bool:
    """Inside a `pytest_deselected` hook, whether one of the user's flags is behind the call.

    The hook does not say who calls it, so this looks for the first frame above pluggy's own.
    """
    frame: FrameType | None = sys._getframe(2)
    while frame and _package(frame) == "pluggy":
        frame = frame.f_back
    if frame is None or _package(frame) not in _PACKAGES_WITH_FLAGS:
        return False
    return _package(frame) != "_pytest" or not _is_narrowed_by_branch(config)


def reruns_last_failures(config: pytest.Config, items: Sequence[pytest.Item]) -> bool:
    """Whether --lf is in effect. It drops items while it collects, and tells no hook of them."""
    failed = config.cache.get("cache/lastfailed", {}) if config.getoption("lf", False) else {}
    # With none of them collected, pytest runs everything.
    return bool(failed) and any(item.nodeid in failed for item in items)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
