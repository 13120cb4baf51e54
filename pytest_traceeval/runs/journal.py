"""Changing many files at once, so that a kill at any moment leaves all of the change or none.

The new files are staged, then one rename commits a journal that lists them, then they are moved into
place. Whoever finds a committed journal completes it, unless one of its files has been edited since.
The caller holds the store's lock.
"""

import errno
import hashlib
import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from ..subjects.process import disk
from ..values.canonical import Json
from ..values.reading import Unreadable
from ..whole_files import replacing
from . import json_files

JOURNAL = ".journal"
STAGING = ".staging"
_ABSENT = "no file"


class Edited(Exception):
    """The journal was dropped because one of its files was edited. The message is that file's name."""


def commit(
    folder: Path, writes: Mapping[str, bytes], removals: Collection[str], read_as: Mapping[str, str]
) -> None:
    """Stage a change and commit it. Raises OSError with nothing changed. `complete` must follow.

    The names are paths from `folder`, and only the project's own files lie outside it. `read_as` has the
    `fingerprint` that each of those had before the change was worked out.
    """
    staging = folder / STAGING
    disk.remove_tree(staging)
    try:
        _check_writable(folder, writes, removals)
        staging.mkdir()
        staged = [staging / str(number) for number in range(len(writes))]
        for path, (name, data) in zip(staged, writes.items(), strict=True):
            json_files.write_bytes(path, data)
            if _is_outside(name) and os.path.isfile(folder / name):
                shutil.copymode(folder / name, path)
        listing: dict[str, object] = {
            "writes": list(writes),
            "removals": sorted(removals),
            "before": {
                name: read_as.get(name) or fingerprint(folder / name) for name in (*writes, *removals)
            },
            "after": {name: hashlib.sha256(data).hexdigest() for name, data in writes.items()},
        }
        if any(map(_is_outside, (*writes, *removals))):
            listing["format"] = json_files.WITH_FILES
        json_files.write_bytes(staging / JOURNAL, json_files.serialize(listing))
        disk.sync([*staged, staging / JOURNAL, staging])
    except BaseException:
        disk.remove_tree(staging)
        raise
    disk.replace(staging / JOURNAL, folder / JOURNAL)


def complete(folder: Path, project_folder: Path | None = None) -> None:
    """Apply the committed journal, if there is one, or raise Edited. It is safe to repeat from any point.

    Outside `folder`, the journal may name only files under `project_folder`.
    """
    journal = json_files.read(folder / JOURNAL, writes=list, removals=list)
    if journal is None:
        disk.remove_tree(folder / STAGING)
        return
    for name in (*journal["writes"], *journal["removals"]):
        if not _may_change(name, folder, project_folder):
            raise Unreadable(f"it names {name!r}, which is not in the store")
    from concurrent.futures import ThreadPoolExecutor

    # Ctrl-C interrupts only the main thread, which then waits here until the other has finished the write.
    with ThreadPoolExecutor(1) as thread:
        edited = thread.submit(_apply, folder, journal).result()
    if edited:
        raise Edited(edited)


def fingerprint(path: Path) -> str:
    """Return a text that differs once the file has been edited, made or deleted."""
    if os.path.islink(path):
        return f"link to {os.readlink(path)!a}"
    return hashlib.sha256(path.read_bytes()).hexdigest() if os.path.isfile(path) else _ABSENT


def holds(path: Path, data: bytes) -> bool:
    """Whether the file already has these bytes."""
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _apply(folder: Path, journal: dict[str, Json]) -> str | None:
    """Do what is left of the change, and delete the journal. If a file was edited, only return its name."""
    disk.sync([folder])
    staged = {name: f"{folder}/{STAGING}/{number}" for number, name in enumerate(journal["writes"])}
    moved = {name for name, path in staged.items() if not os.path.exists(path)}
    # On a disk that ignores case, an old name may by now be that of a new file.
    in_place = {name.casefold() for name in moved}
    removals = [name for name in journal["removals"] if name.casefold() not in in_place]
    # A journal of an earlier release has no fingerprints, so nothing shows that it is safe to finish.
    before, after = (one if isinstance(one := journal.get(key), dict) else {} for key in ("before", "after"))
    gone = {name.casefold() for name in removals}
    allowed = {name: [_ABSENT, None if moved else before.get(name)] for name in removals}
    for name in staged:
        waiting = [before.get(name), _ABSENT if name.casefold() in gone else None]
        allowed[name] = [after.get(name), *(() if name in moved else waiting)]
    edited = next((name for name in allowed if fingerprint(folder / name) not in allowed[name]), None)
    if not edited:
        # Removals come first, since a new file may take the place of an old folder, or the other way round.
        for name in removals:
            _remove(folder / name)
        parents = {(folder / name).parent for name in staged}
        for parent in parents:
            parent.mkdir(parents=True, exist_ok=True)
        for name, path in staged.items():
            if name not in moved:
                _move(path, folder / name)
        disk.sync(parents)
    disk.unlink(folder / JOURNAL)
    disk.remove_tree(folder / STAGING)
    return edited


def _is_outside(name: str) -> bool:
    return ".." in Path(name).parts


def _may_change(name: object, folder: Path, project_folder: Path | None) -> bool:
    if not isinstance(name, str) or not name or Path(name).anchor:
        return False
    if not _is_outside(name):
        return True
    path = Path(os.path.normpath(folder.resolve() / name))
    return project_folder is not None and path.is_relative_to(project_folder)


def _move(staged: str, path: Path) -> None:
    try:
        disk.replace(staged, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # The project's files may be on another disk. The file stays staged until its copy is whole.
        with replacing(path) as ready:
            shutil.copy(staged, ready)
            disk.sync([ready])
        disk.unlink(staged)


def _remove(path: Path) -> None:
    if os.path.lexists(path) and not path.is_dir():
        disk.unlink(path)
    with suppress(OSError):
        os.removedirs(path.parent)


def _check_writable(folder: Path, writes: Collection[str], removals: Collection[str]) -> None:
    """Raise OSError now for a folder, a permission or an open file that would stop the change halfway."""
    removed = {folder / name for name in removals}
    for parent in {os.path.dirname(name) for name in (*writes, *removals)}:
        path = folder / parent
        while not os.path.lexists(path) or path in removed:
            path = path.parent
        if not path.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path))
        if not os.access(path, os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    for name in (*writes, *removals):
        disk.check_changeable(folder / name)
    for name in writes:
        if os.path.isdir(path := folder / name):
            emptied = {above for one in removed for above in (one, *one.parents)}
            if not emptied.issuperset([path, *path.rglob("*")]):
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
