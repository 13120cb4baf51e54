"""A suite's folder of snapshots."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from ..errors import TraceevalError
from ..values.reading import MAX_NESTING, Unreadable
from . import extension, journal
from .base import Base, is_git
from .ledger import Ledger
from .names import OWNER
from .run import FrozenRun, Run
from .text_store import GITATTRIBUTES

_LOCK = ".lock"
_LOCK_SECONDS = 300
_GITIGNORE = f"/{_LOCK}\n/{journal.JOURNAL}\n/{journal.STAGING}/\n".encode()


class Unfinished(TraceevalError):
    """A write is committed, and the next reader will complete it."""


class Store:
    def __init__(self, folder: Path, settings: Path, rootdir: Path, max_nesting: int = MAX_NESTING) -> None:
        """`settings` is the `traceeval.toml` of the suite that opens it."""
        self.folder = folder
        self.shown = shown = Path(os.path.relpath(folder, rootdir)).as_posix()
        self._suite_folder = Path(os.path.relpath(settings.parent, rootdir)).as_posix()
        self._settings = settings
        self._rootdir = rootdir
        self._max_nesting = max_nesting
        self._bases: dict[str, Base] = {}
        self._frozen: dict[str, FrozenRun] = {}
        self.approved = Run(folder / "approved", f"{shown}/approved", max_nesting)
        self.ledger = Ledger(folder, shown)

    def run(self, name: str) -> Run:
        if is_git(name):
            return self.base(name).approved
        return self.approved if name == self.approved.name else self.frozen(name)

    def base(self, name: str) -> Base:
        if name not in self._bases:
            self._bases[name] = Base(name, self.folder, self._settings, self._rootdir, self._max_nesting)
        return self._bases[name]

    def frozen(self, name: str) -> FrozenRun:
        if name not in self._frozen:
            self._frozen[name] = FrozenRun(
                self.folder / name,
                f"{self.shown}/{name}",
                self._max_nesting,
                lambda run: self.ledger.sealed(run),
            )
        return self._frozen[name]

    @cached_property
    def frozen_names(self) -> list[str]:
        return [name for name in self._run_names() if name != self.approved.name]

    def has_run(self, name: str) -> bool:
        """Whether the name is in use, on a disk that ignores case too."""
        return name.casefold() in map(str.casefold, self._run_names())

    def recover(self) -> str | None:
        """Finish or drop what a killed process left, and say which it was. Call it before reading."""
        if not any(os.path.exists(self.folder / name) for name in (journal.JOURNAL, journal.STAGING)):
            return None
        with self._lock():
            committed = (self.folder / journal.JOURNAL).exists()
            if not committed and not (self.folder / journal.STAGING).exists():
                return None
            emptied = not committed and not any((self.folder / journal.STAGING).iterdir())
            self._complete()
        if committed:
            return f"A write to {self.shown} was interrupted after it had been committed. It is now complete."
        if emptied:
            return f"A write to {self.shown} was interrupted as it began or ended. The store is whole."
        return f"A write to {self.shown} was interrupted before it was committed. Nothing of it was kept."

    def check_owner(self) -> None:
        """Two suites of one name must not write over each other, even if they never meet in a session."""
        try:
            owner = extension.read(self.folder / OWNER, path=str)
        except Unreadable as error:
            raise TraceevalError(error.at(f"{self.shown}/{OWNER}")) from None
        if owner and owner["path"] != self._suite_folder:
            raise TraceevalError(
                f"{self.shown} belongs to the suite in {owner['path']}, not the one in {self._suite_folder}. "
                "Give this suite another `name`. If it has only moved, correct the path in "
                f"{self.shown}/{OWNER}."
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock, with the store as it is now and not as it was when the session began."""
        with self._lock():
            self._complete()
            self.check_owner()
            self.ledger = Ledger(self.folder, self.shown)
            yield

    def write(self, files: Mapping[str, bytes], removals: Collection[str] = ()) -> None:
        """Inside `writing`: all of it, or nothing."""
        first = {OWNER: extension.serialize({"path": self._suite_folder}), ".gitignore": _GITIGNORE}
        if any(name.endswith(".txt") for name in files):
            first[".gitattributes"] = GITATTRIBUTES
        missing = {name: data for name, data in first.items() if not (self.folder / name).exists()}
        try:
            journal.commit(self.folder, {**missing, **files}, removals)
        except OSError as error:
            raise TraceevalError(
                f"{self.shown} cannot be written: {error.strerror}. It is as it was."
            ) from None
        self._complete()
        self.ledger = Ledger(self.folder, self.shown)

    def _complete(self) -> None:
        try:
            journal.complete(self.folder)
        except Unreadable as error:
            raise TraceevalError(error.at(f"{self.shown}/{journal.JOURNAL}")) from None
        except OSError as error:
            raise Unfinished(
                f"A write to {self.shown} is committed but could not be completed: {error.strerror}. "
                "Put that right, and the next run completes it."
            ) from None

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / _LOCK, timeout=_LOCK_SECONDS)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise TraceevalError(f"Another process has held {self.shown} for {_LOCK_SECONDS} s.") from None
        except OSError as error:
            raise TraceevalError(f"{self.shown} cannot be written: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    def _run_names(self) -> list[str]:
        with suppress(OSError):
            return sorted(
                entry.name for entry in os.scandir(self.folder) if entry.is_dir() and entry.name[0] != "."
            )
        return []
