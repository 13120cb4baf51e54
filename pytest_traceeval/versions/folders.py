"""Private folders outside every working tree, and the variables that point a version at its own."""

import os
import tempfile
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ..errors import TraceevalError
from ..subjects.process import disk
from ..subjects.process.folders import TemporaryFolder
from ..subjects.process.system import system
from ..subjects.surroundings import toolchain_folders
from .files import copy_file

PREFIX = "traceeval-version-"
_ALWAYS = ("HOME", system.HOME, "TMPDIR", "CARGO_INSTALL_ROOT", "GOBIN")
_CACHES = (
    "TMP TEMP XDG_CACHE_HOME XDG_STATE_HOME XDG_DATA_HOME PYTHONPYCACHEPREFIX GOCACHE GOTMPDIR CCACHE_DIR "
    "ZIG_LOCAL_CACHE_DIR NODE_COMPILE_CACHE NUMBA_CACHE_DIR UV_CACHE_DIR PIP_CACHE_DIR"
)
_BUILDS = "CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR CARGO_BUILD_BUILD_DIR MIX_BUILD_ROOT DUNE_BUILD_DIR"
# The settings of package managers say where packages come from, and git's which repositories it trusts.
_SETTINGS = (
    ".gitconfig",
    ".npmrc",
    ".yarnrc",
    ".config/pip/pip.conf",
    ".pip/pip.conf",
    ".config/uv/uv.toml",
    ".tool-versions",
)


class PrivateFolder:
    """A folder in the user's cache that lasts until `close`, or at most as long as this process."""

    def __init__(self, working_tree: Path) -> None:
        """Also removes the folders that killed processes left. Raises TraceevalError if there is no room."""
        cache = user_cache_path("pytest-traceeval", appauthor=False).resolve()
        try:
            if cache.is_relative_to(working_tree):
                cache = Path(tempfile.gettempdir()).resolve()
            else:
                cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            _sweep(cache)
            folder = TemporaryFolder(PREFIX, cache)
            self.path = Path(folder.name)
            lock = FileLock(self.path / "lock", thread_local=False)
            lock.acquire()
            (self.path / "locked").touch()
        except OSError as error:
            raise no_room(cache, error) from None
        self.close = weakref.finalize(self, _remove, folder, lock)


def own_folders(home: Path, working_tree: Path, given: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that move the home, cache, temporary and build folders into `home`."""
    caches = (name for name in _CACHES.split() if given.get(name))
    own = {
        name: home / f"own-{name}" for name in (*_ALWAYS, *caches, *shared_build_folders(working_tree, given))
    }
    for name in () if own["HOME"].exists() else _SETTINGS:
        with suppress(OSError):
            if (file := Path.home() / name).is_file():
                copy_file(file.resolve(), own["HOME"] / name)
    for folder in own.values():
        folder.mkdir(exist_ok=True)
    tools = {name: folder for name, folder in toolchain_folders().items() if name != "XDG_CACHE_HOME"}
    return tools | {name: str(folder) for name, folder in own.items()}


def shared_build_folders(working_tree: Path, given: Mapping[str, str]) -> list[str]:
    """Return the variables that send builds to a folder outside the working tree."""
    paths = {name: Path(given.get(name, "")) for name in _BUILDS.split()}
    return [name for name, one in paths.items() if one.is_absolute() and not one.is_relative_to(working_tree)]


def usual_paths(env: Mapping[str, str]) -> dict[str, str]:
    """Map each private folder among these variables to the user's folder that it replaces."""
    usual = {"TMPDIR": tempfile.gettempdir(), **os.environ}
    return {one: usual.get(name, name) for name, one in env.items() if one.endswith(f"{os.sep}own-{name}")}


def no_room(folder: Path, error: Exception) -> TraceevalError:
    """Return the error for files that could not be written to a private folder."""
    cause = error.strerror if isinstance(error, OSError) else str(error).rpartition("git says: ")[2][:200]
    return TraceevalError(
        f"A checkout cannot be made in {folder}: {cause}. If there is no room there, set XDG_CACHE_HOME."
    )


def _remove(folder: TemporaryFolder, lock: FileLock) -> None:
    lock.release()
    folder.cleanup()


def _sweep(cache: Path) -> None:
    """Remove the folders of dead processes, whose locks are free. A new folder has no lock yet."""
    for folder in cache.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if (folder / "locked").exists() or time.time() - folder.stat().st_mtime > 60:
                # Windows cannot delete the lock while it is held.
                with FileLock(folder / "lock", timeout=0):
                    pass
                disk.remove_tree(folder)
