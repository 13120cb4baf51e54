"""A suite's folder of snapshots."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import cached_property
from pathlib import Path

from ..errors import TraceevalError
from ..subjects.process import disk
from ..values.limits import DEFAULTS, Limits
from ..values.reading import Unreadable
from . import journal, json_files
from .folder_run import FolderRun, FrozenRun
from .git.base import Base, is_git
from .ledger import Ledger
from .mixed import MixedRun
from .names import OWNER, REAL_FILES
from .real_files import Texts
from .run import ProjectRun, Run
from .stored import Stored

_LOCK = ".lock"
_LOCK_SECONDS = 300
# The first lines keep a project's own rules, such as `build/` or `*.txt`, from dropping snapshots.
_GITIGNORE = (
    "!/*/",
    "!/*/**",
    ".DS_Store",
    "__pycache__/",
    f"/{_LOCK}",
    f"/{journal.JOURNAL}",
    f"/{journal.STAGING}/",
)
_GITATTRIBUTES = (
    "# Stored text is exact in its line ends, whatever core.autocrlf says.",
    "*.txt -text -whitespace",
    f"**/*{REAL_FILES}/** -text -whitespace",
)


class Unfinished(TraceevalError):
    """A write is committed, and the next reader will complete it."""


class Store:
    """A suite's runs and its ledger. Every write to them goes through here."""

    def __init__(
        self,
        folder: Path,
        settings: Path,
        rootdir: Path,
        limits: Limits = DEFAULTS,
        texts: Texts = "none",
        is_gone: Callable[[str], bool] = lambda key: False,
        project_run: "Callable[[Store, Base | None], ProjectRun | None]" = lambda store, base: None,
    ) -> None:
        """`settings` is the `traceeval.toml` of the suite that opens it.

        `project_run` opens the approved outputs that lie in the project's own files, if there are any: as
        they are now, or as they were at a git base.
        """
        self.folder = folder
        self.shown = shown = disk.relative(folder, rootdir)
        self._suite_folder = disk.relative(settings.parent, rootdir)
        self._settings = settings
        self._rootdir = rootdir
        self._limits = limits
        self._bases: dict[str, Base] = {}
        self._frozen: dict[str, FrozenRun] = {}
        self._at_bases: dict[str, Run] = {}
        self._read_as: dict[str, str] = {}
        self.texts = texts
        self.ledger = Ledger(folder, shown)
        self._project_run = project_run
        self._project = project_run(self, None)
        self.approved = self._open_approved(is_gone)

    def knowing(self, is_gone: Callable[[str], bool]) -> "Store":
        """Return a copy of the store that uses this `is_gone`, and shares what was read so far."""
        store = copy(self)
        store.approved = self._open_approved(is_gone)
        return store

    def run(self, name: str) -> Run:
        """Return the approved run, a frozen run, or for "git:REF" the approved run at that base."""
        if is_git(name):
            if name not in self._at_bases:
                base = self.base(name)
                self._at_bases[name] = _mixed(self._project_run(self, base), base.approved)
            return self._at_bases[name]
        return self.approved if name == self.approved.name else self.frozen(name)

    def base(self, name: str) -> Base:
        """Return the store as it was at the merge base with "git:REF"."""
        if name not in self._bases:
            self._bases[name] = Base(name, self.folder, self._settings, self._rootdir, self._limits.nesting)
        return self._bases[name]

    def bases(self) -> list[Base]:
        """Return the git bases that are in use, and HEAD if there is one."""
        with suppress(TraceevalError):
            return [
                *self._bases.values(),
                Base("git:HEAD", self.folder, self._settings, self._rootdir, self._limits.nesting),
            ]
        return list(self._bases.values())

    def frozen(self, name: str) -> FrozenRun:
        """Return a frozen run, which need not exist."""
        if name not in self._frozen:
            self._frozen[name] = FrozenRun(
                self.folder / name,
                f"{self.shown}/{name}",
                self._limits.nesting,
                lambda run: self.ledger.sealed(run),
            )
        return self._frozen[name]

    @cached_property
    def frozen_names(self) -> list[str]:
        """The names of the frozen runs."""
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
            if edited := self._complete():
                return (
                    f"A write to {self.shown} was interrupted, and {edited} has changed since, so the rest "
                    "of the write is dropped. `git status` shows any part of it that was made."
                )
        if committed:
            return f"A write to {self.shown} was interrupted after it had been committed. It is now complete."
        if emptied:
            return f"A write to {self.shown} was interrupted as it began or ended. The store is whole."
        return f"A write to {self.shown} was interrupted before it was committed. Nothing of it was kept."

    def check_owner(self) -> None:
        """Raise TraceevalError if another suite of the same name has written this store."""
        try:
            owner = json_files.read(self.folder / OWNER, path=str)
        except Unreadable as error:
            raise TraceevalError(error.at(f"{self.shown}/{OWNER}")) from None
        if owner and owner["path"] != self._suite_folder:
            raise TraceevalError(
                f"{self.shown} belongs to the suite in {owner['path']}, not the one in {self._suite_folder}. "
                "Give this suite another `name`. If it has only moved, correct the path in "
                f"{self.shown}/{OWNER}."
            )

    @contextmanager
    def writing(self, keys: Collection[str] = ()) -> Iterator[None]:
        """Hold the lock, and read the store again, since another process may have written to it.

        `keys` are those to be approved or removed. If the project's file of one is edited from now on, as by
        an editor, `write` refuses.
        """
        with self._lock():
            self._complete()
            self.check_owner()
            self._read_as = {}
            for path in filter(None, set(map(self.approved.project_file, keys))):
                with suppress(OSError):
                    self._read_as[self._name_of(path)] = journal.fingerprint(path)
            self._refresh()
            yield

    def approve(self, outputs: Sequence[Stored], removed: Collection[str], entry: dict[str, bytes]) -> None:
        """Change the approved run and add its ledger entry, whole or not at all. Use in `writing`."""
        writes, removals = self.approved.prepare(outputs, removed)
        files = {self._name_of(path): data for path, data in writes.items()}
        self.write(files | entry, set(map(self._name_of, removals)) - files.keys())

    def write(self, files: Mapping[str, bytes], removals: Collection[str] = ()) -> None:
        """Write and remove files, by their paths from the store, whole or not at all. Use in `writing`."""
        try:
            changed = {
                name: data for name, data in files.items() if not journal.holds(self.folder / name, data)
            }
            journal.commit(self.folder, self._own_files(files) | changed, removals, self._read_as)
        except OSError as error:
            place = os.path.normpath(error.filename or self.folder)
            inside = Path(place).is_relative_to(self.folder)
            shown = self.shown if inside else disk.relative(place, self._rootdir)
            raise TraceevalError(f"{shown} cannot be written: {error.strerror}. It is as it was.") from None
        if edited := self._complete():
            raise TraceevalError(f"{edited} was edited while it was being approved. Run it again.")
        self._refresh()

    def _open_approved(self, is_gone: Callable[[str], bool]) -> Run:
        folder, shown, limits = self.folder / "approved", f"{self.shown}/approved", self._limits
        return _mixed(
            self._project, FolderRun(folder, shown, limits.nesting, self.texts, limits.files, is_gone)
        )

    def _refresh(self) -> None:
        self.ledger = Ledger(self.folder, self.shown)
        self.approved.refresh()

    def _name_of(self, path: Path) -> str:
        """Return a file's path from the store, by which the journal knows it."""
        name, start = path.as_posix(), f"{self.folder.as_posix()}/"
        if name.startswith(start):
            return name.removeprefix(start)
        return Path(disk.relative(path, self.folder.resolve())).as_posix()

    def _own_files(self, names: Collection[str]) -> dict[str, bytes]:
        """Return the store's owner file and git rules, where they are missing or do not cover these files."""
        own = {}
        if not (self.folder / OWNER).exists():
            own[OWNER] = json_files.serialize({"path": self._suite_folder})
        has_real = any(f"{REAL_FILES}/" in name for name in names)
        has_text = has_real or any(name.endswith(".txt") and not name.startswith("../") for name in names)
        for name, lines in (
            (".gitignore", _GITIGNORE),
            (".gitattributes", _GITATTRIBUTES if has_text else ()),
        ):
            old = (self.folder / name).read_bytes() if (self.folder / name).exists() else None
            missing = [line for line in map(str.encode, lines) if line not in (old or b"").splitlines()]
            if missing and (old is None or has_real):
                own[name] = b"\n".join([*missing, old or b""])
        return own

    def _complete(self) -> str | None:
        """Complete any journal. If it is dropped instead, return the file that was edited."""
        try:
            journal.complete(self.folder, self._project.folder if self._project else None)
        except journal.Edited as edited:
            return Path(
                disk.relative(self.folder.resolve() / str(edited), self._rootdir.resolve())
            ).as_posix()
        except Unreadable as error:
            raise TraceevalError(error.at(f"{self.shown}/{journal.JOURNAL}")) from None
        except OSError as error:
            raise Unfinished(
                f"A write to {self.shown} is committed but could not be completed: {error.strerror}. "
                "Put that right, and the next run completes it."
            ) from None
        return None

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                (own := self.folder / _LOCK).touch()
                # Suites may share a project's file. Of two that start at once, one sees the other's lock.
                others = self.folder.parent.glob(f"*/{_LOCK}") if self._project else ()
                for path in sorted({one.resolve() for one in (own, *others)}):
                    held.enter_context(FileLock(path, timeout=_LOCK_SECONDS))
            except Timeout:
                raise TraceevalError(
                    f"Another process has held {self.shown} for {_LOCK_SECONDS} s."
                ) from None
            except OSError as error:
                raise TraceevalError(f"{self.shown} cannot be written: {error.strerror}.") from None
            yield

    def _run_names(self) -> list[str]:
        with suppress(OSError):
            return sorted(one.name for one in os.scandir(self.folder) if one.is_dir() and one.name[0] != ".")
        return []


def _mixed(project: ProjectRun | None, ours: Run) -> Run:
    return MixedRun(project, ours) if project else ours
