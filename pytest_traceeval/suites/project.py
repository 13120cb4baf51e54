"""The project that a suite lies in."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os.path import normpath
from pathlib import Path

from ..runs import json_files
from ..runs.names import OWNER, SUITE_FILE, TESTS_SUITE
from ..subjects.process import disk
from ..values.reading import Unreadable


@dataclass(frozen=True)
class Project:
    """What a suite takes from pytest's own configuration."""

    rootdir: Path
    snapshots: Path
    pythonpath: tuple[Path, ...] = ()
    cache: Path | None = None

    def show(self, path: Path) -> str:
        """Return `path` as messages and stored files give it: from the rootdir, with forward slashes."""
        return _relative(path, self.rootdir)

    @cached_property
    def stores(self) -> dict[str, list[str]]:
        """Map each suite's folder to the names of its stores. The store of ordinary tests is left out."""
        found: dict[str, list[str]] = {}
        for path in sorted(self.snapshots.glob(f"*/{OWNER}")):
            # An unreadable owner file is reported when the store is written to.
            with suppress(Unreadable):
                if path.parent.name != TESTS_SUITE and (owner := json_files.read(path, path=str)):
                    found.setdefault(owner["path"], []).append(path.parent.name)
        return found

    def stored_suites(self) -> dict[str, Path | None]:
        """Map each suite that has a store and still exists to its settings file, or None for the tests."""
        tests = [TESTS_SUITE] if (self.snapshots / TESTS_SUITE / OWNER).exists() else []
        found: dict[str, Path | None] = dict.fromkeys(tests)
        for folder, names in self.stores.items():
            if (settings := Path(normpath(self.rootdir / folder / SUITE_FILE))).is_file():
                found |= dict.fromkeys(names, settings)
        return found


@lru_cache(maxsize=256)
def _relative(path: Path, start: Path) -> str:
    return disk.relative(path, start)
